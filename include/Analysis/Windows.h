//===- Windows.h - Reductions over a static window ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_WINDOWS_H
#define WEFT_ANALYSIS_WINDOWS_H

#include "Analysis/UpdateTraits.h"

namespace mlir::weft {

/// An update, the only one of its stage, that folds a static number of terms
/// into each point.
struct Window {
  /// Otherwise says in `obstacle` what `update` lacks.
  static std::optional<Window> match(graph::UpdateOp update,
                                     const TensorTable &tensors,
                                     StringRef &obstacle);

  double countTerms() const;
  /// The ops of all its iterations.
  double countOps() const;
  static ArrayRef<StringLiteral> getSuffixes() { return {}; }

  graph::UpdateOp update;
  /// For each reduction loop.
  SmallVector<int64_t> starts, widths;
};

/// The most ops that `schedule.expand` may write.
constexpr double maxExpandedOps = 50000;

/// What `schedule.cascade` makes of a window that slides.
struct Cascade {
  /// A new stage combines points of earlier ones, along one pure loop.
  struct Step {
    unsigned loop;
    /// The number of each of those stages, and the distance to its point.
    SmallVector<std::pair<unsigned, int64_t>> taps;
  };

  static std::optional<Cascade>
  match(const Window &window, const TensorTable &tensors, StringRef &obstacle);

  /// The loads and stores for each point.
  double countAccesses() const;
  SmallVector<std::string> getSuffixes() const;

  graph::UpdateOp update;
  Reduction::Combiner combiner;
  /// Stage 0 holds the terms, and the stage of each step follows.
  SmallVector<Step, 0> steps;
};

} // namespace mlir::weft

#endif // WEFT_ANALYSIS_WINDOWS_H
