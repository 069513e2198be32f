//===- Mutations.cpp - Which schedule to try next -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Mutations.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::autoschedule;

/// The chance of one more change.
static constexpr double chanceOfMore = 0.3;
/// An option that seems worse by this share is tried a quarter as often.
static constexpr double doubtfulRegret = 0.5;

Overrides tune::mutate(Overrides overrides, ArrayRef<Alternative> alternatives,
                       std::mt19937 &random) {
  if (alternatives.empty())
    return overrides;
  std::map<Question, double> counts;
  for (const Alternative &alternative : alternatives)
    ++counts[alternative.question];

  std::vector<double> weights;
  for (const Alternative &alternative : alternatives) {
    double stake = alternative.stake + 1;
    double doubt =
        1 + std::max(alternative.regret, 0.0) / stake / doubtfulRegret;
    // A question with many options gets more tries, but not one for each.
    weights.push_back(stake / (doubt * doubt) /
                      std::sqrt(counts[alternative.question]));
  }
  std::discrete_distribution<size_t> pick(weights.begin(), weights.end());
  do {
    const Alternative &alternative = alternatives[pick(random)];
    overrides[alternative.question] = alternative.option;
  } while (std::bernoulli_distribution(chanceOfMore)(random));
  return overrides;
}
