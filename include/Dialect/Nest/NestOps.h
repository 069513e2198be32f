//===- NestOps.h - Ops of the nest dialect --------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_DIALECT_NEST_NESTOPS_H
#define WEFT_DIALECT_NEST_NESTOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

#include "Dialect/Nest/NestEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "Dialect/Nest/NestAttrs.h.inc"

#include "Dialect/Nest/NestDialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "Dialect/Nest/NestTypes.h.inc"

#define GET_OP_CLASSES
#include "Dialect/Nest/NestOps.h.inc"

namespace mlir::weft::nest {

/// The loops around `op` that lie within `scope`, outermost first; all of them
/// if `scope` is null.
SmallVector<ForOp> getEnclosingLoops(Operation *op, Block *scope = nullptr);

inline bool isOnGpu(LoopKind kind) {
  return kind == LoopKind::Blocks || kind == LoopKind::Threads ||
         kind == LoopKind::Cores;
}

/// Whether different threads run the iterations of such a loop.
inline bool isThreaded(LoopKind kind) {
  return kind == LoopKind::Parallel || isOnGpu(kind);
}

/// The outermost `gpu_blocks` loop around `op`, or null.
ForOp getEnclosingGrid(Operation *op);

/// Visits `root` if it is an entry or a kernel, and else those directly in it,
/// up to the first failure.
LogicalResult
forEachFunction(Operation *root,
                function_ref<LogicalResult(FunctionOpInterface)> visit);

/// The `nest.role` of `value`, if that is an argument with one.
std::optional<Role> getRole(Value value);

} // namespace mlir::weft::nest

#endif // WEFT_DIALECT_NEST_NESTOPS_H
