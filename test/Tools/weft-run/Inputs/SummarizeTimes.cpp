//===- SummarizeTimes.cpp - Gives Timings known times ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timings.h"

#include <cstdio>
#include <cstdlib>

int main(int argc, char **argv) {
  mlir::weft::Timings times(/*capacity=*/5);
  for (int i = 1; i < argc; ++i)
    times.add(mlir::weft::Seconds(std::strtod(argv[i], nullptr)));
  std::printf("best %g, median %g of %zu\n", times.getBest().count(),
              times.getMedian().count(), times.getCount());
}
