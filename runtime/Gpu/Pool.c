//===- Pool.c - Device memory that is kept for later runs -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// All work goes to one stream, in order. So a block may be handed out again
// while kernels that use it are still queued.
//
//===----------------------------------------------------------------------===//

#include "Internal.h"

#include <stdlib.h>

/// When the pool has nothing that fits, blocks this old are given up.
enum { MaxIdleRuns = 64 };

/// More than any device has, and far from overflowing.
static const size_t maxBytes = (size_t)1 << 52;

/// Rounds up by at most an eighth, so that similar sizes share blocks.
static size_t roundSize(size_t bytes) {
  size_t step = 256;
  while (step * 16 <= bytes)
    step *= 2;
  return (bytes + step - 1) / step * step;
}

/// A larger block would do, but could take the room that the run needs later.
static WeftGpuBlock *takeFromPool(WeftGpuDevice *device, size_t bytes) {
  WeftGpuBlock **link = &device->pool;
  while (*link && (*link)->bytes != bytes)
    link = &(*link)->next;
  WeftGpuBlock *block = *link;
  if (block)
    *link = block->next;
  return block;
}

void weftGpuTrim(uint64_t idleRuns) {
  WeftGpuDevice *device = weftGpuRun.device;
  for (WeftGpuBlock **link = &device->pool; *link;) {
    WeftGpuBlock *block = *link;
    if (device->runs - block->idleSince < idleRuns) {
      link = &block->next;
      continue;
    }
    *link = block->next;
    weftGpuCheck(device->driver.memFree(block->address),
                 "cannot free memory on the GPU");
    --device->users;
    free(block);
  }
}

static WeftGpuBlock *allocate(WeftGpuDevice *device, size_t bytes) {
  WeftGpuBlock *block = calloc(1, sizeof(WeftGpuBlock));
  WeftCuResult result = WeftCuOutOfMemory;
  if (block)
    result = device->driver.memAlloc(&block->address, bytes);
  if (block && result == WeftCuOutOfMemory && device->pool) {
    weftGpuTrim(0);
    result = device->driver.memAlloc(&block->address, bytes);
  }
  if (!weftGpuCheck(result, "cannot allocate %zu bytes on the GPU", bytes)) {
    free(block);
    return NULL;
  }
  block->bytes = bytes;
  block->device = device;
  ++device->users;
  return block;
}

WeftGpuBlock *weftGpuAcquire(size_t bytes) {
  if (bytes > maxBytes)
    weftGpuFail(WEFT_GPU_OUT_OF_MEMORY,
                "a tensor is too large for the memory of any GPU");
  if (bytes == 0 || !weftGpuEnter())
    return NULL;

  WeftGpuDevice *device = weftGpuRun.device;
  bool pools = !device->isSimulated;
  if (pools)
    bytes = roundSize(bytes);
  weftGpuLock();
  WeftGpuBlock *block = pools ? takeFromPool(device, bytes) : NULL;
  if (!block) {
    weftGpuTrim(pools ? MaxIdleRuns : 0);
    block = allocate(device, bytes);
  }
  weftGpuUnlock();
  return block;
}

void weftGpuRelease(WeftGpuBlock *block) {
  if (!block)
    return;
  weftGpuLock();
  block->idleSince = block->device->runs;
  block->next = block->device->pool;
  block->device->pool = block;
  weftGpuUnlock();
}
