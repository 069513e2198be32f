//===- PruneToEntries.cpp - One graph for each entry ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/LoopScopes.h"
#include "Analysis/ScheduleTable.h"
#include "Transforms/Graph/Passes.h"
#include "Transforms/Graph/Subgraph.h"
#include "Transforms/Graph/UniqueNames.h"

namespace mlir::weft {
#define GEN_PASS_DEF_PRUNETOENTRIESPASS
#include "Transforms/Graph/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::graph;

static LogicalResult pruneToEntries(GraphOp graph,
                                    schedule::ScheduleOp schedule,
                                    UniqueNames &graphNames) {
  std::optional<NodeGraph> dependencies = NodeGraph::create(graph);
  if (!dependencies || failed(LoopScopes(*dependencies).verify()))
    return failure();
  if (graph.getOps<EntryOp>().empty())
    emitWarning(graph.getLoc()) << "the graph '" << graph.getUserName()
                                << "' has no entry, so nothing is compiled";

  OpBuilder builder(graph);
  for (EntryOp entry : graph.getOps<EntryOp>()) {
    if (entry.getCommits())
      return emitError(entry.getLoc(),
                       "cannot prune an entry that already has 'commits'");
    StringAttr name =
        graphNames.take(graph.getUserName() + "/" + entry.getSymName());
    std::optional<Subgraph> part =
        extractSubgraph(builder, name, *dependencies, schedule,
                        entry.getFeedsAttr(), entry.getFetches());
    if (!part)
      return failure();
    Operation *copy =
        OpBuilder::atBlockEnd(part->graph.getBody()).clone(*entry);
    cast<EntryOp>(copy).setFeedsAttr(part->feeds);
  }
  schedule.erase();
  graph.erase();
  return success();
}

namespace {
struct PruneToEntriesPass final
    : weft::impl::PruneToEntriesPassBase<PruneToEntriesPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    ScheduleTable schedules(module);
    UniqueNames graphNames(module);
    for (GraphOp graph : llvm::to_vector(module.getOps<GraphOp>())) {
      std::optional<schedule::ScheduleOp> schedule =
          schedules.getSelected(graph);
      if (!schedule || failed(pruneToEntries(graph, *schedule, graphNames)))
        return signalPassFailure();
    }
  }
};
} // namespace
