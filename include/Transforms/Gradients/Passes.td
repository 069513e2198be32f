//===- Passes.td - The pass that differentiates graphs --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_GRADIENTS_PASSES_TD
#define WEFT_TRANSFORMS_GRADIENTS_PASSES_TD

include "mlir/Pass/PassBase.td"

def ExpandGradientsPass : Pass<"weft-expand-gradients", "::mlir::ModuleOp"> {
  let summary = "Replace each gradient by the stages that compute it";
  let description = [{
    Expects inlined calls and decomposed computes. The gradients with one output
    and one cotangent share a sweep, which goes from the output back to their
    inputs. The adjoint of the node `@n` is the stage `@"n/grad"`. It gathers
    from the readers of `@n` whose subscripts can be inverted, and has updates
    that scatter for the others. A loop is replayed from checkpoints. At the
    end, each `graph.stop_gradient` gives way to its operand.
  }];
}

#endif // WEFT_TRANSFORMS_GRADIENTS_PASSES_TD
