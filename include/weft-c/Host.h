//===- Host.h - Threads and memory from the caller ----------------*- C -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each generated header holds a copy of what follows.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_WEFT_C_HOST_H
#define WEFT_WEFT_C_HOST_H

#include <stddef.h>
#include <stdint.h>

// Runs the iterations from `begin` up to `end` of a parallel loop.
typedef void (*weft_task)(void *closure, int64_t begin, int64_t end);

// Where compiled code gets its threads and its storage. Zero selects Weft's
// own, for each field. Any thread may call the functions, also from a task.
typedef struct weft_host {
  // Passed to each function.
  void *user;
  // Calls `task` on ranges that cover 0 up to `count` exactly once, in any
  // order and on any threads, and returns when all have finished.
  void (*parallel_for)(void *user, int64_t count, weft_task task,
                       void *closure);
  // Returns memory that is best aligned to 64 bytes, and at least to 8, or NULL
  // if there is none. Set both of these functions, or neither.
  void *(*allocate)(void *user, size_t bytes);
  void (*release)(void *user, void *block, size_t bytes);
  // The most threads in a loop on Weft's own pool. By default OMP_NUM_THREADS,
  // or else all cores.
  int32_t threads;
} weft_host;

#endif // WEFT_WEFT_C_HOST_H
