//===- Scheduler.h - The automatic scheduler --------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_AUTOSCHEDULE_SCHEDULER_H
#define WEFT_TRANSFORMS_AUTOSCHEDULE_SCHEDULER_H

#include "Dialect/Graph/GraphOps.h"
#include "Dialect/Schedule/ScheduleOps.h"
#include "Transforms/AutoSchedule/Choices.h"
#include "Transforms/AutoSchedule/Machine.h"

#include <memory>

namespace mlir::weft::autoschedule {

struct Pipeline;

/// Completes one schedule that has a `schedule.auto`, in any number of ways.
class Scheduler {
public:
  /// Expects expanded pads, propagated fast-math flags and resolved `native`
  /// factors. Both ops must outlive it. Returns null after reporting an error.
  static std::unique_ptr<Scheduler> create(graph::GraphOp graph,
                                           schedule::ScheduleOp schedule,
                                           const Machine &machine);
  ~Scheduler();

  /// Deciding one stage at a time can miss what later ones need. This returns
  /// the overrides that lower the predicted time, as far as a fixed effort
  /// finds them.
  Overrides refine() const;

  struct Result {
    OwningOpRef<schedule::ScheduleOp> schedule;
    std::vector<Alternative> alternatives;
    /// For each loop nest at root, the blocks of what is computed or inlined
    /// in it.
    std::vector<SmallVector<StringAttr>> kernels;
    /// The predicted time of a run.
    double cycles = 0;
  };
  Result complete(const Overrides &overrides) const;

private:
  Scheduler(graph::GraphOp graph, schedule::ScheduleOp schedule,
            const Machine &machine);

  graph::GraphOp graph;
  schedule::ScheduleOp schedule;
  Machine machine;
  /// `schedule` with its `clone`, `cache` and `rfactor` applied.
  OwningOpRef<schedule::ScheduleOp> derivedSchedule;
  std::unique_ptr<Pipeline> pipeline;
};

} // namespace mlir::weft::autoschedule

#endif // WEFT_TRANSFORMS_AUTOSCHEDULE_SCHEDULER_H
