//===- Endpoints.cpp - Finds the nodes to feed and to fetch ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Session/CompiledGraph.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft;

static bool isFetchable(Operation *node) {
  return graph::Nodes::isTensor(node) ||
         isa<graph::GroupOp, graph::InitializerOp>(node);
}

/// Finds the node to feed or to fetch. An error lists the nodes that would do,
/// the most similar names first.
static Operation *findNode(const graph::Nodes &nodes, StringRef name,
                           StringRef verb,
                           function_ref<bool(Operation *)> isSuitable) {
  Operation *node = nodes.lookup(name);
  if (node && isSuitable(node))
    return node;

  graph::GraphOp graph = nodes.getGraph();
  InFlightDiagnostic diag = emitError(node ? node->getLoc() : graph.getLoc());
  if (node)
    diag << "cannot " << verb << " '" << name << "': a '" << node->getName()
         << "' is not a tensor and has no shape";
  else
    diag << "the graph '" << graph.getSymName() << "' has no node '" << name
         << "' to " << verb;

  SmallVector<std::pair<unsigned, StringRef>> candidates;
  for (Operation &other : *graph.getBody()) {
    if (!isSuitable(&other))
      continue;
    StringRef otherName = graph::Nodes::getName(&other);
    candidates.emplace_back(name.edit_distance(otherName), otherName);
  }
  if (candidates.empty())
    return nullptr;
  llvm::sort(candidates);
  constexpr size_t maxListed = 12;
  Diagnostic &note = diag.attachNote() << "you can " << verb << " ";
  llvm::interleaveComma(
      ArrayRef(candidates).take_front(maxListed), note,
      [&](auto candidate) { note << "'" << candidate.second << "'"; });
  if (candidates.size() > maxListed)
    note << " and " << candidates.size() - maxListed << " more";
  return nullptr;
}

static Endpoint describe(const graph::Nodes &nodes, Operation *node) {
  using Kind = Endpoint::Kind;
  StringRef name = graph::Nodes::getName(node);
  RankedTensorType type = nodes.getTensorType(node);
  if (!type)
    return {name, Kind::Action, node->getLoc()};
  Kind kind = TypeSwitch<Operation *, Kind>(node)
                  .Case([](graph::PlaceholderOp) { return Kind::Placeholder; })
                  .Case([](graph::VariableOp) { return Kind::Variable; })
                  .Default(Kind::OtherTensor);
  return {name,           kind, node->getLoc(), type, ElementType::of(type),
          type.getShape()};
}

std::vector<Endpoint> CompiledGraph::getEndpoints() {
  Lock lock(*this, /*handler=*/nullptr);
  std::vector<Endpoint> endpoints;
  for (Operation &node : *nodes.getGraph().getBody())
    if (isFetchable(&node))
      endpoints.push_back(describe(nodes, &node));
  return endpoints;
}

FailureOr<Endpoint> CompiledGraph::findFeed(StringRef name,
                                            const DiagnosticHandler &handler) {
  Lock lock(*this, handler);
  if (Operation *node = findNode(nodes, name, "feed", graph::Nodes::isTensor))
    return describe(nodes, node);
  return failure();
}

FailureOr<Endpoint> CompiledGraph::findFetch(StringRef name,
                                             const DiagnosticHandler &handler) {
  Lock lock(*this, handler);
  if (Operation *node = findNode(nodes, name, "fetch", isFetchable))
    return describe(nodes, node);
  return failure();
}
