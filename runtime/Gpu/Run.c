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

_Thread_local WeftGpuRun weftGpuRun;
static _Thread_local WeftGpuReport report;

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

  const WeftCudaDriver *driver = &weftGpuRun.device->driver;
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

void weftGpuBeginOn(WeftGpuDevice *device) {
  weftGpuRun = (WeftGpuRun){.device = device};
  report.message[0] = '\0';
}

void weftGpuBegin(WeftGpuModule *module) {
  weftGpuBeginOn(weftGpuGetDevice(module));
  weftGpuRun.module = module;
  if (report.milliseconds)
    *report.milliseconds = 0;
}

bool weftGpuEnter(void) {
  WeftGpuRun *run = &weftGpuRun;
  if (run->status || run->hasEntered)
    return !run->status;

  weftGpuLock();
  bool isOpen = weftGpuOpen(run->device);
  if (isOpen && run->module && !run->module->holdsContext) {
    run->module->holdsContext = true;
    ++run->device->users;
  }
  weftGpuUnlock();

  // Pushing and popping leaves the caller's own context as it was.
  run->hasEntered =
      isOpen &&
      weftGpuCheck(run->device->driver.ctxPushCurrent(run->device->context),
                   "cannot enter the GPU's context");
  return run->hasEntered;
}

int32_t weftGpuWait(void) {
  WeftGpuRun *run = &weftGpuRun;
  if (run->hasEntered) {
    weftGpuStopTimer();
    const WeftCudaDriver *driver = &run->device->driver;
    void *context = NULL;
    weftGpuCheck(driver->streamSynchronize(NULL), "a kernel failed");
    weftGpuCheck(driver->ctxPopCurrent(&context),
                 "cannot leave the GPU's context");
    run->hasEntered = false;
  }
  return !run->status;
}

int32_t weftGpuEnd(int32_t status) {
  WeftGpuRun *run = &weftGpuRun;
  weftGpuWait();
  weftGpuLock();
  while (run->blocks)
    weftGpuRelease(weftGpuDetach(run->blocks->address));
  ++run->device->runs;
  weftGpuUnlock();
  return run->status ? run->status : status;
}
