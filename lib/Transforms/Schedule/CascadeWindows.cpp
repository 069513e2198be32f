//===- CascadeWindows.cpp - Reduces wide windows from narrow ones ---------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Schedule/Passes.h"

#include "Analysis/Windows.h"
#include "Rewrites.h"
#include "Transforms/Utils/Graphs.h"

namespace mlir::weft {
#define GEN_PASS_DEF_CASCADEWINDOWSPASS
#include "Transforms/Schedule/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static Value combine(OpBuilder &builder, const Cascade &cascade, Value lhs,
                     Value rhs) {
  Operation *copy = builder.clone(*cascade.combiner.op);
  copy->setOperands({lhs, rhs});
  return copy->getResult(0);
}

static void applyCascade(graph::Nodes &nodes, const Cascade &cascade) {
  graph::UpdateOp update = cascade.update;
  auto stage = nodes.lookup<graph::StageOp>(update.getStageAttr());
  ImplicitLocOpBuilder builder(update.getLoc(), update);
  SmallVector<std::string> suffixes = cascade.getSuffixes();
  SmallVector<graph::StageOp> levels;
  auto addLevel = [&](function_ref<Value(ValueRange)> body) {
    levels.push_back(addStage(nodes, builder, update, suffixes[levels.size()],
                              stage.getLoopNames().getValue(), body));
  };

  addLevel([&](ValueRange point) {
    IRMapping mapping = mapPureLoops(update, point);
    for (Value variable :
         update.getBody()->getArguments().drop_front(point.size()))
      mapping.map(variable, arith::ConstantIndexOp::create(builder, 0));
    return recompute(builder, cascade.combiner.operand, mapping);
  });
  for (const Cascade::Step &step : cascade.steps) {
    unsigned dim = update.getPureDimensions()[step.loop];
    addLevel([&](ValueRange point) {
      Value total;
      for (auto [source, distance] : step.taps) {
        Value tap = readStage(builder, levels[source], point);
        auto read = tap.getDefiningOp<graph::AtOp>();
        SmallVector<AffineExpr> subscripts(read.getMap().getResults());
        subscripts[dim] = subscripts[dim] + distance;
        read.setMap(
            AffineMap::get(point.size(), 0, subscripts, builder.getContext()));
        total = total ? combine(builder, cascade, total, tap) : tap;
      }
      return total;
    });
  }

  graph::YieldOp yield = stage.getYield();
  builder.setInsertionPoint(yield);
  yield->setOperand(0, combine(builder, cascade, yield.getOperand(0),
                               readStage(builder, levels.back(),
                                         stage.getBody()->getArguments())));
  nodes.erase(update);
}

static LogicalResult cascadeWindows(graph::GraphOp graph,
                                    schedule::ScheduleOp schedule) {
  if (schedule.getOps<schedule::CascadeOp>().empty())
    return success();
  graph::Nodes nodes(graph);
  ExprContext context;
  TensorTable tensors(nodes, context);
  tensors.addUnknowns();
  auto matches = matchRewrites<schedule::CascadeOp, Cascade>(
      nodes, schedule, [&](auto, graph::UpdateOp update, StringRef &obstacle) {
        std::optional<Window> window = Window::match(update, tensors, obstacle);
        return window ? Cascade::match(*window, tensors, obstacle)
                      : std::nullopt;
      });
  if (failed(matches))
    return failure();
  for (const Cascade &cascade : llvm::make_second_range(*matches))
    applyCascade(nodes, cascade);
  return success();
}

namespace {
struct CascadeWindowsPass final
    : weft::impl::CascadeWindowsPassBase<CascadeWindowsPass> {
  void runOnOperation() override {
    if (failed(forEachScheduledGraph(getOperation(), cascadeWindows)))
      signalPassFailure();
  }
};
} // namespace
