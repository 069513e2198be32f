//===- Passes.td - The passes of Gpu -----------------------*- tablegen -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_GPU_PASSES_TD
#define WEFT_TRANSFORMS_GPU_PASSES_TD

include "mlir/Pass/PassBase.td"

def MapThreadsPass : Pass<"weft-map-threads", "nest::EntryOp"> {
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
  let dependentDialects = ["gpu::GPUDialect", "nest::NestDialect"];
}

def UseTensorCoresPass : Pass<"weft-use-tensor-cores", "nest::EntryOp"> {
  let summary = "Turn `tensor_cores` loops into `nvgpu` ops and thread loops";
  let description = [{
    Expects mapped threads. Two such loops become thread loops in the layout of
    the sums. Three are a tile of a product, which each thread loads into
    registers outside the serial loops around it, and stores after them.

    Each pass through the tile copies its factors into one slot of a ring in
    shared memory, and multiplies those of an earlier pass. A factor may be any
    computation. Where it is a load of 16 aligned bytes, the copy is asynchronous.
  }];
  let options = [
    Option<"chip", "chip", "std::string", "", "The oldest GPU to run on">
  ];
  let dependentDialects = ["gpu::GPUDialect", "nest::NestDialect",
                           "nvgpu::NVGPUDialect", "offload::OffloadDialect",
                           "vector::VectorDialect"];
}

def DivideRegistersPass : Pass<"weft-divide-registers", "nest::EntryOp"> {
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
  let dependentDialects = ["gpu::GPUDialect", "nest::NestDialect"];
}

def PlaceKernelStoragePass : Pass<"weft-place-kernel-storage", "nest::EntryOp"> {
  let summary = "Put a kernel's storage in shared memory or in registers";
  let description = [{
    A `nest.alloc` inside a thread loop goes in registers, and any other of a
    kernel in shared memory. Each moves in front of its kernel, so that copies
    of a loop share it. Sizes without a constant bound, and totals above the
    hardware's limits, are errors.
  }];
  let dependentDialects = ["gpu::GPUDialect", "nest::NestDialect"];
}

def ScalarizeRegistersPass : Pass<"weft-scalarize-registers", "nest::KernelOp"> {
  let summary = "Access a thread's own storage one element at a time";
  let description = [{
    A GPU has no vector registers to gain by, and LLVM would leave storage in
    memory if overlapping vectors touch it.
  }];
  let dependentDialects = ["gpu::GPUDialect", "nest::NestDialect"];
}

def ShareRowsPass : Pass<"weft-share-rows", "nest::KernelOp"> {
  let summary = "Load each element of a stencil's row once in a warp";
  let description = [{
    Where each thread loads overlapping vectors of a row, it loads just the aligned
    one. The elements beside that come from the neighbouring lanes by `gpu.shuffle`,
    and only the lanes at the ends load them. All lanes of a warp must take part, as
    they do in the blocks that lie at no edge.
  }];
  let dependentDialects = ["gpu::GPUDialect", "nest::NestDialect"];
}

def ReduceInWarpsPass : Pass<"weft-reduce-in-warps", "nest::KernelOp"> {
  let summary = "Combine a warp's atomic updates with shuffles";
  let description = [{
    Where all threads of a warp run an atomic `nest.accumulate` on one element,
    each accumulates in a register instead. After the thread loop, five rounds
    of `gpu.shuffle` combine those, and one thread updates the element.
  }];
  let dependentDialects = ["gpu::GPUDialect", "nest::NestDialect"];
}

def PlaceBarriersPass : Pass<"weft-place-barriers", "nest::KernelOp"> {
  let summary = "Separate the thread loops that depend on each other";
  let description = [{
    A `gpu.barrier` goes in front of each op that writes a buffer which threads
    may still be using, or reads one that they may still be writing, also from
    the previous iteration of a serial loop. Barriers stand outside all thread
    loops, where control flow is the same for a whole block.
  }];
  let dependentDialects = ["gpu::GPUDialect", "nest::NestDialect"];
}

def ReportKernelChecksPass : Pass<"weft-report-kernel-checks", "nest::EntryOp"> {
  let summary = "Move the verdict of a kernel's checks to the host";
  let description = [{
    A kernel cannot end the run. The first thread to fail a `nest.check` writes
    the check's position and numbers to a small buffer, and the kernel goes on.
    After it, the host checks that buffer.
  }];
  let dependentDialects = ["gpu::GPUDialect", "nest::NestDialect",
                           "offload::OffloadDialect"];
}

def LaunchKernelsPass : Pass<"weft-launch-kernels", "nest::EntryOp"> {
  let summary = "Turn each nest of block loops into a `gpu.launch`";
  let description = [{
    A block or thread loop becomes its index and a guard, and a serial loop an
    `scf.for`. Loops on the host cut a grid that may exceed the hardware's
    limits into several launches, and skip one that is empty.
  }];
  let dependentDialects = ["gpu::GPUDialect", "nest::NestDialect"];
}

def PlaceBuffersPass : Pass<"weft-place-buffers", "nest::EntryOp"> {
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

def AlignVectorsPass : Pass<"weft-align-vectors", "nest::EntryOp"> {
  let summary = "Let a kernel load and store whole vectors";
  let description = [{
    A GPU accesses several elements at once only at an address that is a
    multiple of their size. This pass gives that `alignment` to each access
    whose subscripts allow it. Where it also depends on addresses, strides or
    sizes, the host tests those, and chooses between two launches.
  }];
  let dependentDialects = ["gpu::GPUDialect", "nest::NestDialect"];
}

def UseNativeAtomicsPass : Pass<"weft-use-native-atomics", "nest::EntryOp"> {
  let summary = "Add floats atomically in one instruction";
  let description = [{
    In a `gpu.launch`, a `memref.generic_atomic_rmw` that only adds becomes a
    `memref.atomic_rmw`. The `f32` instruction flushes denormals, so the generic
    op stays for addends so small that this could show.
  }];
  let dependentDialects = [
    "math::MathDialect", "scf::SCFDialect"
  ];
}

#endif // WEFT_TRANSFORMS_GPU_PASSES_TD
