//===- Timings.h - The times of a step's runs -------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_RUN_TIMINGS_H
#define WEFT_TOOLS_RUN_TIMINGS_H

#include <chrono>
#include <vector>

namespace mlir::weft {

using Seconds = std::chrono::duration<double>;

/// Collects the times of runs, in bounded memory.
class Timings {
public:
  /// The median is that of the first `capacity` times.
  explicit Timings(size_t capacity) : capacity(capacity) {}

  void add(Seconds time);

  size_t getCount() const { return count; }

  /// These need at least one time.
  Seconds getBest() const { return best; }
  Seconds getMedian() const;

private:
  size_t capacity;
  size_t count = 0;
  Seconds best = Seconds::max();
  std::vector<Seconds> kept;
};

} // namespace mlir::weft

#endif // WEFT_TOOLS_RUN_TIMINGS_H
