//===- Mutations.h - Which schedule to try next -----------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_TUNE_MUTATIONS_H
#define WEFT_TOOLS_TUNE_MUTATIONS_H

#include "Transforms/AutoSchedule/Choices.h"

#include <random>

namespace mlir::weft::tune {

/// Changes one answer, or a few, to `alternatives`. It favors the questions
/// that much time depends on, and the options that the cost model nearly took.
autoschedule::Overrides mutate(autoschedule::Overrides overrides,
                               ArrayRef<autoschedule::Alternative> alternatives,
                               std::mt19937 &random);

} // namespace mlir::weft::tune

#endif // WEFT_TOOLS_TUNE_MUTATIONS_H
