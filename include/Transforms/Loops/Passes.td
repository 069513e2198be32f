//===- Passes.td - The passes of Loops ---------------------*- tablegen -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_LOOPS_PASSES_TD
#define WEFT_TRANSFORMS_LOOPS_PASSES_TD

include "mlir/Pass/PassBase.td"

def SimplifyIndicesPass : Pass<"weft-simplify-indices"> {
  let summary = "Simplify index arithmetic by what loops and branches imply";
  let description = [{
    Removes the `min`, `max`, `select` and branches that the enclosing loops and
    conditions decide, and the loops that run once or never. What remains is
    computed outside of every loop that it does not depend on.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

def PrefetchPanelsPass : Pass<"weft-prefetch-panels", "nest::KernelOp"> {
  let summary = "Fetch a large operand's next panel while this one is reused";
  let description = [{
    A panel is a dense run of a buffer that the kernel only reads, which unrolled
    vectors go through once for each iteration of some outer loops. Over all
    those iterations, the run that follows it is prefetched at an even pace.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

def PromoteAccumulatorsPass
    : Pass<"weft-promote-accumulators", "nest::KernelOp"> {
  let summary = "Keep a tile of sums in storage of its own while they grow";
  let description = [{
    Where serial loops update the same unrolled tile of a buffer in each
    iteration, the tile is copied in before them and out after them. LLVM keeps
    the copy in registers even where guards and masks make the tile partial.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

def TrimLoopsPass : Pass<"weft-trim-loops", "nest::KernelOp"> {
  let summary = "Skip the iterations in which a guard never holds";
  let description = [{
    If all that a serial or a parallel loop does lies under a condition on
    its variable, as in a triangle or along a diagonal, its range shrinks to
    where that may hold.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

def PartitionLoopsPass : Pass<"weft-partition-loops", "nest::KernelOp"> {
  let summary = "Split off the iterations that need no mask, clamp or guard";
  let description = [{
    A serial loop around vector or unrolled loops becomes up to three: a
    prologue, a steady state in which those loops are full and their subscripts
    are not clamped, and an epilogue. A parallel loop gets a branch instead.
    A loop over tiles also settles the clamps of the short loops inside a tile.
    Only the steady state is partitioned further, so code grows linearly with
    the depth of the nest. `weft-simplify-indices` then reaps the benefit.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

def UnrollLoopsPass : Pass<"weft-unroll-loops", "nest::KernelOp"> {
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
  let dependentDialects = ["nest::NestDialect"];
}

def UnswitchTilesPass : Pass<"weft-unswitch-tiles", "nest::KernelOp"> {
  let summary = "Give each shape of a partial register tile its own loop";
  let description = [{
    Expects unrolled loops. A loop that updates the same vectors in each
    iteration, under guards that it does not change, gets a copy without guards
    for each shape that the loops around it give the tile. With dynamic extents,
    the most common shapes get one, and the guarded loop serves the rest.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

def ScalarizeTailsPass : Pass<"weft-scalarize-tails", "nest::KernelOp"> {
  let summary = "Run a partial vector lane by lane where masks are missing";
  let description = [{
    If the target cannot mask some access of a vector loop that may not be full,
    or has guards inside, the loop becomes a branch between a full vector loop
    and a serial loop. LLVM would otherwise emit a branch for each lane of each access.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

#endif // WEFT_TRANSFORMS_LOOPS_PASSES_TD
