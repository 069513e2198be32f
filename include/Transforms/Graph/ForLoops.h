//===- ForLoops.h - The normal form of a counted loop ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_GRAPH_FORLOOPS_H
#define WEFT_TRANSFORMS_GRAPH_FORLOOPS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::weft {

/// Replaces `loop` by one over an `index` from 0 by 1.
scf::ForOp countFromZero(scf::ForOp loop);

/// Does the work of `weft-expand-for-loops` within `root`.
void expandForLoops(Operation *root);

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_GRAPH_FORLOOPS_H
