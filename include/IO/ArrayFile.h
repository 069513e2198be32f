//===- ArrayFile.h - Arrays on disk, box by box ---------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_IO_ARRAYFILE_H
#define WEFT_IO_ARRAYFILE_H

#include "IO/Strides.h"
#include "llvm/Support/FileSystem.h"

namespace mlir::weft {

struct NpyHeader;

/// A `.npy` file that is mapped into memory, of which only boxes are resident.
class ArrayReader {
public:
  /// Gives null for what is no regular file that starts like `.npy`.
  static llvm::Expected<std::unique_ptr<ArrayReader>> open(StringRef path);
  ~ArrayReader();

  ElementType getElementType() const;
  ArrayRef<int64_t> getShape() const;

  /// The result may borrow from the mapping.
  llvm::Expected<Tensor> read(const TensorBox &box);

  /// Gives back the memory of what has been read. It stays valid.
  void release();

  /// About how much `read` makes resident beside its result.
  static constexpr int64_t overhead = 8 << 20;

private:
  ArrayReader() = default;
  const char *find(ArrayRef<int64_t> point) const;
  llvm::Error copy(TensorBox box, Tensor &target, ArrayRef<int64_t> origin);

  llvm::sys::fs::mapped_file_region mapping;
  std::unique_ptr<NpyHeader> header;
  const char *elements = nullptr;
  /// The bytes that `copy` has passed over since the last `release`.
  int64_t touched = 0;
};

/// Writes a `.npy` file from boxes. Unless they come in the order of their
/// elements, the stream must be able to seek.
class ArrayWriter {
public:
  ArrayWriter(llvm::raw_fd_ostream &os, ArrayRef<int64_t> shape)
      : os(os), shape(shape) {}

  llvm::Error write(const Tensor &part, ArrayRef<int64_t> origin);

private:
  llvm::raw_fd_ostream &os;
  SmallVector<int64_t> shape;
  /// Of the first element, once the header is written.
  std::optional<uint64_t> start;
};

} // namespace mlir::weft

#endif // WEFT_IO_ARRAYFILE_H
