//===- Passes.td - The passes of Vectorize -----------------*- tablegen -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_VECTORIZE_PASSES_TD
#define WEFT_TRANSFORMS_VECTORIZE_PASSES_TD

include "mlir/Pass/PassBase.td"

def VectorizeLoopsPass : Pass<"weft-vectorize-loops", "nest::KernelOp"> {
  let summary = "Replace each vector loop by `vector` ops";
  let description = [{
    Values that differ between lanes become vectors, and the rest stay scalar.
    Nested vector loops multiply their lanes. Tails, branches and inner loops
    whose bounds differ between lanes run under masks, so a surplus lane never
    touches memory or fails a check.

    An access whose lanes lie at constant distances in a few rows becomes dense
    loads or stores and shuffles, and stores to adjacent channels are merged. An
    access that picks among a few rows touches them all, and selects or masks. A
    load that stays within a short stretch of a row gathers from just that
    stretch, for `weft-permute-windows`. Any other is a gather or a scatter.
  }];
  let options = [
    Option<"explain", "explain", "bool", "false",
           "Say why an access becomes a gather or a scatter">
  ];
  let dependentDialects = ["nest::NestDialect", "vector::VectorDialect", "LLVM::LLVMDialect"];
}

def MergeLoadsPass : Pass<"weft-merge-loads", "nest::KernelOp"> {
  let summary = "Merge equal vector code, also across stores";
  let description = [{
    Upstream's `cse` forgets every load at any store. Within a block, this pass
    merges the loads of buffers that the block does not write, and all that
    follows from them. So the copies of an unrolled loop share their common work.
  }];
  let dependentDialects = ["nest::NestDialect", "vector::VectorDialect"];
}

def FactorStencilsPass : Pass<"weft-factor-stencils", "nest::KernelOp"> {
  let summary = "Write a separable stencil as a sum of equal columns";
  let description = [{
    Sorts the terms of a weighted sum of vectors by how far along the row they
    are read. If several such columns are multiples of each other, the sum is
    regrouped so that they are one expression at different places, which
    `weft-reuse-vectors` then computes once. Floats need `reassoc` and `nsz`.

    ```
    a[x] + 2 * b[x] + 3 * a[x + 1] + 6 * b[x + 1]
    => (a[x] + 2 * b[x]) + 3 * (a[x + 1] + 2 * b[x + 1])
    ```
  }];
  let dependentDialects = ["nest::NestDialect", "vector::VectorDialect"];
}

def ReuseVectorsPass : Pass<"weft-reuse-vectors", "nest::KernelOp"> {
  let summary = "Compute overlapping vectors once, and shuffle";
  let description = [{
    Finds vectors that are the same expression of loads, a few elements apart.
    In a loop that advances by one vector, only the furthest is computed, and it
    is kept for the next iteration; the others are shuffles of those two.
    Elsewhere the first and the last are computed. Each lane keeps its ops, so
    no result changes. Expects common subexpressions to be merged.
  }];
  let dependentDialects = ["nest::NestDialect", "vector::VectorDialect"];
}

def StreamStoresPass : Pass<"weft-stream-stores", "nest::KernelOp"> {
  let summary = "Bypass the caches where stores are aligned";
  let description = [{
    A nontemporal vector store must be aligned, so each becomes a branch between
    that and a plain store. Stores to a kernel's `output` get such a branch too,
    for runs in which its buffers together outgrow the cache.
    Each thread fences after its nontemporal stores.
  }];
  let options = [
    Option<"cacheBytes", "cache-bytes", "int64_t", "32 << 20",
           "The size of the last cache">
  ];
  let dependentDialects = ["nest::NestDialect", "vector::VectorDialect", "LLVM::LLVMDialect"];
}

#endif // WEFT_TRANSFORMS_VECTORIZE_PASSES_TD
