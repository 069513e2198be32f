//===- GraphOps.td - Nodes, and the ops in their bodies -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_DIALECT_GRAPH_GRAPHOPS_TD
#define WEFT_DIALECT_GRAPH_GRAPHOPS_TD

include "Dialect/Graph/GraphBase.td"
include "Dialect/Graph/GraphInterfaces.td"
include "mlir/Dialect/Arith/IR/ArithBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Graph_Op<string mnemonic, list<Trait> traits = []>
    : Op<Graph_Dialect, mnemonic, traits>;

def Graph_GraphOp : Graph_Op<"def", [
    HasParent<"::mlir::ModuleOp">, IsolatedFromAbove, NoRegionArguments,
    NoTerminator, SingleBlock, Symbol, SymbolTable]> {
  let summary = "A table of named nodes";
  let description = [{
    Nodes name each other and may come in any order. `fastmath` gives its flags
    to every floating-point op in the graph.

    Internal: `state_bytes` is the size of the state that holds the variables,
    and `source_name` names the graph that this one was extracted from.

    ```mlir
    graph.def @identity fastmath<contract> {
      graph.placeholder @input : tensor<?xf32>
      graph.entry @run fetches [@input]
    }
    ```
  }];
  let arguments = (ins
    SymbolNameAttr:$sym_name,
    DefaultValuedAttr<Arith_FastMathAttr,
                      "::mlir::arith::FastMathFlags::none">:$fastmath,
    OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative]>>:$state_bytes,
    OptionalAttr<StrAttr>:$source_name);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = [{
    $sym_name (`fastmath` `` $fastmath^)? attr-dict-with-keyword $bodyRegion
  }];
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    /// The name that the user gave to this graph or to its source.
    StringRef getUserName() { return getSourceName().value_or(getSymName()); }
  }];
}

defvar Graph_Tensor = DeclareOpInterfaceMethods<Graph_TensorOpInterface>;

class Graph_Node<string mnemonic, list<Trait> traits = []>
    : Graph_Op<mnemonic, [HasParent<"GraphOp">, Symbol] # traits> {
  string afterFormat = " (`after` $after^)? ";
}

def Graph_OptionalNodesAttr : OptionalAttr<FlatSymbolRefArrayAttr>;

//===----------------------------------------------------------------------===//
// Inputs
//===----------------------------------------------------------------------===//

