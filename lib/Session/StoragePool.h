//===- StoragePool.h - Storage that outlasts a run --------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The C library gives large blocks back to the system when they are freed. For
// a short run, faulting them in again can cost more than the arithmetic.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_SESSION_STORAGEPOOL_H
#define WEFT_LIB_SESSION_STORAGEPOOL_H

#include "CodeGen/Executable.h"
#include "llvm/ADT/DenseMap.h"

#include <deque>

namespace mlir::weft {

/// Keeps the blocks that compiled code frees, for one session's next runs.
class StoragePool {
public:
  /// While it exists, compiled code on this thread draws on the pool. Other
  /// threads use the C library, and each frees what it allocates.
  class Scope {
  public:
    explicit Scope(StoragePool &pool);
    Scope(const Scope &) = delete;
    ~Scope();
  };

  StoragePool() = default;
  StoragePool(const StoragePool &) = delete;
  ~StoragePool();

  /// What the code must be linked with.
  static SmallVector<Executable::Replacement> getReplacements();

private:
  /// An alignment of 0 is `malloc`'s own.
  struct Block {
    void *address;
    size_t size, alignment;
  };

  static void *allocateAligned(size_t alignment, size_t size);
  static void *allocate(size_t size) { return allocateAligned(0, size); }
  static void release(void *address);

  DenseMap<void *, Block> live;
  /// The most recently freed first.
  std::deque<Block> spare;
  size_t spareBytes = 0;
};

} // namespace mlir::weft

#endif // WEFT_LIB_SESSION_STORAGEPOOL_H
