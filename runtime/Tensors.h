//===- Tensors.h - Checking a caller's tensors --------------------*- C -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_TENSORS_H
#define WEFT_RUNTIME_TENSORS_H

#include "Runtime/Library.h"

#include <stdbool.h>

/// Prints to `error`, unless that is null, and returns `status`.
__attribute__((format(printf, 3, 4))) weft_status weftFail(weft_status status,
                                                           weft_error *error,
                                                           const char *format,
                                                           ...);

static inline int64_t getDescriptorWords(int64_t rank) {
  return WeftMemRefSizes + 2 * rank;
}

int64_t weftGetElementBytes(const WeftParameter *parameter);

/// Checks the type, the rank and, if `needsData`, the address of `tensor`, and
/// fills in its descriptor.
weft_status weftDescribe(const weft_tensor *tensor,
                         const WeftParameter *parameter, bool needsData,
                         int64_t *descriptor, weft_error *error);

/// Refuses an output that certainly overlaps itself or another tensor.
weft_status weftCheckOverlap(const WeftEntryTable *entry,
                             void *const *descriptors, weft_error *error);

#endif // WEFT_RUNTIME_TENSORS_H
