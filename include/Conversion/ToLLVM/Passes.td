//===- Passes.td - The passes of ToLLVM --------------------*- tablegen -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CONVERSION_TOLLVM_PASSES_TD
#define WEFT_CONVERSION_TOLLVM_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertToLLVMPass : Pass<"weft-convert-to-llvm", "ModuleOp"> {
  let summary = "Convert all remaining ops to the LLVM dialect";
  let description = [{
    Applies upstream's conversions of `arith`, `cf`, `func`, `math`, `memref`,
    `omp` and `ub` in one walk, and refuses any op that is left. It adds what
    upstream lacks: atomic products, and `memref.generic_atomic_rmw` on floats
    and on `i1`, as loops that compare and exchange the element's bits.
  }];
  let dependentDialects = ["arith::ArithDialect", "LLVM::LLVMDialect"];
}

def AdjustAccessesPass : Pass<"weft-adjust-accesses"> {
  let summary = "Fit upstream's memory accesses to Weft's buffers";
  let description = [{
    Runs on the LLVM dialect, and undoes two assumptions of upstream's lowering:

    - It takes strides to be positive, and marks address arithmetic `nuw`. A
      caller may pass a flipped image, so the flag is dropped.
    - It packs a vector of `i1` into bits. A buffer holds one in each byte, so
      these accesses are made on `i8`.
  }];
  let dependentDialects = ["LLVM::LLVMDialect"];
}

def WidenBooleansPass : Pass<"weft-widen-booleans"> {
  let summary = "Load and store vectors of `i1` as bytes";
  let description = [{
    For code that upstream's passes will lower. They pack such a vector into bits,
    though a memref holds one `i1` in each byte.
  }];
  let dependentDialects = ["arith::ArithDialect"];
}

def MoveBfloatsAsBitsPass : Pass<"weft-move-bfloats-as-bits"> {
  let summary = "Load, select and store `bf16` values as integers";
  let description = [{
    Runs on the LLVM dialect. LLVM's x86 back end carries a `bf16` from block to
    block as an `f32`. Rounding it back either calls `__truncsfbf2`, which many
    systems lack, or flushes denormals. So each op that only moves such values
    is given `i16` instead.

    `weft-legalize-arithmetic` leaves no other op on `bf16`. Any that is there
    stays, between bitcasts.
  }];
  let dependentDialects = ["LLVM::LLVMDialect"];
}

def PinMaskedLoadsPass : Pass<"weft-pin-masked-loads"> {
  let summary = "Keep LLVM from moving a masked load past a store";
  let description = [{
    LLVM 22.1's InstCombine merges a masked load into a later `select` on the
    same mask, and repeats the load at the `select`, whatever has overwritten or
    freed the memory in between. Freezing each result hides the pattern.
  }];
  let dependentDialects = ["LLVM::LLVMDialect"];
}

def OutlineTasksPass : Pass<"weft-outline-tasks", "ModuleOp"> {
  let summary = "Make a function of each parallel loop, for threads to share";
  let description = [{
    Each `scf.parallel` becomes a *task*: a private function that runs a range
    of its iterations. Weft's runtime, or else OpenMP, hands out the ranges.

    - A parallel loop that is all of another's body, and whose bounds do not
      depend on it, joins that loop.
    - Each `memref.alloca` of a static size moves to the start of the task. So
      does heap storage that each iteration allocates with the same size.
    - A task's buffers are `llvm.noalias` if they are known to be apart.

    The pass refuses loops with reductions.
  }];
  let options = [
    Option<"useRuntime", "use-runtime", "bool", "false",
           "Call Weft's runtime, rather than use the `omp` dialect">,
    Option<"keepLoops", "keep-loops", "bool", "false",
           "Leave an `scf.parallel` that calls the task, for a host to lower">
  ];
  let dependentDialects = [
    "arith::ArithDialect", "func::FuncDialect", "LLVM::LLVMDialect",
    "omp::OpenMPDialect", "scf::SCFDialect"
  ];
}

def PassPointersPass : Pass<"weft-pass-pointers", "ModuleOp"> {
  let summary = "Pass a kernel only what the types of its buffers do not say";
  let description = [{
    Applies to each private `no_inline` function that is only ever called. A
    memref argument becomes its pointers and its dynamic offset, sizes and
    strides. Upstream would pass the static ones too, and drop `llvm.noalias`.
  }];
  let dependentDialects = ["LLVM::LLVMDialect"];
}

def UseRuntimePass : Pass<"weft-use-runtime", "ModuleOp"> {
  let summary = "Take storage and the floating-point mode from Weft's runtime";
  let description = [{
    A `memref.alloc` of rank 1 that is freed in its own block comes from the
    runtime's pool. Each public function runs in the default floating-point
    mode, and then restores its caller's.
  }];
  let dependentDialects = ["arith::ArithDialect", "LLVM::LLVMDialect"];
}

#endif // WEFT_CONVERSION_TOLLVM_PASSES_TD
