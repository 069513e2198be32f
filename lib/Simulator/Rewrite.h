//===- Rewrite.h - From kernels to code for the host ------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_SIMULATOR_REWRITE_H
#define WEFT_LIB_SIMULATOR_REWRITE_H

#include "Program.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::weft::sim {

/// What `op` does to memory, if it is a load, a store or an atomic op.
std::optional<Access> describeAccess(Operation *op);

/// Replaces each op of `function` that touches memory or needs a GPU by calls
/// of the hooks, and adds its sites and variables to `program`. `globals` has
/// the positions of the module's among the variables. Each barrier and
/// collective leaves its `ResumePoint`, a constant that is added to `waits`.
LogicalResult instrument(LLVM::LLVMFuncOp function, Program &program,
                         const llvm::StringMap<size_t> &globals,
                         SmallVectorImpl<LLVM::ConstantOp> &waits);

/// Turns `kernel` into a function of the form of `Kernel::resume`, which
/// returns after each of `waits`. Gives the size of its frame.
uint64_t makeResumable(LLVM::LLVMFuncOp kernel,
                       ArrayRef<LLVM::ConstantOp> waits);

} // namespace mlir::weft::sim

#endif // WEFT_LIB_SIMULATOR_REWRITE_H
