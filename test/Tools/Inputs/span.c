//===- span.c - The function of externs.mlir ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include <weft-c/Types.h>

#include <stdio.h>

int span(const weft_part *inputs, const weft_part *outputs) {
  const int64_t *origin = outputs->origin, *shape = outputs->tensor.shape;
  const int32_t *from = inputs->tensor.data;
  int32_t *to = outputs->tensor.data;
  fprintf(stderr, "span %ld x %ld at %ld, %ld from %ld\n", shape[0], shape[1],
          origin[0], origin[1], inputs->origin[0]);
  for (int64_t at = 0; at < shape[0] * shape[1]; ++at)
    to[at] = from[at] + from[at + 2 * inputs->tensor.strides[0]] +
             (int32_t)(origin[1] + at % shape[1]) * 1000;
  return from[0] < 0 ? from[0] : 0;
}
