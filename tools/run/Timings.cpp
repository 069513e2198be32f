//===- Timings.cpp - The times of a step's runs ---------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timings.h"

#include <algorithm>

using namespace mlir::weft;

void Timings::add(Seconds time) {
  ++count;
  best = std::min(best, time);
  if (kept.size() < capacity)
    kept.push_back(time);
}

Seconds Timings::getMedian() const {
  std::vector<Seconds> sorted = kept;
  std::sort(sorted.begin(), sorted.end());
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}
