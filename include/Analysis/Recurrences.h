//===- Recurrences.h - Updates that need their own neighbours -------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_RECURRENCES_H
#define WEFT_ANALYSIS_RECURRENCES_H

#include "Analysis/NodeGraph.h"
#include "Analysis/TensorTable.h"

namespace mlir::weft {

/// An update whose last two reduction loops run over two dimensions of its
/// stage, which it reads at constant distances. Axis 0 is the outer loop's.
struct Recurrence {
  /// `tiles` is empty, or has a number of rows and one of columns.
  static std::optional<Recurrence> match(graph::UpdateOp update,
                                         const NodeGraph &graph,
                                         const TensorTable &tensors,
                                         ArrayRef<int64_t> tiles,
                                         StringRef &obstacle);

  SmallVector<StringRef> getSuffixes() const {
    if (numFronts == 0)
      return {};
    return {"_start", "_front"};
  }

  /// A read of the stage, and how far back it lies along each axis. Only in an
  /// earlier row may the second distance be unknown.
  struct Read {
    bool isEarlier() const {
      return *distances[0] > 0 || (distances[0] == 0 && distances[1] > 0);
    }
    graph::AtOp op;
    std::array<std::optional<int64_t>, 2> distances;
  };

  graph::UpdateOp update;
  /// The stage's dimension along each axis, and what is added to the loop
  /// there.
  std::array<unsigned, 2> dims = {};
  std::array<int64_t, 2> offsets = {};
  SmallVector<Read> reads = {};

  /// A diagonal is `slope` times the loop of `laneAxis`, plus the other loop.
  unsigned laneAxis = 0;
  int64_t slope = 0;
  /// How many diagonals are kept, or 0 if the whole stage is.
  int64_t numFronts = 0;
};

/// Where an update stores along one dimension: at a loop plus `offset`, or else
/// at a subscript that is the same in all iterations.
struct StorePlace {
  /// One for each dimension, if `update` does not read its stage,
  /// and so can become a selection in its stage's own definition.
  static std::optional<SmallVector<StorePlace, 4>>
  match(graph::UpdateOp update);

  std::optional<unsigned> loop;
  int64_t offset = 0;
};

} // namespace mlir::weft

#endif // WEFT_ANALYSIS_RECURRENCES_H
