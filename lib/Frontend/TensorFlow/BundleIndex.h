//===- BundleIndex.h - The index of TensorFlow's checkpoints ----*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FRONTEND_TENSORFLOW_BUNDLEINDEX_H
#define WEFT_LIB_FRONTEND_TENSORFLOW_BUNDLEINDEX_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

namespace mlir::weft::tensorflow {

/// `checksum` is a CRC-32C, in the masked form that these files store.
bool hasChecksum(StringRef bytes, uint32_t checksum);

/// Reads a table in LevelDB's format. The values point into `file`.
llvm::Expected<llvm::StringMap<StringRef>> readBundleIndex(StringRef file);

/// The key of one slice of a tensor. Each extent is a start and a length, which
/// is -1 for a whole dimension. None has more than 48 bits.
std::string getSliceKey(StringRef name,
                        ArrayRef<std::pair<int64_t, int64_t>> extents);

} // namespace mlir::weft::tensorflow

#endif // WEFT_LIB_FRONTEND_TENSORFLOW_BUNDLEINDEX_H
