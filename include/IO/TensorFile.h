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

/// What a picture that is written takes from those that were read.
struct PictureTraits {
  bool empty() const { return grayProfiles.empty() && colorProfiles.empty(); }

  /// Whether any had 16 bits.
  bool isDeep = false;
  /// The ICC profile of each, which may be empty.
  std::vector<std::string> grayProfiles, colorProfiles;
};

/// Reads a file in the format that its first bytes announce. An image is
/// converted to `imageType`; an array keeps its own type and shape. An image is
/// added to `pictures`.
llvm::Expected<Tensor> readTensorFile(StringRef path, ElementType imageType,
                                      DeclaredShape nodeShape,
                                      PictureTraits *pictures = nullptr);

/// Finds the mistakes of format that `writeTensorFile` would report whatever
/// the values.
llvm::Error checkTensorFile(StringRef path, DeclaredShape nodeShape);

/// Writes a file in the format that its extension names, or `.npy` if it has
/// none. The file is replaced only once it is whole.
llvm::Error writeTensorFile(StringRef path, const Tensor &tensor,
                            DeclaredShape nodeShape,
                            const PictureTraits &pictures = {});

} // namespace mlir::weft

#endif // WEFT_IO_TENSORFILE_H
