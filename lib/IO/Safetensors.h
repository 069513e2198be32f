//===- Safetensors.h - The safetensors format -------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_IO_SAFETENSORS_H
#define WEFT_LIB_IO_SAFETENSORS_H

#include "IO/Tensor.h"

#include <map>

namespace mlir::weft {

/// The contents of a file. All strings are UTF-8.
struct Safetensors {
  struct Entry {
    ElementType type;
    SmallVector<int64_t> shape;
    /// Not owned, and perhaps not aligned.
    StringRef bytes;
  };

  /// No tensor can have this name.
  static constexpr llvm::StringLiteral metadataKey = "__metadata__";

  std::map<std::string, Entry> tensors;
  std::map<std::string, std::string> metadata;
};

/// The result points into `bytes`.
llvm::Expected<Safetensors> decodeSafetensors(StringRef bytes);

void encodeSafetensors(const Safetensors &file, raw_ostream &os);

} // namespace mlir::weft

#endif // WEFT_LIB_IO_SAFETENSORS_H
