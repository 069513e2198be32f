//===- Memory.h - Memory from the system ----------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_MEMORY_H
#define WEFT_RUNTIME_MEMORY_H

#include "Runtime/Runtime.h"

/// Takes a multiple of `WeftAlignment`, and returns a block for `free`, or
/// null.
void *weftAllocateFresh(size_t bytes);

#endif // WEFT_RUNTIME_MEMORY_H
