//===- TensorFile.h - Tensors in .npy, PNG and JPEG files -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each function takes the declared shape of the node that the tensor is for,
// since its static extents decide the layout of an image.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_IO_TENSORFILE_H
#define WEFT_IO_TENSORFILE_H

#include "IO/Tensor.h"

namespace mlir::weft {

/// Absent if the rank is unknown.
using DeclaredShape = std::optional<ArrayRef<int64_t>>;

/// Reads a file in the format that its first bytes announce. An image is
/// converted to `imageType`; an array keeps its own type and shape.
llvm::Expected<Tensor> readTensorFile(StringRef path, ElementType imageType,
                                      DeclaredShape nodeShape);

/// Finds the mistakes that `writeTensorFile` would report whatever the values.
llvm::Error checkTensorFile(StringRef path, DeclaredShape nodeShape);

/// Writes a file in the format that its extension names, or `.npy` if it has
/// none. The file is replaced only once it is whole.
llvm::Error writeTensorFile(StringRef path, const Tensor &tensor,
                            DeclaredShape nodeShape);

} // namespace mlir::weft

#endif // WEFT_IO_TENSORFILE_H
