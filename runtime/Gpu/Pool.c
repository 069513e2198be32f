//===- Pool.c - Device memory that is kept for later runs -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The work of a stream is in order. So a block may be handed out again while
// kernels that use it are still to run, but only for the same stream.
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
/// The lowest address wins, so that like runs use like addresses.
static WeftGpuBlock *takeIdle(size_t bytes) {
  WeftGpuBlock **lists[] = {&weftGpuRun.spare, &weftGpuRun.device->pool};
  WeftGpuBlock **best = NULL;
  for (int i = 0; i < 2; ++i)
    for (WeftGpuBlock **link = lists[i]; *link; link = &(*link)->next)
      if ((*link)->bytes == bytes && (*link)->lane == weftGpuRun.lane &&
          (!best || (*link)->address < (*best)->address))
        best = link;
  WeftGpuBlock *block = best ? *best : NULL;
  if (block)
    *best = block->next;
  return block;
}

void weftGpuTrim(uint64_t idleRuns) {
  WeftGpuDevice *device = weftGpuRun.device;
  bool hasWaited = device->isSimulated;
  for (WeftGpuBlock **link = &device->pool; *link;) {
    WeftGpuBlock *block = *link;
    if (device->runs - block->idleSince < idleRuns) {
      link = &block->next;
      continue;
    }
    if (!hasWaited)
      weftGpuWaitForAll();
    hasWaited = true;
    *link = block->next;
    weftGpuCheck(device->driver->memFree(block->address),
                 "cannot free memory on the GPU");
    --device->numBlocks;
    free(block);
  }
}

static WeftGpuBlock *allocate(WeftGpuDevice *device, size_t bytes) {
  WeftGpuBlock *block = calloc(1, sizeof(WeftGpuBlock));
  WeftCuResult result = WeftCuOutOfMemory;
  if (block)
    result = device->driver->memAlloc(&block->address, bytes);
  if (block && result == WeftCuOutOfMemory && weftGpuFlush() && device->pool) {
    weftGpuTrim(0);
    result = device->driver->memAlloc(&block->address, bytes);
  }
  if (!weftGpuCheck(result, "cannot allocate %zu bytes on the GPU", bytes)) {
    free(block);
    return NULL;
  }
  block->bytes = bytes;
  block->device = device;
  block->lane = weftGpuRun.lane;
  ++device->numBlocks;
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
  WeftGpuBlock *block = pools ? takeIdle(bytes) : NULL;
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

void weftGpuReleaseAll(WeftGpuBlock **list) {
  while (*list) {
    WeftGpuBlock *block = *list;
    *list = block->next;
    weftGpuRelease(block);
  }
}

WeftGpuBlock *weftGpuTake(size_t bytes, void **address) {
  WeftGpuBlock *block = weftGpuAcquire(bytes);
  *address = block ? (void *)block->address : NULL;
  return block;
}

void weftGpuDrop(WeftGpuBlock *block) {
  if (!block)
    return;
  weftGpuLock();
  WeftGpuDevice *device = block->device;
  weftGpuRelease(block);
  // No module is left that would empty the pool.
  if (!device->numModules) {
    weftGpuBeginChore(device);
    if (weftGpuEnter())
      weftGpuTrim(0);
    weftGpuEnd(0);
  }
  weftGpuUnlock();
}
