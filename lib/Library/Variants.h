//===- Variants.h - One program for several processors ----------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_LIBRARY_VARIANTS_H
#define WEFT_LIB_LIBRARY_VARIANTS_H

#include "CodeGen/Constants.h"
#include "Support/Processor.h"
#include "llvm/IR/Module.h"

namespace mlir::weft::glue {

/// The lowerings of one program, joined in one module.
struct Variants {
  std::unique_ptr<llvm::Module> code;
  /// A `WeftVariants`.
  llvm::Constant *table = nullptr;
};

/// Joins what `buildToLLVMPipeline` has left for each processor. A function
/// that returns a status keeps its name and type, and calls the best variant
/// that can run. Any other function is the least variant's. For `constants`,
/// see `Backend::translate`.
FailureOr<Variants> joinVariants(ArrayRef<ModuleOp> modules,
                                 Constants *constants,
                                 llvm::LLVMContext &context);

} // namespace mlir::weft::glue

#endif // WEFT_LIB_LIBRARY_VARIANTS_H
