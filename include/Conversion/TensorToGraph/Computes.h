//===- Computes.h - The steps from computes to stages -----------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CONVERSION_TENSORTOGRAPH_COMPUTES_H
#define WEFT_CONVERSION_TENSORTOGRAPH_COMPUTES_H

#include "Dialect/Graph/GraphOps.h"
#include "Dialect/Schedule/ScheduleOps.h"

namespace mlir::weft {

/// Visits each op within `root` and each member of `symbols` that it names.
void forEachSymbolUse(
    Operation *root, const SymbolTable &symbols,
    function_ref<void(Operation *user, Operation *symbol)> visit);

/// Makes a `tosa` op fit for upstream's patterns, which would crash or give
/// wrong results on some, or reports that it cannot be. Ignores other ops.
LogicalResult prepareTosaOp(Operation *op);

/// `weft-expand-tensor-ops`, on all computes within `root`.
LogicalResult expandTensorOps(Operation *root);

/// `weft-decompose-computes`, on one graph.
LogicalResult decomposeComputes(graph::GraphOp graph,
                                ArrayRef<schedule::ScheduleOp> schedules,
                                bool strict);

} // namespace mlir::weft

#endif // WEFT_CONVERSION_TENSORTOGRAPH_COMPUTES_H
