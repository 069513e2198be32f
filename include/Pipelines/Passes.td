//===- Passes.td - Passes about whole pipelines ------------*- tablegen -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_PIPELINES_PASSES_TD
#define WEFT_PIPELINES_PASSES_TD

include "mlir/Pass/PassBase.td"

def CompileInPlacePass : Pass<"weft-compile-in-place", "::mlir::ModuleOp"> {
  let summary = "Replace parts of functions by calls of Weft's loops";
  let description = [{
    A *part* is a whole function on tensors, or else as many ops on tensors of one
    block as can run at one place, or a run of `linalg` ops on memrefs. Each part
    becomes a graph, and `weft-to-loops` runs on a module of those graphs and their
    schedules. The functions that result become private.

    An op that Weft cannot take stays as it is, with a remark.
  }];
  let options = [
    Option<"schedule", "schedule", "std::string", "", "As in `weft-to-loops`">,
    Option<"cpu", "cpu", "std::string", "", "As in `weft-to-loops`">,
    Option<"triple", "triple", "std::string", "", "As in `weft-to-loops`">,
    Option<"target", "target", "std::string", "", "Only `cpu`">,
    Option<"strict", "strict", "bool", "false", "As in `weft-to-loops`">,
    Option<"explain", "explain", "bool", "false", "As in `weft-to-loops`">,
    Option<"cores", "cores", "unsigned", "0", "As in `weft-to-loops`">,
    Option<"selectInstructions", "select-instructions", "bool", "false",
           "Use the processor's own instructions">,
    Option<"onFailure", "on-failure", "std::string", "",
           "The function to call when a check fails">
  ];
}

def DrawGraphPass : Pass<"weft-draw-graph", "::mlir::ModuleOp"> {
  let summary = "Draw each graph and its schedule with Graphviz";
  let description = [{
    Changes nothing. It judges the schedule on a copy of the module, as the
    pipelines do, and writes one `digraph` for each graph: the nodes and their
    edges, inside boxes that nest as the loops do. It marks fused groups, inlined
    stages, and storage that lies outside its stage's compute level.

    A module without a graph is an error.
  }];
  let options = [
    Option<"scheduleName", "schedule", "std::string", "",
           "A schedule's name, `none` or `auto`">,
    Option<"output", "output", "std::string", [{"-"}],
           "The file to write; by default the standard output">
  ];
}

def VerifyPhasePass : Pass<"weft-verify-phase", "ModuleOp"> {
  let summary = "Check what must hold at the end of a phase";
  let description = [{
    Changes nothing. It refuses any op that the phase should have removed or that
    only a later one creates, an entry's argument without a role, and a kernel
    that writes a buffer which it has not declared as written.
  }];
  let options = [
    Option<"phase", "phase", "std::string", /*default=*/"",
           "The name of the phase, such as `kernels`">
  ];
}

#endif // WEFT_PIPELINES_PASSES_TD
