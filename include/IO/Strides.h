//===- Strides.h - Copies of strided elements and of boxes ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_IO_STRIDES_H
#define WEFT_IO_STRIDES_H

#include "IO/Tensor.h"

namespace mlir::weft {

/// How many of the innermost dimensions are dense together. Null strides are
/// dense.
size_t countDenseDims(ArrayRef<int64_t> shape, const int64_t *strides);

enum class Direction : uint8_t { Gather, Scatter };

/// Copies between a tensor that is not empty and strided elements, which need
/// not be aligned. Each dense block is one copy.
void copyStrided(Direction direction, char *strided, const int64_t *strides,
                 Tensor &dense);

struct TensorBox {
  static TensorBox getWhole(ArrayRef<int64_t> shape) {
    return {SmallVector<int64_t, 4>(shape.size(), 0),
            llvm::to_vector<4>(shape)};
  }
  bool operator==(const TensorBox &other) const {
    return origin == other.origin && shape == other.shape;
  }
  /// As `[0:2, 1:3]`.
  std::string str() const;

  SmallVector<int64_t, 4> origin, shape;
};

/// A copy of a box that lies within `tensor`.
llvm::Expected<Tensor> crop(Tensor &tensor, const TensorBox &box);

/// The reverse, for tensors of one element type.
void paste(Tensor &part, Tensor &tensor, ArrayRef<int64_t> origin);

} // namespace mlir::weft

#endif // WEFT_IO_STRIDES_H
