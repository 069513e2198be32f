//===- Variants.h - Schedules to time elsewhere -----------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_TUNE_VARIANTS_H
#define WEFT_TOOLS_TUNE_VARIANTS_H

#include "Common/Tool.h"
#include "Transforms/AutoSchedule/Scheduler.h"
#include "llvm/Support/Error.h"

namespace mlir::weft::tune {

/// Writes up to `count` schedules as `STEM-NUMBER.mlir`. Number 0 is the
/// automatic one, and each other differs from it in one decision.
llvm::Error writeVariants(const Tool &tool,
                          const autoschedule::Scheduler &scheduler,
                          unsigned count, StringRef stem);

} // namespace mlir::weft::tune

#endif // WEFT_TOOLS_TUNE_VARIANTS_H
