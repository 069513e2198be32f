//===- Passes.h - The passes of NestToStandard ------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CONVERSION_NESTTOSTANDARD_PASSES_H
#define WEFT_CONVERSION_NESTTOSTANDARD_PASSES_H

#include "Dialect/Nest/NestOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::weft {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Conversion/NestToStandard/Passes.h.inc"

} // namespace mlir::weft

#endif // WEFT_CONVERSION_NESTTOSTANDARD_PASSES_H
