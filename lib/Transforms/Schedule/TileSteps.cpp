//===- TileSteps.cpp - Judge and record tiling in time --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Schedule/Passes.h"

#include "Analysis/StepReach.h"
#include "Transforms/Utils/Graphs.h"

namespace mlir::weft {
#define GEN_PASS_DEF_TILESTEPSPASS
#include "Transforms/Schedule/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static LogicalResult apply(schedule::TileStepsOp directive,
                           const LoopScopes &scopes,
                           DenseSet<Operation *> &seen) {
  const graph::Nodes &nodes = scopes.getGraph().getNodes();
  FailureOr<Operation *> node =
      nodes.resolve(directive.getLoop(), directive.getLoc());
  if (failed(node))
    return failure();
  graph::LoopOp loop = findNamedLoop(nodes, *node);
  ArrayRef<int64_t> tiles = directive.getTiles().value_or(ArrayRef<int64_t>());
  int64_t steps = directive.getStepsAttr().getInt();
  auto isOutOfRange = [](int64_t number) {
    return number < 1 || number > 1 << 30;
  };
  auto refuse = [&](const Twine &obstacle) {
    InFlightDiagnostic error =
        emitError(directive.getLoc(), "cannot tile the steps of '");
    error << directive.getLoop() << "': " << obstacle;
    error.attachNote((*node)->getLoc()) << "it is declared here";
    return LogicalResult(error);
  };
  if (!loop)
    return refuse("it is no loop, and no result of one");
  if (!seen.insert(loop).second)
    return refuse("an earlier 'tile_steps' names it");
  if (isOutOfRange(steps) || llvm::any_of(tiles, isOutOfRange))
    return refuse("the steps and the sizes lie between 1 and 2^30");
  if (tiles.empty())
    return steps == 1 ? success()
                      : refuse("give their size, as in 'tiles [32]'");

  StringRef obstacle;
  SmallVector<int64_t> reach =
      findStepReach(scopes, loop, tiles.size(), obstacle);
  if (reach.size() < tiles.size())
    return refuse(obstacle);
  loop.setTileSteps(steps);
  loop.setTiles(tiles);
  loop.setReach(reach);
  return success();
}

static LogicalResult tileSteps(graph::GraphOp graph,
                               schedule::ScheduleOp schedule) {
  if (schedule.getOps<schedule::TileStepsOp>().empty())
    return success();
  std::optional<NodeGraph> dependencies = NodeGraph::create(graph);
  if (!dependencies)
    return failure();
  LoopScopes scopes(*dependencies);
  DenseSet<Operation *> seen;
  return success(llvm::all_of(
      schedule.getOps<schedule::TileStepsOp>(), [&](auto directive) {
        return succeeded(apply(directive, scopes, seen));
      }));
}

namespace {
struct TileStepsPass final : weft::impl::TileStepsPassBase<TileStepsPass> {
  void runOnOperation() override {
    if (failed(forEachScheduledGraph(getOperation(), tileSteps)))
      signalPassFailure();
  }
};
} // namespace
