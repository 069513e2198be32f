//===- Shuffles.h - Joining and cutting vectors ---------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_UTILS_SHUFFLES_H
#define WEFT_TRANSFORMS_UTILS_SHUFFLES_H

#include "mlir/IR/Builders.h"

namespace mlir::weft {

/// Lane `i` of the result is lane `sources[i]` of `vector`, or 0 for -1.
Value rearrange(ImplicitLocOpBuilder &builder, Value vector,
                ArrayRef<int64_t> sources);

/// The `count` lanes of `vector` from `first` on.
Value slice(ImplicitLocOpBuilder &builder, Value vector, int64_t first,
            int64_t count);

/// The lanes of all `vectors`, which have one type, one after the other.
Value concatenate(ImplicitLocOpBuilder &builder, ArrayRef<Value> vectors);

/// The first lane of each of `vectors`, which have one type, then the second
/// lane of each, and so on.
Value zipLanes(ImplicitLocOpBuilder &builder, ArrayRef<Value> vectors);

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_UTILS_SHUFFLES_H
