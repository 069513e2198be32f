//===- StageNames.h - What imported ops are called --------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CONVERSION_TENSORTOGRAPH_STAGENAMES_H
#define WEFT_LIB_CONVERSION_TENSORTOGRAPH_STAGENAMES_H

#include "Conversion/TensorToGraph/Functions.h"
#include "Dialect/Graph/GraphOps.h"

#include "mlir/IR/Operation.h"

#include <string>

namespace mlir::weft {

constexpr llvm::StringLiteral stageNameAttrName =
    graph::GraphDialect::NameAttrHelper::getNameStr();
constexpr llvm::StringLiteral loopNamesAttrName =
    graph::GraphDialect::LoopsAttrHelper::getNameStr();

/// Reports a `graph.name` or `graph.loops` of `op` that is malformed.
LogicalResult verifyNameAttributes(Operation *op);

/// The name that the stage of `op`, which is inside a compute, should have.
std::string getStageName(Operation *op);

/// Likewise for one of several results.
std::string getStageName(OpResult result);

/// The names of the `count` loops of `op`. Reports another number of names.
FailureOr<ArrayAttr> getLoopNames(Operation *op, unsigned count);

/// `d0`, `d1` and so on.
ArrayAttr getDefaultLoopNames(MLIRContext *context, unsigned count);

} // namespace mlir::weft

#endif // WEFT_LIB_CONVERSION_TENSORTOGRAPH_STAGENAMES_H
