//===- AutoSchedule.cpp - Completes the schedules that ask for it ---------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Estimates.h"
#include "Support/Chip.h"
#include "Transforms/AutoSchedule/Passes.h"
#include "Transforms/AutoSchedule/Scheduler.h"
#include "Transforms/Utils/Graphs.h"

namespace mlir::weft {
#define GEN_PASS_DEF_AUTOSCHEDULEPASS
#include "Transforms/AutoSchedule/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::autoschedule;

static LogicalResult complete(graph::GraphOp graph,
                              schedule::ScheduleOp schedule,
                              const Machine &machine) {
  if (schedule.getOps<schedule::AutoOp>().empty())
    return success();
  if (auto pads = graph.getOps<graph::PadOp>(); !pads.empty())
    return emitError((*pads.begin()).getLoc(),
                     "expand this pad first, with --weft-expand-pads");
  std::unique_ptr<Scheduler> scheduler =
      Scheduler::create(graph, schedule, machine);
  if (!scheduler)
    return failure();
  reportMissingEstimates(graph);
  Scheduler::Result result = scheduler->complete(scheduler->refine());
  schedule.getBodyRegion().takeBody(result.schedule->getBodyRegion());
  return success();
}

namespace {
struct AutoSchedulePass final
    : weft::impl::AutoSchedulePassBase<AutoSchedulePass> {
  using Base::Base;

  void runOnOperation() override {
    std::optional<Processor> processor = Processor::of(getOperation());
    std::optional<Chip> oldest = Chip::lookup(&getContext(), chip);
    if (!processor || !oldest)
      return signalPassFailure();
    Machine machine = gpu ? Machine::describeGpu(oldest->hasTensorCores())
                          : Machine::describe(*processor, cores);
    machine.preparesConstants &= preparesConstants;
    if (failed(forEachScheduledGraph(getOperation(), [&](auto... parts) {
          return complete(parts..., machine);
        })))
      signalPassFailure();
  }
};
} // namespace
