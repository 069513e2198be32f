//===- ParallelRuntime.h - Parallel loops on any OpenMP ---------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CODEGEN_PARALLELRUNTIME_H
#define WEFT_LIB_CODEGEN_PARALLELRUNTIME_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace mlir::weft::glue {

/// Replaces the calls to LLVM's OpenMP runtime that `weft-share-loops` leads
/// to. What is left is GNU's interface, which libgomp and libomp both have.
/// Fails on any other use of OpenMP.
llvm::Error useGnuOpenMP(llvm::Module &module);

} // namespace mlir::weft::glue

#endif // WEFT_LIB_CODEGEN_PARALLELRUNTIME_H
