//===- LoopScopes.h - The loop that each node lies in ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_LOOPSCOPES_H
#define WEFT_ANALYSIS_LOOPSCOPES_H

#include "Analysis/NodeGraph.h"

namespace mlir::weft {

/// Says which nodes of a graph each of its loops evaluates, and in what order.
/// A null loop stands for the outside of all.
class LoopScopes {
public:
  explicit LoopScopes(const NodeGraph &graph);

  /// Reports a value that leaves its loop other than by being carried.
  LogicalResult verify() const;

  const NodeGraph &getGraph() const { return graph; }
  bool hasLoops() const { return !repeats.empty(); }

  /// The innermost loop around `node`. A `graph.loop` lies in itself, and its
  /// `graph.repeat` does not.
  graph::LoopOp getLoop(Operation *node) const { return scopes.lookup(node); }

  /// The nodes whose innermost loop is `loop`, each after those that it needs.
  ArrayRef<Operation *> getNodes(graph::LoopOp loop) const {
    auto found = members.find(loop);
    return found == members.end() ? ArrayRef<Operation *>() : found->second;
  }

  graph::RepeatOp getRepeat(graph::LoopOp loop) const {
    return repeats.lookup(loop);
  }

  /// Of the nodes in one loop, the realizes of a phase are computed together,
  /// and then its inner loops run. In a tiled loop, no realize needs another of
  /// its phase.
  unsigned getPhase(Operation *node) const { return phases.lookup(node); }

private:
  void findScopes();
  void findPhases();

  const NodeGraph &graph;
  DenseMap<Operation *, graph::RepeatOp> repeats;
  DenseMap<Operation *, graph::LoopOp> scopes;
  DenseMap<Operation *, SmallVector<Operation *>> members;
  DenseMap<Operation *, unsigned> phases;
};

/// The node behind any aliases.
Operation *skipAliases(const graph::Nodes &nodes, Operation *node);

/// The node whose shape an alias, a carry or a final has. Null for any other.
FlatSymbolRefAttr getShapeSource(Operation *node);

} // namespace mlir::weft

#endif // WEFT_ANALYSIS_LOOPSCOPES_H
