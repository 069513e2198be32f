//===- Types.h - The types of a library's interface ---------------*- C -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each generated header holds a copy of what follows.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIBRARY_TYPES
#define WEFT_LIBRARY_TYPES

#include <stdint.h>

// WEFT_I1 is a byte that holds 0 or 1.
typedef enum weft_type {
  WEFT_I1 = 1,
  WEFT_I8 = 2,
  WEFT_I16 = 3,
  WEFT_I32 = 4,
  WEFT_I64 = 5,
  WEFT_UI8 = 6,
  WEFT_UI16 = 7,
  WEFT_UI32 = 8,
  WEFT_UI64 = 9,
  WEFT_F16 = 10,
  WEFT_BF16 = 11,
  WEFT_F32 = 12,
  WEFT_F64 = 13
} weft_type;

typedef enum weft_status {
  WEFT_OK = 0,
  // A tensor has the wrong rank, extents or innermost stride.
  WEFT_WRONG_SHAPE = 1,
  // The graph would read outside a tensor.
  WEFT_OUT_OF_BOUNDS = 2,
  // A variable is read before anything has set it.
  WEFT_UNINITIALIZED = 3,
  // A size overflows, or an allocation failed.
  WEFT_TOO_LARGE = 4,
  // A size breaks a promise of the schedule.
  WEFT_BROKEN_PROMISE = 5,
  // The library has no code that this processor can run.
  WEFT_UNSUPPORTED_CPU = 6,
  // A null or misaligned pointer, a wrong element type, an output that
  // overlaps, an unknown variable, or GPU memory that the CPU would touch.
  WEFT_BAD_ARGUMENT = 7,
  // NVIDIA's driver cannot be loaded.
  WEFT_NO_GPU_DRIVER = 8,
  // The driver finds no GPU.
  WEFT_NO_GPU = 9,
  // The GPU or its driver is too old for the kernels.
  WEFT_UNSUPPORTED_GPU = 10,
  // The GPU's memory is full.
  WEFT_GPU_OUT_OF_MEMORY = 11,
  // A kernel or another call of the driver failed.
  WEFT_GPU_FAILED = 12,
  // The caller has stopped a loop. Only sessions give this.
  WEFT_INTERRUPTED = 13,
  // The condition of a graph.assert is false.
  WEFT_ASSERTION_FAILED = 14,
  // The function of an extern stage has not returned 0.
  WEFT_EXTERN_FAILED = 15
} weft_status;

// A view of the caller's memory. No function keeps it, or writes to a feed.
typedef struct weft_tensor {
  // The element whose subscripts are all zero, aligned to its size.
  void *data;
  weft_type type;
  int32_t rank;
  // The extents, outermost first. Unused at rank 0.
  const int64_t *shape;
  // In elements, or NULL for a dense tensor. The innermost stride is 1. The
  // others are free, so a crop needs no copy.
  const int64_t *strides;
} weft_tensor;

// A call that fails says why here, unless it is given NULL.
typedef struct weft_error {
  char message[1024];
} weft_error;

#endif // WEFT_LIBRARY_TYPES

#ifndef WEFT_LIBRARY_PARTS
#define WEFT_LIBRARY_PARTS

// A box of a larger tensor, or of a stage.
typedef struct weft_part {
  weft_tensor tensor;
  // The coordinates of its first element. NULL stands for zeros.
  const int64_t *origin;
  // Of a feed, the extents of the whole tensor. NULL stands for the part's.
  const int64_t *whole;
} weft_part;

// The function of an extern stage. It fills its outputs, one for each value of
// the stage, and returns 0. All parts are dense, and have strides and an
// origin. Several threads may call it at once.
typedef int weft_extern(const weft_part *inputs, const weft_part *outputs);

#endif // WEFT_LIBRARY_PARTS

#ifndef WEFT_LIBRARY_STREAMS
#define WEFT_LIBRARY_STREAMS

// Where work on a GPU goes.
typedef struct weft_stream {
  // CUDA's number for the device.
  int32_t device;
  // A CUstream or cudaStream_t of its primary context. NULL is the default one.
  void *handle;
} weft_stream;

#endif // WEFT_LIBRARY_STREAMS
