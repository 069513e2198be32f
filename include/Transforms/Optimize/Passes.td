//===- Passes.td - Passes of the Optimize phase ---------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_OPTIMIZE_PASSES_TD
#define WEFT_TRANSFORMS_OPTIMIZE_PASSES_TD

include "mlir/Pass/PassBase.td"

class LoopNestPass<string flag, string op = "::mlir::func::FuncOp">
    : Pass<flag, op> {
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect",
    "::mlir::vector::VectorDialect",
    "::mlir::weft::nest::NestDialect"
  ];
}

def FlattenStoragePass : LoopNestPass<"weft-flatten-storage"> {
  let summary = "Turn stage coordinates into positions in dense memrefs";
  let description = [{
    Each `nest.storage` becomes one `nest.alloc` for each value of its tuple,
    laid out, folded and hoisted as it asks. Storage with a small constant bound
    gets a static shape, and rows that vectors touch are padded to whole cache
    lines. Storage inside a vector loop moves out of it, with a
    copy for each lane. Regions, `nest.produce` and `nest.assume` go.
  }];
}

def UpdateInPlacePass : LoopNestPass<"weft-update-in-place"> {
  let summary = "Compute a variable's new value in the variable itself";
  let description = [{
    Removes a `memref.copy` from a `nest.alloc` to a view of the state, if no
    check and no allocation comes after the first store, and nothing reads the
    old value after it. The storing loop may read the point that it is about to
    store, if it provably stores no point twice. A loop is delayed where that
    helps.

    It expects one `memref.view` for each variable, and that views overlap
    nothing that is written before the last such copy.
  }];
}

def HoistAllocationsPass : LoopNestPass<"weft-hoist-allocations"> {
  let summary = "Allocate heap storage once, rather than in each iteration";
  let description = [{
    A `nest.alloc` leaves each serial loop in which its extents stay the same or
    have a constant bound, with room for the largest. In a parallel loop it only
    gets such extents, so that `weft-share-loops` can give each thread one
    block. No allocation leaves a branch.
  }];
}

def SpecializeStridesPass : LoopNestPass<"weft-specialize-strides"> {
  let summary = "Add a variant of an entry for dense tensors";
  let description = [{
    Where a tensor's inner extents are static, being dense makes its inner
    strides constant. That saves registers, and turns an access to interleaved
    channels into a short stride. A vectorized loop nest that uses such tensors
    gets a second copy, which runs if they are dense.
  }];
  let options = [
    Option<"assumeDense", "assume-dense", "bool", "false",
           "Keep only the dense variant">,
    Option<"maxOps", "max-ops", "unsigned", "20000",
           "The most ops to copy in one function">
  ];
}

def ScalarizeTailsPass : LoopNestPass<"weft-scalarize-tails"> {
  let summary = "Run a partial vector lane by lane where masks are missing";
  let description = [{
    If the target cannot mask some access of a vector loop that may not be full,
    the loop becomes a branch between a full vector loop and a serial loop. LLVM
    would otherwise emit a branch for each lane of each access.
  }];
}

def MergeLoadsPass : LoopNestPass<"weft-merge-loads"> {
  let summary = "Merge equal vector code, also across stores";
  let description = [{
    Upstream's `cse` forgets every load at any store. Within a block, this pass
    merges the loads of buffers that the block does not write, and all that
    follows from them. So the copies of an unrolled loop share their common work.
  }];
}

def FactorStencilsPass : LoopNestPass<"weft-factor-stencils"> {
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
}

def ReuseVectorsPass : LoopNestPass<"weft-reuse-vectors"> {
  let summary = "Compute overlapping vectors once, and shuffle";
  let description = [{
    Finds vectors that are the same expression of loads, a few elements apart.
    In a loop that advances by one vector, only the furthest is computed, and it
    is kept for the next iteration; the others are shuffles of those two.
    Elsewhere the first and the last are computed. Each lane keeps its ops, so
    no result changes. Expects common subexpressions to be merged.
  }];
}

def StreamStoresPass : LoopNestPass<"weft-stream-stores"> {
  let summary = "Bypass the caches where stores are aligned";
  let description = [{
    A nontemporal vector store must be aligned, so each becomes a branch between
    that and a plain store. Stores to an output that the function never reads
    get such a branch too, for runs whose tensors together outgrow the cache.
    Each thread fences after its nontemporal stores.
  }];
  let options = [
    Option<"cacheBytes", "cache-bytes", "int64_t", "32 << 20",
           "The size of the last cache">
  ];
}

