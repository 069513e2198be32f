//===- Choices.h - The decisions behind a schedule --------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_AUTOSCHEDULE_CHOICES_H
#define WEFT_TRANSFORMS_AUTOSCHEDULE_CHOICES_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <map>
#include <vector>

namespace mlir::weft::autoschedule {

/// One question that the scheduler answers about a stage or a definition.
struct Question {
  enum class Topic : uint8_t {
    Inlining,
    Layout,
    InnerLoops,
    VectorWidth,
    ReductionOrder,
    Grouping,
    Tiling,
    Threads,
    Siblings,
  };

  Topic topic;
  /// The number of the stage or the definition.
  unsigned subject;

  bool operator<(const Question &other) const {
    return std::tie(topic, subject) < std::tie(other.topic, other.subject);
  }
};

/// Answers that replace the cost model's, each as the number of an option.
/// Whatever they are, the schedule is legal.
using Overrides = std::map<Question, unsigned>;

/// An option that the scheduler passed over.
struct Alternative {
  Question question;
  unsigned option;
  /// How many cycles it seemed to lose at that point.
  double regret;
  /// About how many cycles depend on the question.
  double stake;
};

/// Takes the cheapest option of each question, unless that is overridden, and
/// remembers the runners-up.
class Choices {
public:
  explicit Choices(Overrides overrides = {})
      : overrides(std::move(overrides)) {}

  /// An infinite cost rules an option out. Ties go to the earlier one.
  unsigned choose(Question question, ArrayRef<double> costs);

  const Overrides &getOverrides() const { return overrides; }
  ArrayRef<Alternative> getAlternatives() const { return alternatives; }

private:
  Overrides overrides;
  std::vector<Alternative> alternatives;
};

} // namespace mlir::weft::autoschedule

#endif // WEFT_TRANSFORMS_AUTOSCHEDULE_CHOICES_H
