//===- PruneSchedule.h - A schedule for part of a graph -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_GRAPH_PRUNESCHEDULE_H
#define WEFT_TRANSFORMS_GRAPH_PRUNESCHEDULE_H

#include "Dialect/Graph/GraphOps.h"
#include "Dialect/Schedule/ScheduleOps.h"

namespace mlir::weft {

/// Keeps the blocks of the `live` stages of `graph`, and of those that they
/// derive. Their directives that name any other become root or lapse, with a
/// remark.
void pruneSchedule(schedule::ScheduleOp schedule, graph::GraphOp graph,
                   ArrayRef<Attribute> live);

/// Makes `schedule`, which was written for `whole`, a schedule for `part`.
void pruneSchedule(schedule::ScheduleOp schedule, graph::GraphOp whole,
                   graph::GraphOp part);

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_GRAPH_PRUNESCHEDULE_H