def SimplifyIndicesPass : LoopNestPass<"weft-simplify-indices"> {
  let summary = "Simplify index arithmetic by what loops and branches imply";
  let description = [{
    Removes the `min`, `max`, `select` and branches that the enclosing loops and
    conditions decide, and the loops that run once or never. What remains is
    computed outside of every loop that it does not depend on.
  }];
}

def PartitionLoopsPass : LoopNestPass<"weft-partition-loops"> {
  let summary = "Split off the iterations that need no mask, clamp or guard";
  let description = [{
    A serial loop around vector or unrolled loops becomes up to three: a
    prologue, a steady state in which those loops are full and their subscripts
    are not clamped, and an epilogue. A parallel loop gets a branch instead.
    A loop over tiles also settles the clamps of the short loops inside a tile.
    Only the steady state is partitioned further, so code grows linearly with
    the depth of the nest. `weft-simplify-indices` then reaps the benefit.
  }];
}

def CheckStoragePass : LoopNestPass<"weft-check-storage"> {
  let summary = "Check each access to intermediate storage";
  let description = [{
    For testing the compiler. Every `nest.alloc` goes on the heap unless it asks
    for the stack, and an access outside it in any dimension fails the run as an
    internal error.
  }];
}

def UnrollLoopsPass : LoopNestPass<"weft-unroll-loops"> {
  let summary = "Replace each unrolled loop by copies of its body";
  let description = [{
    There are as many copies as the constant bound on the loop's extent, each
    under a guard that `weft-simplify-indices` removes where it can. A loop
    without such a bound is an error, and so is one that takes too many ops.
  }];
  let options = [
    Option<"maxOps", "max-ops", "unsigned", "50000",
           "The most ops that one loop may become">
  ];
}

def VectorizeLoopsPass : LoopNestPass<"weft-vectorize-loops"> {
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
}

def ReuseAllocationsPass : LoopNestPass<"weft-reuse-allocations"> {
  let summary = "Hand a dead stage's storage to the next stage of its size";
  let description = [{
    Outside of loops, a `nest.alloc` on the heap is replaced by one that has just
    had its last use, if both have one type and nearly the same extents. That
    memory is mapped already, and may still be in the cache.
  }];
}

def LowerAllocationsPass : LoopNestPass<"weft-lower-allocations"> {
  let summary = "Place each `nest.alloc` on the stack or on the heap";
  let description = [{
    Small static storage goes on the stack, at the top of its function or
    parallel loop. The rest lives on the heap from its first use to its last. A
    size that overflows and an allocation that fails become checks.
  }];
  let options = [
    Option<"alignment", "alignment", "unsigned", "64",
           "The alignment of heap storage in bytes, or 0 for malloc's own">
  ];
}

def LowerAccumulatesPass : LoopNestPass<"weft-lower-accumulates"> {
  let summary = "Turn each `nest.accumulate` into memref ops";
  let description = [{
    An atomic one becomes `memref.atomic_rmw` for integers, and
    `memref.generic_atomic_rmw` for floats. Any other is a load and a store.
  }];
}

def LowerChecksPass : LoopNestPass<"weft-lower-checks", "::mlir::ModuleOp"> {
  let summary = "Make a failed `nest.check` end the run with its status";
  let description = [{
    Structured loops have no early exit. So a failure sets a flag, and whatever
    follows an op that may fail runs only while the flag is clear. Storage is
    still freed, also inside parallel loops. The first failure decides the
    status.
  }];
  let options = [
    Option<"reportFailures", "report-failures", "bool", "false",
           "Give entries an argument that receives the failure's details">
  ];
}

def ConvertToAffinePass : LoopNestPass<"weft-convert-to-affine"> {
  let summary = "Turn the remaining loops into `affine` or `scf` loops";
  let description = [{
    A loop becomes `affine.for` or `affine.parallel`, and a scalar access
    `affine.load` or `affine.store`, wherever the rules of the `affine` dialect
    allow. The other loops become `scf.for` and `scf.parallel`.
  }];
}

#endif // WEFT_TRANSFORMS_OPTIMIZE_PASSES_TD
