//===- CheckSchedule.cpp - Judging a schedule -----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Schedule/Passes.h"

#include "Analysis/GpuLegality.h"
#include "Analysis/LoopLegality.h"
#include "Transforms/Schedule/DerivedStages.h"
#include "Transforms/Utils/Graphs.h"

namespace mlir::weft {
#define GEN_PASS_DEF_CHECKSCHEDULEPASS
#include "Transforms/Schedule/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static LogicalResult checkSchedule(graph::GraphOp original,
                                   schedule::ScheduleOp selected) {
  // Legality is about the stages that directives derive, too.
  OwningOpRef<graph::GraphOp> graph = original.clone();
  OwningOpRef<schedule::ScheduleOp> schedule = selected.clone();
  if (failed(deriveStages(*graph, *schedule)))
    return failure();
  auto plan = SchedulePlan::create(*graph, *schedule);
  if (failed(plan))
    return failure();
  for (auto [earlier, later] : (*plan)->getOverridden())
    emitWarning(earlier->getLoc(), "this directive has no effect")
            .attachNote(later->getLoc())
        << "this later one replaces it";

  ExprContext context;
  TensorTable tensors((*plan)->getNodes(), context);
  tensors.addUnknowns();
  return failure(failed(verifyLoops(**plan, tensors)) ||
                 failed(verifyGpuMapping(**plan)));
}

static LogicalResult refuseGpuDirectives(graph::GraphOp,
                                         schedule::ScheduleOp selected) {
  Operation *directive = findGpuDirective(selected);
  if (!directive)
    return success();
  return emitError(directive->getLoc(), "'")
         << directive->getName().stripDialect() << "' maps loops of '"
         << cast<schedule::StageOp>(directive->getParentOp()).getStage()
         << "' onto a GPU, but the target is the CPU; choose the target 'cuda' "
            "or 'gpu-sim', or another schedule";
}

namespace {
struct CheckSchedulePass final
    : weft::impl::CheckSchedulePassBase<CheckSchedulePass> {
  using Base::Base;

  void runOnOperation() override {
    if ((!gpu &&
         failed(forEachScheduledGraph(getOperation(), refuseGpuDirectives))) ||
        failed(forEachScheduledGraph(getOperation(), checkSchedule)))
      return signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
