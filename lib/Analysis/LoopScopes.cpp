//===- LoopScopes.cpp - The loop that each node lies in -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/LoopScopes.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::graph;

Operation *weft::skipAliases(const Nodes &nodes, Operation *node) {
  while (auto alias = dyn_cast<AliasOp>(node))
    node = nodes.lookup(alias.getSourceAttr());
  return node;
}

FlatSymbolRefAttr weft::getShapeSource(Operation *node) {
  return TypeSwitch<Operation *, FlatSymbolRefAttr>(node)
      .Case([](AliasOp op) { return op.getSourceAttr(); })
      .Case([](CarryOp op) { return op.getStartAttr(); })
      .Case([](FinalOp op) { return op.getCarryAttr(); })
      .Default(FlatSymbolRefAttr());
}

LoopScopes::LoopScopes(const NodeGraph &graph) : graph(graph) {
  const Nodes &nodes = graph.getNodes();
  for (RepeatOp repeat : nodes.getGraph().getOps<RepeatOp>())
    repeats[nodes.lookup(repeat.getLoopAttr())] = repeat;
  if (hasLoops()) {
    findScopes();
    findPhases();
  }
  for (Operation *node : graph.getOrder())
    members[getLoop(node)].push_back(node);
}

void LoopScopes::findScopes() {
  // An inner loop ends before those around it.
  DenseMap<Operation *, size_t> ends;
  for (auto [position, node] : llvm::enumerate(graph.getOrder()))
    if (auto repeat = dyn_cast<RepeatOp>(node))
      ends[graph.getNodes().lookup(repeat.getLoopAttr())] = position;

  DenseMap<Operation *, llvm::SmallSetVector<Operation *, 2>> around;
  for (Operation *node : graph.getOrder()) {
    llvm::SmallSetVector<Operation *, 2> loops;
    for (const Dependency &edge : graph.getDependencies(node))
      if (!isa<FinalOp>(node) || isa<RepeatOp>(edge.node))
        loops.insert_range(around[edge.node]);
    if (isa<LoopOp>(node))
      loops.insert(node);
    if (auto repeat = dyn_cast<RepeatOp>(node))
      loops.remove(graph.getNodes().lookup(repeat.getLoopAttr()));
    if (loops.empty())
      continue;
    scopes[node] = cast<LoopOp>(
        *llvm::min_element(loops, [&](Operation *lhs, Operation *rhs) {
          return ends.at(lhs) < ends.at(rhs);
        }));
    around[node] = std::move(loops);
  }
}

void LoopScopes::findPhases() {
  for (Operation *node : graph.getOrder()) {
    for (const Dependency &edge : graph.getDependencies(node)) {
      // What waits for the dependency is the node, or a loop around it.
      LoopOp scope = getLoop(edge.node);
      Operation *waiter = node;
      while (getLoop(waiter) && getLoop(waiter) != scope)
        waiter = getRepeat(getLoop(waiter));
      if (getLoop(waiter) != scope)
        continue;
      bool endsPhase =
          isa<RepeatOp>(edge.node) ||
          (isa<RealizeOp>(edge.node) && scope && !scope.getTiles().empty() &&
           edge.kind == Dependency::Kind::Data);
      unsigned phase = getPhase(edge.node) + endsPhase;
      phases[waiter] = std::max(getPhase(waiter), phase);
    }
  }
}

LogicalResult LoopScopes::verify() const {
  if (!hasLoops())
    return success();
  const Nodes &nodes = graph.getNodes();
  auto report = [&](Operation *user, Operation *node, const Twine &what) {
    InFlightDiagnostic error = emitError(user->getLoc(), "'");
    error << Nodes::getName(node).getValue() << "' lies in a loop, so " << what;
    error.attachNote(getLoop(node).getLoc())
        << "only the last values of carried tensors leave this loop";
    return LogicalResult(error);
  };
  for (Operation *node : graph.getOrder()) {
    if (isa<AssignOpInterface>(node) && getLoop(node))
      return report(node, node, "it cannot change a variable");
    if (auto carry = dyn_cast<CarryOp>(node)) {
      Operation *start = nodes.lookup(carry.getStartAttr());
      Operation *loop = nodes.lookup(carry.getLoopAttr());
      for (LoopOp outer = getLoop(start); outer;
           outer = getLoop(getRepeat(outer)))
        if (outer == loop)
          return report(node, start, "that loop cannot start with it");
    }
    auto entry = dyn_cast<EntryOp>(node);
    for (ArrayAttr names : {entry ? entry.getFeedsAttr() : nullptr,
                            entry ? entry.getFetches() : nullptr})
      for (Attribute name : names ? names.getValue() : ArrayRef<Attribute>())
        if (Operation *end = nodes.lookup(cast<FlatSymbolRefAttr>(name));
            getLoop(end))
          return report(end, end, "a run cannot feed or fetch it");
  }
  return success();
}
