//===- LimitRegions.cpp - The region that no schedule leaves --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/GraphToNest/Passes.h"

#include "PipelineRegions.h"
#include "Transforms/Utils/Graphs.h"

namespace mlir::weft {
#define GEN_PASS_DEF_LIMITREGIONSPASS
#include "Conversion/GraphToNest/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static LogicalResult limitRegions(nest::PipelineOp pipeline,
                                  graph::GraphOp graph,
                                  schedule::ScheduleOp schedule) {
  PipelineRegions root;
  if (failed(root.compute(pipeline, graph, schedule)))
    return failure();
  // Only `bound` can make regions larger than weft-check-bounds saw them.
  if (!root.regions.promises.empty() && failed(root.emitChecks(pipeline)))
    return failure();

  auto builder = OpBuilder::atBlockEnd(pipeline.getBody());
  for (auto &[definition, region] : llvm::reverse(root.regions.regions)) {
    BoxValues box = root.indices.emit(builder, definition->getLoc(), region);
    nest::LimitOp::create(builder, definition->getLoc(),
                          graph::Nodes::getRef(definition), box.lower,
                          box.upper, box.condition);
  }
  return root.indices.finish(pipeline);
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
