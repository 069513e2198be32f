//===- Npy.h - NumPy's array files ----------------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_IO_NPY_H
#define WEFT_LIB_IO_NPY_H

#include "IO/Tensor.h"

namespace mlir::weft {

constexpr llvm::StringLiteral npyMagic = "\x93NUMPY";

struct NpyHeader {
  /// Of the file's elements.
  SmallVector<int64_t> getStrides() const;
  /// Fills `tensor` with the box of the file's elements that starts at `first`.
  void gather(const char *first, Tensor &tensor) const;

  ElementType type;
  bool swapBytes;
  bool columnMajor;
  SmallVector<int64_t> shape;
};

/// Leaves in `bytes` the elements, of which there are enough unless their size
/// overflows.
llvm::Expected<NpyHeader> takeNpyHeader(StringRef &bytes);

/// `type` is no `bf16`.
llvm::Error encodeNpyHeader(ElementType type, ArrayRef<int64_t> shape,
                            raw_ostream &os);

/// Reads any version, element order and byte order.
llvm::Expected<Tensor> decodeNpy(StringRef bytes);

/// NumPy has no `bf16`, which is widened to `f32`.
llvm::Error encodeNpy(const Tensor &tensor, raw_ostream &os);

} // namespace mlir::weft

#endif // WEFT_LIB_IO_NPY_H