def Graph_ConstantOp : Graph_Node<"constant", [
    Graph_Tensor, Graph_OrderedOpInterface]> {
  let summary = "A tensor known at compile time";
  let description = [{
    A run that needs the constant also evaluates the nodes in `after`.

    ```mlir
    graph.constant @weights = dense<[0.25, 0.5, 0.25]> : tensor<3xf32>
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, ElementsAttr:$value,
                       Graph_OptionalNodesAttr:$after);
  let assemblyFormat = "$sym_name `=` $value" # afterFormat # "attr-dict";
  let hasVerifier = 1;
}

def Graph_PlaceholderOp : Graph_Node<"placeholder", [Graph_Tensor]> {
  let summary = "A tensor that is fed at each run";
  let description = [{
    A placeholder of rank 0 is a scalar parameter. One that a run needs but does
    not feed takes the value of its `default`; without one, that is an error.
    `estimate` gives typical extents, or the typical value of an integer scalar,
    and steers only automatic scheduling.

    ```mlir
    graph.placeholder @image : tensor<?x?x3xui8> estimate [1080, 1920, 3]
    graph.placeholder @gain : tensor<f32> default @one
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, Graph_TensorTypeAttr:$type,
                       OptionalAttr<DenseI64ArrayAttr>:$estimate,
                       OptionalAttr<FlatSymbolRefAttr>:$default_value);
  let assemblyFormat = [{
    $sym_name `:` $type (`estimate` $estimate^)? (`default` $default_value^)?
    attr-dict
  }];
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// State
//===----------------------------------------------------------------------===//

def Graph_VariableOp : Graph_Node<"variable", [Graph_Tensor]> {
  let summary = "A tensor that the session keeps between runs";
  let description = [{
    A variable has a static shape and starts uninitialized; an initializer
    assigns its initial value. Used or fetched directly, it has its value from
    the start of the run.

    Internal: the byte at `offset` in the state says whether the variable is
    initialized, and its elements start 64 bytes later.

    ```mlir
    graph.variable @counter : tensor<i32> = @zero
    ```
  }];
  let arguments = (ins
    SymbolNameAttr:$sym_name, Graph_TensorTypeAttr:$type,
    OptionalAttr<FlatSymbolRefAttr>:$initial_value,
    OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative]>>:$offset);
  let assemblyFormat = "$sym_name `:` $type (`=` $initial_value^)? attr-dict";
  let hasVerifier = 1;
}

def Graph_ReadOp : Graph_Node<"read", [
    Graph_Tensor, Graph_OrderedOpInterface]> {
  let summary = "A variable's value, ordered after other nodes";
  let description = [{
    A read sees the last assign to its variable that it depends on, or else the
    value from the start of the run. A `last` read sees every assign that the
    run performs, and triggers none; it can only be fetched. With `or_zero`, an
    uninitialized variable reads as zeros, where that would fail the run.

    ```mlir
    graph.read @bumped = @counter after [@bump]
    graph.read @final = @counter last
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, FlatSymbolRefAttr:$variable,
                       UnitAttr:$last, Graph_OptionalNodesAttr:$after,
                       UnitAttr:$or_zero);
  let assemblyFormat =
      "$sym_name `=` $variable (`last` $last^)? (`or_zero` $or_zero^)?" #
      afterFormat # "attr-dict";
  let hasVerifier = 1;
}

def Graph_IsInitializedOp : Graph_Node<"is_initialized", [
    Graph_Tensor, Graph_OrderedOpInterface]> {
  let summary = "Whether a variable has a value";
  let description = [{
    A `tensor<i1>` that is true if a `graph.read` in its place would succeed.

    ```mlir
    graph.is_initialized @ready = @counter after [@reset]
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, FlatSymbolRefAttr:$variable,
                       Graph_OptionalNodesAttr:$after);
  let assemblyFormat = "$sym_name `=` $variable" # afterFormat # "attr-dict";
}

class Graph_AssignNode<string mnemonic>
    : Graph_Node<mnemonic,
                 [Graph_AssignOpInterface, Graph_Tensor, Graph_OrderedOpInterface]> {
  let arguments = (ins SymbolNameAttr:$sym_name, FlatSymbolRefAttr:$variable,
                       FlatSymbolRefAttr:$value,
                       Graph_OptionalNodesAttr:$after);
  let assemblyFormat =
      "$sym_name `` `(` $variable `,` $value `)`" # afterFormat # "attr-dict";
}

def Graph_AssignOp : Graph_AssignNode<"assign"> {
  let summary = "Replaces a variable's value";
  let description = [{
    As a tensor, the node is the new value. Of the assigns whose dependencies
    have run, the earliest-declared one is always next. A run that fails changes
    no variable.

    ```mlir
    graph.assign @reset(@counter, @zero)
    ```
  }];
}

def Graph_AssignAddOp : Graph_AssignNode<"assign_add"> {
  let summary = "Adds a tensor to a variable";
  let description = [{
    Like `graph.assign`, but the new value is the sum of the tensor and what the
    previous assign left in the variable.

    ```mlir
    graph.assign_add @bump(@counter, @one) after [@reset]
    ```
  }];
}

def Graph_AssignSubOp : Graph_AssignNode<"assign_sub"> {
  let summary = "Subtracts a tensor from a variable";
  let description = [{
    Like `graph.assign_add`, with a subtraction.

    ```mlir
    graph.assign_sub @drop(@counter, @one)
    ```
  }];
}

def Graph_GroupOp : Graph_Node<"group", [Graph_OrderedOpInterface]> {
  let summary = "Runs other nodes";
  let description = [{
    A group has no value. Fetching it evaluates the nodes that it lists.

    ```mlir
    graph.group @step after [@bump, @drop]
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, FlatSymbolRefArrayAttr:$after);
  let assemblyFormat = "$sym_name `after` $after attr-dict";
}

def Graph_InitializerOp : Graph_Node<"initializer"> {
  let summary = "Assigns initial values to variables";
  let description = [{
    A group of assigns: one for each listed variable or, without a list, for
    each variable that has an initial value. An initial value that uses another
    of these variables sees it initialized.

    ```mlir
    graph.initializer @init
    graph.initializer @restart for [@counter]
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name,
                       Graph_OptionalNodesAttr:$variables);
  let assemblyFormat = "$sym_name (`for` $variables^)? attr-dict";
}

//===----------------------------------------------------------------------===//
// Stages
//===----------------------------------------------------------------------===//

class Graph_Definition<string mnemonic> : Graph_Node<mnemonic, [
    IsolatedFromAbove, SingleBlock, Graph_DefinitionOpInterface,
    DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmBlockArgumentNames"]>
  ]> {
  let regions = (region SizedRegion<1>:$bodyRegion);
  let skipDefaultBuilders = 1;
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
}

def Graph_StageOp : Graph_Definition<"stage"> {
  let summary = "A pure function of its coordinates";
  let description = [{
    The arguments are the coordinates, and their names are the loop names that
    schedules use. The body holds scalar `arith` and `math` ops, `graph.at`,
    `scf.for`, `scf.while` and this dialect's other ops for bodies. It yields one
    value or a tuple.

    ```mlir
    graph.stage @gradient(%y, %x) -> f32 {
      %right = graph.at @edge[%y, %x + 1] : f32
      %left = graph.at @edge[%y, %x - 1] : f32
      %slope = arith.subf %right, %left : f32
      graph.yield %slope : f32
    }
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name,
                       Graph_LoopNameArrayAttr:$loop_names,
                       TypeArrayAttr:$value_types);
  let builders = [
    // Creates the body's block and its arguments, but no terminator.
    OpBuilder<(ins "StringRef":$name, "ArrayAttr":$loopNames,
                   "TypeRange":$valueTypes)>
  ];
  let extraClassDeclaration = [{
    unsigned getRank() { return getLoopNames().size(); }
    unsigned getNumPureVariables() { return getRank(); }
    YieldOp getYield();
  }];
}

def Graph_UpdateOp : Graph_Definition<"update"> {
  let summary = "Revises a stage";
  let description = [{
    The updates of a stage apply in declaration order, and readers of the stage
    see the result of the last. The arguments in parentheses are *pure*: each
    stands bare at one position of the store, and at the same position of every
    read of the stage itself. They need not cover all dimensions. The variables
    after `over` run in order through half-open ranges; an empty range does
    nothing.

    ```mlir
    graph.update @accumulate of @sum(%y) over (%x = 0 to dim(@input, 1)) {
      %old = graph.at @sum[%y] : f32
      %term = graph.at @input[%y, %x] : f32
      %new = arith.addf %old, %term : f32
      graph.store %new into [%y] : f32
    }
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, FlatSymbolRefAttr:$stage,
                       Graph_LoopNameArrayAttr:$loop_names,
                       Graph_ExtentArrayAttr:$lower_bounds,
                       Graph_ExtentArrayAttr:$upper_bounds);
  let builders = [
    // Creates the body's block and its arguments, but no terminator.
    OpBuilder<(ins "StringRef":$name, "FlatSymbolRefAttr":$stage,
                   "ArrayAttr":$loopNames, "ArrayAttr":$lowerBounds,
                   "ArrayAttr":$upperBounds)>
  ];
  let extraClassDeclaration = [{
    unsigned getNumReductionVariables() { return getLowerBounds().size(); }
    unsigned getNumPureVariables() {
      return getLoopNames().size() - getNumReductionVariables();
    }
    StoreOp getStore();

    /// The reads of the stage that this update revises.
    SmallVector<AtOp> getSelfReads();

    /// The dimension of the stage that each pure variable stands for.
    SmallVector<unsigned> getPureDimensions();
  }];
}

def Graph_PadOp : Graph_Node<"pad"> {
  let summary = "A stage that extends a tensor node everywhere";
  let description = [{
    The modes `edge`, `reflect`, `symmetric`, `wrap` and `constant` are those of
    `numpy.pad`. Padding an empty tensor is out of bounds, except with
    `constant`.

    ```mlir
    graph.pad @edge(y, x) = @input edge
    graph.pad @framed(y, x) = @input constant 0.0 : f32
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name,
                       Graph_LoopNameArrayAttr:$loop_names,
                       FlatSymbolRefAttr:$source, Graph_PadMode:$mode,
                       OptionalAttr<TypedAttrInterface>:$fill);
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Outputs
//===----------------------------------------------------------------------===//

def Graph_RealizeOp : Graph_Node<"realize", [
    Graph_Tensor, Graph_OrderedOpInterface]> {
  let summary = "The tensor that is a stage's window from 0";
  let description = [{
    The stage has a single value. A negative extent is 0.

    ```mlir
    graph.realize @out = @gradient[dim(@input, 0), 64] : tensor<?x64xf32>
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, FlatSymbolRefAttr:$stage,
                       Graph_ExtentArrayAttr:$extents,
                       Graph_TensorTypeAttr:$type,
                       Graph_OptionalNodesAttr:$after);
  let assemblyFormat =
      "$sym_name `=` $stage `` custom<Extents>($extents) `:` $type" #
      afterFormat # "attr-dict";
  let hasVerifier = 1;
}

def Graph_AliasOp : Graph_Node<"alias", [Graph_Tensor]> {
  let summary = "Internal: a tensor node with another's value";
  let description = [{
    Reads, assigns and defaults become aliases. The run fails if the source does
    not have the static extents of `type` or, without `or_zero`, is an
    uninitialized variable.

    ```mlir
    graph.alias @start = @counter : tensor<i32>
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, FlatSymbolRefAttr:$source,
                       Graph_TensorTypeAttr:$type, UnitAttr:$or_zero);
  let assemblyFormat =
      "$sym_name `=` $source (`or_zero` $or_zero^)? `:` $type attr-dict";
  let hasVerifier = 1;
}

def Graph_ComputeOp : Graph_Node<"compute", [
    IsolatedFromAbove, SingleBlock, Graph_Tensor, Graph_OrderedOpInterface,
    Graph_TupleOpInterface]> {
  let summary = "A tensor computed by upstream ops on whole tensors";
  let description = [{
    Each argument stands for a tensor node. The body holds `linalg`, `tensor`,
    `tosa`, `scf`, `arith` and `math` ops, which `weft-decompose-computes` breaks
    into stages. The node is its first result; `graph.result` names the others.

    `regroup` lets the body's reductions be regrouped and use fused
    multiply-adds, unless the compiler is told to be strict.

    ```mlir
    graph.compute @doubled(%m = @input : tensor<2x3xf32>) -> tensor<2x3xf32> {
      %sum = arith.addf %m, %m : tensor<2x3xf32>
      graph.yield %sum : tensor<2x3xf32>
    }
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, FlatSymbolRefArrayAttr:$inputs,
                       TypeArrayAttr:$value_types, UnitAttr:$regroup,
                       Graph_OptionalNodesAttr:$after);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def Graph_ResultOp : Graph_Node<"result", [Graph_Tensor]> {
  let summary = "One of the results of a compute, a call or an iteration";
  let description = [{
    Feeding that node replaces only its first result, so it does not change this
    one.

    ```mlir
    graph.result @positions = @search[1]
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, FlatSymbolRefAttr:$compute,
                       ConfinedAttr<I64Attr, [IntNonNegative]>:$position);
  let assemblyFormat = "$sym_name `=` $compute `[` $position `]` attr-dict";
}

def Graph_GradientOp : Graph_Node<"gradient", [Graph_Tensor]> {
  let summary = "The derivative of one tensor node for another";
  let description = [{
    It has the shape of `input`. Without a `cotangent`, `output` is a scalar.
    With one, which has the shape of `output`, this is the gradient of the sum
    of their products, for a cotangent that is held fixed. With `or_zero`, an
    output that does not depend on the input gives zeros, and no error.

    ```mlir
    graph.gradient @slope = @loss for @taps : tensor<5xf32>
    graph.gradient @back = @out for @image cotangent @weights : tensor<?x?xf32>
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, FlatSymbolRefAttr:$output,
                       FlatSymbolRefAttr:$input,
                       OptionalAttr<FlatSymbolRefAttr>:$cotangent,
                       UnitAttr:$or_zero, Graph_TensorTypeAttr:$type);
  let assemblyFormat = [{
    $sym_name `=` $output `for` $input (`cotangent` $cotangent^)?
    (`or_zero` $or_zero^)? `:` $type attr-dict
  }];
  let hasVerifier = 1;
}

def Graph_RequireOp : Graph_Node<"require"> {
  let summary = "Internal: a condition on extents";
  let description = [{
    A run that needs this node fails with a wrong shape, before it computes
    anything, if `condition` is negative. The message is made of strings and
    extents.

    ```mlir
    graph.require @fits = dim(@a, 0) - 3 else ["it has ", #graph.extent<dim(@a, 0)>]
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, Graph_ExtentAttr:$condition,
                       TypedArrayAttrBase<
                           AnyAttrOf<[StrAttr, Graph_ExtentAttr]>,
                           "array of strings and extents">:$message);
  let assemblyFormat =
      "$sym_name `=` custom<Extent>($condition) `else` $message attr-dict";
  let extraClassDeclaration = [{
    /// The condition, then the extents in the message.
    ArrayAttr getExtents();
  }];
}

def Graph_EntryOp : Graph_Node<"entry"> {
  let summary = "A run to compile as a function";
  let description = [{
    The run evaluates what its fetches need. Any tensor node may be fed, which
    cuts the graph there. Without a `feeds` clause, the feeds are the
    placeholders that the run needs, in declaration order.

    With the attribute `graph.windows`, a run computes any box of each result,
    from the parts of the feeds that those need.

    Internal: `commits` lists the final values of the variables that change.

    ```mlir
    graph.entry @run fetches [@out]
    graph.entry @tile fetches [@out] {graph.windows}
    graph.entry @train feeds [@input] fetches [@step, @final]
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, Graph_OptionalNodesAttr:$feeds,
                       FlatSymbolRefArrayAttr:$fetches,
                       OptionalAttr<Graph_CommitArrayAttr>:$commits);
  let assemblyFormat = [{
    $sym_name (`feeds` $feeds^)? `fetches` $fetches
    (`commits` custom<Commits>($commits)^)? attr-dict
  }];
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Calls and loops
//===----------------------------------------------------------------------===//

class Graph_CallNode<string mnemonic>
    : Graph_Node<mnemonic, [Graph_Tensor, Graph_TupleOpInterface]> {
  dag call = (ins SymbolNameAttr:$sym_name, SymbolNameAttr:$callee,
                  StrArrayAttr:$parameters, FlatSymbolRefArrayAttr:$inputs,
                  StrArrayAttr:$outputs, TypeArrayAttr:$value_types);
  string callFormat =
      "$sym_name `=` $callee `` custom<Bindings>($parameters, $inputs) ";
  let hasVerifier = 1;
}

def Graph_CallOp : Graph_CallNode<"call"> {
  let summary = "Tensor nodes of another graph";
  let description = [{
    Each placeholder of the callee is bound to a tensor node of this graph, or
    has a default. The callee has no variables. The node is its first result;
    `graph.result` names the others. The callee's node `@n` is called `@"soft/n"`
    in schedules and messages.

    ```mlir
    graph.call @soft = @blur(@input = @photo) -> (@out : tensor<?x?xf32>)
    ```
  }];
  let arguments = call;
  let assemblyFormat =
      callFormat # "`->` custom<Outputs>($outputs, $value_types) attr-dict";
}

def Graph_IterateOp : Graph_CallNode<"iterate"> {
  let summary = "Calls another graph again and again";
  let description = [{
    Like `graph.call`, with *carried* placeholders. Each starts as a tensor node
    of this graph, and `then` takes the value of a node of the callee, which must
    have the same shape. The results are their last values.

    The loop ends after `steps` steps, or before a step in which the callee's
    `tensor<i1>` node `until` is true. Its `tensor<i64>` placeholder `counter`
    is the number of earlier steps.

    ```mlir
    graph.iterate @final = @diffuse(@rate = @k)
        carry (@u = @start then @next : tensor<?x?xf32>) steps value(@n)
    ```
  }];
  let arguments = !con(call, (ins StrArrayAttr:$carried,
                                  FlatSymbolRefArrayAttr:$starts,
                                  OptionalAttr<SymbolNameAttr>:$counter,
                                  OptionalAttr<Graph_ExtentAttr>:$steps,
                                  OptionalAttr<SymbolNameAttr>:$until));
  let assemblyFormat = callFormat # [{
    `carry` custom<Carried>($carried, $starts, $outputs, $value_types)
    (`counter` $counter^)? (`steps` custom<Extent>($steps)^)? (`until` $until^)?
    attr-dict
  }];
}

def Graph_LoopOp : Graph_Node<"loop", [Graph_Tensor]> {
  let summary = "Internal: the start of a loop, and the number of earlier steps";
  let description = [{
    All loops take this form. A node lies *in* the loop if it depends on this
    `tensor<i64>` other than through the loop's `graph.repeat`, and is then
    evaluated in each step. Its value may stand in an extent.

    With `tiles`, `tile_steps` steps run on one tile before the next. A point of
    a tensor in the loop then needs none that is further away than `reach`.

    ```mlir
    graph.loop @t steps value(@n)
    graph.carry @u = @start in @t : tensor<?xf32>
    graph.repeat @end = @t carry [@u] then [@next] until @done
    graph.final @out = @u after @end
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name,
                       OptionalAttr<Graph_ExtentAttr>:$steps,
                       DefaultValuedAttr<I64Attr, "1">:$tile_steps,
                       DefaultValuedAttr<DenseI64ArrayAttr, "{}">:$tiles,
                       DefaultValuedAttr<DenseI64ArrayAttr, "{}">:$reach);
  let assemblyFormat = "$sym_name (`steps` custom<Extent>($steps)^)? attr-dict";
  let hasVerifier = 1;
}

def Graph_CarryOp : Graph_Node<"carry", [Graph_Tensor]> {
  let summary = "Internal: a carried tensor, at the start of a step";
  let description = [{
    It has the shape of `start`. The value of an integer scalar may stand in an
    extent.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, FlatSymbolRefAttr:$start,
                       FlatSymbolRefAttr:$loop, Graph_TensorTypeAttr:$type);
  let assemblyFormat = "$sym_name `=` $start `in` $loop `:` $type attr-dict";
  let hasVerifier = 1;
}

def Graph_RepeatOp : Graph_Node<"repeat", [Graph_OrderedOpInterface]> {
  let summary = "Internal: the end of a loop";
  let description = [{
    Gives each carry of the loop its next value. `until` is tested before each
    step, and each step also evaluates the nodes in `after`. A run leaves out the
    carries that it does not need.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, FlatSymbolRefAttr:$loop,
                       FlatSymbolRefArrayAttr:$carries,
                       FlatSymbolRefArrayAttr:$nexts,
                       OptionalAttr<FlatSymbolRefAttr>:$until,
                       Graph_OptionalNodesAttr:$after);
  let assemblyFormat =
      "$sym_name `=` $loop `carry` $carries `then` $nexts (`until` $until^)?" #
      afterFormat # "attr-dict";
  let hasVerifier = 1;
}

def Graph_FinalOp : Graph_Node<"final", [Graph_Tensor]> {
  let summary = "Internal: a carried tensor, after the last step";
  let arguments = (ins SymbolNameAttr:$sym_name, FlatSymbolRefAttr:$carry,
                       FlatSymbolRefAttr:$repeat);
  let assemblyFormat = "$sym_name `=` $carry `after` $repeat attr-dict";
}

//===----------------------------------------------------------------------===//
// Bodies
//===----------------------------------------------------------------------===//

def Graph_AtOp : Graph_Op<"at"> {
  let summary = "Reads one point of a tensor node or a stage";
  let description = [{
    Subscripts are affine expressions of any `index` values; `floordiv` and
    `mod` round down. A stage that yields a tuple gives one result for each of
    its values. Unsigned elements are read as signless integers.

    A read out of bounds fails the run even if its value is not used, so the op
    is not pure.

    Internal: with `fill`, a read outside the tensor gives that value and needs
    nothing. `checked` lists the dimensions whose subscripts are compared with
    the tensor's extents as they are read, unless they are provably in range.

    ```mlir
    %pixel = graph.at @input[%y floordiv 2, %x - 1] : f32
    %best, %where = graph.at @argmax[%y] : f32, i32
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$source, AffineMapAttr:$map,
                       Variadic<Index>:$indices,
                       OptionalAttr<TypedAttrInterface>:$fill,
                       OptionalAttr<DenseI32ArrayAttr>:$checked);
  let results = (outs Variadic<AnyType>:$values);
  let builders = [
    OpBuilder<(ins "TypeRange":$types, "FlatSymbolRefAttr":$source,
                   "AffineMap":$map, "ValueRange":$indices), [{
      build($_builder, $_state, types, source, AffineMapAttr::get(map), indices,
            /*fill=*/nullptr, /*checked=*/nullptr);
    }]>,
    OpBuilder<(ins "TypeRange":$types, "FlatSymbolRefAttr":$source,
                   "ValueRange":$subscripts), [{
      build($_builder, $_state, types, source,
            $_builder.getMultiDimIdentityMap(subscripts.size()), subscripts);
    }]>
  ];
  let assemblyFormat = [{
    $source `` custom<Subscripts>($map, $indices) attr-dict `:` type($values)
  }];
  let hasVerifier = 1;
}

def Graph_DimOp : Graph_Op<"dim", [Pure]> {
  let summary = "An extent of a tensor node";
  let description = [{
    ```mlir
    %width = graph.dim @input[1]
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$source,
                       ConfinedAttr<I64Attr, [IntNonNegative]>:$dimension);
  let results = (outs Index:$extent);
  let builders = [
    OpBuilder<(ins "FlatSymbolRefAttr":$source, "int64_t":$dimension), [{
      build($_builder, $_state, $_builder.getIndexType(), source,
            $_builder.getI64IntegerAttr(dimension));
    }]>
  ];
  let assemblyFormat = "$source `[` $dimension `]` attr-dict";
  let hasVerifier = 1;
}

def Graph_StopGradientOp
    : Graph_Op<"stop_gradient", [Pure, SameOperandsAndResultType]> {
  let summary = "A value that gradients take for a constant";
  let description = [{
    ```mlir
    %fixed = graph.stop_gradient %scale : f32
    ```
  }];
  let arguments = (ins AnyType:$value);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$value attr-dict `:` type($value)";
  let hasVerifier = 1;
}

def Graph_RandomOp : Graph_Op<"random", [Pure]> {
  let summary = "A random number that depends only on its operands";
  let description = [{
    The operands are integers, usually a seed and the coordinates. An integer
    result has random bits, and a float is uniform from 0 up to, but without, 1.

    ```mlir
    %noise = graph.random(%seed, %y, %x : i64, index, index) : f32
    ```
  }];
  let arguments = (ins Variadic<AnySignlessIntegerOrIndex>:$keys);
  let results = (outs AnyTypeOf<[AnySignlessInteger, AnyFloat]>:$result);
  let assemblyFormat = "`(` $keys `:` type($keys) `)` attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Graph_PrintOp : Graph_Op<"print", [AttrSizedOperandSegments]> {
  let summary = "Writes a line to standard error";
  let description = [{
    Each `{}` in the text stands for the next value; `{{` and `}}` are braces.
    The line appears each time that the schedule computes the point, unless the
    condition is false.

    ```mlir
    graph.print "sum({}) = {}" (%y, %sum : index, f32) if %isNan
    ```
  }];
  let arguments = (ins StrAttr:$text, Variadic<AnyType>:$values,
                       Optional<I1>:$condition);
  let assemblyFormat = [{
    $text (` ` `(` $values^ `:` type($values) `)`)? (`if` $condition^)? attr-dict
  }];
  let hasVerifier = 1;
}

def Graph_AssertOp : Graph_Op<"assert"> {
  let summary = "Fails the run unless a condition is true";
  let description = [{
    The text is as in `graph.print`, and becomes the error's message.

    ```mlir
    graph.assert %isPositive, "the depth at {} is {}" (%x, %depth : index, f32)
    ```
  }];
  let arguments = (ins I1:$condition, StrAttr:$text, Variadic<AnyType>:$values);
  let assemblyFormat = [{
    $condition `,` $text (` ` `(` $values^ `:` type($values) `)`)? attr-dict
  }];
  let hasVerifier = 1;
}

def Graph_ExternOp : Graph_Op<"extern", [SameVariadicOperandSize]> {
  let summary = "Has a C function compute a stage, box by box";
  let description = [{
    Each input is a pair of reads of one node: the corners of the box that this
    point needs of it. One read stands for both. The stage yields the results,
    has no updates, and computes nothing else but subscripts.

    ```mlir
    graph.stage @median(%y, %x) -> f32 {
      %first = graph.at @edge[%y - 1, %x - 1] : f32
      %last = graph.at @edge[%y + 1, %x + 1] : f32
      %value = graph.extern "median3"(%first to %last : f32) : f32
      graph.yield %value : f32
    }
    ```
  }];
  let arguments = (ins StrAttr:$function, Variadic<AnyType>:$firsts,
                       Variadic<AnyType>:$lasts);
  let results = (outs Variadic<AnyType>:$values);
  let assemblyFormat = [{
    $function `(` custom<Footprints>($firsts, $lasts, type($firsts), type($lasts))
    `)` attr-dict `:` type($values)
  }];
  let hasVerifier = 1;
}

def Graph_OpaqueOp : Graph_Op<"opaque", [Pure, SameOperandsAndResultType]> {
  let summary = "Internal: a value that no folder may look through";
  let description = [{
    The result is the operand. The op stands wherever upstream would fold to
    another value than Weft defines, until `weft-legalize-arithmetic` has spelled
    that value out.
  }];
  let arguments = (ins AnyType:$value);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def Graph_YieldOp
    : Graph_Op<"yield", [Pure, Terminator,
                         ParentOneOf<["StageOp", "ComputeOp"]>]> {
  let summary = "Ends a stage or a compute with its values";
  let description = [{
    ```mlir
    graph.yield %best, %where : f32, i32
    ```
  }];
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
}

def Graph_StoreOp : Graph_Op<"store", [
    AttrSizedOperandSegments, Terminator, HasParent<"UpdateOp">]> {
  let summary = "Ends an update by replacing one point of its stage";
  let description = [{
    The subscripts are as in `graph.at`. If the condition is false, nothing is
    stored.

    ```mlir
    graph.store %value, %position into [%y] if %greater : f32, i32
    ```
  }];
  let arguments = (ins Variadic<AnyType>:$values, AffineMapAttr:$map,
                       Variadic<Index>:$indices, Optional<I1>:$condition);
  let assemblyFormat = [{
    $values `into` custom<Subscripts>($map, $indices) (`if` $condition^)?
    attr-dict `:` type($values)
  }];
  let hasVerifier = 1;
}

#endif // WEFT_DIALECT_GRAPH_GRAPHOPS_TD
