//===- Library.c - The GPU's side of a library's interface ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Runtime/Library.h"
#include "Runtime/Gpu.h"

static const char *getMessage(void) { return weftGpuGetReport()->message; }

const WeftGpuHooks weftGpuHooks = {getMessage, weftGpuReadBack, weftGpuForget};

void weftGpuTimeKernels(const WeftGraphTable *graph, void *const *arguments) {
  weftGpuGetReport()->milliseconds = arguments[0];
}
