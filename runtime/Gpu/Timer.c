//===- Timer.c - Timing work on the device --------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Internal.h"

static bool check(WeftCuResult result) {
  return weftGpuCheck(result, "cannot time the kernels");
}

bool weftGpuStartTimer(void) {
  WeftGpuRun *run = &weftGpuRun;
  if ((!run->settings.milliseconds && !run->settings.observe) || run->events[0])
    return true;
  const WeftCudaDriver *driver = run->device->driver;
  for (int i = 0; i < 2; ++i) {
    void *event = NULL;
    if (!check(driver->eventCreate(&event, 0)))
      return false;
    run->events[i] = event;
  }
  run->isBusy = true;
  return check(driver->eventRecord(run->events[0], run->settings.stream));
}

void weftGpuStopTimer(bool isKernel) {
  WeftGpuRun *run = &weftGpuRun;
  void **events = run->events;
  const WeftCudaDriver *driver = run->device->driver;
  float milliseconds = 0;
  run->isBusy |= events[0] != NULL;
  if (events[0] && !run->status &&
      check(driver->eventRecord(events[1], run->settings.stream)) &&
      weftGpuSynchronize() &&
      check(driver->eventElapsedTime(&milliseconds, events[0], events[1]))) {
    if (run->settings.milliseconds && isKernel)
      *run->settings.milliseconds += milliseconds;
    if (run->settings.observe)
      run->settings.observe(isKernel, milliseconds);
  }
  for (int i = 0; i < 2; ++i) {
    if (events[i])
      check(driver->eventDestroy(events[i]));
    events[i] = NULL;
  }
}
