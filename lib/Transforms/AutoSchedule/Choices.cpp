//===- Choices.cpp - The decisions behind a schedule ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/AutoSchedule/Choices.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft::autoschedule;

/// A question may have hundreds of options.
static constexpr size_t maxAlternatives = 32;

unsigned Choices::choose(Question question, ArrayRef<double> costs) {
  auto options = llvm::to_vector(llvm::seq<unsigned>(costs.size()));
  llvm::sort(options, [&](unsigned lhs, unsigned rhs) {
    return std::tie(costs[lhs], lhs) < std::tie(costs[rhs], rhs);
  });

  unsigned chosen = options.front();
  if (auto forced = overrides.find(question);
      forced != overrides.end() && forced->second < costs.size() &&
      std::isfinite(costs[forced->second]))
    chosen = forced->second;

  for (unsigned option : ArrayRef(options).take_front(maxAlternatives))
    if (option != chosen && std::isfinite(costs[option]))
      alternatives.push_back({question, option, costs[option] - costs[chosen],
                              std::abs(costs[chosen])});
  return chosen;
}
