//===- ScheduleOps.h - Ops of the schedule dialect ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_DIALECT_SCHEDULE_SCHEDULEOPS_H
#define WEFT_DIALECT_SCHEDULE_SCHEDULEOPS_H

#include "Dialect/Graph/GraphAttrs.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OpDefinition.h"

#include "Dialect/Schedule/ScheduleDialect.h.inc"

#include "Dialect/Schedule/ScheduleEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "Dialect/Schedule/ScheduleAttrs.h.inc"

namespace mlir::weft::schedule {
template <typename OpT>
struct HoldsSchedule : OpTrait::TraitBase<OpT, HoldsSchedule> {};
} // namespace mlir::weft::schedule

#define GET_OP_CLASSES
#include "Dialect/Schedule/ScheduleOps.h.inc"

namespace mlir::weft::schedule {

/// The first `gpu_blocks` or `gpu_threads` in `schedule`, or null.
Operation *findGpuDirective(ScheduleOp schedule);

} // namespace mlir::weft::schedule

#endif // WEFT_DIALECT_SCHEDULE_SCHEDULEOPS_H
