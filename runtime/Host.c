//===- Host.c - A library's threads and memory ----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Runtime/Library.h"

weft_host weftHost;

void weftSetHost(const WeftGraphTable *graph, void *const *arguments) {
  const weft_host *host = arguments[0];
  weftHost = host ? *host : (weft_host){0};
}
