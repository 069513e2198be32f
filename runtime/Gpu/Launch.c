//===- Launch.c - Launching kernels ---------------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A kernel's first launch goes straight to the driver. Later ones are queued
// until something needs their results, so that they can go together as a CUDA
// graph.
//
//===----------------------------------------------------------------------===//

#include "Internal.h"

#include <stdlib.h>
#include <string.h>

/// The device idles while a batch fills, but a launch on the host is quick.
enum { MaxBatchLaunches = 512 };

WeftCuKernelNode weftGpuDescribe(const WeftGpuLaunch *launch,
                                 void **addresses) {
  for (int64_t i = 0; i < launch->numParameters; ++i)
    addresses[i] = (int64_t *)(launch + 1) + i;
  WeftCuKernelNode node = {.function = launch->function,
                           .parameters = addresses};
  memcpy(node.grid, launch->grid, sizeof(node.grid));
  memcpy(node.block, launch->block, sizeof(node.block));
  return node;
}

static void launchEach(const WeftGpuBatch *batch) {
  void *addresses[WeftGpuMaxParameters];
  for (size_t at = 0; at < batch->size && !weftGpuRun.status;) {
    const WeftGpuLaunch *launch = getLaunch(batch, at);
    WeftCuKernelNode node = weftGpuDescribe(launch, addresses);
    weftGpuCheck(weftGpuRun.device->driver->launchKernel(
                     node.function, node.grid[0], node.grid[1], node.grid[2],
                     node.block[0], node.block[1], node.block[2],
                     node.sharedBytes, weftGpuRun.settings.stream, addresses,
                     NULL),
                 "cannot launch the kernel '%s'", launch->kernel->name);
    at += getLaunchBytes(launch);
  }
}

bool weftGpuFlush(void) {
  WeftGpuRun *run = &weftGpuRun;
  if (run->queue.count && !run->status && weftGpuStartTimer()) {
    if (!weftGpuReplay(&run->queue))
      launchEach(&run->queue);
    run->isBusy = true;
  }
  run->queue.size = run->queue.count = 0;
  weftGpuReleaseAll(&run->spare);
  return !run->status;
}

static void enqueue(WeftGpuLaunch launch, const int64_t *parameters) {
  WeftGpuBatch *queue = &weftGpuRun.queue;
  size_t size = queue->size + getLaunchBytes(&launch);
  if (size > queue->capacity) {
    char *bytes = realloc(queue->bytes, 4 * size);
    if (!bytes) {
      weftGpuFail(WEFT_TOO_LARGE, "out of memory");
      return;
    }
    queue->bytes = bytes;
    queue->capacity = 4 * size;
  }
  WeftGpuLaunch *last = getLaunch(queue, queue->size);
  *last = launch;
  memcpy(last + 1, parameters, sizeof(int64_t) * launch.numParameters);
  queue->size = size;
  ++queue->count;
}

void weftGpuLaunch(WeftGpuKernel *kernel, int64_t gridX, int64_t gridY,
                   int64_t gridZ, int64_t blockX, int64_t blockY,
                   int64_t blockZ, const int64_t *parameters,
                   int64_t numParameters) {
  if (!weftGpuEnter())
    return;
  weftGpuLock();
  struct WeftGpuEntry *entry = weftGpuGetEntry(&kernel->slot);
  bool isNew = entry && !entry->function;
  if (isNew)
    entry->function = weftGpuLoadFunction(kernel);
  void *function = entry ? entry->function : NULL;
  weftGpuUnlock();
  if (!function)
    return;

  enqueue((WeftGpuLaunch){kernel,
                          function,
                          {gridX, gridY, gridZ},
                          {blockX, blockY, blockZ},
                          numParameters},
          parameters);
  bool isObserved = weftGpuRun.settings.observe;
  if (isNew || isObserved || weftGpuRun.queue.count == MaxBatchLaunches)
    weftGpuFlush();
  if (isObserved)
    weftGpuStopTimer(/*isKernel=*/true);
  WeftGpuReport *report = weftGpuGetReport();
  ++report->kernels;
  if (report->sharedBytes < kernel->sharedBytes)
    report->sharedBytes = kernel->sharedBytes;
}
