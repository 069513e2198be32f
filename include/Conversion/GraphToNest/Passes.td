//===- Passes.td - The passes of GraphToNest ---------------*- tablegen -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CONVERSION_GRAPHTONEST_PASSES_TD
#define WEFT_CONVERSION_GRAPHTONEST_PASSES_TD

include "mlir/Pass/PassBase.td"

def EmitEntriesPass : Pass<"weft-emit-entries", "ModuleOp"> {
  let summary = "Create each `nest.entry`, without its loops";
  let description = [{
    Expects the pure dataflow that `weft-order-state` leaves. The entry
    checks its arguments and that its variables are initialized, gives each
    tensor node a memref, runs a `nest.pipeline`, copies out what was not
    computed in place, and last of all writes the variables. The pass also
    creates `<graph>_<entry>_shapes` and `<graph>_state_bytes`.
  }];
  let options = [
    Option<"offload", "offload", "bool", "false",
           "Leave copies whole, for weft-place-buffers">
  ];
  let dependentDialects = ["nest::NestDialect"];
}

def SplitPhasesPass : Pass<"weft-split-phases", "ModuleOp"> {
  let summary = "Compute scalar parameters before the regions that use them";
  let description = [{
    An integer scalar in a subscript is a symbolic parameter, even if the same
    run computes it. The pipeline is cut after each such scalar, and each part
    gets a graph of its own. A stage that two parts need is computed in both.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

def CheckBoundsPass : Pass<"weft-check-bounds", "ModuleOp"> {
  let summary = "Check that no tensor is read out of bounds";
  let description = [{
    Judges the graph with every stage at root, whatever the schedule. A read
    that is known to be out of bounds is an error now; one that depends on
    extents or parameters becomes a `nest.check` before the pipeline. A
    subscript of a tensor that depends on data, and is not provably in range, is
    marked to be checked as it is read. Coordinates are checked for overflow.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

def LimitRegionsPass : Pass<"weft-limit-regions", "ModuleOp"> {
  let summary = "Record the region of each stage as if computed at root";
  let description = [{
    Adds a `nest.limit` for each stage and update. Later passes keep every
    region within it, so no imprecision in them can read out of bounds. Checks
    the promises of `bound`, and that the tensors still suffice with them.

    Runs before inlining, which changes what interval analysis can see.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

def MaterializeLoopsPass : Pass<"weft-materialize-loops", "ModuleOp"> {
  let summary = "Build the loop nest that the schedule describes";
  let description = [{
    Replaces each `nest.pipeline` by storage and loops, and removes the graph
    and its schedule. Each fused group becomes one `nest.produce` at its compute
    level, in the order of `schedule.order`. Every region still equals its limit.

    No loop leaves its region. A tail becomes a loop bound where it can, and a
    branch where it cannot; `shift` moves the last tile back only as far as the
    region allows.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

#endif // WEFT_CONVERSION_GRAPHTONEST_PASSES_TD
