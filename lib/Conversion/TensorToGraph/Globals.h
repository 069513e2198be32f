//===- Globals.h - The globals of ml_program as variables -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CONVERSION_TENSORTOGRAPH_GLOBALS_H
#define WEFT_LIB_CONVERSION_TENSORTOGRAPH_GLOBALS_H

#include "Dialect/Graph/GraphOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::weft {

/// Replaces the loads and stores of globals in `compute`, the body of
/// `function`. A mutable global becomes a variable, which `entry` assigns if
/// the function stores it. Any other becomes a constant.
LogicalResult importGlobals(func::FuncOp function, const SymbolTable &symbols,
                            graph::ComputeOp compute, graph::EntryOp entry);

} // namespace mlir::weft

#endif // WEFT_LIB_CONVERSION_TENSORTOGRAPH_GLOBALS_H
