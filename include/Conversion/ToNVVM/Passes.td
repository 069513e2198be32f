//===- Passes.td - The passes of ToNVVM --------------------*- tablegen -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CONVERSION_TONVVM_PASSES_TD
#define WEFT_CONVERSION_TONVVM_PASSES_TD

include "mlir/Pass/PassBase.td"

def OutlineLaunchesPass : Pass<"weft-outline-launches", "ModuleOp"> {
  let summary = "Move all kernels into one `gpu.module`";
  let description = [{
    Each `gpu.launch` becomes a `gpu.launch_func` of a function in
    `@weft_kernels`, named after its stage. A buffer that no other argument
    overlaps is marked `noalias`. A kernel with more than 4 KiB of arguments is
    an error.
  }];
  let options = [
    Option<"chip", "chip", "std::string", /*default=*/"",
           "The oldest GPU to run on; by default sm_75">
  ];
  let dependentDialects = [
    "gpu::GPUDialect", "NVVM::NVVMDialect"
  ];
}

def ConvertToNVVMPass : Pass<"weft-convert-to-nvvm", "gpu::GPUModuleOp"> {
  let summary = "Convert kernels to the NVVM and LLVM dialects";
  let description = [{
    Expects `cf` for control flow, and only exact `math` ops. Unlike upstream's
    `convert-gpu-to-nvvm`, it calls nothing in libdevice, and its atomics order
    no other access.
  }];
  let dependentDialects = ["NVVM::NVVMDialect"];
}

def CallRuntimePass : Pass<"weft-call-runtime", "ModuleOp"> {
  let summary = "Turn launches and device memory into calls of the runtime";
  let description = [{
    Lowers `gpu.launch_func`, `gpu.alloc`, `gpu.memcpy`, `gpu.dealloc` and the
    `offload` ops, and makes each function that has one a run of the runtime.
    Such a function must return an `i32` status.

    The `gpu.module` stays. Whoever compiles it defines the symbol
    `weft.gpu.module`.
  }];
  let dependentDialects = ["LLVM::LLVMDialect"];
}

#endif // WEFT_CONVERSION_TONVVM_PASSES_TD
