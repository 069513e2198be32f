//===- CudaDriver.h - The part of the CUDA driver API in use ------*- C -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Declares what the runtime needs of NVIDIA's driver API, so that no toolkit is
// needed. The runtime reaches the driver only through a WeftCudaDriver, which
// it fills from libcuda.so.1 unless the simulator has one. This is internal.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_GPU_CUDADRIVER_H
#define WEFT_RUNTIME_GPU_CUDADRIVER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The values of CUresult that the runtime tells apart or the simulator gives.
enum {
  WeftCuSuccess = 0,
  WeftCuInvalidValue = 1,
  WeftCuOutOfMemory = 2,
  WeftCuStubLibrary = 34,
  WeftCuNoDevice = 100,
  WeftCuInvalidDevice = 101,
  WeftCuNoBinaryForGpu = 209,
  WeftCuInvalidPtx = 218,
  WeftCuUnsupportedPtxVersion = 222,
  WeftCuNotFound = 500,
  WeftCuLaunchFailed = 719,
};

/// CUdevice_attribute.
enum {
  WeftCuComputeCapabilityMajor = 75,
  WeftCuComputeCapabilityMinor = 76,
};

/// CUjit_option.
enum {
  WeftCuJitErrorLogBuffer = 5,
  WeftCuJitErrorLogBufferSize = 6,
};

/// CUpointer_attribute. Each of these values takes 32 bits.
enum {
  WeftCuPointerMemoryType = 2,
  WeftCuPointerDeviceOrdinal = 9,
};

/// CUmemorytype.
enum { WeftCuMemoryDevice = 2 };

typedef int WeftCuResult;
typedef uint64_t WeftCuPointer;

/// CU_STREAM_LEGACY, which is the null stream, and CU_STREAM_PER_THREAD.
enum { WeftCuStreamLegacy = 1, WeftCuStreamPerThread = 2 };

/// CUDA_KERNEL_NODE_PARAMS_v1.
typedef struct {
  void *function;
  unsigned grid[3], block[3], sharedBytes;
  void **parameters, **extra;
} WeftCuKernelNode;

/// Calls X(field, symbol, parameters) for each function. All of them return a
/// WeftCuResult. All handles but those of devices are `void *`.
#define WEFT_CUDA_FUNCTIONS(X)                                                 \
  X(getErrorName, cuGetErrorName, (WeftCuResult error, const char **name))     \
  X(getErrorString, cuGetErrorString, (WeftCuResult error, const char **text)) \
  X(init, cuInit, (unsigned flags))                                            \
  X(deviceGetCount, cuDeviceGetCount, (int *count))                            \
  X(deviceGet, cuDeviceGet, (int *device, int ordinal))                        \
  X(deviceGetAttribute, cuDeviceGetAttribute,                                  \
    (int *value, int attribute, int device))                                   \
  X(primaryCtxRetain, cuDevicePrimaryCtxRetain, (void **context, int device))  \
  X(primaryCtxRelease, cuDevicePrimaryCtxRelease_v2, (int device))             \
  X(ctxPushCurrent, cuCtxPushCurrent_v2, (void *context))                      \
  X(ctxPopCurrent, cuCtxPopCurrent_v2, (void **context))                       \
  X(ctxSynchronize, cuCtxSynchronize, (void))                                  \
  X(streamIsCapturing, cuStreamIsCapturing, (void *stream, int *status))       \
  X(streamSynchronize, cuStreamSynchronize, (void *stream))                    \
  X(moduleLoadDataEx, cuModuleLoadDataEx,                                      \
    (void **module, const void *image, unsigned numOptions, int *options,      \
     void **values))                                                           \
  X(moduleUnload, cuModuleUnload, (void *module))                              \
  X(moduleGetFunction, cuModuleGetFunction,                                    \
    (void **function, void *module, const char *name))                         \
  X(launchKernel, cuLaunchKernel,                                              \
    (void *function, unsigned gridX, unsigned gridY, unsigned gridZ,           \
     unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,  \
     void *stream, void **parameters, void **extra))                           \
  X(memAlloc, cuMemAlloc_v2, (WeftCuPointer * pointer, size_t bytes))          \
  X(memFree, cuMemFree_v2, (WeftCuPointer pointer))                            \
  X(memcpyHtoD, cuMemcpyHtoDAsync_v2,                                          \
    (WeftCuPointer target, const void *source, size_t bytes, void *stream))    \
  X(memcpyDtoH, cuMemcpyDtoHAsync_v2,                                          \
    (void *target, WeftCuPointer source, size_t bytes, void *stream))          \
  X(memcpyDtoD, cuMemcpyDtoDAsync_v2,                                          \
    (WeftCuPointer target, WeftCuPointer source, size_t bytes, void *stream))  \
  X(memsetD8, cuMemsetD8Async,                                                 \
    (WeftCuPointer target, unsigned char value, size_t count, void *stream))   \
  X(memsetD32, cuMemsetD32Async,                                               \
    (WeftCuPointer target, unsigned value, size_t count, void *stream))        \
  X(graphCreate, cuGraphCreate, (void **graph, unsigned flags))                \
  X(graphDestroy, cuGraphDestroy, (void *graph))                               \
  X(graphAddKernelNode, cuGraphAddKernelNode,                                  \
    (void **node, void *graph, void *const *dependencies,                      \
     size_t numDependencies, const WeftCuKernelNode *kernel))                  \
  X(graphInstantiate, cuGraphInstantiate_v2,                                   \
    (void **instance, void *graph, void **badNode, char *log,                  \
     size_t logBytes))                                                         \
  X(graphExecDestroy, cuGraphExecDestroy, (void *instance))                    \
  X(graphExecSetKernelNode, cuGraphExecKernelNodeSetParams,                    \
    (void *instance, void *node, const WeftCuKernelNode *kernel))              \
  X(graphLaunch, cuGraphLaunch, (void *instance, void *stream))                \
  X(pointerGetAttributes, cuPointerGetAttributes,                              \
    (unsigned numAttributes, int *attributes, void **values,                   \
     WeftCuPointer pointer))                                                   \
  X(eventCreate, cuEventCreate, (void **event, unsigned flags))                \
  X(eventDestroy, cuEventDestroy_v2, (void *event))                            \
  X(eventRecord, cuEventRecord, (void *event, void *stream))                   \
  X(eventElapsedTime, cuEventElapsedTime,                                      \
    (float *milliseconds, void *start, void *end))

/// The driver's functions.
///
/// `pointerGetAttributes` succeeds for any address, and gives the memory type 0
/// for ordinary host memory.
typedef struct WeftCudaDriver {
#define WEFT_CUDA_FIELD(field, symbol, parameters)                             \
  WeftCuResult(*field) parameters; // NOLINT(bugprone-macro-parentheses)
  WEFT_CUDA_FUNCTIONS(WEFT_CUDA_FIELD)
#undef WEFT_CUDA_FIELD
} WeftCudaDriver;

#ifdef __cplusplus
} // extern "C"
#endif

#endif // WEFT_RUNTIME_GPU_CUDADRIVER_H
