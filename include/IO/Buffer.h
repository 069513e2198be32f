//===- Buffer.h - Owned memory whose allocation may fail ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_IO_BUFFER_H
#define WEFT_IO_BUFFER_H

#include "llvm/Support/Error.h"

#include <cstddef>
#include <cstdint>
#include <memory>

namespace mlir::weft {

/// Where a buffer lies in memory.
enum class Placement : uint8_t {
  /// On the heap, at a multiple of 64 bytes, and not initialized.
  Aligned,
  /// Poisoned, with an inaccessible page just before the first byte.
  GuardFront,
  /// Poisoned, with an inaccessible page just after the last byte.
  GuardBack,
};

/// A block of bytes. Its address is never null, even if it is empty.
class Buffer {
public:
  static constexpr size_t alignment = 64;

  /// What guarded buffers are filled with. Repeated, it is a NaN in every
  /// floating-point type, so that a stray read spreads to the result.
  static constexpr uint8_t poison = 0xFF;

  static llvm::Expected<Buffer>
  allocate(size_t size, Placement placement = Placement::Aligned);

  /// Refers to bytes that outlive it, and does not free them.
  static Buffer borrow(char *data, size_t size);

  char *data() { return begin; }
  const char *data() const { return begin; }
  size_t size() const { return length; }

private:
  struct Release {
    /// Zero for a block on the heap.
    size_t mappedBytes;
    void operator()(void *block) const;
  };

  Buffer(void *block, size_t mappedBytes, char *begin, size_t length)
      : block(block, Release{mappedBytes}), begin(begin), length(length) {}

  std::unique_ptr<void, Release> block;
  char *begin;
  size_t length;
};

} // namespace mlir::weft

#endif // WEFT_IO_BUFFER_H
