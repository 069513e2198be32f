//===- Run.c - Runs, and how they fail ------------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Internal.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

_Thread_local WeftGpuRun weftGpuRun;
static _Thread_local WeftGpuSettings settings;
static _Thread_local WeftGpuReport report;

WeftGpuSettings *weftGpuGetSettings(void) { return &settings; }
WeftGpuReport *weftGpuGetReport(void) { return &report; }

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local unsigned lockDepth;

void weftGpuLock(void) {
  if (lockDepth++ == 0)
    pthread_mutex_lock(&mutex);
}

void weftGpuUnlock(void) {
  if (--lockDepth == 0)
    pthread_mutex_unlock(&mutex);
}

//===----------------------------------------------------------------------===//
// Failures
//===----------------------------------------------------------------------===//

void weftGpuFail(int32_t status, const char *format, ...) {
  if (weftGpuRun.status)
    return;
  weftGpuRun.status = status;
  va_list values;
  va_start(values, format);
  vsnprintf(report.message, sizeof(report.message), format, values);
  va_end(values);
}

static int32_t getStatus(WeftCuResult result) {
  switch (result) {
  case WeftCuStubLibrary:
    return WEFT_NO_GPU_DRIVER;
  case WeftCuNoDevice:
  case WeftCuInvalidDevice:
    return WEFT_NO_GPU;
  case WeftCuNoBinaryForGpu:
  case WeftCuUnsupportedPtxVersion:
    return WEFT_UNSUPPORTED_GPU;
  case WeftCuOutOfMemory:
    return WEFT_GPU_OUT_OF_MEMORY;
  default:
    return WEFT_GPU_FAILED;
  }
}

bool weftGpuCheck(WeftCuResult result, const char *format, ...) {
  if (result == WeftCuSuccess)
    return true;
  char action[sizeof(report.message) * 3 / 4];
  va_list values;
  va_start(values, format);
  vsnprintf(action, sizeof(action), format, values);
  va_end(values);

  const WeftCudaDriver *driver = weftGpuRun.device->driver;
  const char *name = NULL, *text = NULL;
  if (driver->getErrorName(result, &name) == WeftCuSuccess &&
      driver->getErrorString(result, &text) == WeftCuSuccess)
    weftGpuFail(getStatus(result), "%s: %s (%s)", action, text, name);
  else
    weftGpuFail(getStatus(result), "%s: CUDA error %d", action, result);
  return false;
}

//===----------------------------------------------------------------------===//
// Runs
//===----------------------------------------------------------------------===//

static void begin(WeftGpuDevice *device, WeftGpuSettings own) {
  WeftGpuRun *outer = NULL;
  if (weftGpuRun.isActive) {
    // Nothing could report this failure, and neither run could go on.
    if (!(outer = malloc(sizeof(*outer))))
      abort();
    *outer = weftGpuRun;
  }
  if ((uintptr_t)own.stream == WeftCuStreamLegacy)
    own.stream = NULL;
  bool isPerThread = (uintptr_t)own.stream == WeftCuStreamPerThread;
  weftGpuRun = (WeftGpuRun){.device = device,
                            .settings = own,
                            .lane = isPerThread ? &report : own.stream,
                            .isActive = true,
                            .outer = outer};
  report.message[0] = '\0';
}

void weftGpuBeginChore(WeftGpuDevice *device) {
  begin(device, (WeftGpuSettings){0});
}

void weftGpuBeginOn(bool isSimulated) {
  WeftGpuDevice *device = weftGpuGetDevice(isSimulated, settings.device);
  begin(device ? device : weftGpuGetDevice(isSimulated, 0), settings);
  if (!device)
    weftGpuFail(WEFT_NO_GPU, "there is no GPU %d", settings.device);
}

void weftGpuBegin(WeftGpuModule *module) {
  weftGpuBeginOn(module->isSimulated);
  weftGpuRun.module = module;
  if (settings.milliseconds)
    *settings.milliseconds = 0;
}

/// A replay of the capture would use memory that has gone to other runs.
static bool checkNotCaptured(const WeftGpuRun *run) {
  int isCaptured = 0;
  if (run->settings.stream &&
      weftGpuCheck(run->device->driver->streamIsCapturing(run->settings.stream,
                                                          &isCaptured),
                   "cannot use the stream") &&
      isCaptured)
    weftGpuFail(WEFT_BAD_ARGUMENT,
                "the stream is being captured; Weft makes "
                "CUDA graphs of its own, so call it outside");
  return !run->status;
}

bool weftGpuEnter(void) {
  WeftGpuRun *run = &weftGpuRun;
  if (run->status || run->hasEntered)
    return !run->status;

  weftGpuLock();
  bool isOpen = weftGpuOpen(run->device) && (!run->module || weftGpuAttach());
  run->device->numRuns += isOpen && !run->holdsContext;
  run->holdsContext |= isOpen;
  weftGpuUnlock();

  // Pushing and popping leaves the caller's own context as it was.
  run->hasEntered =
      isOpen &&
      weftGpuCheck(run->device->driver->ctxPushCurrent(run->device->context),
                   "cannot enter the GPU's context");
  return run->hasEntered && checkNotCaptured(run);
}

bool weftGpuSynchronize(void) {
  WeftGpuRun *run = &weftGpuRun;
  if (run->isBusy) {
    run->isBusy = false;
    weftGpuCheck(run->device->driver->streamSynchronize(run->settings.stream),
                 "a kernel failed");
  }
  return !run->status;
}

void weftGpuWaitForAll(void) {
  if (weftGpuEnter())
    weftGpuCheck(weftGpuRun.device->driver->ctxSynchronize(),
                 "a kernel failed");
}

int32_t weftGpuWait(void) {
  WeftGpuRun *run = &weftGpuRun;
  if (run->hasEntered) {
    weftGpuFlush();
    weftGpuStopTimer(/*isKernel=*/true);
    if (!run->settings.returnsEarly)
      weftGpuSynchronize();
    void *context = NULL;
    weftGpuCheck(run->device->driver->ctxPopCurrent(&context),
                 "cannot leave the GPU's context");
    run->hasEntered = false;
  }
  return !run->status;
}

int32_t weftGpuEnd(int32_t status) {
  WeftGpuRun *run = &weftGpuRun, *outer = run->outer;
  weftGpuWait();
  weftGpuLock();
  weftGpuReleaseAll(&run->blocks);
  ++run->device->runs;
  run->device->numRuns -= run->holdsContext;
  weftGpuCloseIfUnused(run->device);
  weftGpuUnlock();
  free(run->queue.bytes);
  status = run->status ? run->status : status;
  *run = outer ? *outer : (WeftGpuRun){0};
  free(outer);
  return status;
}
