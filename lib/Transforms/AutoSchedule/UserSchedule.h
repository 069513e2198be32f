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

/// Marks the stages that `schedule` decides on, also by implication, and those
/// that must be stored on the CPU for the sake of a call.
LogicalResult constrainByUser(Pipeline &pipeline, const graph::Nodes &nodes,
                              schedule::ScheduleOp schedule, bool isGpu);

/// Whether a block speaks only of where its stage is computed and stored.
bool leavesLoopsOpen(schedule::StageOp block);

/// Adds the level and the loop directives that the user has left open, for the
/// stages that the user's directives rely on.
void completeNamedStages(const Pipeline &pipeline, const Machine &machine,
                         schedule::ScheduleOp user,
                         schedule::ScheduleOp result);

} // namespace mlir::weft::autoschedule

#endif // WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_USERSCHEDULE_H
