//===- Subgraph.h - The part of a graph that a run needs ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_GRAPH_SUBGRAPH_H
#define WEFT_TRANSFORMS_GRAPH_SUBGRAPH_H

#include "Analysis/NodeGraph.h"
#include "Dialect/Schedule/ScheduleOps.h"

namespace mlir::weft {

struct Subgraph {
  /// The needed nodes and all feeds, in declaration order. It has no entry.
  graph::GraphOp graph;
  schedule::ScheduleOp schedule;
  /// The feeds that were asked for, or else the placeholders that are needed.
  ArrayAttr feeds;
};

/// Creates, at the builder's insertion point, a graph called `name` with the
/// nodes of `source` that `fetches` need, and a copy of `schedule` for it. The
/// description of `weft-prune-to-entries` gives the rules.
///
/// If `feeds` is null, every placeholder counts as fed. After an error, nothing
/// has been created.
FailureOr<Subgraph> extractSubgraph(OpBuilder &builder, StringAttr name,
                                    const NodeGraph &source,
                                    schedule::ScheduleOp schedule,
                                    ArrayAttr feeds, ArrayAttr fetches);

/// Removes from each repeat the carries that `graph` no longer has.
void dropMissingCarries(graph::GraphOp graph);

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_GRAPH_SUBGRAPH_H
