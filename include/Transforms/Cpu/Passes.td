//===- Passes.td - The passes of Cpu -----------------------*- tablegen -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_CPU_PASSES_TD
#define WEFT_TRANSFORMS_CPU_PASSES_TD

include "mlir/Pass/PassBase.td"

def PermuteWindowsPass : Pass<"weft-permute-windows"> {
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

def ZipTransposesPass : Pass<"weft-zip-transposes"> {
  let summary = "Transpose in registers, by rounds of interleaving";
  let description = [{
    A `vector.shuffle` that transposes a matrix of 2^k rows becomes k rounds of
    shuffles, each of which interleaves two rows. For 16 by 16 elements that is
    64 instructions, where LLVM finds over 400. Shuffles that each take one
    column become trees that share their inner nodes, for the same total.
  }];
  let dependentDialects = ["vector::VectorDialect"];
}

def SelectDotProductsPass : Pass<"weft-select-dot-products"> {
  let summary = "Multiply the parts of words in one instruction";
  let description = [{
    Finds the sums that `weft-pack-dot-products` writes, and uses x86's `pmaddwd`
    or `vpdpbusd`, or Arm's `sdot`, `udot` or `usdot`. None of them saturates.
  }];
  let dependentDialects = ["vector::VectorDialect", "LLVM::LLVMDialect"];
}

def SplitOddVectorsPass : Pass<"weft-split-odd-vectors"> {
  let summary = "Compute a vector of 24 lanes as three of 8";
  let description = [{
    LLVM takes a long vector apart into scalars wherever it lives across a
    branch, unless its length is a power of two. That would hit each sum and
    each broadcast in a loop over interleaved pixels. An access that only
    serves shuffles stays whole, so that LLVM sees the interleaving.
  }];
  let dependentDialects = ["arith::ArithDialect", "vector::VectorDialect"];
}

def MaskOddVectorsPass : Pass<"weft-mask-odd-vectors"> {
  let summary = "Load and store a vector of odd length in one instruction";
  let description = [{
    LLVM splits an access to 6 or 9 lanes into powers of two. With AVX-512, one
    that fits a register becomes a wider access under a constant mask instead.
  }];
  let dependentDialects = ["arith::ArithDialect", "vector::VectorDialect"];
}

def BypassFullMasksPass : Pass<"weft-bypass-full-masks"> {
  let summary = "Store without a mask if all its lanes are set";
  let description = [{
    Before AVX-512, a masked store costs as much as twenty plain ones on some
    processors. The vectors at the edges of a row have masks that are mostly full.
  }];
  let dependentDialects = ["scf::SCFDialect", "vector::VectorDialect"];
}

def NarrowMasksPass : Pass<"weft-narrow-masks"> {
  let summary = "Build a tail's mask without comparing 64-bit lanes";
  let description = [{
    Clamps the bound of each `vector.create_mask` as a scalar. With AVX-512 the
    mask is then a scalar's bits, and elsewhere a comparison of narrow lanes.
  }];
  let dependentDialects = ["arith::ArithDialect", "LLVM::LLVMDialect",
                           "vector::VectorDialect"];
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

#endif // WEFT_TRANSFORMS_CPU_PASSES_TD
