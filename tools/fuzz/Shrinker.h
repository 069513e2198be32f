//===- Shrinker.h - Makes a failing trial small ---------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_FUZZ_SHRINKER_H
#define WEFT_TOOLS_FUZZ_SHRINKER_H

#include "Runner.h"

#include <chrono>

namespace mlir::weft::fuzz {

/// A trial with at most one schedule, whose last verdict is a fault.
struct Finding {
  Trial trial;
  Verdict verdict;
};

/// Keeps each simplification under which the same kind of fault remains, until
/// none is left or the time is up.
Finding shrink(Runner &runner, Finding finding, std::chrono::seconds limit);

/// Writes `stem`.mlir, with the commands that reproduce the fault at its top.
llvm::Error writeFinding(const Finding &finding, const std::string &stem);

} // namespace mlir::weft::fuzz

#endif // WEFT_TOOLS_FUZZ_SHRINKER_H
