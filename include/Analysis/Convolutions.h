//===- Convolutions.h - Updates that are 3x3 convolutions -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_CONVOLUTIONS_H
#define WEFT_ANALYSIS_CONVOLUTIONS_H

#include "Analysis/RootRegions.h"

#include <array>

namespace mlir::weft {

/// What `schedule.winograd` adds to the name of the stage, for each new node.
constexpr std::array<StringLiteral, 8> winogradSuffixes = {
    "_filter",      "_rows",     "_tiles",   "_sums",
    "_sums_update", "_products", "_columns", "_blocks"};

/// `s[.., y, x, ..] += input[.., y + ky, x + kx, ..] * filter[.., ky, kx, ..]`,
/// with the dimensions of each in any order. Loops are the update's.
struct Convolution {
  static ArrayRef<StringLiteral> getSuffixes() { return winogradSuffixes; }

  /// One of the two directions in which the window moves.
  struct Axis {
    unsigned loop, tapLoop;
    int64_t extent;
  };

  graph::UpdateOp update;
  graph::AtOp input, filter;
  std::array<Axis, 2> axes;
  /// The other loops: the pure ones that the input has, those that it lacks,
  /// and the reduction loops.
  SmallVector<unsigned> batches, outputs, channels;
  /// The product of their extents, or 0 unless that is static.
  double numOutputs = 1, numChannels = 1;
};

/// Recognizes convolutions in a graph whose pads are expanded.
class ConvolutionFinder {
public:
  explicit ConvolutionFinder(const NodeGraph &graph);

  /// Otherwise says in `obstacle` what `update` lacks.
  std::optional<Convolution> match(graph::UpdateOp update, StringRef &obstacle);

private:
  const Box *findRegion(graph::UpdateOp update);

  const NodeGraph &graph;
  ExprContext context;
  TensorTable tensors;
  std::optional<RootRegions> regions;
};

} // namespace mlir::weft

#endif // WEFT_ANALYSIS_CONVOLUTIONS_H
