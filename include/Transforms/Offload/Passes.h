//===- Passes.h - Passes of the Offload phase -------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_OFFLOAD_PASSES_H
#define WEFT_TRANSFORMS_OFFLOAD_PASSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::weft {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Transforms/Offload/Passes.h.inc"

/// The `WeftGpuModule` that code declares if it calls the runtime.
constexpr llvm::StringLiteral runtimeModuleName = "weft.gpu.module";

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_OFFLOAD_PASSES_H
