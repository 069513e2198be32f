//===- Explorer.cpp - What is worth trying next ---------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Explorer.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::autoschedule;
using tune::Explorer;

/// By what share the model's comparisons are typically off.
static double getUncertainty(Question::Topic topic) {
  using Topic = Question::Topic;
  switch (topic) {
  case Topic::InnerLoops:
  case Topic::Layout:
    return 0.8;
  case Topic::Inlining:
  case Topic::Grouping:
  case Topic::ReductionOrder:
    return 0.6;
  case Topic::VectorWidth:
  case Topic::Tiling:
    return 0.4;
  case Topic::Threads:
  case Topic::Siblings:
    return 0.15;
  }
  llvm_unreachable("unknown topic");
}

double Explorer::getPromise(const Alternative &alternative) {
  double stake = alternative.stake + 1;
  double uncertainty = getUncertainty(alternative.question.topic);
  double distance =
      std::log1p(std::max(alternative.regret, 0.0) / stake) / uncertainty;
  double repeats = optionTries[{alternative.question, alternative.option}];
  return stake * uncertainty / (1 + distance * distance) /
         (1 + questionTries[alternative.question]) /
         (1 + 100 * repeats * repeats);
}

const Alternative &Explorer::take(const Alternative *alternative) {
  ++questionTries[alternative->question];
  ++optionTries[{alternative->question, alternative->option}];
  return *alternative;
}

const Alternative &Explorer::draw(ArrayRef<Alternative> alternatives,
                                  std::mt19937 &random) {
  std::map<Question, double> counts;
  for (const Alternative &alternative : alternatives)
    ++counts[alternative.question];
  // A question with many options gets more tries, but not one for each.
  auto weights =
      llvm::map_to_vector(alternatives, [&](const Alternative &alternative) {
        return getPromise(alternative) /
               std::sqrt(counts[alternative.question]);
      });
  return take(&alternatives[std::discrete_distribution<size_t>(
      weights.begin(), weights.end())(random)]);
}

const Alternative &Explorer::takeBest(ArrayRef<Alternative> alternatives) {
  return take(llvm::max_element(
      alternatives, [&](const Alternative &lhs, const Alternative &rhs) {
        return getPromise(lhs) < getPromise(rhs);
      }));
}
