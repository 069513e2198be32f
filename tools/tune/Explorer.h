//===- Explorer.h - What is worth trying next -----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_TUNE_EXPLORER_H
#define WEFT_TOOLS_TUNE_EXPLORER_H

#include "Transforms/AutoSchedule/Choices.h"

#include <random>

namespace mlir::weft::tune {

/// Rates the options that the scheduler passed over by what a measurement may
/// gain: much where the model is unsure, the call was close, and the question
/// is costly and has not been tried yet.
class Explorer {
public:
  /// Takes one at random, by its promise.
  const autoschedule::Alternative &
  draw(ArrayRef<autoschedule::Alternative> alternatives, std::mt19937 &random);
  /// Takes the most promising one.
  const autoschedule::Alternative &
  takeBest(ArrayRef<autoschedule::Alternative> alternatives);

  /// A new leader makes all options worth another look.
  void forgetOptions() { optionTries.clear(); }

private:
  double getPromise(const autoschedule::Alternative &alternative);
  const autoschedule::Alternative &
  take(const autoschedule::Alternative *alternative);

  std::map<autoschedule::Question, double> questionTries;
  std::map<std::pair<autoschedule::Question, unsigned>, double> optionTries;
};

} // namespace mlir::weft::tune

#endif // WEFT_TOOLS_TUNE_EXPLORER_H
