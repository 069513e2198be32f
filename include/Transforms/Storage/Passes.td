//===- Passes.td - The passes of Storage -------------------*- tablegen -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_STORAGE_PASSES_TD
#define WEFT_TRANSFORMS_STORAGE_PASSES_TD

include "mlir/Pass/PassBase.td"

def FlattenStoragePass : Pass<"weft-flatten-storage", "nest::EntryOp"> {
  let summary = "Turn stage coordinates into positions in dense memrefs";
  let description = [{
    Each `nest.storage` becomes one `nest.alloc` for each value of its tuple,
    laid out, folded and hoisted as it asks. Storage with a small constant bound
    gets a static shape, and rows that vectors touch are padded to whole cache
    lines. Storage inside a vector loop moves out of it, with a
    copy for each lane. Regions and `nest.assume` go, and so does each
    `nest.produce` but the outermost.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

def PatchInPlacePass : Pass<"weft-patch-in-place", "nest::EntryOp"> {
  let summary = "Store only the points of a variable that change";
  let description = [{
    Takes a new value that starts as a copy of its variable, with a few updates
    or under a `select` on its coordinates, if nothing else reads the old value
    from then on. The copy and the commit go. A first pass over the same points
    saves them, and a last one puts them back if the run has failed.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

def ReadInPlacePass : Pass<"weft-read-in-place", "nest::EntryOp"> {
  let summary = "Read a feed from the output that overwrites it";
  let description = [{
    A `nest.alloc` with `nest.copy_of = N` starts as a copy of a feed whose memory
    is also argument N, an output. The copy goes if the loops provably read each
    point before they store to it.
  }];
}

def UpdateInPlacePass : Pass<"weft-update-in-place", "nest::EntryOp"> {
  let summary = "Compute a variable's new value in the variable itself";
  let description = [{
    Removes a `memref.copy` from a `nest.alloc` to a `nest.variable`, if no
    check and no allocation comes after the first store, and nothing reads the
    old value after it. The storing loop may read the point that it is about to
    store, if it provably stores no point twice. A loop is delayed where that
    helps.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

def HoistAllocationsPass : Pass<"weft-hoist-allocations", "nest::EntryOp"> {
  let summary = "Allocate heap storage once, rather than in each iteration";
  let description = [{
    A `nest.alloc` leaves each serial loop in which its extents stay the same or
    have a constant bound, with room for the largest. In a parallel loop it only
    gets such extents, so that `weft-outline-tasks` can give each task one
    block. No allocation leaves a branch.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

def PlanMemoryPass : Pass<"weft-plan-memory", "nest::EntryOp"> {
  let summary = "Place the static storage between kernels in one arena";
  let description = [{
    Each `nest.alloc` at the top of an entry that has a static shape, and would
    be on the heap, becomes a view of one allocation. Two share bytes only if one
    has had its last use before the other's first. Storage of over 64 MiB stays
    apart.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

def ReuseAllocationsPass : Pass<"weft-reuse-allocations", "nest::EntryOp"> {
  let summary = "Hand a dead stage's storage to the next stage of its size";
  let description = [{
    Outside of loops, a `nest.alloc` on the heap is replaced by one that has just
    had its last use, if both have one type and nearly the same extents. That
    memory is mapped already, and may still be in the cache.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

def SpecializeStridesPass : Pass<"weft-specialize-strides", "nest::EntryOp"> {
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
  let dependentDialects = ["nest::NestDialect"];
}

#endif // WEFT_TRANSFORMS_STORAGE_PASSES_TD
