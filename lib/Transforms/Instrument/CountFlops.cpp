//===- CountFlops.cpp - The arithmetic of each definition -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Instrument/Passes.h"

#include "Analysis/RootRegions.h"
#include "Transforms/Utils/Graphs.h"
#include "Transforms/Utils/IndexEmitter.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::weft {
#define GEN_PASS_DEF_COUNTFLOPSPASS
#include "Transforms/Instrument/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static int64_t countInPoint(Block &body) {
  int64_t count = 0;
  for (Operation &op : body)
    if (isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, math::FmaOp>(op))
      count += int64_t(isa<math::FmaOp>(op) ? 2 : 1)
               << op.getResult(0).getType().isF64();
  return count;
}

static LogicalResult countFlops(nest::PipelineOp pipeline, graph::GraphOp graph,
                                schedule::ScheduleOp) {
  graph::Nodes nodes(graph);
  IndexEmitter indices;
  TensorTable tensors(nodes, indices.getContext());
  if (failed(tensors.addBindings(pipeline, indices)))
    return failure();
  for (auto limit : pipeline.getOps<nest::LimitOp>()) {
    auto definition =
        nodes.lookup<graph::DefinitionOpInterface>(limit.getDefinitionAttr());
    int64_t flops = definition ? countInPoint(*definition.getBody()) : 0;
    if (flops == 0)
      continue;
    std::optional<Box> space =
        getIterationSpace(definition,
                          indices.readBox(limit.getLower(), limit.getUpper(),
                                          limit.getCondition()),
                          tensors);
    if (!space)
      return failure();
    ImplicitLocOpBuilder builder(limit.getLoc(), pipeline);
    nest::FlopsOp::create(builder, definition.getSymNameAttr(),
                          indices.emitVolume(builder, *space, flops));
  }
  return indices.finish(pipeline->getParentOp());
}

namespace {
struct CountFlopsPass final : weft::impl::CountFlopsPassBase<CountFlopsPass> {
  void runOnOperation() override {
    if (failed(forEachPipeline(getOperation(), countFlops)))
      signalPassFailure();
  }
};
} // namespace
