//===- FoldNorms.cpp - Moves norms into weights ---------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Schedule/Passes.h"

#include "Analysis/Norms.h"
#include "Rewrites.h"
#include "Transforms/Utils/Graphs.h"
#include "mlir/IR/Matchers.h"

namespace mlir::weft {
#define GEN_PASS_DEF_FOLDNORMSPASS
#include "Transforms/Schedule/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// What `norm` makes of `value`, in the channel at `point`.
static Value applySteps(OpBuilder &builder, const Norm &norm, Value value,
                        ValueRange point, bool shifts) {
  for (OpOperand *step : norm.steps) {
    Operation *op = step->getOwner();
    if (!shifts && isa<arith::AddFOp, arith::SubFOp>(op))
      continue;
    IRMapping mapping;
    for (auto [channel, variable] : llvm::zip_equal(norm.channels, point))
      mapping.map(op->getBlock()->getArgument(channel), variable);
    Value operand = op->getOperand(1 - step->getOperandNumber());
    mapping.map(operand, recompute(builder, operand, mapping));
    mapping.map(step->get(), value);
    value = builder.clone(*op, mapping)->getResult(0);
  }
  return value;
}

static void foldNorm(graph::Nodes &nodes, Norm &norm) {
  graph::UpdateOp update = norm.update;
  auto sums = nodes.lookup<graph::StageOp>(update.getStageAttr());
  Type type = norm.weights.getType(0);
  ImplicitLocOpBuilder builder(update.getLoc(), update);
  auto [scaleSuffix, shiftSuffix, weightsSuffix] = normSuffixes;
  auto select = [](auto all, ArrayRef<unsigned> positions) {
    return llvm::map_to_vector(
        positions, [&](unsigned position) { return all[position]; });
  };
  auto addChannels = [&](StringRef suffix, bool shifts) {
    return addStage(nodes, builder, update, suffix,
                    select(sums.getLoopNames(), norm.channels),
                    [&](ValueRange point) {
                      Value start = arith::ConstantOp::create(
                          builder, builder.getFloatAttr(type, shifts ? 0 : 1));
                      return applySteps(builder, norm, start, point, shifts);
                    });
  };
  graph::StageOp scale = addChannels(scaleSuffix, /*shifts=*/false);
  graph::StageOp shift = addChannels(shiftSuffix, /*shifts=*/true);

  graph::StageOp weights = addStage(
      nodes, builder, update, weightsSuffix, getNumberedLoops(norm.weights),
      [&](ValueRange point) -> Value {
        auto weight = graph::AtOp::create(builder, type,
                                          norm.weights.getSourceAttr(), point);
        return arith::MulFOp::create(
            builder, weight.getResult(0),
            readStage(builder, scale, select(point, norm.weightDimensions)));
      });
  norm.weights.setSourceAttr(graph::Nodes::getRef(weights));

  graph::YieldOp yield = sums.getYield();
  builder.setInsertionPoint(yield);
  SmallVector<Value> channel =
      select(ValueRange(sums.getBody()->getArguments()), norm.channels);
  Value start = readStage(builder, shift, channel);
  if (!matchPattern(yield.getOperand(0), m_AnyZeroFloat()))
    start = arith::AddFOp::create(
        builder, start,
        arith::MulFOp::create(builder, yield.getOperand(0),
                              readStage(builder, scale, channel)));
  yield->setOperand(0, start);

  SetVector<Block *> bodies;
  SetVector<Operation *> moved;
  for (OpOperand *step : norm.steps) {
    moved.insert_range(getSlice(step->getOwner()->getResult(0)));
    step->getOwner()->getResult(0).replaceAllUsesWith(step->get());
    bodies.insert(step->getOwner()->getBlock());
  }
  for (Block *body : bodies)
    eraseUnused(*body, moved);
}

static LogicalResult foldNorms(graph::GraphOp graph,
                               schedule::ScheduleOp schedule) {
  if (schedule.getOps<schedule::FoldNormOp>().empty())
    return success();
  std::optional<NodeGraph> dependencies = NodeGraph::create(graph);
  if (!dependencies)
    return failure();
  NormFinder finder(*dependencies);
  graph::Nodes nodes(graph);
  auto matches = matchRewrites<schedule::FoldNormOp, Norm>(
      nodes, schedule, [&](auto, graph::UpdateOp update, StringRef &obstacle) {
        return finder.match(update, obstacle);
      });
  if (failed(matches))
    return failure();
  for (Norm &norm : llvm::make_second_range(*matches))
    foldNorm(nodes, norm);
  return success();
}

namespace {
struct FoldNormsPass final : weft::impl::FoldNormsPassBase<FoldNormsPass> {
  void runOnOperation() override {
    if (failed(forEachScheduledGraph(getOperation(), foldNorms)))
      signalPassFailure();
  }
};
} // namespace
