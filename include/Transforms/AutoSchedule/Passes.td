//===- Passes.td - The automatic scheduler -----------------*- tablegen -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_AUTOSCHEDULE_PASSES_TD
#define WEFT_TRANSFORMS_AUTOSCHEDULE_PASSES_TD

include "mlir/Pass/PassBase.td"

def ChooseRewritesPass : Pass<"weft-choose-rewrites", "::mlir::ModuleOp"> {
  let summary = "Add the rewrites that pay, for `schedule.auto`";
  let description = [{
    Takes the updates that the schedule does not mention. Every norm is folded.
    For `winograd`, it weighs the products saved against the transforms, and
    against reading a larger filter in each run. `dot` needs an instruction of
    the processor, and factors that are constant or used many times. `cascade`
    must save loads, and `expand` takes the short reductions that are left.
    A large recurrence gets a `wavefront`, with directives for its new loops.
  }];
  let dependentDialects = ["::mlir::weft::schedule::ScheduleDialect"];
}

def ChooseStepTilesPass : Pass<"weft-choose-step-tiles", "::mlir::ModuleOp"> {
  let summary = "Add `schedule.tile_steps` where it pays, for `schedule.auto`";
  let description = [{
    That is where the tensors of a loop outgrow the last cache. It tiles as few
    dimensions as keep several steps of a tile within that cache.
  }];
  let options = [
    Option<"cores", "cores", "unsigned", /*default=*/"0",
           "The cores to plan for; 0 means those of the processor">
  ];
  let dependentDialects = ["::mlir::weft::schedule::ScheduleDialect"];
}

def AutoSchedulePass : Pass<"weft-auto-schedule", "::mlir::ModuleOp"> {
  let summary = "Replace each `schedule.auto` by directives";
  let description = [{
    Schedules the stages that the selected schedule does not mention, from their
    structure, their estimated sizes and a cost model of the target. The result
    is legal at every size, and the same for the same graph and target.
    Remarks on a placeholder that lacks an estimate.

    Expects expanded pads and resolved `native` factors. It regroups only the
    reductions whose fast-math flags have been propagated.
  }];
  let options = [
    Option<"cores", "cores", "unsigned", "0",
           "The number of threads to plan for; by default the host's, or 8 for "
           "a named processor">,
    Option<"gpu", "gpu", "bool", "false", "Map the stages onto a GPU">,
    Option<"chip", "chip", "std::string", "", "The oldest GPU to run on">,
    Option<"preparesConstants", "prepares-constants", "bool", "true",
           "Count on `weft-prepare-constants`">
  ];
}

#endif // WEFT_TRANSFORMS_AUTOSCHEDULE_PASSES_TD
