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
  weftGpuGetSettings()->milliseconds = arguments[0];
}

void weftGpuUseStream(const WeftGraphTable *graph, void *const *arguments) {
  const weft_stream *stream = arguments[0];
  WeftGpuSettings *settings = weftGpuGetSettings();
  settings->device = stream ? stream->device : 0;
  settings->stream = stream ? stream->handle : NULL;
  settings->returnsEarly = stream;
}
