//===- Passes.td - The passes of Kernels -------------------*- tablegen -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_KERNELS_PASSES_TD
#define WEFT_TRANSFORMS_KERNELS_PASSES_TD

include "mlir/Pass/PassBase.td"

def OutlineKernelsPass : Pass<"weft-outline-kernels", "ModuleOp"> {
  let summary = "Make a kernel of each root-level group";
  let description = [{
    Expects flattened storage. Each `nest.produce` and `nest.for` at the top of
    an entry, or under its branches, becomes a `nest.call` of a new kernel.

    The kernel computes its indices afresh from the few that the algebra takes
    as unknowns, and those bring their ranges along. So it can prove all that
    the entry could. Small constant tensors stay visible in it too, for LLVM to
    fold.

    ```mlir
    %end = affine.apply affine_map<(n) -> (n + 2)>(%n)
    nest.produce { nest.for serial %x = %c0 to %end { ... } }
    // becomes
    nest.call @run.blur(%n : index) writes(%blur : memref<?xf32>)
    ```
  }];
  let options = [
    Option<"maxOps", "max-ops", "unsigned", "200000",
           "The most ops in one kernel">
  ];
  let dependentDialects = ["nest::NestDialect"];
}

def MergeKernelsPass : Pass<"weft-merge-kernels", "ModuleOp"> {
  let summary = "Keep one of each set of equal kernels";
  let description = [{
    Kernels are equal if they differ only in names and locations that no run can
    report. So the layers of a network that have one shape are optimized once.
    Kernels with a GPU's grid stay apart.
  }];
}

def HoistCallsPass : Pass<"weft-hoist-calls", "::mlir::ModuleOp"> {
  let summary = "Run a kernel once if each step of a loop would repeat it";
  let description = [{
    Such a call takes nothing that the loop changes, and its results move out of
    the loop. If it has no scalars and cannot fail, it moves too. Otherwise it
    runs in just the first step, since the loop may have none.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def PrepareConstantsPass : Pass<"weft-prepare-constants", "ModuleOp"> {
  let summary = "Run the kernels that take only constants in just the first run";
  let description = [{
    Those calls move to the start of their entry, under a test of its `lasting`
    memory, which holds what other kernels read of their results. A result that
    is far larger than its sources is not kept. Once a large constant has been
    read, the runtime may drop its pages. The code needs Weft's runtime.
  }];
  let options = [
    Option<"gpu", "gpu", "bool", "false",
           "Leave out grids, and variables, which may lie on a device">
  ];
  let dependentDialects = ["nest::NestDialect", "::mlir::LLVM::LLVMDialect"];
}

def InlineGridsPass : Pass<"weft-inline-grids", "ModuleOp"> {
  let summary = "Move the kernels that hold a GPU's grid into their entries";
  let description = [{
    A launch needs its entry's device memory, and may lie in a loop on the host.
    Each grid is outlined again, as a `gpu.func`, once its buffers are placed.
  }];
}

#endif // WEFT_TRANSFORMS_KERNELS_PASSES_TD
