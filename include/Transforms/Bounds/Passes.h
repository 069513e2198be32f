//===- Passes.h - The passes of Bounds --------------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_BOUNDS_PASSES_H
#define WEFT_TRANSFORMS_BOUNDS_PASSES_H

#include "Dialect/Nest/NestOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::weft {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Transforms/Bounds/Passes.h.inc"

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_BOUNDS_PASSES_H
