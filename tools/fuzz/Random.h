//===- Random.h - Seeded choices ------------------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_FUZZ_RANDOM_H
#define WEFT_TOOLS_FUZZ_RANDOM_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"

#include <cstdint>
#include <random>

namespace mlir::weft::fuzz {

/// Avoids the standard distributions, whose results differ between libraries.
class Random {
public:
  Random(uint32_t seed, uint32_t stream)
      : engine(uint64_t{seed} << 32 | stream) {}

  uint64_t bits() { return engine(); }
  size_t below(size_t count) { return engine() % count; }
  /// Includes both ends.
  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(below(high - low + 1));
  }
  bool percent(unsigned chance) { return below(100) < chance; }

  template <typename T>
  T oneOf(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  template <typename Range>
  decltype(auto) pick(Range &&range) {
    return range[below(std::size(range))];
  }
  template <typename Range>
  void shuffle(Range &range) {
    llvm::shuffle(range.begin(), range.end(), engine);
  }

private:
  std::mt19937_64 engine;
};

} // namespace mlir::weft::fuzz

#endif // WEFT_TOOLS_FUZZ_RANDOM_H
