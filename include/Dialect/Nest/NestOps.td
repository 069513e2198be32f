//===- NestOps.td - Ops of the nest dialect -------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_DIALECT_NEST_NESTOPS_TD
#define WEFT_DIALECT_NEST_NESTOPS_TD

include "Dialect/Nest/NestBase.td"
include "mlir/Dialect/Arith/IR/ArithBase.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Interfaces/ViewLikeInterface.td"

class Nest_Op<string mnemonic, list<Trait> traits = []>
    : Op<Nest_Dialect, mnemonic, traits>;

class Nest_BlockOp<string mnemonic, list<Trait> traits = []>
    : Nest_Op<mnemonic, [NoTerminator, SingleBlock] # traits> {
  let regions = (region SizedRegion<1>:$bodyRegion);
  let skipDefaultBuilders = 1;
}

def Nest_NamesResults
    : DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>;

def Nest_BufferOrMemRef : AnyTypeOf<[Nest_BufferType, AnyMemRef]>;

//===----------------------------------------------------------------------===//
// Entries
//===----------------------------------------------------------------------===//

class Nest_FunctionOp<string mnemonic> : Nest_BlockOp<mnemonic, [
    AffineScope, AutomaticAllocationScope, FunctionOpInterface,
    IsolatedFromAbove]> {
  dag signature = (ins SymbolNameAttr:$sym_name,
                       TypeAttrOf<FunctionType>:$function_type,
                       OptionalAttr<DictArrayAttr>:$arg_attrs,
                       OptionalAttr<DictArrayAttr>:$res_attrs);
  let builders = [OpBuilder<(ins "StringRef":$name), [{
    Properties &properties = $_state.getOrAddProperties<Properties>();
    properties.sym_name = $_builder.getStringAttr(name);
    properties.function_type = TypeAttr::get($_builder.getFunctionType({}, {}));
    $_state.addRegion()->emplaceBlock();
  }]>];
  code functionMethods = [{
    /// The body, as for any function, rather than its first op.
    Block &front() { return *getBody(); }
    Region *getCallableRegion() { return &getBodyRegion(); }
    ArrayRef<Type> getArgumentTypes() { return getFunctionType().getInputs(); }
    ArrayRef<Type> getResultTypes() { return {}; }
  }];
  let extraClassDeclaration = functionMethods;
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def Nest_EntryOp : Nest_FunctionOp<"entry"> {
  let summary = "A function that the user calls";
  let description = [{
    Each argument has a `nest.role`. The entry checks its arguments, owns the
    storage that passes between kernels, and calls those. It becomes a function
    that returns the status of the first `nest.check` to fail, or 0.

    With an argument for `extents`, it only finds the shapes of the outputs.

    ```mlir
    nest.entry @blur_run(%in: memref<?xf32> {nest.role = #nest.role<feed>},
                         %out: memref<?xf32> {nest.role = #nest.role<output>}) {
    }
    ```
  }];
  let arguments = signature;
  let extraClassDeclaration = functionMethods # [{
    /// The last argument with this role, or null.
    BlockArgument findArgument(Role role);
    void appendArguments(TypeRange types, Role role);
    BlockArgument appendArgument(Type type, Role role) {
      appendArguments(type, role);
      return getArguments().back();
    }
  }];
}

def Nest_KernelOp : Nest_FunctionOp<"kernel"> {
  let summary = "The loops of one root-level group, compiled on their own";
  let description = [{
    Its arguments are scalars, then the buffers that it only reads, and then
    those that are `nest.written`. A written buffer overlaps no other. A kernel
    keeps no state, and fails the run if one of its checks fails.

    ```mlir
    nest.kernel @blur_run.rows(%n: index {nest.range = array<i64: 0, 4096>},
                               %in: memref<?xf32>,
                               %rows: memref<?xf32> {nest.written}) {
    }
    ```
  }];
  let arguments = signature;
  let extraClassDeclaration = functionMethods # [{
    bool isWritten(unsigned position);
  }];
}

