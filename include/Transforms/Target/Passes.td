//===- Passes.td - Passes of the Target phase -----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_TARGET_PASSES_TD
#define WEFT_TRANSFORMS_TARGET_PASSES_TD

include "mlir/Pass/PassBase.td"

def CallLibmPass : Pass<"weft-call-libm", "ModuleOp"> {
  let summary = "Turn inexact math ops into calls of the C library";
  let description = [{
    Replaces each `math` op whose result depends on the implementation, such as
    `math.sin`, by a call of the C library, and one on a vector by a call for
    each lane. The callees are `nobuiltin`: LLVM would otherwise fold
    `pow(x, 0.5)` or `sin(1.0)` by its own rules, under just those schedules
    that expose the constant. Exact ops, such as `math.sqrt`, stay.

    The pass expects `f32` and `f64`, as `weft-legalize-arithmetic` leaves
    them, and refuses other types.

    ```mlir
    %y = math.sin %x : f32
    // becomes
    %y = llvm.call @sinf(%x) : (f32) -> f32
    ```
  }];
  let dependentDialects = ["LLVM::LLVMDialect", "vector::VectorDialect"];
}

def PermuteWindowsPass : Pass<"weft-permute-windows", "ModuleOp"> {
  let summary = "Turn a gather from a few registers' worth into permutes";
  let description = [{
    A `vector.gather` from a short memref becomes loads of the whole memref and
    variable permutes, where the target has those: AVX-512 for any element, and
    AVX2 for 32 bits. The memref is short if its size is static, or is an
    `arith.minsi` with a constant.
  }];
  let dependentDialects = ["arith::ArithDialect", "LLVM::LLVMDialect",
                           "vector::VectorDialect"];
}

def ZipTransposesPass : Pass<"weft-zip-transposes", "ModuleOp"> {
  let summary = "Transpose in registers, by rounds of interleaving";
  let description = [{
    A `vector.shuffle` that transposes a matrix of 2^k rows becomes k rounds of
    shuffles, each of which interleaves two rows. For 16 by 16 elements that is
    64 instructions, where LLVM finds over 400. Shuffles that each take one
    column become trees that share their inner nodes, for the same total.
  }];
  let dependentDialects = ["vector::VectorDialect"];
}

def MaskOddVectorsPass : Pass<"weft-mask-odd-vectors", "ModuleOp"> {
  let summary = "Load and store a vector of odd length in one instruction";
  let description = [{
    LLVM splits an access to 6 or 9 lanes into powers of two. With AVX-512, one
    that fits a register becomes a wider access under a constant mask instead.
  }];
  let dependentDialects = ["arith::ArithDialect", "vector::VectorDialect"];
}

def NarrowMasksPass : Pass<"weft-narrow-masks", "ModuleOp"> {
  let summary = "Build a tail's mask without comparing 64-bit lanes";
  let description = [{
    Clamps the bound of each `vector.create_mask` as a scalar. With AVX-512 the
    mask is then a scalar's bits, and elsewhere a comparison of narrow lanes.
  }];
  let dependentDialects = ["arith::ArithDialect", "LLVM::LLVMDialect",
                           "vector::VectorDialect"];
}

def UseHugePagesPass : Pass<"weft-use-huge-pages", "ModuleOp"> {
  let summary = "Ask Linux for huge pages behind large allocations";
  let description = [{
    Runs on the LLVM dialect. Faulting in fresh memory 4 KiB at a time can cost
    more than the arithmetic on it. Calls of `malloc` go to a function that
    aligns a block of 2 MiB or more, and gives it `madvise(MADV_HUGEPAGE)`. The
    block is still released with `free`.
  }];
  let dependentDialects = ["LLVM::LLVMDialect"];
}

def ShiftDivisionsPass : Pass<"weft-shift-divisions"> {
  let summary = "Turn a `floordiv` by a power of two into a shift";
  let description = [{
    Upstream's `lower-affine` leaves a signed division between two selects.
    LLVM does not see the shift in that, and may recompute a loop's bound in
    each iteration.
  }];
  let dependentDialects = ["arith::ArithDialect"];
}

