//===- Footprint.h - The kernels that a change touches --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_TUNE_FOOTPRINT_H
#define WEFT_TOOLS_TUNE_FOOTPRINT_H

#include "Transforms/AutoSchedule/Scheduler.h"

namespace mlir::weft::tune {

/// The blocks of all kernels that differ between two schedules, in either. The
/// time of all others stays the same.
DenseSet<StringAttr>
findFootprint(const autoschedule::Scheduler::Result &old,
              const autoschedule::Scheduler::Result &other);

} // namespace mlir::weft::tune

#endif // WEFT_TOOLS_TUNE_FOOTPRINT_H
