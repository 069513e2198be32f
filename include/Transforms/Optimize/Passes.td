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
    gets a static shape. Storage inside a vector loop moves out of it, with a
    copy for each lane. Regions, `nest.produce` and `nest.assume` go.
  }];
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
    loads or stores and shuffles. Any other becomes a gather or a scatter.
  }];
  let options = [
    Option<"explain", "explain", "bool", "false",
           "Say why an access becomes a gather or a scatter">
  ];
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
