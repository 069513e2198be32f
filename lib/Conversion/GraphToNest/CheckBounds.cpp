//===- CheckBounds.cpp - Refusing reads outside a tensor ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/GraphToNest/Passes.h"

#include "PipelineRegions.h"
#include "Transforms/Utils/Graphs.h"

namespace mlir::weft {
#define GEN_PASS_DEF_CHECKBOUNDSPASS
#include "Conversion/GraphToNest/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static LogicalResult checkBounds(nest::PipelineOp pipeline,
                                 graph::GraphOp graph, schedule::ScheduleOp) {
  PipelineRegions root;
  return failure(failed(root.compute(pipeline, graph, /*schedule=*/nullptr)) ||
                 failed(root.emitChecks(pipeline)) ||
                 failed(root.indices.finish(pipeline)));
}

namespace {
struct CheckBoundsPass final
    : weft::impl::CheckBoundsPassBase<CheckBoundsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(forEachPipeline(getOperation(), checkBounds)))
      return signalPassFailure();
    // A schedule may compute beyond them.
    getOperation().walk([](graph::StageOp stage) {
      stage->removeDiscardableAttr(graph::shapeAttrName);
    });
  }
};
} // namespace
