//===- Passes.td - Passes of the Graph phase ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_GRAPH_PASSES_TD
#define WEFT_TRANSFORMS_GRAPH_PASSES_TD

include "mlir/Pass/PassBase.td"

def InlineCallsPass : Pass<"weft-inline-calls", "::mlir::ModuleOp"> {
  let summary = "Replace each call and iteration by the nodes of its callee";
  let description = [{
    The copy of a node `@n` for the call `@c` is `@"c/n"`, and an iteration
    becomes a `graph.loop`. The directives of the callee's schedules join the
    caller's. A callee without entries is removed. Recursion is an error.
  }];
  let dependentDialects = ["::mlir::weft::schedule::ScheduleDialect"];
}

def ExpandForLoopsPass : Pass<"weft-expand-for-loops", "::mlir::ModuleOp"> {
  let summary = "Turn each `scf.for` in a body into an `scf.while`";
  let description = [{
    The new loop counts from 0 by 1, so all lanes of a vector share its counter.
  }];
}

def ExpandVariablesPass : Pass<"weft-expand-variables", "::mlir::ModuleOp"> {
  let summary = "Make every use of a variable a read or an assign";
  let description = [{
    Reports cycles in the whole graph, and lays out the variables in the state,
    in declaration order.

    A direct use of the value of `@v` becomes a use of `graph.read @"v/read"`.
    An initializer becomes a group of assigns named `v/Assign`. The nodes of an
    initial value that depend on a variable being initialized are copied, so
    that they run after its assign; the stages that they read are copied with
    them, so that no schedule meets a new consumer. Other nodes are shared.
    Generated names never take one that the graph or its schedules use.
  }];
}

def SelectSchedulePass : Pass<"weft-select-schedule", "::mlir::ModuleOp"> {
  let summary = "Leave exactly one schedule for each graph";
  let description = [{
    `none` is written here, and computes every stage and pad at root. `auto`
    holds just a `schedule.auto`. Any other name must exist for at least
    one graph; a graph without it takes its default, which is its first
    schedule, or else `auto`.
  }];
  let options = [
    Option<"scheduleName", "schedule", "std::string", /*default=*/"",
           "The name of a schedule, `none` or `auto`">
  ];
  let dependentDialects = ["::mlir::weft::schedule::ScheduleDialect"];
}

def PruneToEntriesPass : Pass<"weft-prune-to-entries", "::mlir::ModuleOp"> {
  let summary = "Replace each graph by one graph for each of its entries";
  let description = [{
    Expects expanded variables and a selected schedule. The graph
    `<graph>/<entry>` holds the entry, with explicit feeds, and the nodes that
    it needs. A fed node becomes a placeholder, except that a variable stays one
    and starts from its feed. A placeholder that is not fed becomes an alias of
    its default; without one, that is an error.

    Each new graph gets a copy of the schedule without the blocks of pruned
    stages. A level that names a pruned stage becomes root, and other directives
    that name a pruned node lapse, with a remark. A graph without entries is
    removed, with a warning.
  }];
}

def OrderStatePass : Pass<"weft-order-state", "::mlir::ModuleOp"> {
  let summary = "Turn reads and assigns into pure dataflow";
  let description = [{
    Expects the graphs that `weft-prune-to-entries` leaves. Puts the assigns in
    order: again and again, the earliest-declared one whose dependencies have
    run. A read becomes an alias of the last assign that it depends on, or else
    of the variable. A plain assign becomes an alias of its value, and
    `assign_add` and `assign_sub` become a stage and its realization. Groups and
    `after` lists go, except that a repeat lists what its loop evaluates. The
    entry's `commits` lists the last assign to each variable.

    Every realize and alias that remains must be evaluated, fetched or not.
  }];
  let options = [
    Option<"gpu", "gpu", "bool", "false",
           "Make kernels of the sums, except those of integer scalars">
  ];
}

def ExpandPadsPass : Pass<"weft-expand-pads", "::mlir::ModuleOp"> {
  let summary = "Turn each pad into a stage";
  let description = [{
    The stage keeps the pad's name and loop names. The mode `constant` becomes a
    `graph.at` with `fill`. The other modes map each coordinate into the tensor
    and end in a clamp, so that the bounds are evident and an empty tensor is
    out of bounds. Inside the tensor, the mapping selects the plain coordinate.
  }];
}

def ExpandRandomPass : Pass<"weft-expand-random", "::mlir::ModuleOp"> {
  let summary = "Turn each `graph.random` into integer arithmetic";
  let description = [{
    A key of 64 bits starts as 0. For each operand in turn, Threefry-2x32 with 20
    rounds encrypts the operand, sign-extended, and that is the next key. The
    result is made of the last key's leading bits.
  }];
}

#endif // WEFT_TRANSFORMS_GRAPH_PASSES_TD
