//===- Entries.h - What the calls of a library's entries share ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_ENTRIES_H
#define WEFT_RUNTIME_ENTRIES_H

#include "Tensors.h"

/// The descriptor of a dense memref of rank 1.
typedef struct {
  void *allocated, *aligned;
  int64_t offset, size, stride;
} Array;

static inline Array describeArray(void *data, int64_t size) {
  return (Array){data, data, 0, size, 1};
}

static inline int64_t countWords(const WeftParameter *tensors, int64_t count) {
  int64_t words = 0;
  for (int64_t i = 0; i < count; ++i)
    words += getDescriptorWords(tensors[i].rank);
  return words;
}

/// Points `descriptors` at those of the first `count` tensors, in `words`.
weft_status weftDescribeAll(const WeftEntryTable *entry, int64_t count,
                            bool needsData, void *const *arguments,
                            int64_t *words, void **descriptors,
                            weft_error *error);

/// Calls `function` with a failure record after the first `count` descriptors.
weft_status weftCall(const WeftGraphTable *graph,
                     int64_t (*function)(void *const *), void **descriptors,
                     int64_t count, weft_error *error);

#endif // WEFT_RUNTIME_ENTRIES_H
