//===- Products.h - Updates that sum products -----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_PRODUCTS_H
#define WEFT_ANALYSIS_PRODUCTS_H

#include "Dialect/Graph/Nodes.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::weft {

/// The two values whose product `update` adds to each point of its stage, if
/// that is all that it does.
std::optional<std::array<Value, 2>> findFactors(graph::UpdateOp update);

/// Likewise, if both are reads of `f32` or `f64` and the sum may be regrouped.
/// Otherwise says in `obstacle` what the update lacks.
std::optional<std::array<graph::AtOp, 2>>
findRegroupedFactors(const graph::Nodes &nodes, graph::UpdateOp update,
                     StringRef &obstacle);

/// The ops of its body that `value` is computed by, each after its operands.
SetVector<Operation *> getSlice(Value value);

/// Whether `update` has a read that its store does not need. That must still be
/// in bounds, so a rewrite cannot start from the stored values alone.
bool hasUnusedReads(graph::UpdateOp update);

/// The variables of its body that `value` depends on, by their positions.
llvm::SmallBitVector getLoops(Value value);

/// The dimension in which `read` has just `variable` as its subscript.
std::optional<unsigned> findDimension(graph::AtOp read, Value variable);

} // namespace mlir::weft

#endif // WEFT_ANALYSIS_PRODUCTS_H
