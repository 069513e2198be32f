//===- Passes.h - The pass of the scheduler -------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_AUTOSCHEDULE_PASSES_H
#define WEFT_TRANSFORMS_AUTOSCHEDULE_PASSES_H

#include "Dialect/Schedule/ScheduleOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::weft {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Transforms/AutoSchedule/Passes.h.inc"

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_AUTOSCHEDULE_PASSES_H
