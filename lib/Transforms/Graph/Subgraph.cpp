//===- Subgraph.cpp - The part of a graph that a run needs ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Graph/Subgraph.h"

#include "Transforms/Graph/PruneSchedule.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::graph;

namespace {
/// A graph, cut at its feeds.
class Cut {
public:
  Cut(const NodeGraph &graph, ArrayAttr feeds)
      : graph(graph), nodes(graph.getNodes()), feedsPlaceholders(!feeds),
        copyOf(GraphDialect::CopyOfAttrHelper(nodes.getGraph().getContext())
                   .getName()) {
    if (feeds)
      for (auto feed : feeds.getAsRange<FlatSymbolRefAttr>())
        fed.insert(nodes.lookup(feed));
    for (RepeatOp repeat : nodes.getGraph().getOps<RepeatOp>())
      for (auto [carry, next] :
           llvm::zip_equal(repeat.getCarries().getAsRange<FlatSymbolRefAttr>(),
                           repeat.getNexts().getAsRange<FlatSymbolRefAttr>()))
        nexts[nodes.lookup(carry)] = nodes.lookup(next);
  }

  bool isFed(Operation *node) const {
    return feedsPlaceholders ? isa<PlaceholderOp>(node) : fed.contains(node);
  }

  /// The feeds and what `fetches` need, in declaration order.
  SmallVector<Operation *> findNeeded(ArrayAttr fetches) const;

  LogicalResult verifyCanEvaluate(Operation *node) const;

  /// Creates what `node` becomes in the subgraph.
  void create(OpBuilder &builder, Operation *node) const;

private:
  /// The node whose copy `node` is, if that one is fed.
  Operation *findFedOriginal(Operation *node) const {
    auto name = node->getAttrOfType<FlatSymbolRefAttr>(copyOf);
    return name && isFed(nodes.lookup(name)) ? nodes.lookup(name) : nullptr;
  }

  const NodeGraph &graph;
  const Nodes &nodes;
  bool feedsPlaceholders;
  SetVector<Operation *> fed;
  StringAttr copyOf;
  /// The next value of each carry.
  DenseMap<Operation *, Operation *> nexts;
};
} // namespace

SmallVector<Operation *> Cut::findNeeded(ArrayAttr fetches) const {
  SetVector<Operation *> needed = fed;
  for (auto fetch : fetches.getAsRange<FlatSymbolRefAttr>())
    needed.insert(nodes.lookup(fetch));
  for (size_t i = 0; i < needed.size(); ++i) {
    Operation *node = needed[i];
    if (isFed(node))
      continue;
    if (Operation *original = findFedOriginal(node)) {
      needed.insert(original);
      continue;
    }
    for (const Dependency &edge : graph.getDependencies(node))
      if (edge.kind != Dependency::Kind::Carried &&
          edge.kind != Dependency::Kind::Next)
        needed.insert(edge.node);
    if (Operation *next = nexts.lookup(node))
      needed.insert(next);
  }

  SmallVector<Operation *> result = needed.takeVector();
  llvm::sort(result, [&](Operation *a, Operation *b) {
    return graph.getPosition(a) < graph.getPosition(b);
  });
  return result;
}

LogicalResult Cut::verifyCanEvaluate(Operation *node) const {
  if (isa<InitializerOp>(node))
    return emitError(node->getLoc(),
                     "cannot prune a graph with an initializer; "
                     "run 'weft-expand-variables' first");
  auto placeholder = dyn_cast<PlaceholderOp>(node);
  if (placeholder && !isFed(node) && !placeholder.getDefaultValue())
    return emitError(node->getLoc())
           << "the placeholder '" << placeholder.getSymName()
           << "' is needed but not fed";
  return success();
}

void Cut::create(OpBuilder &builder, Operation *node) const {
  auto createAlias = [&](FlatSymbolRefAttr source) {
    AliasOp::create(builder, node->getLoc(), Nodes::getName(node), source,
                    TypeAttr::get(nodes.getTensorType(node)));
  };
  auto placeholder = dyn_cast<PlaceholderOp>(node);

  if (isa<VariableOp>(node)) {
    cast<VariableOp>(builder.clone(*node)).removeInitialValueAttr();
  } else if (isFed(node)) {
    PlaceholderOp::create(builder, node->getLoc(), Nodes::getName(node),
                          TypeAttr::get(nodes.getTensorType(node)),
                          placeholder ? placeholder.getEstimateAttr() : nullptr,
                          /*default_value=*/nullptr);
  } else if (Operation *original = findFedOriginal(node)) {
    createAlias(Nodes::getRef(original));
  } else if (placeholder) {
    createAlias(placeholder.getDefaultValueAttr());
  } else {
    builder.clone(*node)->removeDiscardableAttr(copyOf);
  }
}

void weft::dropMissingCarries(GraphOp graph) {
  DenseSet<Attribute> kept;
  for (CarryOp carry : graph.getOps<CarryOp>())
    kept.insert(Nodes::getRef(carry));
  for (RepeatOp repeat : graph.getOps<RepeatOp>()) {
    SmallVector<Attribute> carries, nexts;
    for (auto [carry, next] :
         llvm::zip_equal(repeat.getCarries(), repeat.getNexts())) {
      if (!kept.contains(carry))
        continue;
      carries.push_back(carry);
      nexts.push_back(next);
    }
    repeat.setCarriesAttr(ArrayAttr::get(graph.getContext(), carries));
    repeat.setNextsAttr(ArrayAttr::get(graph.getContext(), nexts));
  }
}

FailureOr<Subgraph> weft::extractSubgraph(OpBuilder &builder, StringAttr name,
                                          const NodeGraph &source,
                                          schedule::ScheduleOp schedule,
                                          ArrayAttr feeds, ArrayAttr fetches) {
  Cut cut(source, feeds);
  SmallVector<Operation *> needed = cut.findNeeded(fetches);
  SmallVector<Attribute> fedNames;
  for (Operation *node : needed) {
    if (failed(cut.verifyCanEvaluate(node)))
      return failure();
    if (cut.isFed(node))
      fedNames.push_back(Nodes::getRef(node));
  }

  GraphOp whole = source.getNodes().getGraph();
  GraphOp part = builder.cloneWithoutRegions(whole);
  part.setSymNameAttr(name);
  part.setSourceName(whole.getUserName());
  auto body = OpBuilder::atBlockEnd(&part.getBodyRegion().emplaceBlock());
  for (Operation *node : needed)
    cut.create(body, node);
  dropMissingCarries(part);

  auto partSchedule = cast<schedule::ScheduleOp>(builder.clone(*schedule));
  pruneSchedule(partSchedule, whole, part);
  return Subgraph{part, partSchedule,
                  feeds ? feeds : builder.getArrayAttr(fedNames)};
}
