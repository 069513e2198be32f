//===- LoopLegality.h - Whether loops may run as scheduled ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_LOOPLEGALITY_H
#define WEFT_ANALYSIS_LOOPLEGALITY_H

#include "Analysis/SchedulePlan.h"
#include "Analysis/UpdateTraits.h"

namespace mlir::weft {

/// Whether two iterations of `loop` may touch the same point.
bool mayCollide(const LoopPlan &loops, const LoopPlan::Loop &loop,
                const UpdateTraits &traits);

/// Reports races, reordered reductions, and loops that cannot lie where the
/// schedule puts them.
LogicalResult verifyLoops(const SchedulePlan &plan, const TensorTable &tensors);

} // namespace mlir::weft

#endif // WEFT_ANALYSIS_LOOPLEGALITY_H
