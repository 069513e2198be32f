//===- GpuGlue.h - Kernels and their runtime in a library -------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CODEGEN_GPUGLUE_H
#define WEFT_LIB_CODEGEN_GPUGLUE_H

#include "GlueBuilder.h"

namespace mlir::weft::glue {

/// Gives `code` the PTX of its kernels, if it calls the runtime. What they take
/// on the device is given back when the library is unloaded.
void embedKernels(llvm::Module &code, StringRef ptx);

/// Whether `code` may leave variables on the device.
bool keepsVariablesOnGpu(const llvm::Module &code);

/// Calls a function of runtime/Runtime.h.
Value *callRuntime(GlueBuilder &b, StringRef name, Type *result,
                   ArrayRef<Value *> arguments = {});

/// Returns the calling thread's `WeftGpuReport::message`.
Value *getGpuMessage(GlueBuilder &b);

/// Defines `void name(double *milliseconds)`.
void defineKernelTimer(llvm::Module &code, StringRef name);

/// Adds a private copy of those parts of the runtime that `code` calls.
llvm::Error linkGpuRuntime(llvm::Module &code);

} // namespace mlir::weft::glue

#endif // WEFT_LIB_CODEGEN_GPUGLUE_H