def SpillDistantValuesPass : Pass<"weft-spill-distant-values", "ModuleOp"> {
  let summary = "Pass long-lived values of a huge function through memory";
  let description = [{
    Thousands of stages may all have storage around one loop. As arguments of the
    parts that `weft-split-functions` makes, those values would take LLVM
    quadratic time. In a block that has many values with distant uses, each is
    stored in an array on the stack, and loaded before the small op that holds
    the use. Sizes are those of `weft-split-functions`.
  }];
  let options = [
    Option<"maxSize", "max-size", "unsigned", "30000",
           "The size of the largest function that stays as it is">,
    Option<"distance", "distance", "unsigned", "1000",
           "The size of the code that a value may outlive">,
    Option<"maxValues", "max-values", "unsigned", "64",
           "How many values of a block may outlive more">
  ];
  let dependentDialects = ["arith::ArithDialect", "memref::MemRefDialect"];
}

def SplitFunctionsPass : Pass<"weft-split-functions", "ModuleOp"> {
  let summary = "Cut huge functions into parts";
  let description = [{
    LLVM's time grows faster than a function's size, and quadratically with its
    number of parallel loops. From each function above `max-size`, this pass
    moves runs of consecutive ops into private functions of about `part-size`.
    Sizes estimate instructions: an op counts 1, control flow 10, and a parallel
    loop 100. The pass expects `scf` loops, not `affine` ones.

    Constants are repeated in each part, and a stack slot that one part uses
    moves into it. The accesses in a part get no alias tags.
  }];
  let options = [
    Option<"maxSize", "max-size", "unsigned", "30000",
           "The size of the largest function that stays whole">,
    Option<"partSize", "part-size", "unsigned", "1000",
           "The size to aim for in each part">
  ];
  let dependentDialects = ["arith::ArithDialect", "func::FuncDialect",
                           "LLVM::LLVMDialect"];
}

def ShareLoopsPass : Pass<"weft-share-loops", "ModuleOp"> {
  let summary = "Share parallel loops among OpenMP's threads";
  let description = [{
    Turns each `scf.parallel` into an `omp.parallel` around a worksharing loop.

    - Iterations are scheduled dynamically, in about 16 chunks for each thread,
      so that a slow thread delays little and a tiny iteration costs no
      dispatch of its own.
    - A parallel loop that is all of another's body, and whose bounds do not
      depend on it, joins that loop. Any other nested loop runs on one thread,
      unless the loops around it have one iteration.
    - Each `memref.alloca` of a static size moves out of the loop, to the start
      of the thread's region. So does heap storage that each iteration
      allocates with the same size, and frees.

    The pass refuses loops with reductions.
  }];
  let dependentDialects = ["arith::ArithDialect", "LLVM::LLVMDialect",
                           "omp::OpenMPDialect"];
}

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

def AdjustAccessesPass : Pass<"weft-adjust-accesses", "ModuleOp"> {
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

def PinMaskedLoadsPass : Pass<"weft-pin-masked-loads", "ModuleOp"> {
  let summary = "Keep LLVM from moving a masked load past a store";
  let description = [{
    LLVM 22.1's InstCombine merges a masked load into a later `select` on the
    same mask, and repeats the load at the `select`, whatever has overwritten or
    freed the memory in between. Freezing each result hides the pattern.
  }];
  let dependentDialects = ["LLVM::LLVMDialect"];
}

def MoveBfloatsAsBitsPass : Pass<"weft-move-bfloats-as-bits", "ModuleOp"> {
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

def SeparateBuffersPass : Pass<"weft-separate-buffers", "ModuleOp"> {
  let summary = "Tell LLVM that different buffers do not overlap";
  let description = [{
    Runs on the LLVM dialect. In each entry, which is a function with
    `llvm.emit_c_interface`, the pass marks the pointer arguments `noalias` and
    gives each load and store a type-based alias tag for its buffer: an
    argument, an allocation or a global. Unlike `noalias`, the tags survive the
    outlining of parallel loops; unlike alias scopes, their size is linear in
    the number of buffers. An access whose buffer is unknown gets no tag.

    The entry becomes `no_inline`, since its tags hold for one call only.
  }];
  let dependentDialects = ["LLVM::LLVMDialect"];
}

#endif // WEFT_TRANSFORMS_TARGET_PASSES_TD
