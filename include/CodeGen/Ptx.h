//===- Ptx.h - Kernels in NVIDIA's assembly language ------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_PTX_H
#define WEFT_CODEGEN_PTX_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

#include <string>

namespace mlir::weft {

/// Compiles the module that `weft-convert-to-nvvm` leaves, for the chip in its
/// target attribute. Reports errors as diagnostics, and among them any function
/// that the kernels call but do not contain.
FailureOr<std::string> compileToPtx(gpu::GPUModuleOp kernels);

} // namespace mlir::weft

#endif // WEFT_CODEGEN_PTX_H