def Nest_CallOp : Nest_Op<"call", [
    AttrSizedOperandSegments, MemoryEffects<[MemWrite]>,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Runs a kernel";
  let description = [{
    The kernel touches no buffer of the caller's but these. It may also read
    those that it `writes`.

    ```mlir
    nest.call @blur_run.rows(%n : index) reads(%in : memref<?xf32>)
        writes(%rows : memref<?xf32>)
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$kernel, Variadic<AnyType>:$scalars,
                       Arg<Variadic<AnyMemRef>, "", [MemRead]>:$reads,
                       Arg<Variadic<AnyMemRef>, "",
                           [MemRead, MemWrite]>:$writes);
  let assemblyFormat = [{
    $kernel (`(` $scalars^ `:` type($scalars) `)`)?
    (`reads` `(` $reads^ `:` type($reads) `)`)?
    (`writes` `(` $writes^ `:` type($writes) `)`)? attr-dict
  }];
}

def Nest_VariableOp : Nest_Op<"variable", [Pure, ViewLikeOpInterface]> {
  let summary = "The value of a variable in the state";
  let description = [{
    The value starts `offset` bytes into the state. An entry has at most one
    such op for each variable.

    ```mlir
    %weights = nest.variable %state[64] : memref<?xi8> to memref<8x8xf32>
    ```
  }];
  let arguments = (ins MemRefRankOf<[I8], [1]>:$state, I64Attr:$offset);
  let results = (outs AnyStaticShapeMemRef:$value);
  let assemblyFormat = [{
    $state `[` $offset `]` attr-dict `:` type($state) `to` type($value)
  }];
  let extraClassDeclaration = [{
    Value getViewSource() { return getState(); }
  }];
}

def Nest_PipelineOp : Nest_BlockOp<"pipeline", [NoRegionArguments]> {
  let summary = "Stands for the loops of a graph, until they are built";
  let description = [{
    Computes every `graph.realize` of `graph`. The body says which memref holds
    each tensor node, and later which region each definition may cover.

    ```mlir
    nest.pipeline @"blur/run" {
      nest.tensor @input = %input[%height, %width] : memref<?x?xf32>
    }
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$graph);
  let builders = [OpBuilder<(ins "FlatSymbolRefAttr":$graph), [{
    $_state.getOrAddProperties<Properties>().graph = graph;
    $_state.addRegion()->emplaceBlock();
  }]>];
  let assemblyFormat = "$graph $bodyRegion attr-dict";
}

def Nest_TensorOp : Nest_Op<"tensor", [
    AttrSizedOperandSegments, HasParent<"PipelineOp">]> {
  let summary = "Binds a tensor node to a memref";
  let description = [{
    `parameter` is the value of an integer scalar that is known before the
    pipeline starts, sign-extended. A `window` has the lower and the upper end of
    each leading dimension, and a realize is computed only within those. A
    `part` has them for all dimensions, if the memref holds only that box.
  }];
  let arguments = (ins FlatSymbolRefAttr:$node, AnyMemRef:$memref,
                       Variadic<Index>:$extents, Optional<Index>:$parameter,
                       Variadic<Index>:$window, Variadic<Index>:$part);
  let assemblyFormat = [{
    $node `=` $memref `[` $extents `]` (`holds` $parameter^)?
    (`window` `[` $window^ `]`)? (`part` `[` $part^ `]`)? attr-dict
    `:` type($memref)
  }];
  let hasVerifier = 1;
}

def Nest_LimitOp : Nest_Op<"limit", [
    SameVariadicOperandSize, HasParent<"PipelineOp">]> {
  let summary = "The region of a stage or an update when computed at root";
  let description = [{
    Computing any part of it reads no tensor out of bounds. No schedule computes
    anything outside it.

    ```mlir
    nest.limit @rows [%c0 to %height, %c0 to %width] if %needed
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$definition, Variadic<Index>:$lower,
                       Variadic<Index>:$upper, Index:$condition);
  let assemblyFormat = [{
    $definition custom<Ranges>($lower, $upper) `if` $condition attr-dict
  }];
}

def Nest_SavepointOp : Nest_Op<"savepoint"> {
  let summary = "Whether the run got this far without a failure";
  let results = (outs I1:$reached);
  let assemblyFormat = "attr-dict";
}

def Nest_FailedSinceOp : Nest_Op<"failed_since"> {
  let summary = "Whether the run has failed after a savepoint";
  let description = [{
    An `scf.if` on the result is the one thing that runs after a failure.
  }];
  let arguments = (ins I1:$savepoint);
  let results = (outs I1:$failed);
  let assemblyFormat = "$savepoint attr-dict";
}

def Nest_FlopsOp : Nest_Op<"flops"> {
  let summary = "The floating-point work of a stage or an update at root";
  let arguments = (ins StrAttr:$definition, Index:$count);
  let assemblyFormat = "$definition $count attr-dict";
}

def Nest_CheckOp : Nest_Op<"check"> {
  let summary = "Fails the run unless a condition is true";
  let description = [{
    After a failure, nothing further is computed and the entry returns `status`.
    A `deferred` check lets the loops around it finish, which costs less; the
    code after it must be safe either way. `numbers` go between the strings of
    `message`, and `note` is a name location with a note's text.

    ```mlir
    nest.check %fits else 1 ["'input' has ", " rows"](%height)
    ```
  }];
  let arguments = (ins I1:$condition, I32Attr:$status, StrArrayAttr:$message,
                       Variadic<Index>:$numbers, UnitAttr:$deferred,
                       OptionalAttr<LocationAttr>:$note);
  let assemblyFormat = [{
    (`deferred` $deferred^)? $condition `else` $status $message
    `` `(` $numbers `)` attr-dict
  }];
  let hasVerifier = 1;
}

def Nest_PrintOp : Nest_Op<"print"> {
  let summary = "Writes a line to standard error";
  let description = [{
    The message and its numbers are as in `#nest.failure`.
  }];
  let arguments = (ins StrArrayAttr:$message, Variadic<Index>:$numbers);
  let assemblyFormat = "$message `` `(` $numbers `)` attr-dict";
  let hasVerifier = 1;
}

def Nest_ExternOp : Nest_Op<"extern", [AttrSizedOperandSegments]> {
  let summary = "Calls the C function of an extern stage";
  let description = [{
    The memrefs are dense. For each, `origins` has the coordinates of its first
    element, and `types` its `weft_type`.
  }];
  let arguments = (ins StrAttr:$function,
                       Arg<Variadic<AnyMemRef>, "", [MemRead]>:$inputs,
                       Arg<Variadic<AnyMemRef>, "", [MemWrite]>:$outputs,
                       Variadic<Index>:$origins, DenseI32ArrayAttr:$types);
  let results = (outs I32:$status);
  let assemblyFormat = [{
    $function (`reads` `(` $inputs^ `:` type($inputs) `)`)?
    `writes` `(` $outputs `:` type($outputs) `)` `at` `[` $origins `]` attr-dict
  }];
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

def Nest_ForOp : Nest_BlockOp<"for", [
    RecursiveMemoryEffects,
    DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmBlockArgumentNames"]>
  ]> {
  let summary = "A loop of the schedule, with step 1";
  let description = [{
    `owner` is the stage or update whose schedule named the loop. With
    `round_up`, a vector loop may run its surplus lanes where they do no harm.
    In the first `warm_up` iterations, only sliding producers run.
    `max_extent` remembers a bound on the number of iterations, which may be
    too hard to prove again once the ends have been simplified.

    A `gpu_blocks` loop runs along the grid's `axis`, where 0 is x. Iteration
    `i` of a `gpu_threads` loop belongs to the threads for which
    `id / id_stride % id_count` is `i`.

    ```mlir
    nest.for parallel %yo = %c0 to %strips {
    } {loop_name = "yo", owner = "cols"}
    ```
  }];
  let arguments = (ins Nest_LoopKind:$kind, Index:$lower, Index:$upper,
                       DefaultValuedStrAttr<StrAttr, "">:$owner,
                       DefaultValuedStrAttr<StrAttr, "">:$loop_name,
                       UnitAttr:$round_up,
                       DefaultValuedAttr<I64Attr, "0">:$warm_up,
                       DefaultValuedAttr<I64Attr, "0">:$axis,
                       DefaultValuedAttr<I64Attr, "0">:$id_stride,
                       DefaultValuedAttr<I64Attr, "0">:$id_count,
                       OptionalAttr<I64Attr>:$max_extent);
  let builders = [
    OpBuilder<(ins "LoopKind":$kind, "Value":$lower, "Value":$upper,
                   CArg<"StringRef", "{}">:$owner,
                   CArg<"StringRef", "{}">:$loopName)>
  ];
  let extraClassDeclaration = [{
    BlockArgument getVariable() { return getBody()->getArgument(0); }
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def Nest_ProduceOp : Nest_BlockOp<"produce", [NoRegionArguments]> {
  let summary = "The loops of one fused group";
  let description = [{
    The `nest.region` ops since the previous `nest.produce` in the block say
    which points it computes. One at the top of an entry outlives them, and
    becomes a kernel.
  }];
  let builders = [OpBuilder<(ins), [{ $_state.addRegion()->emplaceBlock(); }]>];
  let assemblyFormat = "$bodyRegion attr-dict";
}

def Nest_RegionOp : Nest_Op<"region", [
    SameVariadicOperandSize, Nest_NamesResults,
    TypesMatchWith<"one bound per dimension and end", "buffer", "bounds",
      "::llvm::SmallVector<::mlir::Type>("
      "2 * ::llvm::cast<BufferType>($_self).getRank(), "
      "::mlir::IndexType::get($_ctxt))", "::llvm::equal">]> {
  let summary = "The points that a stage or an update computes here";
  let description = [{
    The results repeat the first box: its condition, then the lower and the
    upper end of each dimension. Loops use the results, so that a pass can
    change the region in one place.

    The box starts out as the `nest.limit` that follows `within`, and never
    leaves it. Dimensions in `fixed` keep the limit's range. `impure` lists the
    dimensions in which an update has no pure variable.

    ```mlir
    %needed, %bounds:2 = nest.region "rows" of %rows [%y to %end] if %c0
        within [%c0 to %height] if %any : <1, f32>
    ```
  }];
  let arguments = (ins StrAttr:$definition, Nest_BufferType:$buffer,
                       Variadic<Index>:$lower, Variadic<Index>:$upper,
                       Index:$condition,
                       Variadic<Index>:$limit_lower,
                       Variadic<Index>:$limit_upper, Index:$limit_condition,
                       DefaultValuedAttr<DenseI32ArrayAttr, "{}">:$fixed,
                       DefaultValuedAttr<DenseI32ArrayAttr, "{}">:$impure);
  let results = (outs Index:$needed, Variadic<Index>:$bounds);
  let assemblyFormat = [{
    $definition `of` $buffer custom<Ranges>($lower, $upper) `if` $condition
    `within` custom<Ranges>($limit_lower, $limit_upper) `if` $limit_condition
    attr-dict `:` type($buffer)
  }];
  let extraClassDeclaration = [{
    /// The operand that a result repeats.
    Value getSource(OpResult result);

    /// The loops that compute the region.
    ProduceOp getProduce();
  }];
  let hasVerifier = 1;
}

def Nest_AssumeOp : Nest_Op<"assume", [Pure]> {
  let summary = "An index that is known to lie in a range";
  let description = [{
    Tells bounds inference what it could not see, or only loosely: the range of
    a coordinate, or of a subscript that depends on data.
  }];
  let arguments = (ins Index:$value, Index:$lower, Index:$upper);
  let results = (outs Index:$result);
  let assemblyFormat = "$value `in` $lower `to` $upper attr-dict";
}

//===----------------------------------------------------------------------===//
// Storage
//===----------------------------------------------------------------------===//

def Nest_StorageOp : Nest_Op<"storage", [
    AttrSizedOperandSegments, Nest_NamesResults]> {
  let summary = "Room for a box of a stage's points";
  let description = [{
    It lasts to the end of the block. `order` lists the dimensions from the
    outermost in memory. For each dimension, `alignments` rounds the extent up,
    and a nonzero entry of `folds` keeps only that many coordinates, cyclically.
    One of `splits` is the size of a block, whose positions go innermost.
    `hoist` is the number of enclosing loops to allocate outside of. With `in`,
    the points go straight into a tensor, which starts at `origin` or at 0.

    ```mlir
    %rows = nest.storage "rows" [%top to %bottom] if %needed {
      dimensions = ["y"], folds = array<i64: 4>} : <1, f32>
    ```
  }];
  let arguments = (ins StrAttr:$stage, Variadic<Index>:$lower,
                       Variadic<Index>:$upper, Index:$condition,
                       Optional<AnyMemRef>:$tensor, Variadic<Index>:$origin,
                       StrArrayAttr:$dimensions,
                       OptionalAttr<DenseI64ArrayAttr>:$order,
                       OptionalAttr<DenseI64ArrayAttr>:$alignments,
                       OptionalAttr<DenseI64ArrayAttr>:$folds,
                       OptionalAttr<DenseI64ArrayAttr>:$splits,
                       OptionalAttr<Nest_Memory>:$memory,
                       DefaultValuedAttr<I32Attr, "0">:$hoist);
  let results = (outs Nest_BufferType:$buffer);
  let assemblyFormat = [{
    $stage custom<Ranges>($lower, $upper) `if` $condition
    (`in` $tensor^ `:` type($tensor))? (`origin` `[` $origin^ `]`)? attr-dict
    `:` type($buffer)
  }];
  let extraClassDeclaration = [{
    unsigned getRank() { return getType().getRank(); }
    int64_t getFold(unsigned dim) {
      return getFolds() ? (*getFolds())[dim] : 0;
    }
    int64_t getSplit(unsigned dim) {
      return getSplits() ? (*getSplits())[dim] : 0;
    }
    StringRef getDimensionName(unsigned dim) {
      return cast<StringAttr>(getDimensions()[dim]);
    }
  }];
  let hasVerifier = 1;
}

def Nest_AllocOp : Nest_Op<"alloc", [Nest_NamesResults]> {
  let summary = "A dense memref whose allocation may fail the run";
  let description = [{
    It lasts to its last use in the block. `stage` names it in messages. In
    `shared` memory each block of a kernel has its own copy, and in `registers`
    each thread, wherever the op stands.

    `lasting` memory is a static number of bytes at the top of an entry, of which
    the first line belongs to the runtime. Its first byte starts as 0. Once a run
    has set that byte, later runs get the same contents, and write them only if
    the runtime has cleared it again.
  }];
  let arguments = (ins StrAttr:$stage, Variadic<Index>:$dynamic_extents,
                       OptionalAttr<Nest_Memory>:$memory);
  let results = (outs Res<AnyMemRef, "", [MemAlloc]>:$memref);
  let assemblyFormat = [{
    $stage `(` $dynamic_extents `)` attr-dict `:` type($memref)
  }];
  let hasVerifier = 1;
}

class Nest_HasValueTypes<string values> : TypesMatchWith<
    "the values have the buffer's types", "buffer", values,
    "::llvm::cast<BufferType>($_self).getValueTypes()", "::llvm::equal">;

def Nest_LoadOp : Nest_Op<"load", [Nest_HasValueTypes<"values">]> {
  let summary = "Reads a point of a stage";
  let arguments = (ins Arg<Nest_BufferType, "", [MemRead]>:$buffer,
                       Variadic<Index>:$indices);
  let results = (outs Variadic<AnyType>:$values);
  let assemblyFormat = "$buffer `[` $indices `]` attr-dict `:` type($buffer)";
  let hasVerifier = 1;
}

def Nest_StoreOp : Nest_Op<"store", [
    AttrSizedOperandSegments, Nest_HasValueTypes<"values">]> {
  let summary = "Writes a point of a stage";
  let description = [{
    With `combiners`, one `arith` atomic kind per value, each value is combined
    with the stored one, as by `nest.accumulate`. With `stream`, the store
    bypasses the caches where it can.
  }];
  let arguments = (ins StrAttr:$definition, Variadic<AnyType>:$values,
                       Arg<Nest_BufferType, "", [MemRead, MemWrite]>:$buffer,
                       Variadic<Index>:$indices,
                       OptionalAttr<TypedArrayAttrBase<AtomicRMWKindAttr,
                                                       "kinds">>:$combiners,
                       UnitAttr:$atomic, UnitAttr:$stream);
  let assemblyFormat = [{
    $definition $values `into` $buffer `[` $indices `]` attr-dict
    `:` type($buffer)
  }];
  let hasVerifier = 1;
}

def Nest_AccumulateOp : Nest_Op<"accumulate", [
    IsolatedFromAbove, SingleBlock,
    TypesMatchWith<"the value has the element type", "memref", "value",
                   "::llvm::cast<::mlir::MemRefType>($_self).getElementType()">
  ]> {
  let summary = "Combines a value with an element, in any order";
  let description = [{
    Lanes of a vector loop may name the same element. Threads may too if the op
    is `atomic`. The body spells out `kind`: it takes the element and the value,
    and yields the new element.
  }];
  let regions = (region SizedRegion<1>:$bodyRegion);
  let skipDefaultBuilders = 1;
  let builders = [
    OpBuilder<(ins "::mlir::arith::AtomicRMWKind":$kind, "Value":$value,
                   "Value":$memref, "ValueRange":$indices, "bool":$atomic)>
  ];
  let arguments = (ins AtomicRMWKindAttr:$kind, AnyType:$value,
                       Arg<AnyMemRef, "", [MemRead, MemWrite]>:$memref,
                       Variadic<Index>:$indices, UnitAttr:$atomic);
  let assemblyFormat = [{
    (`atomic` $atomic^)? $kind $value `into` $memref `[` $indices `]` attr-dict
    `:` type($memref) $bodyRegion
  }];
  let hasVerifier = 1;
}

def Nest_YieldOp : Nest_Op<"yield", [
    Pure, Terminator, HasParent<"AccumulateOp">]> {
  let summary = "Ends the body of a `nest.accumulate`";
  let arguments = (ins AnyType:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def Nest_PrefetchOp : Nest_Op<"prefetch", [SameVariadicOperandSize]> {
  let summary = "Asks the caches for a box of a stage or a tensor";
  let description = [{
    Bounds inference narrows the box to what the enclosing loop reads
    `distance` iterations later, and sets `distance` to 0.
  }];
  let arguments = (ins Nest_BufferOrMemRef:$source, Variadic<Index>:$lower,
                       Variadic<Index>:$upper, I64Attr:$distance);
  let assemblyFormat = [{
    $source custom<Ranges>($lower, $upper) `ahead` $distance attr-dict
    `:` type($source)
  }];
  let hasVerifier = 1;
}

#endif // WEFT_DIALECT_NEST_NESTOPS_TD
