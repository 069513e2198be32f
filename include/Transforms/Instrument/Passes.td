//===- Passes.td - The passes of Instrument ----------------*- tablegen -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_INSTRUMENT_PASSES_TD
#define WEFT_TRANSFORMS_INSTRUMENT_PASSES_TD

include "mlir/Pass/PassBase.td"

def CountWorkPass : Pass<"weft-count-work", "nest::EntryOp"> {
  let summary = "Count the points that each stage and update stores";
  let description = [{
    Gives each entry an argument with two counters for each stage and
    update, and lists their names in an attribute. `weft-count-storage`
    fills in the second counter, the size of the largest allocation.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

def CountFlopsPass : Pass<"weft-count-flops", "ModuleOp"> {
  let summary = "Say how much floating-point work each definition has";
  let description = [{
    Adds a `nest.flops` for `weft-mark-stages`. It counts the additions and the
    multiplications of the region at root, and those of `f64` twice.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

def MarkStagesPass : Pass<"weft-mark-stages", "ModuleOp"> {
  let summary = "Make entries tell a profiler what they compute";
  let description = [{
    Each thread keeps a record, which the function `weft.profile` returns. It
    names the fused group that the thread is in, for a profiler to sample, and
    adds up each stage's regions. A stage inside a vector loop counts as part of
    its consumer.
  }];
  let dependentDialects = ["LLVM::LLVMDialect"];
}

def TraceStoresPass : Pass<"weft-trace-stores", "ModuleOp"> {
  let summary = "Make entries report which boxes they compute";
  let description = [{
    Before and after each run of a definition's innermost loops, the code calls
    `weft.trace`. Those are the loops inside of which nothing else is computed,
    and nothing runs in parallel.
  }];
  let dependentDialects = ["LLVM::LLVMDialect"];
}

def ExplainLoopsPass : Pass<"weft-explain-loops", "nest::EntryOp"> {
  let summary = "Describe the loop nest in a remark";
  let description = [{
    Changes nothing. The remark has a line for each loop and each storage, with
    extents and sizes.
  }];
}

def ExplainLossesPass : Pass<"weft-explain-losses", "nest::KernelOp"> {
  let summary = "Name what slows a kernel's loops, in remarks";
  let description = [{
    Changes nothing. It reports a check at each read, arithmetic that runs lane by
    lane, and more running sums than there are registers, each with its remedy.
    `weft-vectorize-loops` reports gathers and scatters.
  }];
}

def CheckStoragePass : Pass<"weft-check-storage"> {
  let summary = "Check each access to intermediate storage";
  let description = [{
    For testing the compiler. Every `nest.alloc` goes on the heap unless it asks
    for the stack, and an access outside it or outside a kernel's argument, in
    any dimension, fails the run as an internal error.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

def CountStoragePass : Pass<"weft-count-storage", "nest::EntryOp"> {
  let summary = "Record the largest allocation of each stage";
  let description = [{
    Fills in the second of the counters that `weft-count-work` has added.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

#endif // WEFT_TRANSFORMS_INSTRUMENT_PASSES_TD
