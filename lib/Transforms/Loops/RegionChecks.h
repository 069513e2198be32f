//===- RegionChecks.h - Checks on the regions at root ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_LOOPS_REGIONCHECKS_H
#define WEFT_LIB_TRANSFORMS_LOOPS_REGIONCHECKS_H

#include "Analysis/RootRegions.h"
#include "Transforms/Utils/Checks.h"

namespace mlir::weft {

/// Emits the checks that make `regions` safe to compute: that no coordinate
/// overflows, that each promise holds and that each tensor is large enough.
/// Marks the reads that can only be checked as they happen.
LogicalResult checkRegions(OpBuilder &builder, IndexEmitter &indices,
                           const TensorTable &tensors,
                           const RootRegions &regions);

} // namespace mlir::weft

#endif // WEFT_LIB_TRANSFORMS_LOOPS_REGIONCHECKS_H
