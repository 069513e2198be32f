//===- StoragePool.cpp - Storage that outlasts a run ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "StoragePool.h"

#include <cstdlib>

using namespace mlir;
using namespace mlir::weft;

/// The C library is good at smaller blocks.
static constexpr size_t minBytes = 16 << 10;
static constexpr size_t maxSpareBytes = 64 << 20, maxSpareBlocks = 256;

static thread_local StoragePool *current = nullptr;

StoragePool::Scope::Scope(StoragePool &pool) { current = &pool; }
StoragePool::Scope::~Scope() { current = nullptr; }

StoragePool::~StoragePool() {
  for (const Block &block : spare)
    std::free(block.address);
}

SmallVector<Executable::Replacement> StoragePool::getReplacements() {
  return {{"malloc", reinterpret_cast<void *>(&allocate)},
          {"aligned_alloc", reinterpret_cast<void *>(&allocateAligned)},
          {"free", reinterpret_cast<void *>(&release)}};
}

void *StoragePool::allocateAligned(size_t alignment, size_t size) {
  auto allocateFresh = [&] {
    return alignment ? std::aligned_alloc(alignment, size) : std::malloc(size);
  };
  if (!current || size < minBytes || size > maxSpareBytes)
    return allocateFresh();

  Block block = {nullptr, size, alignment};
  auto fitting = llvm::find_if(current->spare, [&](const Block &other) {
    return other.size == size && other.alignment == alignment;
  });
  if (fitting == current->spare.end()) {
    block.address = allocateFresh();
  } else {
    block = *fitting;
    current->spare.erase(fitting);
    current->spareBytes -= size;
  }
  if (block.address)
    current->live[block.address] = block;
  return block.address;
}

void StoragePool::release(void *address) {
  if (!current || !current->live.contains(address))
    return std::free(address);

  std::deque<Block> &spare = current->spare;
  current->spareBytes += spare.emplace_front(current->live.at(address)).size;
  current->live.erase(address);
  while (current->spareBytes > maxSpareBytes || spare.size() > maxSpareBlocks) {
    std::free(spare.back().address);
    current->spareBytes -= spare.back().size;
    spare.pop_back();
  }
}
