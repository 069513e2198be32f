//===- Device.c - Finding the driver and the device -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Internal.h"

#include <dlfcn.h>

enum { MaxDevices = 64 };

static WeftGpuDevice cudaDevices[MaxDevices];
static WeftGpuDevice simulatedDevice = {.isSimulated = true};
static WeftCudaDriver cudaDriver;
static bool hasCudaDriver;

WeftGpuDevice *weftGpuGetDevice(bool isSimulated, int ordinal) {
  if (ordinal < 0 || ordinal >= (isSimulated ? 1 : MaxDevices))
    return NULL;
  return isSimulated ? &simulatedDevice : &cudaDevices[ordinal];
}

void weftGpuSimulate(const WeftCudaDriver *driver) {
  weftGpuLock();
  if (!simulatedDevice.driver)
    simulatedDevice.driver = driver;
  weftGpuUnlock();
}

static void *findFunction(void *library, const char *symbol) {
  void *function = dlsym(library, symbol);
  if (!function)
    weftGpuFail(WEFT_NO_GPU_DRIVER, "NVIDIA's driver is too old: it lacks %s",
                symbol);
  return function;
}

static const char driverName[] = "libcuda.so.1";

bool weftGpuIsDriverLoaded(const WeftGpuDevice *device) {
  weftGpuLock();
  bool hasDriver = device->driver;
  weftGpuUnlock();
  return hasDriver || dlopen(driverName, RTLD_NOW | RTLD_NOLOAD);
}

static bool loadDriver(void) {
  // The library is never closed, since the driver has threads of its own.
  void *library = dlopen(driverName, RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    weftGpuFail(WEFT_NO_GPU_DRIVER, "cannot load NVIDIA's driver: %s",
                dlerror());
    return false;
  }
#define WEFT_CUDA_FIND(field, symbol, parameters)                              \
  cudaDriver.field =                                                           \
      (__typeof__(cudaDriver.field))findFunction(library, #symbol);
  WEFT_CUDA_FUNCTIONS(WEFT_CUDA_FIND)
#undef WEFT_CUDA_FIND
  hasCudaDriver = !weftGpuRun.status;
  return hasCudaDriver;
}

static bool start(WeftGpuDevice *device) {
  if (!device->driver) {
    if (!hasCudaDriver && !loadDriver())
      return false;
    device->driver = &cudaDriver;
    device->ordinal = (int)(device - cudaDevices);
  }
  return weftGpuCheck(device->driver->init(0), "cannot start NVIDIA's driver");
}

static bool identify(const WeftCudaDriver *driver, int ordinal, int *handle,
                     int *chip) {
  int parts[] = {WeftCuComputeCapabilityMajor, WeftCuComputeCapabilityMinor};
  if (!weftGpuCheck(driver->deviceGet(handle, ordinal), "cannot find GPU %d",
                    ordinal))
    return false;
  for (int i = 0; i < 2; ++i)
    if (!weftGpuCheck(driver->deviceGetAttribute(&parts[i], parts[i], *handle),
                      "cannot query the GPU"))
      return false;
  *chip = parts[0] * 10 + parts[1];
  return true;
}

int32_t weftGpuFindOldestChip(void) {
  weftGpuBeginChore(cudaDevices);
  weftGpuLock();
  int count = 0, oldest = 0, handle = 0, chip = 0;
  if (start(cudaDevices))
    weftGpuCheck(cudaDriver.deviceGetCount(&count), "cannot count the GPUs");
  for (int i = 0; i < count && identify(&cudaDriver, i, &handle, &chip); ++i)
    oldest = i == 0 || chip < oldest ? chip : oldest;
  weftGpuUnlock();
  return weftGpuEnd(0) ? 0 : oldest;
}

bool weftGpuOpen(WeftGpuDevice *device) {
  if (device->context)
    return true;
  // The primary context is the one that CUDA's own runtime uses, so memory can
  // be shared with PyTorch and its like.
  void *context = NULL;
  if (!start(device) ||
      !identify(device->driver, device->ordinal, &device->handle,
                &device->chip) ||
      !weftGpuCheck(device->driver->primaryCtxRetain(&context, device->handle),
                    "cannot open the GPU"))
    return false;
  device->context = context;
  return true;
}

void weftGpuCloseIfUnused(WeftGpuDevice *device) {
  if (!device->context || device->numModules || device->numBlocks ||
      device->numRuns)
    return;
  // There is nobody to tell of a failure.
  device->driver->primaryCtxRelease(device->handle);
  device->context = NULL;
}
