//===- Passes.h - Passes that make GPU kernels ------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_GPU_PASSES_H
#define WEFT_TRANSFORMS_GPU_PASSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::gpu {
class GPUModuleOp;
} // namespace mlir::gpu

namespace mlir::weft {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Transforms/Gpu/Passes.h.inc"

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_GPU_PASSES_H
