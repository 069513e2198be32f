//===- Internal.h - What the files of the runtime share -----------*- C -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_GPU_INTERNAL_H
#define WEFT_RUNTIME_GPU_INTERNAL_H

#include "CudaDriver.h"
#include "Runtime/Gpu.h"

#include <stdbool.h>

/// One allocation of device memory. It is in a run's list or in its device's
/// pool, or else belongs to a constant or a variable.
struct WeftGpuBlock {
  WeftCuPointer address;
  size_t bytes;
  WeftGpuDevice *device;
  /// The device's `runs` when the block entered the pool.
  uint64_t idleSince;
  WeftGpuBlock *next;
};

/// Changes only under the lock.
struct WeftGpuDevice {
  bool isSimulated;
  bool hasDriver;
  WeftCudaDriver driver;
  int handle;
  /// As in `sm_80`.
  int chip;
  void *context;
  /// The modules and the blocks that need the context.
  size_t users;
  WeftGpuBlock *pool;
  uint64_t runs;
};

typedef struct {
  WeftGpuModule *module;
  WeftGpuDevice *device;
  int32_t status;
  /// Whether the run has made the device's context current.
  bool hasEntered;
  WeftGpuBlock *blocks;
  /// While kernels are being timed, the events at their start and their end.
  void *events[2];
} WeftGpuRun;

/// The calling thread's.
extern _Thread_local WeftGpuRun weftGpuRun;

static inline uint64_t getAddress(const int64_t *memref, int64_t elementBytes) {
  return memref[WeftMemRefAligned] + memref[WeftMemRefOffset] * elementBytes;
}

/// Makes `memref` start at `block`, which is null if there are no elements.
static inline void redirect(int64_t *memref, const WeftGpuBlock *block) {
  memref[WeftMemRefAllocated] = block ? (int64_t)block->address : 0;
  memref[WeftMemRefAligned] = memref[WeftMemRefAllocated];
  memref[WeftMemRefOffset] = 0;
}

/// The size of a dense copy of `memref`, or `SIZE_MAX` if that overflows.
static inline size_t getBytes(const int64_t *memref, int64_t rank,
                              int64_t elementBytes) {
  size_t bytes = elementBytes;
  for (int64_t dim = 0; dim < rank; ++dim)
    if (__builtin_mul_overflow(bytes, memref[WeftMemRefSizes + dim], &bytes))
      bytes = SIZE_MAX;
  return bytes;
}

// Run.c

/// Guards all devices and modules. A thread may take it again.
void weftGpuLock(void);
void weftGpuUnlock(void);

/// Starts a run that has no module.
void weftGpuBeginOn(WeftGpuDevice *device);

/// Makes the device's context current. Returns false if the run has failed.
bool weftGpuEnter(void);

/// Fails the run, unless it has failed before.
__attribute__((format(printf, 2, 3))) void weftGpuFail(int32_t status,
                                                       const char *format, ...);

/// Fails the run unless `result` is success, and returns whether it is. The
/// message is the text, and then the driver's account.
__attribute__((format(printf, 2, 3))) bool
weftGpuCheck(WeftCuResult result, const char *format, ...);

// Device.c

WeftGpuDevice *weftGpuGetDevice(const WeftGpuModule *module);

/// Whether anything in the process has loaded the driver.
bool weftGpuIsDriverLoaded(const WeftGpuDevice *device);
/// These need the lock. The first loads the driver and retains the context, and
/// the second releases that unless something needs it.
bool weftGpuOpen(WeftGpuDevice *device);
void weftGpuCloseIfUnused(WeftGpuDevice *device);

// Pool.c

/// Returns null if `bytes` is zero, or if the run fails or has failed.
WeftGpuBlock *weftGpuAcquire(size_t bytes);

/// Puts a block, or null, in the pool. This never calls the driver.
void weftGpuRelease(WeftGpuBlock *block);

/// Frees the blocks that have been in the pool for at least so many runs.
void weftGpuTrim(uint64_t idleRuns);

// Memory.c

/// Takes the block at `address` off the run's list, or returns null.
WeftGpuBlock *weftGpuDetach(WeftCuPointer address);

// Copy.c

/// Copies consecutive bytes, and returns false if the run has failed.
bool weftGpuCopyBytes(uint64_t target, uint64_t source, size_t bytes,
                      int64_t flags);

// Launch.c

/// Ends the kernels' timing, if it is on, until the next launch.
void weftGpuStopTimer(void);

#endif // WEFT_RUNTIME_GPU_INTERNAL_H
