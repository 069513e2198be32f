//===- main.c - Calls a graph that Weft has compiled ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "smooth.h"

#include <stdio.h>
#include <stdlib.h>

enum { Length = 6 };

int main(void) {
  float signal[Length] = {0, 0, 8, 0, 4, 4};
  float smoothed[Length];
  const int64_t shape[] = {Length};
  const weft_tensor input = {signal, WEFT_F32, 1, shape, NULL};
  const weft_tensor output = {smoothed, WEFT_F32, 1, shape, NULL};

  weft_error error;
  if (weft_smooth_run(&input, &output, &error) != WEFT_OK) {
    fprintf(stderr, "error: %s\n", error.message);
    return EXIT_FAILURE;
  }
  printf("With code for %s:", weft_smooth_cpu());
  for (int i = 0; i < Length; ++i)
    printf(" %g", smoothed[i]);
  printf("\n");
  return EXIT_SUCCESS;
}
