//===- Shuffles.h - Passing scalars within a warp -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_GPU_SHUFFLES_H
#define WEFT_LIB_TRANSFORMS_GPU_SHUFFLES_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::weft {

Value toBits(ImplicitLocOpBuilder &b, Value value);

/// The `value` of another lane. All lanes of the warp must run this.
Value exchange(ImplicitLocOpBuilder &b, Value value, gpu::ShuffleMode mode,
               int32_t distance);

} // namespace mlir::weft

#endif // WEFT_LIB_TRANSFORMS_GPU_SHUFFLES_H
