//===- Passes.td - Passes that make GPU kernels ------------*- tablegen -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_GPU_PASSES_TD
#define WEFT_TRANSFORMS_GPU_PASSES_TD

include "mlir/Pass/PassBase.td"

class KernelPass<string flag, string op = "::mlir::func::FuncOp">
    : Pass<flag, op> {
  let dependentDialects = [
    "::mlir::gpu::GPUDialect", "::mlir::weft::nest::NestDialect"
  ];
}

def MapThreadsPass : KernelPass<"weft-map-threads"> {
  let summary = "Say which block and thread runs each iteration";
  let description = [{
    Expects flattened storage. Each `gpu_blocks` loop gets an axis of the grid.
    A block's threads are numbered in one dimension, and each nest of
    `gpu_threads` loops divides those numbers by its own extents, so stages of
    different shapes waste no thread. Code that writes memory outside any such
    nest gets one with a single iteration.

    An extent without a constant bound is an error, and so is a nest of more
    than 1,024 threads.
  }];
}

def DivideRegistersPass : KernelPass<"weft-divide-registers"> {
  let summary = "Give each thread its own part of a block's storage";
  let description = [{
    Applies `store_in registers` to a `nest.alloc` outside the thread loops.
    Every access must reach each point from the same thread, by subscripts that
    are linear in the thread loops; anything else is an error. The part that the
    thread selects is then taken out of the subscripts and the shape.

    ```
    sum[64 * h + 4 * thread + lane] : 128  =>  sum[4 * h + lane] : 8
    ```
  }];
}

def PlaceKernelStoragePass : KernelPass<"weft-place-kernel-storage"> {
  let summary = "Put a kernel's storage in shared memory or in registers";
  let description = [{
    A `nest.alloc` inside a thread loop goes in registers, and any other of a
    kernel in shared memory. Each moves in front of its kernel, so that copies
    of a loop share it. Sizes without a constant bound, and totals above the
    hardware's limits, are errors.
  }];
}

def ScalarizeRegistersPass : KernelPass<"weft-scalarize-registers"> {
  let summary = "Access a thread's own storage one element at a time";
  let description = [{
    A GPU has no vector registers to gain by, and LLVM would leave storage in
    memory if overlapping vectors touch it.
  }];
}

def ReduceInWarpsPass : KernelPass<"weft-reduce-in-warps"> {
  let summary = "Combine a warp's atomic updates with shuffles";
  let description = [{
    Where all threads of a warp run an atomic `nest.accumulate` on one element,
    each accumulates in a register instead. After the thread loop, five rounds
    of `gpu.shuffle` combine those, and one thread updates the element.
  }];
}

def PlaceBarriersPass : KernelPass<"weft-place-barriers"> {
  let summary = "Separate the thread loops that depend on each other";
  let description = [{
    A `gpu.barrier` goes in front of each op that writes a buffer which threads
    may still be using, or reads one that they may still be writing, also from
    the previous iteration of a serial loop. Barriers stand outside all thread
    loops, where control flow is the same for a whole block.
  }];
}

def ReportKernelChecksPass : KernelPass<"weft-report-kernel-checks"> {
  let summary = "Move the verdict of a kernel's checks to the host";
  let description = [{
    A kernel cannot end the run. The first thread to fail a `nest.check` writes
    the check's position and numbers to a small buffer, and the kernel goes on.
    After it, the host checks that buffer.
  }];
}

def LaunchKernelsPass : KernelPass<"weft-launch-kernels"> {
  let summary = "Turn each nest of block loops into a `gpu.launch`";
  let description = [{
    A block or thread loop becomes its index and a guard, and a serial loop an
    `scf.for`. Loops on the host cut a grid that may exceed the hardware's
    limits into several launches, and skip one that is empty.
  }];
}

def AlignVectorsPass : KernelPass<"weft-align-vectors"> {
  let summary = "Let a kernel load and store whole vectors";
  let description = [{
    A GPU accesses several elements at once only at an address that is a
    multiple of their size. This pass gives that `alignment` to each access
    whose subscripts allow it. Where it also depends on addresses, strides or
    sizes, the host tests those, and chooses between two launches.
  }];
}

def UseNativeAtomicsPass : KernelPass<"weft-use-native-atomics"> {
  let summary = "Add floats atomically in one instruction";
  let description = [{
    In a `gpu.launch`, a `memref.generic_atomic_rmw` that only adds becomes a
    `memref.atomic_rmw`. The `f32` instruction flushes denormals, so the generic
    op stays for addends so small that this could show.
  }];
  let dependentDialects = [
    "::mlir::math::MathDialect", "::mlir::scf::SCFDialect"
  ];
}

def OutlineKernelsPass : KernelPass<"weft-outline-kernels", "::mlir::ModuleOp"> {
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
    "::mlir::gpu::GPUDialect", "::mlir::NVVM::NVVMDialect"
  ];
}

def ConvertToNVVMPass
    : Pass<"weft-convert-to-nvvm", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Convert kernels to the NVVM and LLVM dialects";
  let description = [{
    Expects `cf` for control flow, and only exact `math` ops. Unlike upstream's
    `convert-gpu-to-nvvm`, it calls nothing in libdevice, and its atomics order
    no other access.
  }];
  let dependentDialects = ["::mlir::NVVM::NVVMDialect"];
}

#endif // WEFT_TRANSFORMS_GPU_PASSES_TD
