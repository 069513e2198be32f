//===- GpuLegality.h - Rules for mapping onto a GPU -------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_GPULEGALITY_H
#define WEFT_ANALYSIS_GPULEGALITY_H

#include "Analysis/SchedulePlan.h"

namespace mlir::weft {

/// Reports block and thread loops that form no kernel, and directives that a
/// kernel cannot follow. Sizes are judged later, once they are known.
LogicalResult verifyGpuMapping(const SchedulePlan &plan);

} // namespace mlir::weft

#endif // WEFT_ANALYSIS_GPULEGALITY_H
