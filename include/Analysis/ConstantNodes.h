//===- ConstantNodes.h - What is the same in every run --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_CONSTANTNODES_H
#define WEFT_ANALYSIS_CONSTANTNODES_H

#include "Analysis/NodeGraph.h"

namespace mlir::weft {

/// The tensor nodes, stages and updates that need only constants, and *steady*
/// variables: those that no entry both reads and assigns. Runs may still need
/// different regions of such a stage.
DenseSet<Operation *> findConstantNodes(const NodeGraph &graph);

/// Whether a result that takes `bytes` is kept between runs, if it is computed
/// from constants that take `sourceBytes`.
inline bool isWorthKeeping(double bytes, double sourceBytes) {
  return bytes <= 8 * sourceBytes + (16 << 20);
}

} // namespace mlir::weft

#endif // WEFT_ANALYSIS_CONSTANTNODES_H
