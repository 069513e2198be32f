//===- Check.h - Helpers for the tests in C ---------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TEST_CAPI_CHECK_H
#define WEFT_TEST_CAPI_CHECK_H

#include "weft-c/Weft.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) require(condition, #condition, __FILE__, __LINE__)
#define SUCCEEDS(call) expect(call, WeftErrorNone, "", __FILE__, __LINE__)
/// The call must give an error with this code, whose message contains `text`.
#define FAILS(call, code, text) expect(call, code, text, __FILE__, __LINE__)

static inline void require(bool holds, const char *what, const char *file,
                           int line) {
  if (holds)
    return;
  fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
  exit(EXIT_FAILURE);
}

static inline void expect(WeftError *error, WeftErrorCode code,
                          const char *text, const char *file, int line) {
  const char *message = weftErrorGetMessage(error);
  bool matches = weftErrorGetCode(error) == code && strstr(message, text) &&
                 !error == (code == WeftErrorNone);
  if (!matches)
    fprintf(stderr, "got the code %d: %s\n", weftErrorGetCode(error), message);
  require(matches, text, file, line);
  weftErrorDestroy(error);
}

static inline DLDataType scalarType(int code, int bits) {
  return (DLDataType){code, bits, 1};
}

static inline DLTensor denseTensor(void *data, DLDataType type, int rank,
                                   int64_t *shape) {
  return (DLTensor){data, {kDLCPU, 0}, rank, type, shape, NULL, 0};
}

/// A vector of `*size` integers, or a scalar if `size` is null.
static inline DLTensor intTensor(int32_t *data, int64_t *size) {
  return denseTensor(data, scalarType(kDLInt, 32), size ? 1 : 0, size);
}

static inline WeftGraph *loadFile(const char *path, WeftOptions options) {
  WeftGraph *graph;
  options.size = sizeof(options);
  SUCCEEDS(weftGraphCreateFromFiles(&path, 1, &options, &graph));
  return graph;
}

static inline WeftError *loadText(const char *text, WeftOptions options,
                                  WeftGraph **graph) {
  options.size = sizeof(options);
  return weftGraphCreateFromBuffer(text, strlen(text), "text", &options, graph);
}

static inline WeftSession *newSession(WeftGraph *graph) {
  WeftSession *session;
  SUCCEEDS(weftSessionCreate(graph, &session));
  return session;
}

/// Runs with one fetch, and with one feed unless `feed` is null.
static inline WeftError *runOne(WeftSession *session, const char *feed,
                                const DLTensor *value, const char *fetch,
                                DLManagedTensor **result) {
  return weftSessionRun(session, &(WeftFeed){feed, value}, feed ? 1 : 0, &fetch,
                        1, result);
}

/// Deletes a result, and returns whether it held just these bytes.
static inline bool consume(DLManagedTensor *result, const void *expected,
                           size_t size) {
  const DLTensor *tensor = &result->dl_tensor;
  size_t bytes = tensor->dtype.bits / 8;
  for (int dim = 0; dim < tensor->ndim; ++dim)
    bytes *= tensor->shape[dim];
  bool isEqual = bytes == size && memcmp(tensor->data, expected, size) == 0;
  result->deleter(result);
  return isEqual;
}

static inline bool consumeInt(DLManagedTensor *result, int32_t expected) {
  return consume(result, &expected, sizeof(expected));
}

#endif // WEFT_TEST_CAPI_CHECK_H
