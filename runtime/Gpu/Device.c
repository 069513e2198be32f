//===- Device.c - Finding the driver and the device -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Internal.h"

#include <dlfcn.h>

static WeftGpuDevice cudaDevice, simulatedDevice;

WeftGpuDevice *weftGpuGetDevice(const WeftGpuModule *module) {
  return module->device ? module->device : &cudaDevice;
}

WeftGpuDevice *weftGpuSimulate(const WeftCudaDriver *driver) {
  weftGpuLock();
  if (!simulatedDevice.hasDriver)
    simulatedDevice = (WeftGpuDevice){
        .isSimulated = true, .hasDriver = true, .driver = *driver};
  weftGpuUnlock();
  return &simulatedDevice;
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
  bool hasDriver = device->hasDriver;
  weftGpuUnlock();
  return hasDriver || dlopen(driverName, RTLD_NOW | RTLD_NOLOAD);
}

static bool loadDriver(WeftGpuDevice *device) {
  // The library is never closed, since the driver has threads of its own.
  void *library = dlopen(driverName, RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    weftGpuFail(WEFT_NO_GPU_DRIVER, "cannot load NVIDIA's driver: %s",
                dlerror());
    return false;
  }
#define WEFT_CUDA_FIND(field, symbol, parameters)                              \
  device->driver.field =                                                       \
      (__typeof__(device->driver.field))findFunction(library, #symbol);
  WEFT_CUDA_FUNCTIONS(WEFT_CUDA_FIND)
#undef WEFT_CUDA_FIND
  device->hasDriver = !weftGpuRun.status;
  return device->hasDriver;
}

static bool getAttribute(WeftGpuDevice *device, int attribute, int *value) {
  return weftGpuCheck(
      device->driver.deviceGetAttribute(value, attribute, device->handle),
      "cannot query the GPU");
}

bool weftGpuOpen(WeftGpuDevice *device) {
  if (device->context)
    return true;
  const WeftCudaDriver *driver = &device->driver;
  int major = 0, minor = 0;
  void *context = NULL;
  // The primary context is the one that CUDA's own runtime uses, so memory can
  // be shared with PyTorch and its like.
  if ((!device->hasDriver && !loadDriver(device)) ||
      !weftGpuCheck(driver->init(0), "cannot start NVIDIA's driver") ||
      !weftGpuCheck(driver->deviceGet(&device->handle, 0),
                    "cannot find a GPU") ||
      !getAttribute(device, WeftCuComputeCapabilityMajor, &major) ||
      !getAttribute(device, WeftCuComputeCapabilityMinor, &minor) ||
      !weftGpuCheck(driver->primaryCtxRetain(&context, device->handle),
                    "cannot open the GPU"))
    return false;
  device->chip = major * 10 + minor;
  device->context = context;
  return true;
}

void weftGpuCloseIfUnused(WeftGpuDevice *device) {
  if (!device->context || device->users)
    return;
  weftGpuCheck(device->driver.primaryCtxRelease(device->handle),
               "cannot close the GPU");
  device->context = NULL;
}
