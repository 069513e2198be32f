//===- Variants.h - One program for several processors ----------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CODEGEN_VARIANTS_H
#define WEFT_LIB_CODEGEN_VARIANTS_H

#include "CodeGen/OptLevel.h"
#include "Support/Processor.h"
#include "llvm/IR/Module.h"

namespace mlir::weft::glue {

/// The lowerings of one program, joined in one module.
struct Variants {
  std::unique_ptr<llvm::Module> code;
  /// The best comes first.
  SmallVector<Processor, 0> processors;
  /// Each variant's `failuresAttrName`, or null.
  SmallVector<ArrayAttr> failures;
  /// See `defineChoice`.
  llvm::Function *choose = nullptr;
};

/// Joins what `buildToLLVMPipeline` has left for each processor. A function
/// that returns a status keeps its name and type, and calls the best variant
/// that can run. Any other function is the least variant's.
FailureOr<Variants> joinVariants(ArrayRef<ModuleOp> modules, OptLevel level,
                                 llvm::LLVMContext &context);

} // namespace mlir::weft::glue

#endif // WEFT_LIB_CODEGEN_VARIANTS_H
