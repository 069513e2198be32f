//===- Passes.td - Passes of the Schedule phase ---------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_SCHEDULE_PASSES_TD
#define WEFT_TRANSFORMS_SCHEDULE_PASSES_TD

include "mlir/Pass/PassBase.td"

def SelectProcessorPass : Pass<"weft-select-processor", "::mlir::ModuleOp"> {
  let summary = "Record the processor to compile for";
  let description = [{
    Sets the module's `llvm.target`, which later passes and the back end follow.
    A module without one is compiled for the host. Without options, the pass
    only checks the attribute.
  }];
  let options = [
    Option<"cpu", "cpu", "std::string", "", "LLVM's name for the processor">,
    Option<"triple", "triple", "std::string", "", "The target triple">,
    Option<"target", "target", "std::string", "",
           "`cpu`, `cuda` or `gpu-sim`; anything else is an error">
  ];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def FoldNormsPass : Pass<"weft-fold-norms", "::mlir::ModuleOp"> {
  let summary = "Move the norms that `schedule.fold_norm` names into weights";
  let description = [{
    Adds the stages that the directive describes, and reports an update that has
    no such norm. Expects expanded variables and propagated fast-math flags.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def PackDotProductsPass : Pass<"weft-pack-dot-products", "::mlir::ModuleOp"> {
  let summary = "Pack the factors of the updates that `schedule.dot` names";
  let description = [{
    Adds the stages that the directive describes, and reports an update that is
    no such sum. The products of two words are plain `arith` ops, for which
    `weft-select-dot-products` finds an instruction.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def ApplyWinogradPass : Pass<"weft-apply-winograd", "::mlir::ModuleOp"> {
  let summary = "Replace the updates that `schedule.winograd` names";
  let description = [{
    Adds the stages that the directive describes, and reports an update that is
    no such convolution. The directive stays in its schedule until that is
    pruned, so that the schedule can be kept. Expects expanded pads and
    propagated fast-math flags.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def TileStepsPass : Pass<"weft-tile-steps", "::mlir::ModuleOp"> {
  let summary = "Record each `schedule.tile_steps` on its loop";
  let description = [{
    Bounds inference says how far a step reaches along each tiled dimension.
    `weft-emit-entries` builds the tiles.
  }];
}

def SkewRecurrencesPass : Pass<"weft-skew-recurrences", "::mlir::ModuleOp"> {
  let summary = "Replace the updates that `schedule.wavefront` names";
  let description = [{
    The diagonals have the least slope at which each needs only earlier ones. A
    front keeps a few of them in turn, which are also the last rows or columns.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def CascadeWindowsPass : Pass<"weft-cascade-windows", "::mlir::ModuleOp"> {
  let summary = "Replace the updates that `schedule.cascade` names";
  let description = [{
    Each level joins four windows of the level before. A sum then takes windows
    of several levels, as the digits of its width say. For a minimum or a maximum,
    the widest ones overlap. No stage reads beyond the window.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def ExpandReductionsPass : Pass<"weft-expand-reductions", "::mlir::ModuleOp"> {
  let summary = "Replace the updates that `schedule.expand` names";
  let description = [{
    Copies the update's body to the end of its stage's, once for each iteration.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def ResolveNativePass : Pass<"weft-resolve-native", "::mlir::ModuleOp"> {
  let summary = "Replace each `native` factor by a number of lanes";
  let description = [{
    The number is how many values of the stage's first result type fill one of
    the target's vectors. An `i1` counts as a byte.
  }];
}

def ChooseTailsPass : Pass<"weft-choose-tails", "::mlir::ModuleOp"> {
  let summary = "Shift the tails of vector loops that the target cannot mask";
  let description = [{
    A `vectorize ... by` that names no tail gets `tail shift` if its block is a
    stage's, and the target has no masked loads and stores for the narrowest
    type that the graph holds. Other tails stay guarded. So do those of a stage
    that shares its loops, or has others placed in the vectorized loop.
  }];
}

def CheckSchedulePass : Pass<"weft-check-schedule", "::mlir::ModuleOp"> {
  let summary = "Judge the selected schedule on the whole graph";
  let description = [{
    Changes nothing. It applies `clone`, `cache` and `rfactor` to a copy, builds
    the tree of loops that the schedule describes, and reports unknown names,
    levels that miss a use, illegal fusion, races and reordered reductions.
    Rules that depend on extents are judged once bounds are known.

    Expects expanded pads and resolved `native` factors.
  }];
  let options = [
    Option<"gpu", "gpu", "bool", "false", "Accept GPU directives">
  ];
  let dependentDialects = ["::mlir::weft::nest::NestDialect"];
}

def KeepCombinersPass : Pass<"weft-keep-combiners", "::mlir::ModuleOp"> {
  let summary = "Keeps the reductions that a schedule regroups from folding";
  let description = [{
    `atomic`, `rfactor` and `tensor_cores` need to find an update's combiner again
    in later phases, and a fold such as that of `x + 0` would remove it. So the values
    that such an update combines with the stored ones become `graph.opaque`.
  }];
}

def KeepFactorsPass : Pass<"weft-keep-factors", "::mlir::ModuleOp"> {
  let summary = "Bring the products for `tensor_cores` into one form";
  let description = [{
    Expects derived stages. Each factor becomes a `graph.opaque` of its narrow
    type, also if another stage widens it. So inlining cannot hide the product.
  }];
}

def DeriveStagesPass : Pass<"weft-derive-stages", "::mlir::ModuleOp"> {
  let summary = "Add the stages of `clone`, `cache` and `rfactor`";
  let description = [{
    Each of these directives is replaced by the stage that it names, and its
    consumer is rewritten to read that stage. A clone `@g` of a stage with an
    update `@u` has the update `@g_u`.

    `rfactor` turns the reduction loops, as split and fused so far, into
    variables of `@partial_update`. The directives before it are restated for
    both updates, each with the loops that it keeps.
  }];
}

def RelaxSchedulePass : Pass<"weft-relax-schedule", "::mlir::ModuleOp"> {
  let summary = "Fit a legal schedule to the stages that a run needs";
  let description = [{
    Removes the stages that no realize needs, such as one that all its consumers
    cloned. A placement that relied on a stage that is gone, here or by
    pruning, then becomes root or lapses, with a remark.

    Run it only on a schedule that `weft-check-schedule` accepted.
  }];
}

def InlineStagesPass : Pass<"weft-inline-stages", "::mlir::ModuleOp"> {
  let summary = "Copy inlined stages into their consumers";
  let description = [{
    A stage is copied once for each distinct point that a consumer reads, and
    equal ops are shared. The inlined stages are then removed. A body that would
    outgrow the whole graph by more than `max-ops` is refused.
  }];
  let options = [
    Option<"maxOps", "max-ops", "unsigned", "50000",
           "The most ops that inlining may add to one body">
  ];
}

def OrderRealizationsPass
    : Pass<"weft-order-realizations", "::mlir::ModuleOp"> {
  let summary = "List the fused groups, producers first";
  let description = [{
    Adds a `schedule.order` with each fused group and each realize. A stage or
    an update that is fused with nothing is a group of one. The order is that of
    a depth-first walk from the realizes, with ties by declaration order, so
    renaming a stage changes nothing.

    ```mlir
    schedule.order [[@gray], [@dy, @dx], [@score], [@out]]
    ```
  }];
}

#endif // WEFT_TRANSFORMS_SCHEDULE_PASSES_TD
