//===- Memory.c - Device memory that lasts for one run --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Internal.h"

void weftGpuAllocate(int64_t *memref, int64_t rank, int64_t elementBytes) {
  WeftGpuBlock *block = weftGpuAcquire(getBytes(memref, rank, elementBytes));
  if (block) {
    block->next = weftGpuRun.blocks;
    weftGpuRun.blocks = block;
  }
  redirect(memref, block);
  uint64_t stride = 1;
  for (int64_t dim = rank - 1; dim >= 0; --dim) {
    memref[WeftMemRefSizes + rank + dim] = (int64_t)stride;
    stride *= memref[WeftMemRefSizes + dim];
  }
}

WeftGpuBlock *weftGpuDetach(WeftCuPointer address) {
  WeftGpuBlock **link = &weftGpuRun.blocks;
  while (*link && (*link)->address != address)
    link = &(*link)->next;
  WeftGpuBlock *block = *link;
  if (block)
    *link = block->next;
  return block;
}

void weftGpuFree(int64_t *memref, int64_t rank, int64_t elementBytes) {
  (void)rank;
  WeftGpuBlock *block = weftGpuDetach(getAddress(memref, elementBytes));
  if (!block || !weftGpuRun.queue.count) {
    weftGpuRelease(block);
    return;
  }
  block->next = weftGpuRun.spare;
  weftGpuRun.spare = block;
}

int32_t weftGpuIsOnHost(int64_t *memref, int64_t rank, int64_t elementBytes) {
  // Nothing can lie on a device yet, and an entry without kernels needs none.
  if (!weftGpuRun.status && !weftGpuRun.hasEntered &&
      !weftGpuIsDriverLoaded(weftGpuRun.device))
    return true;
  if (!weftGpuEnter())
    return false;
  if (getBytes(memref, rank, elementBytes) == 0)
    return true;

  int attributes[] = {WeftCuPointerMemoryType, WeftCuPointerDeviceOrdinal};
  int type = 0, ordinal = 0;
  void *values[] = {&type, &ordinal};
  if (!weftGpuCheck(
          weftGpuRun.device->driver->pointerGetAttributes(
              2, attributes, values, getAddress(memref, elementBytes)),
          "cannot find out where a tensor lies"))
    return false;
  if (type == WeftCuMemoryDevice && ordinal != weftGpuRun.device->ordinal)
    weftGpuFail(WEFT_BAD_ARGUMENT,
                "a tensor lies on GPU %d, but the kernels run on GPU %d",
                ordinal, weftGpuRun.device->ordinal);
  return type != WeftCuMemoryDevice;
}

void weftGpuMirror(int64_t *memref, int64_t rank, int64_t elementBytes) {
  if (weftGpuIsOnHost(memref, rank, elementBytes))
    weftGpuAllocate(memref, rank, elementBytes);
}
