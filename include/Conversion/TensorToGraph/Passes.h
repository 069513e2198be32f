//===- Passes.h - Passes that take in tensor ops ----------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CONVERSION_TENSORTOGRAPH_PASSES_H
#define WEFT_CONVERSION_TENSORTOGRAPH_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::weft {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Conversion/TensorToGraph/Passes.h.inc"

} // namespace mlir::weft

#endif // WEFT_CONVERSION_TENSORTOGRAPH_PASSES_H
