//===- Passes.td - Passes of the Loops phase ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_LOOPS_PASSES_TD
#define WEFT_TRANSFORMS_LOOPS_PASSES_TD

include "mlir/Pass/PassBase.td"

class NestPass<string flag, string op> : Pass<flag, op> {
  let dependentDialects = ["::mlir::weft::nest::NestDialect"];
}

def EmitEntriesPass : NestPass<"weft-emit-entries", "::mlir::ModuleOp"> {
  let summary = "Create each entry's function, without its loops";
  let description = [{
    Expects the pure dataflow that `weft-order-state` leaves. The function
    checks its arguments and that its variables are initialized, gives each
    tensor node a memref, runs a `nest.pipeline`, copies out what was not
    computed in place, and last of all writes the variables. The pass also
    creates `<graph>_<entry>_shapes` and `<graph>_state_bytes`.
  }];
  let options = [
    Option<"offload", "offload", "bool", "false",
           "Mark the variables and leave copies whole, for weft-place-buffers">
  ];
}

def SplitPhasesPass : NestPass<"weft-split-phases", "::mlir::ModuleOp"> {
  let summary = "Compute scalar parameters before the regions that use them";
  let description = [{
    An integer scalar in a subscript is a symbolic parameter, even if the same
    run computes it. The pipeline is cut after each such scalar, and each part
    gets a graph of its own. A stage that two parts need is computed in both.
  }];
}

def CheckBoundsPass : NestPass<"weft-check-bounds", "::mlir::ModuleOp"> {
  let summary = "Check that no tensor is read out of bounds";
  let description = [{
    Judges the graph with every stage at root, whatever the schedule. A read
    that is known to be out of bounds is an error now; one that depends on
    extents or parameters becomes a `nest.check` before the pipeline. A
    subscript of a tensor that depends on data, and is not provably in range, is
    marked to be checked as it is read. Coordinates are checked for overflow.
  }];
}

def LimitRegionsPass : NestPass<"weft-limit-regions", "::mlir::ModuleOp"> {
  let summary = "Record the region of each stage as if computed at root";
  let description = [{
    Adds a `nest.limit` for each stage and update. Later passes keep every
    region within it, so no imprecision in them can read out of bounds. Checks
    the promises of `bound`, and that the tensors still suffice with them.

    Runs before inlining, which changes what interval analysis can see.
  }];
}

def MaterializeLoopsPass
    : NestPass<"weft-materialize-loops", "::mlir::ModuleOp"> {
  let summary = "Build the loop nest that the schedule describes";
  let description = [{
    Replaces each `nest.pipeline` by storage and loops, and removes the graph
    and its schedule. Each fused group becomes one `nest.produce` at its compute
    level, in the order of `schedule.order`. Every region still equals its limit.

    No loop leaves its region. A tail becomes a loop bound where it can, and a
    branch where it cannot; `shift` moves the last tile back only as far as the
    region allows.
  }];
}

def InferBoundsPass : NestPass<"weft-infer-bounds", "::mlir::func::FuncOp"> {
  let summary = "Narrow each region to what its consumers read there";
  let description = [{
    Works from consumers to producers. Within a loop, a stage computes the
    smallest box around what one iteration reads, and its storage holds the
    boxes of all iterations within the storage level.
  }];
}

def RewindLoopsPass : NestPass<"weft-rewind-loops", "::mlir::func::FuncOp"> {
  let summary = "Start loops early, so that windows fill one step at a time";
  let description = [{
    Applies to a serial loop if every window that slides along it moves steadily
    and slides along no other. The loop's own work waits for its old start.
    `weft-slide-windows` must follow, and has the producers use the early
    iterations. Each stage of a chain then keeps only what its consumers read in
    one iteration.
  }];
}

def SlideWindowsPass : NestPass<"weft-slide-windows", "::mlir::func::FuncOp"> {
  let summary = "Reuse values between iterations, and fold their storage";
  let description = [{
    Where serial loops lie between a stage's storage and compute levels, each
    iteration computes only what the one before has not. Whether that iteration
    ran, and what it covered, is evaluated at run time, so tails, idle members
    of fused groups and windows that jump back stay correct.

    A dimension in which the window has a constant size is folded to a power of
    two. The promises of `fold_storage` are checked.
  }];
  let options = [
    Option<"explain", "explain", "bool", "false",
           "Say why a window does not slide or storage does not fold">
  ];
}

def ExplainLoopsPass : Pass<"weft-explain-loops", "::mlir::func::FuncOp"> {
  let summary = "Describe the loop nest in a remark";
  let description = [{
    Changes nothing. The remark has a line for each loop and each storage, with
    extents and sizes.
  }];
}

def MarkStagesPass : Pass<"weft-mark-stages", "::mlir::ModuleOp"> {
  let summary = "Make entries tell a profiler what they compute";
  let description = [{
    Each thread keeps a record, which the function `weft.profile` returns. It
    names the fused group that the thread is in, for a profiler to sample, and
    adds up each stage's regions. A stage inside a vector loop counts as part of
    its consumer.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def CountWorkPass : NestPass<"weft-count-work", "::mlir::func::FuncOp"> {
  let summary = "Count the points that each stage and update stores";
  let description = [{
    Gives each entry a last argument with two counters for each stage and
    update, and lists their names in an attribute. `weft-lower-allocations`
    fills in the second counter, the size of the largest allocation.
  }];
}

#endif // WEFT_TRANSFORMS_LOOPS_PASSES_TD
