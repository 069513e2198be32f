//===- DrawGraph.cpp - Draw graphs and their schedules --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Schedule/Passes.h"

#include "Drawing.h"
#include "Pipelines/Passes.h"
#include "Support/OutputFile.h"
#include "Transforms/JudgingPasses.h"
#include "Transforms/Utils/Graphs.h"

namespace mlir::weft {
#define GEN_PASS_DEF_DRAWGRAPHPASS
#include "Pipelines/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static LogicalResult drawGraphs(ModuleOp module, raw_ostream &os) {
  if (module.getOps<graph::GraphOp>().empty())
    return emitError(module.getLoc(), "there is no graph to draw");
  return forEachScheduledGraph(
      module, [&](graph::GraphOp graph, schedule::ScheduleOp schedule) {
        auto plan = SchedulePlan::create(graph, schedule);
        if (failed(plan))
          return failure();
        drawPlan(**plan, schedule.getName(), os);
        return success();
      });
}

namespace {
struct DrawGraphPass final : weft::impl::DrawGraphPassBase<DrawGraphPass> {
  using Base::Base;

  OpPassManager buildPreparation() const {
    PipelineOptions options;
    options.schedule = scheduleName.getValue();
    OpPassManager passes(ModuleOp::getOperationName());
    // A schedule for any target can be drawn.
    options.target = "cuda";
    addJudgingPasses(passes, options);
    passes.addPass(createDeriveStagesPass());
    return passes;
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    buildPreparation().getDependentDialects(registry);
  }

  LogicalResult draw(raw_ostream &os) {
    // A pass may run a pipeline only on what lies inside its own op.
    OwningOpRef<ModuleOp> copy = getOperation().clone();
    getOperation().push_back(*copy);
    OpPassManager passes = buildPreparation();
    return failure(failed(runPipeline(passes, *copy)) ||
                   failed(drawGraphs(*copy, os)));
  }

  void runOnOperation() override {
    markAllAnalysesPreserved();
    std::string text;
    llvm::raw_string_ostream stream(text);
    if (failed(draw(stream)))
      return signalPassFailure();
    llvm::Error error = writeOutputFile(output, [&](raw_ostream &os) {
      os << text;
      return llvm::Error::success();
    });
    if (error) {
      emitError(UnknownLoc::get(&getContext()), toString(std::move(error)));
      signalPassFailure();
    }
  }
};
} // namespace
