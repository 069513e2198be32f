//===- Launch.c - Loading, launching and timing kernels -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Internal.h"

#include <stdlib.h>
#include <string.h>

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

/// The driver would only say that the PTX is invalid.
static bool checkChip(const char *image, int chip) {
  static const char directive[] = "\n.target sm_";
  const char *target = strstr(image, directive);
  int needed = target ? atoi(target + strlen(directive)) : 0;
  if (needed > chip)
    weftGpuFail(WEFT_UNSUPPORTED_GPU,
                "the kernels need a GPU of sm_%d or later, but this one is "
                "sm_%d; compile them with --chip sm_%d",
                needed, chip, chip);
  return needed <= chip;
}

static bool load(WeftGpuModule *module, const WeftGpuDevice *device) {
  if (!checkChip(module->image, device->chip))
    return false;
  char log[640] = "";
  int options[] = {WeftCuJitErrorLogBuffer, WeftCuJitErrorLogBufferSize};
  void *values[] = {log, (void *)(sizeof(log) - 1)};
  void *handle = NULL;
  WeftCuResult result = device->driver.moduleLoadDataEx(&handle, module->image,
                                                        2, options, values);
  if (!weftGpuCheck(result, "cannot load the kernels%s%s", *log ? ": " : "",
                    log))
    return false;
  module->handle = handle;
  return true;
}

static void *getFunction(WeftGpuKernel *kernel) {
  WeftGpuModule *module = weftGpuRun.module;
  const WeftGpuDevice *device = weftGpuRun.device;
  weftGpuLock();
  void *function = kernel->function;
  if (!function && (module->handle || load(module, device)) &&
      weftGpuCheck(device->driver.moduleGetFunction(&function, module->handle,
                                                    kernel->name),
                   "cannot find the kernel '%s'", kernel->name))
    kernel->function = function;
  function = kernel->function;
  weftGpuUnlock();
  return function;
}

void weftGpuUnload(WeftGpuModule *module) {
  if (!module->holdsContext)
    return;
  WeftGpuDevice *device = weftGpuGetDevice(module);
  weftGpuLock();
  for (; module->constants; module->constants = module->constants->next)
    weftGpuRelease(module->constants->block);

  // There is nobody to tell of a failure. At exit, the driver may be gone.
  weftGpuBeginOn(device);
  if (weftGpuEnter()) {
    if (module->handle)
      weftGpuCheck(device->driver.moduleUnload(module->handle),
                   "cannot unload the kernels");
    weftGpuTrim(0);
  }
  weftGpuEnd(0);
  module->handle = NULL;
  module->holdsContext = false;
  --device->users;
  weftGpuCloseIfUnused(device);
  weftGpuUnlock();
}

//===----------------------------------------------------------------------===//
// Timing
//===----------------------------------------------------------------------===//

static bool checkTimer(WeftCuResult result) {
  return weftGpuCheck(result, "cannot time the kernels");
}

static bool startTimer(void) {
  void **events = weftGpuRun.events;
  if (!weftGpuGetReport()->milliseconds || events[0])
    return true;
  const WeftCudaDriver *driver = &weftGpuRun.device->driver;
  for (int i = 0; i < 2; ++i) {
    void *event = NULL;
    if (!checkTimer(driver->eventCreate(&event, 0)))
      return false;
    events[i] = event;
  }
  return checkTimer(driver->eventRecord(events[0], NULL));
}

void weftGpuStopTimer(void) {
  void **events = weftGpuRun.events;
  const WeftCudaDriver *driver = &weftGpuRun.device->driver;
  float milliseconds = 0;
  if (events[0] && !weftGpuRun.status &&
      checkTimer(driver->eventRecord(events[1], NULL)) &&
      weftGpuCheck(driver->streamSynchronize(NULL), "a kernel failed") &&
      checkTimer(driver->eventElapsedTime(&milliseconds, events[0], events[1])))
    *weftGpuGetReport()->milliseconds += milliseconds;
  for (int i = 0; i < 2; ++i) {
    if (events[i])
      checkTimer(driver->eventDestroy(events[i]));
    events[i] = NULL;
  }
}

//===----------------------------------------------------------------------===//
// Launching
//===----------------------------------------------------------------------===//

void weftGpuLaunch(WeftGpuKernel *kernel, int64_t gridX, int64_t gridY,
                   int64_t gridZ, int64_t blockX, int64_t blockY,
                   int64_t blockZ, void **parameters) {
  void *function = weftGpuEnter() ? getFunction(kernel) : NULL;
  if (!function || !startTimer() ||
      !weftGpuCheck(weftGpuRun.device->driver.launchKernel(
                        function, gridX, gridY, gridZ, blockX, blockY, blockZ,
                        /*sharedBytes=*/0, /*stream=*/NULL, parameters, NULL),
                    "cannot launch the kernel '%s'", kernel->name))
    return;
  WeftGpuReport *report = weftGpuGetReport();
  ++report->kernels;
  if (report->sharedBytes < kernel->sharedBytes)
    report->sharedBytes = kernel->sharedBytes;
}
