//===- GuardedHeap.h - A heap that catches stray accesses -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_SESSION_GUARDEDHEAP_H
#define WEFT_LIB_SESSION_GUARDEDHEAP_H

#include "IO/Buffer.h"
#include "weft-c/Host.h"

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/DenseMap.h"

#include <mutex>

namespace mlir::weft {

/// While it exists, serves the allocations of each host that was given to
/// `serve`. Each block is poisoned, lies against a guard page, and
/// becomes inaccessible when it is freed. A second heap waits for the first to
/// be destroyed.
class GuardedHeap {
public:
  explicit GuardedHeap(Placement placement);
  ~GuardedHeap();

  static void serve(weft_host &host);

  size_t getNumLiveBlocks() const { return blocks.size(); }
  size_t getNumInvalidFrees() const { return numInvalidFrees; }

private:
  static void *allocate(void *user, size_t size);
  static void release(void *user, void *address, size_t size);

  std::lock_guard<std::mutex> exclusive;
  Placement placement;
  std::mutex blocksMutex;
  DenseMap<void *, Buffer> blocks;
  size_t numInvalidFrees = 0;
};

} // namespace mlir::weft

#endif // WEFT_LIB_SESSION_GUARDEDHEAP_H
