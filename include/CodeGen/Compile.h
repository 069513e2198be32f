//===- Compile.h - From LLVM IR to an object file ---------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_COMPILE_H
#define WEFT_CODEGEN_COMPILE_H

#include "CodeGen/ObjectFile.h"
#include "CodeGen/Options.h"
#include "Support/Processor.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace mlir::weft {

/// Defines a private `int64_t (void *const *arguments)` that calls `callee`,
/// which takes only pointers and returns an integer.
llvm::Function *definePackedCall(llvm::Function &callee);

/// Compiles each kernel of `code` alone, in parallel and through the cache, and
/// then the rest of it and each of `more`. That uses up `code`. `processor` is
/// for the functions that name none.
llvm::Expected<ObjectFile> compileObject(llvm::Module &code,
                                         ArrayRef<const llvm::Module *> more,
                                         const Processor &processor,
                                         const CodeGenOptions &options);

} // namespace mlir::weft

#endif // WEFT_CODEGEN_COMPILE_H
