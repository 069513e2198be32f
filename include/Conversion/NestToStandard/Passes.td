//===- Passes.td - The passes of NestToStandard ------------*- tablegen -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CONVERSION_NESTTOSTANDARD_PASSES_TD
#define WEFT_CONVERSION_NESTTOSTANDARD_PASSES_TD

include "mlir/Pass/PassBase.td"

def LowerAllocationsPass : Pass<"weft-lower-allocations"> {
  let summary = "Place each `nest.alloc` on the stack or on the heap";
  let description = [{
    Small static storage goes on the stack, at the top of its function or
    parallel loop, and the smallest first: up to 64 KiB in a kernel and 16 KiB in
    an entry. The rest lives on the heap from its first use to its last. A size
    that overflows and an allocation that fails become checks.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

def LowerAccumulatesPass : Pass<"weft-lower-accumulates"> {
  let summary = "Turn each `nest.accumulate` into memref ops";
  let description = [{
    An atomic one becomes `memref.atomic_rmw` for integers, and
    `memref.generic_atomic_rmw` for floats. Any other is a load and a store.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

def LowerExternsPass : Pass<"weft-lower-externs", "ModuleOp"> {
  let summary = "Turn each `nest.extern` into a call of its C function";
  let description = [{
    The call goes through a private function, on whose stack the `weft_part`s
    lie.
  }];
  let dependentDialects = ["LLVM::LLVMDialect"];
}

def LowerPrintsPass : Pass<"weft-lower-prints", "ModuleOp"> {
  let summary = "Turn each `nest.print` into a call of `dprintf`";
  let dependentDialects = ["LLVM::LLVMDialect"];
}

def KeepInGlobalsPass : Pass<"weft-keep-in-globals", "ModuleOp"> {
  let summary = "Give prepared constants a global, for hosts without the runtime";
  let description = [{
    Replaces each `memref.alloc` that is `nest.lasting`. The first call fills the
    global, and calls on other threads wait until it has returned.
  }];
  let dependentDialects = ["arith::ArithDialect", "memref::MemRefDialect",
                           "scf::SCFDialect"];
}

def LowerChecksPass : Pass<"weft-lower-checks", "ModuleOp"> {
  let summary = "Make a failed `nest.check` end the run with its status";
  let description = [{
    Structured loops have no early exit. So a failure sets a flag, and whatever
    follows an op that may fail runs only while the flag is clear. Storage is
    still freed, also inside parallel loops. The first failure decides the
    status.

    The flag is part of a record, which becomes an argument of each entry and
    kernel that may fail.
  }];
  let options = [
    Option<"reportFailures", "report-failures", "bool", "false",
           "Record which check has failed, and its numbers">
  ];
  let dependentDialects = ["nest::NestDialect", "LLVM::LLVMDialect"];
}

def ConvertToAffinePass : Pass<"weft-convert-to-affine"> {
  let summary = "Turn the remaining loops into `affine` or `scf` loops";
  let description = [{
    A loop becomes `affine.for` or `affine.parallel`, and a scalar access
    `affine.load` or `affine.store`, wherever the rules of the `affine` dialect
    allow. The other loops become `scf.for` and `scf.parallel`.
  }];
  let dependentDialects = ["nest::NestDialect"];
}

def ConvertToFuncPass : Pass<"weft-convert-to-func", "ModuleOp"> {
  let summary = "Turn entries and kernels into functions";
  let description = [{
    An entry becomes a public function that returns its status. Its failure
    record moves to its stack, unless the module lists its `nest.failures`. A
    kernel becomes a private function that is not to be inlined, and whose
    buffers are `llvm.noalias`.
  }];
  let dependentDialects = ["nest::NestDialect", "LLVM::LLVMDialect"];
}

#endif // WEFT_CONVERSION_NESTTOSTANDARD_PASSES_TD
