//===- Passes.h - The pass that differentiates graphs ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_GRADIENTS_PASSES_H
#define WEFT_TRANSFORMS_GRADIENTS_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::weft {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Transforms/Gradients/Passes.h.inc"

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_GRADIENTS_PASSES_H
