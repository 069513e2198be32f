//===- LLVMPatterns.h - What hosts and kernels share ------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CONVERSION_TOLLVM_LLVMPATTERNS_H
#define WEFT_CONVERSION_TOLLVM_LLVMPATTERNS_H

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::weft {

/// Adds the conversions that `weft-convert-to-llvm` describes, less OpenMP's.
void populateToLLVMPatterns(LLVMTypeConverter &converter,
                            RewritePatternSet &patterns,
                            SymbolTableCollection &symbols);

/// Applies a full conversion, and removes the casts that it leaves.
LogicalResult convertFully(Operation *root, const ConversionTarget &target,
                           RewritePatternSet patterns);

} // namespace mlir::weft

#endif // WEFT_CONVERSION_TOLLVM_LLVMPATTERNS_H
