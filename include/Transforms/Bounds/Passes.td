//===- Passes.td - The passes of Bounds --------------------*- tablegen -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_BOUNDS_PASSES_TD
#define WEFT_TRANSFORMS_BOUNDS_PASSES_TD

include "mlir/Pass/PassBase.td"

def InferBoundsPass : Pass<"weft-infer-bounds", "nest::EntryOp"> {
  let summary = "Narrow each region to what its consumers read there";
  let description = [{
    Works from consumers to producers. Within a loop, a stage computes the
    smallest box around what one iteration reads, and its storage holds the
    boxes of all iterations within the storage level.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

def RewindLoopsPass : Pass<"weft-rewind-loops", "nest::EntryOp"> {
  let summary = "Start loops early, so that windows fill one step at a time";
  let description = [{
    Applies to a serial loop if every window that slides along it moves steadily
    and slides along no other. The loop's own work waits for its old start.
    `weft-slide-windows` must follow, and has the producers use the early
    iterations. Each stage of a chain then keeps only what its consumers read in
    one iteration.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

def SlideWindowsPass : Pass<"weft-slide-windows", "nest::EntryOp"> {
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
  let dependentDialects = ["nest::NestDialect"];
}

#endif // WEFT_TRANSFORMS_BOUNDS_PASSES_TD
