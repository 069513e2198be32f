//===- UserSchedule.h - Partial schedules -----------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_USERSCHEDULE_H
#define WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_USERSCHEDULE_H

#include "Pipeline.h"
#include "Transforms/AutoSchedule/Machine.h"

namespace mlir::weft::autoschedule {

/// Marks the stages that `schedule` decides on, also by implication.
void constrainByUser(Pipeline &pipeline, schedule::ScheduleOp schedule);

/// Gives a block to each definition that the user's directives rely on, but
/// that has none.
void completeNamedStages(const Pipeline &pipeline, const Machine &machine,
                         schedule::ScheduleOp user,
                         schedule::ScheduleOp result);

} // namespace mlir::weft::autoschedule

#endif // WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_USERSCHEDULE_H
