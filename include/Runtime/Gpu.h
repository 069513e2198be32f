//===- Gpu.h - What compiled code calls to use a GPU --------------*- C -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The JIT calls this runtime, and each library holds a private copy of it. It
// is internal.
//
// A *run* is what one thread does from `weftGpuBegin` to `weftGpuEnd`. It loads
// the driver only once it needs the device. After its first failure, the calls
// that follow do nothing, and `weftGpuEnd` returns the status.
//
// A memref is passed as its descriptor in the LLVM dialect, taken as words.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_GPU_H
#define WEFT_RUNTIME_GPU_H

#include "Runtime/Runtime.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

struct WeftCudaDriver;
typedef struct WeftGpuBlock WeftGpuBlock;
typedef struct WeftGpuLoaded WeftGpuLoaded;

/// Where each device keeps what it has for a kernel or a constant. Compiled
/// code starts it as zero.
typedef int64_t WeftGpuSlot;

/// Compiled code has one for each kernel.
typedef struct {
  const char *name;
  int64_t sharedBytes;
  WeftGpuSlot slot;
} WeftGpuKernel;

/// The kernels of one compilation. All but the first two fields start as zeros.
typedef struct {
  /// The PTX, or the simulator's image.
  const char *image;
  int64_t isSimulated;
  /// One for each device that it has run on.
  WeftGpuLoaded *loaded;
  int64_t numSlots;
} WeftGpuModule;

/// Where and how the runs of one thread work. Zero is each field's default.
typedef struct {
  int32_t device;
  /// Whether a run may end before the device has done its work.
  bool returnsEarly;
  /// A `CUstream` of the device's primary context.
  void *stream;
  /// If set, receives the time that each run's kernels take.
  double *milliseconds;
  /// If set, is told the time of each kernel and each copy, once that has
  /// ended.
  void (*observe)(bool isKernel, double milliseconds);
} WeftGpuSettings;

/// What the runs of one thread have to tell.
typedef struct {
  /// Kernels, the most shared memory in one, and transfers.
  int64_t kernels, sharedBytes, copies;
  /// Why the last run failed, or empty unless the runtime made it fail.
  char message[1024];
} WeftGpuReport;

//===----------------------------------------------------------------------===//
// For compiled code
//===----------------------------------------------------------------------===//

void weftGpuBegin(WeftGpuModule *module);

/// Frees the run's device memory. Returns the run's failure, or else `status`.
int32_t weftGpuEnd(int32_t status);

/// Hands the device all work so far, waits unless the run returns early, and
/// tells whether all has gone well.
int32_t weftGpuWait(void);

/// Returns 0 if the CPU cannot use the memref, or if the run has failed.
int32_t weftGpuIsOnHost(int64_t *memref, int64_t rank, int64_t elementBytes);

/// Makes `memref` describe new, dense device memory of its sizes.
void weftGpuAllocate(int64_t *memref, int64_t rank, int64_t elementBytes);

/// The same, unless `memref` is in device memory already.
void weftGpuMirror(int64_t *memref, int64_t rank, int64_t elementBytes);

/// Ignores memory that this run has not allocated.
void weftGpuFree(int64_t *memref, int64_t rank, int64_t elementBytes);

enum {
  WeftGpuFromDevice = 1,
  WeftGpuToDevice = 2,
  /// The transfer stays out of the report.
  WeftGpuUncounted = 4,
};

/// `flags` says which sides are on the device. The host's side is done with
/// when this returns.
void weftGpuCopy(int64_t *target, int64_t *source, int64_t rank,
                 int64_t elementBytes, int64_t flags);

/// Redirects a dense constant to its copy on the device.
void weftGpuUseConstant(int64_t *memref, int64_t rank, int64_t elementBytes,
                        WeftGpuSlot *slot);

/// Redirects a variable's value in the state to its copy on the device.
void weftGpuUseVariable(int64_t *memref, int64_t rank, int64_t elementBytes);

/// Brings a variable's value in the state up to date.
void weftGpuFetchVariable(int64_t *memref, int64_t rank, int64_t elementBytes);

/// Gives a variable the device memory `value` for good. If that is null, the
/// value in the state is the new one. This cannot fail.
void weftGpuCommitVariable(int64_t *memref, int64_t *value, int64_t rank,
                           int64_t elementBytes);

/// Each of `parameters` holds a value in its low bytes, and else zeros.
void weftGpuLaunch(WeftGpuKernel *kernel, int64_t gridX, int64_t gridY,
                   int64_t gridZ, int64_t blockX, int64_t blockY,
                   int64_t blockZ, const int64_t *parameters,
                   int64_t numParameters);

//===----------------------------------------------------------------------===//
// For the owners of compiled code and of states, outside of runs
//===----------------------------------------------------------------------===//

/// Makes the simulated device use the `driver` of the first call. Its memory is
/// not pooled, so that each allocation is fresh and has the exact size.
void weftGpuSimulate(const struct WeftCudaDriver *driver);

/// The number of the oldest CUDA device's chip, or 0 if there is none.
int32_t weftGpuFindOldestChip(void);

/// Starts a run that has no module.
void weftGpuBeginOn(bool isSimulated);

/// Within a run, waits for all work of the device, on any stream.
void weftGpuWaitForAll(void);

/// Within a run, allocates memory that outlasts it. Returns null if `bytes` is
/// zero, or if the run fails.
WeftGpuBlock *weftGpuTake(size_t bytes, void **address);

/// Gives such memory back. Only work on its run's stream may still be using it.
void weftGpuDrop(WeftGpuBlock *block);

/// Gives back all that a module has taken. Its code must not run again.
void weftGpuUnload(WeftGpuModule *module);

WeftGpuSettings *weftGpuGetSettings(void);
WeftGpuReport *weftGpuGetReport(void);

/// Brings the `bytes` bytes of a variable's `value` in a state up to date, and
/// returns a status.
int32_t weftGpuReadBack(void *value, int64_t bytes);

/// Drops the device's copy of a variable, whose `value` in a state has been
/// overwritten or is about to be freed.
void weftGpuForget(void *value);

#ifdef __cplusplus
} // extern "C"
#endif

#endif // WEFT_RUNTIME_GPU_H
