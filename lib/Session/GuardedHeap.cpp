//===- GuardedHeap.cpp - A heap that catches stray accesses ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GuardedHeap.h"

using namespace mlir;
using namespace mlir::weft;

// A host is fixed when its code is loaded, but each run has a heap of its own.
static std::mutex currentMutex;
static GuardedHeap *current = nullptr;

GuardedHeap::GuardedHeap(Placement placement)
    : exclusive(currentMutex), placement(placement) {
  current = this;
}

GuardedHeap::~GuardedHeap() { current = nullptr; }

void GuardedHeap::serve(weft_host &host) {
  host.allocate = allocate;
  host.release = release;
}

void *GuardedHeap::allocate(void *, size_t size) {
  std::optional<Buffer> block =
      llvm::expectedToOptional(Buffer::allocate(size, current->placement));
  if (!block)
    return nullptr;
  void *address = block->data();
  std::scoped_lock lock(current->blocksMutex);
  current->blocks.try_emplace(address, std::move(*block));
  return address;
}

void GuardedHeap::release(void *, void *address, size_t size) {
  std::scoped_lock lock(current->blocksMutex);
  auto block = current->blocks.find(address);
  if (block != current->blocks.end() && block->second.size() == size)
    current->blocks.erase(block);
  else
    ++current->numInvalidFrees;
}
