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

typedef struct WeftGpuDevice WeftGpuDevice;
typedef struct WeftGpuGraph WeftGpuGraph;

/// One allocation of device memory. It is in a run's lists or in its device's
/// pool, or else belongs to a constant, a variable or the caller.
struct WeftGpuBlock {
  WeftCuPointer address;
  size_t bytes;
  WeftGpuDevice *device;
  /// The `lane` of the run that used it last.
  const void *lane;
  /// The device's `runs` when the block entered the pool.
  uint64_t idleSince;
  WeftGpuBlock *next;
};

/// Changes only under the lock.
struct WeftGpuDevice {
  bool isSimulated;
  int ordinal, handle;
  /// Null until the driver is loaded.
  const WeftCudaDriver *driver;
  /// As in `sm_80`.
  int chip;
  void *context;
  /// These need the context.
  size_t numModules, numBlocks, numRuns;
  WeftGpuBlock *pool;
  uint64_t runs;
};

/// What one module has on one device. Changes only under the lock.
struct WeftGpuLoaded {
  WeftGpuDevice *device;
  void *handle;
  /// By `WeftGpuSlot`.
  struct WeftGpuEntry {
    void *function;
    WeftGpuBlock *constant;
  } *entries;
  int64_t numEntries;
  /// The most recently used comes first.
  WeftGpuGraph *graphs;
  WeftGpuLoaded *next;
};

/// The parameters follow it, in a `WeftGpuBatch`.
typedef struct {
  const WeftGpuKernel *kernel;
  void *function;
  unsigned grid[3], block[3];
  int64_t numParameters;
} WeftGpuLaunch;

/// Launches in their order.
typedef struct {
  char *bytes;
  size_t size, capacity, count;
} WeftGpuBatch;

typedef struct WeftGpuRun {
  WeftGpuModule *module;
  WeftGpuDevice *device;
  WeftGpuLoaded *loaded;
  WeftGpuSettings settings;
  /// Work of one lane is in order. It is the stream, with an identity of its
  /// own for each thread's default one.
  const void *lane;
  int32_t status;
  bool isActive, holdsContext;
  /// Whether the run has made the device's context current.
  bool hasEntered;
  /// Whether the device may still be working for it.
  bool isBusy;
  WeftGpuBlock *blocks;
  /// Launches that the driver has not seen, and the blocks freed since the
  /// first.
  WeftGpuBatch queue;
  WeftGpuBlock *spare;
  /// While work is being timed, the events at its start and its end.
  void *events[2];
  /// The run whose extern stage has started this one.
  struct WeftGpuRun *outer;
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

/// Starts a run for the runtime's own ends, on the default stream.
void weftGpuBeginChore(WeftGpuDevice *device);

/// Waits for the run's stream. Returns false if the run has failed.
bool weftGpuSynchronize(void);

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

/// Returns null if there can be no such device.
WeftGpuDevice *weftGpuGetDevice(bool isSimulated, int ordinal);

/// Whether anything in the process has loaded the driver.
bool weftGpuIsDriverLoaded(const WeftGpuDevice *device);
/// These need the lock. The first loads the driver and retains the context, and
/// the second releases that unless something needs it.
bool weftGpuOpen(WeftGpuDevice *device);
void weftGpuCloseIfUnused(WeftGpuDevice *device);

// Pool.c

/// Returns null if `bytes` is zero, or if the run fails or has failed.
WeftGpuBlock *weftGpuAcquire(size_t bytes);

/// Puts a block, or null, in the pool. No queued launch may use it. This never
/// calls the driver.
void weftGpuRelease(WeftGpuBlock *block);

/// Releases each block of a list, and empties that.
void weftGpuReleaseAll(WeftGpuBlock **list);

/// Frees the blocks that have been in the pool for at least so many runs.
void weftGpuTrim(uint64_t idleRuns);

// Memory.c

/// Takes the block at `address` off the run's list, or returns null.
WeftGpuBlock *weftGpuDetach(WeftCuPointer address);

// Copy.c

/// Copies consecutive bytes, and is then done with those of the host. Returns
/// false if the run has failed.
bool weftGpuCopyBytes(uint64_t target, uint64_t source, size_t bytes,
                      int64_t flags);

// Module.c, whose functions need the lock

/// Gives the run its `loaded`.
bool weftGpuAttach(void);

/// Returns null if the run fails.
struct WeftGpuEntry *weftGpuGetEntry(WeftGpuSlot *slot);
void *weftGpuLoadFunction(const WeftGpuKernel *kernel);

// Launch.c

/// Hands the queued launches to the driver. Returns false if the run has
/// failed.
bool weftGpuFlush(void);

/// No kernel has more parameters.
enum { WeftGpuMaxParameters = 512 };

/// The driver takes the address of each parameter, which go in `addresses`.
WeftCuKernelNode weftGpuDescribe(const WeftGpuLaunch *launch, void **addresses);

static inline size_t getLaunchBytes(const WeftGpuLaunch *launch) {
  return sizeof(*launch) + sizeof(int64_t) * launch->numParameters;
}

static inline WeftGpuLaunch *getLaunch(const WeftGpuBatch *batch,
                                       size_t offset) {
  return (WeftGpuLaunch *)(batch->bytes + offset);
}

// Graphs.c

/// Runs a batch as a CUDA graph, if its like has been here before. Returns
/// whether that, or a failure, leaves nothing to do.
bool weftGpuReplay(const WeftGpuBatch *batch);

/// Destroys a list of graphs.
void weftGpuDestroyGraphs(WeftGpuGraph *graphs);

// Timer.c

/// These do nothing unless the settings ask for times. The first returns false
/// if the run has failed.
bool weftGpuStartTimer(void);
void weftGpuStopTimer(bool isKernel);

#endif // WEFT_RUNTIME_GPU_INTERNAL_H
