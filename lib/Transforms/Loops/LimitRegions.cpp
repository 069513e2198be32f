//===- LimitRegions.cpp - The region that no schedule leaves --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Loops/Passes.h"

#include "RegionChecks.h"
#include "Transforms/Utils/Graphs.h"

namespace mlir::weft {
#define GEN_PASS_DEF_LIMITREGIONSPASS
#include "Transforms/Loops/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static LogicalResult limitRegions(nest::PipelineOp pipeline,
                                  graph::GraphOp graph,
                                  schedule::ScheduleOp schedule) {
  FailureOr<NodeGraph> dependencies = NodeGraph::create(graph);
  if (failed(dependencies))
    return failure();
  IndexEmitter indices;
  TensorTable tensors(dependencies->getNodes(), indices.getContext());
  if (failed(tensors.addBindings(pipeline, indices)))
    return failure();
  FailureOr<RootRegions> regions =
      RootRegions::compute(*dependencies, tensors, schedule);
  if (failed(regions))
    return failure();

  // Only `bound` can make regions larger than weft-check-bounds saw them.
  OpBuilder builder(pipeline);
  if (!regions->promises.empty() &&
      failed(checkRegions(builder, indices, tensors, *regions)))
    return failure();

  builder.setInsertionPointToEnd(pipeline.getBody());
  for (auto &[definition, region] : llvm::reverse(regions->regions)) {
    BoxValues box = indices.emit(builder, definition->getLoc(), region);
    nest::LimitOp::create(builder, definition->getLoc(),
                          graph::Nodes::getRef(definition), box.lower,
                          box.upper, box.condition);
  }
  return indices.finish(pipeline);
}

namespace {
struct LimitRegionsPass final
    : weft::impl::LimitRegionsPassBase<LimitRegionsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(forEachPipeline(getOperation(), limitRegions)))
      signalPassFailure();
  }
};
} // namespace
