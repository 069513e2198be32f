//===- Passes.td - Passes of the Offload phase -------------*- tablegen -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_OFFLOAD_PASSES_TD
#define WEFT_TRANSFORMS_OFFLOAD_PASSES_TD

include "mlir/Pass/PassBase.td"

def PlaceBuffersPass : Pass<"weft-place-buffers", "func::FuncOp"> {
  let summary = "Give launches device memory, and copy where data crosses";
  let description = [{
    Expects `gpu.launch` ops that capture the host's memrefs. The pass follows
    which side holds each buffer's value, and copies the whole buffer just
    before the other side needs it. A loop or a branch that uses a buffer on one
    side only, or just reads it, has the copy in front of it.

    Storage that only kernels touch loses its host memory. An argument that the
    function writes is an output, and is not uploaded before that. Constants and
    variables stay on the device between runs.

    A `memref.copy` of a value on the device happens there. If its target is a
    variable, that takes over the memory, after all that could fail.

    ```mlir
    %in = offload.mirror %feed
    gpu.memcpy %in, %feed
    %out = offload.mirror %output
    gpu.launch ...
    gpu.memcpy %output, %out
    %ok = offload.wait
    nest.check %ok ...
    ```
  }];
  let dependentDialects = ["gpu::GPUDialect", "nest::NestDialect",
                           "offload::OffloadDialect"];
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
  let dependentDialects = ["LLVM::LLVMDialect", "scf::SCFDialect"];
}

#endif // WEFT_TRANSFORMS_OFFLOAD_PASSES_TD
