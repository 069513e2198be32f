//===- GpuModule.h - The GPU's part of a lowered module ---------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_GPUMODULE_H
#define WEFT_CODEGEN_GPUMODULE_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::weft {

/// Removes the kernels from what `buildToLLVMPipeline` leaves, and returns
/// them. Returns null if there are none.
inline OwningOpRef<gpu::GPUModuleOp> takeKernels(ModuleOp module) {
  auto kernels = module.getOps<gpu::GPUModuleOp>();
  if (kernels.empty())
    return nullptr;
  gpu::GPUModuleOp first = *kernels.begin();
  first->remove();
  return first;
}

} // namespace mlir::weft

#endif // WEFT_CODEGEN_GPUMODULE_H
