//===- GuardedHeap.cpp - A heap that catches stray accesses ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GuardedHeap.h"

using namespace mlir;
using namespace mlir::weft;

// `malloc` takes no context, and any of OpenMP's threads may call it.
static std::mutex currentMutex;
static GuardedHeap *current = nullptr;

GuardedHeap::GuardedHeap(Placement placement)
    : exclusive(currentMutex), placement(placement) {
  current = this;
}

GuardedHeap::~GuardedHeap() { current = nullptr; }

SmallVector<Executable::Replacement> GuardedHeap::getReplacements() {
  return {{"malloc", reinterpret_cast<void *>(&allocate)},
          {"free", reinterpret_cast<void *>(&release)}};
}

void *GuardedHeap::allocate(size_t size) {
  std::optional<Buffer> block =
      llvm::expectedToOptional(Buffer::allocate(size, current->placement));
  if (!block)
    return nullptr;
  void *address = block->data();
  std::scoped_lock lock(current->blocksMutex);
  current->blocks.try_emplace(address, std::move(*block));
  return address;
}

void GuardedHeap::release(void *address) {
  std::scoped_lock lock(current->blocksMutex);
  if (address && !current->blocks.erase(address))
    ++current->numInvalidFrees;
}
