//===- Functions.h - Functions on tensors as graphs -------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CONVERSION_TENSORTOGRAPH_FUNCTIONS_H
#define WEFT_CONVERSION_TENSORTOGRAPH_FUNCTIONS_H

#include "Dialect/Graph/GraphOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::weft {

/// Whether `function` has a body, and takes or returns a tensor.
bool isTensorFunction(func::FuncOp function);

/// Whether a function that is imported may take or return this type.
bool canImport(Type type);

/// The name in the `graph.name` of `op`, or else in its location, or else
/// nothing.
StringRef getGivenName(Operation *op);

/// Returns the graph that `weft-import-functions` describes, in no module, or
/// null after an error. The ops in its compute are not judged yet.
OwningOpRef<graph::GraphOp> importFunction(func::FuncOp function,
                                           const SymbolTable &callees);

/// Like `importFunction`, but also makes sure that Weft takes every op. The
/// first error goes to `reason` instead of being reported.
OwningOpRef<graph::GraphOp>
tryImportFunction(func::FuncOp function, const SymbolTable &callees,
                  std::optional<Diagnostic> &reason);

/// Reports such a reason as a remark.
void remarkIsLeft(const Twine &subject, const Diagnostic &reason);

/// Replaces every public function on tensors by its graph, and reports an error
/// where that is not possible.
LogicalResult importAllFunctions(ModuleOp module);

} // namespace mlir::weft

#endif // WEFT_CONVERSION_TENSORTOGRAPH_FUNCTIONS_H
