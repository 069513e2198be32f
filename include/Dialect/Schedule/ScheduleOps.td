//===- ScheduleOps.td - Schedules and their directives --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_DIALECT_SCHEDULE_SCHEDULEOPS_TD
#define WEFT_DIALECT_SCHEDULE_SCHEDULEOPS_TD

include "Dialect/Graph/GraphBase.td"
include "Dialect/Schedule/ScheduleBase.td"

class Schedule_Op<string mnemonic, list<Trait> traits = []>
    : Op<Schedule_Dialect, mnemonic, traits>;

// The op's region holds blocks and rewrites, as that of `schedule.def` does.
def Schedule_HoldsSchedule : NativeOpTrait<"HoldsSchedule"> {
  let cppNamespace = "::mlir::weft::schedule";
}

def Schedule_TopLevel : PredOpTrait<"its parent is a 'schedule.def'",
    CPred<"$_op.getParentOp() && $_op.getParentOp()->hasTrait<HoldsSchedule>()">>;

class Schedule_Container<string mnemonic, Trait parent,
                         list<Trait> traits = []>
    : Schedule_Op<mnemonic,
                  [parent, NoRegionArguments, NoTerminator, SingleBlock] # traits> {
  let regions = (region SizedRegion<1>:$bodyRegion);
  let hasRegionVerifier = 1;
}

class Schedule_Directive<string mnemonic>
    : Schedule_Op<mnemonic, [HasParent<"StageOp">]>;

// A directive that may also stand in a specialization.
class Schedule_LoopDirective<string mnemonic>
    : Schedule_Op<mnemonic, [ParentOneOf<["StageOp", "SpecializeOp"]>]>;

// Makes a loop parallel, vectorized or unrolled, after an optional split.
class Schedule_LoopKindDirective<string mnemonic>
    : Schedule_LoopDirective<mnemonic> {
  let arguments = (ins Graph_LoopNameAttr:$loop,
                       OptionalAttr<Schedule_FactorAttr>:$factor,
                       OptionalAttr<Schedule_Tail>:$tail);
  let assemblyFormat = [{
    custom<LoopName>($loop) (`by` custom<Factor>($factor)^)? (`tail` $tail^)?
    attr-dict
  }];
  let hasVerifier = 1;
}

class Schedule_FlagDirective<string mnemonic> : Schedule_Directive<mnemonic> {
  let assemblyFormat = "attr-dict";
}

// Names a loop of another stage or update.
class Schedule_LevelDirective<string mnemonic> : Schedule_Directive<mnemonic> {
  let arguments = (ins FlatSymbolRefAttr:$consumer, Graph_LoopNameAttr:$loop);
  let assemblyFormat = "$consumer custom<LoopName>($loop) attr-dict";
}

class Schedule_DimensionDirective<string mnemonic>
    : Schedule_Directive<mnemonic> {
  let arguments = (ins Graph_LoopNameAttr:$dimension,
                       Schedule_FactorAttr:$factor);
  let assemblyFormat = [{
    custom<LoopName>($dimension) `by` custom<Factor>($factor) attr-dict
  }];
}

class Schedule_GpuDirective<string mnemonic> : Schedule_Directive<mnemonic> {
  let arguments = (ins Graph_LoopNameArrayAttr:$loops);
  let assemblyFormat = "custom<LoopNames>($loops) attr-dict";
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Structure
//===----------------------------------------------------------------------===//

def Schedule_ScheduleOp
    : Schedule_Container<"def", HasParent<"::mlir::ModuleOp">,
                         [Schedule_HoldsSchedule]> {
  let summary = "One way to compute a graph";
  let description = [{
    A schedule holds one block for each stage, pad or update that it mentions. A
    stage with no placement is inlined, unless it has updates or is realized:
    then it is computed at root.

    The name belongs to the graph, so two graphs can each have a `@fast`. The
    names `none` and `auto` are reserved for the schedules that the compiler
    writes, which are marked `generated`.

    ```mlir
    schedule.def @fast for @blur {
      schedule.stage @rows {
        schedule.compute_root
      }
    }
    ```
  }];
  let arguments = (ins SymbolNameAttr:$name,
                       FlatSymbolRefAttr:$graph,
                       UnitAttr:$generated);
  let assemblyFormat = [{
    $name `for` $graph (`generated` $generated^)? attr-dict-with-keyword
    $bodyRegion
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    static constexpr llvm::StringLiteral noneName = "none";
    static constexpr llvm::StringLiteral autoName = "auto";
  }];
}

def Schedule_StageOp : Schedule_Container<"stage", Schedule_TopLevel> {
  let summary = "The directives for one stage, pad or update";
  let description = [{
    The directives apply in order.

    ```mlir
    schedule.stage @rows {
      schedule.split y into yo, yi by 32
      schedule.parallel yo
    }
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$stage);
  let assemblyFormat = "$stage attr-dict-with-keyword $bodyRegion";
  let skipDefaultBuilders = 1;
  let builders = [
    OpBuilder<(ins "FlatSymbolRefAttr":$stage), [{
      $_state.getOrAddProperties<Properties>().stage = stage;
      $_state.addRegion()->emplaceBlock();
    }]>
  ];
}

def Schedule_AutoOp : Schedule_Op<"auto", [Schedule_TopLevel]> {
  let summary = "Leaves the other stages to the automatic scheduler";
  let description = [{
    Each stage that has no block, and none for an update, is scheduled
    automatically instead of being inlined. The other blocks stay as they are.

    ```mlir
    schedule.def @mostly_automatic for @blur {
      schedule.stage @rows {
        schedule.compute_inline
      }
      schedule.auto
    }
    ```
  }];
  let assemblyFormat = "attr-dict";
}

def Schedule_WinogradOp : Schedule_Op<"winograd", [Schedule_TopLevel]> {
  let summary = "Computes a 3x3 convolution with fewer multiplications";
  let description = [{
    Replaces `update`, the only one of its stage `@s`, by Winograd's algorithm
    for tiles of 2 by 2 or 4 by 4 points. That changes roundings, so the sum must
    allow regrouping. The stride is 1, and the height and the width are static.

    The new stages can be scheduled like any other. `@s_filter`, `@s_rows` and
    `@s_tiles` transform the operands, and `@s_sums` with `@s_sums_update`
    multiplies them. `@s_products` copies those sums, `@s_columns` and `@s_blocks`
    transform them back, and `@s` adds the result to its own definition.

    ```mlir
    schedule.winograd @conv_update by 4
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$update, I64Attr:$size);
  let assemblyFormat = "$update `by` $size attr-dict";
  let hasVerifier = 1;
}

def Schedule_FoldNormOp : Schedule_Op<"fold_norm", [Schedule_TopLevel]> {
  let summary = "Moves a norm after a sum of products into its weights";
  let description = [{
    `update`, the only one of its stage `@s`, adds products with constant
    weights, and may be regrouped. The *norm* is the chain of additions,
    subtractions, multiplications and divisions that alone reads `@s`, point by
    point, with constants for each channel. Its stages remain, without those ops.

    The new stage `@s_weights` holds the weights times `@s_scale`, and `@s`
    starts from `@s_shift`. That changes roundings.

    ```mlir
    schedule.fold_norm @conv_update
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$update);
  let assemblyFormat = "$update attr-dict";
}

def Schedule_DotOp : Schedule_Op<"dot", [Schedule_TopLevel]> {
  let summary = "Multiplies narrow integers several at a time";
  let description = [{
    `update`, the first of its stage `@s`, adds products of two narrow reads to
    an `i32`. Each read may have a zero point. The new stages `@s_left` and
    `@s_right` pack them along the longest reduction loop, as two `i16` or as
    four of `i8` and `ui8` in each `i32`. The update keeps its name and its loops,
    but that loop now counts words. The result is exact.

    Where a factor has a zero point, or fits its type only when shifted, `@s`
    makes up for it with the sums of the other: `@s_left_sums` or
    `@s_right_sums`, each with an update whose name adds `_update`.

    ```mlir
    schedule.dot @product_update as ui8, i8
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$update,
                       TypeAttrOf<AnyInteger>:$left,
                       TypeAttrOf<AnyInteger>:$right);
  let assemblyFormat = "$update `as` $left `,` $right attr-dict";
  let hasVerifier = 1;
}

def Schedule_ExpandOp : Schedule_Op<"expand", [Schedule_TopLevel]> {
  let summary = "Writes out a short reduction in its stage";
  let description = [{
    `update` is the only one of its stage, revises each point from that point
    alone, and has static reduction loops. Its iterations become part of the
    stage's own definition, in the same order, so the stage can be inlined,
    shifted and fused like any other.

    ```mlir
    schedule.expand @taps
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$update);
  let assemblyFormat = "$update attr-dict";
}

def Schedule_CascadeOp : Schedule_Op<"cascade", [Schedule_TopLevel]> {
  let summary = "Reduces a sliding window from smaller windows";
  let description = [{
    `update`, the only one of its stage `@s`, is associative and commutative.
    Each of its reduction loops is static, and occurs only added to one pure
    loop. The new stage `@s_0` holds the terms. Each of `@s_1`, `@s_2` and so on
    combines a few points of the one before, along one dimension, and `@s` adds
    the last to its own definition. The work grows with the logarithm of each
    width.

    ```mlir
    schedule.cascade @window
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$update);
  let assemblyFormat = "$update attr-dict";
}

def Schedule_WavefrontOp : Schedule_Op<"wavefront", [Schedule_TopLevel]> {
  let summary = "Runs a recurrence along its diagonals";
  let description = [{
    The last two reduction loops of `update` run over the rows and the columns
    of its stage `@s`, which it reads at constant distances. They become
    `diagonal` and `lane`, and the lanes of a diagonal are independent.

    With `tiles`, a number of rows and one of columns, the loops are `wave`,
    `block`, `diagonal` and `lane`. The blocks of a wave are independent too.

    Without `tiles`, if only the last few rows or columns are needed, no others
    are kept. The update then fills the new stage `@s_front`, and `@s_start` has
    the values from before it.

    ```mlir
    schedule.wavefront @align
    schedule.wavefront @sweep tiles [16, 256]
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$update,
                       OptionalAttr<DenseI64ArrayAttr>:$tiles);
  let assemblyFormat = "$update (`tiles` $tiles^)? attr-dict";
}

def Schedule_TileStepsOp
    : Schedule_Op<"tile_steps", [Schedule_TopLevel]> {
  let summary = "Runs several steps of a loop on one tile before the next";
  let description = [{
    `tiles` has a size for each of the first few dimensions of the tensors in the
    loop. Along those, a point may need only points at a bounded distance, also
    through a pad of any mode. The loop has `steps` and no `until`.

    The tiles lean back from step to step, so no point is computed twice. The
    stages keep their own loops, which cover one tile. `by 1` turns the tiling
    off, and needs no `tiles`.

    ```mlir
    schedule.tile_steps @final by 8 tiles [32]
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$loop, I64Attr:$steps,
                       OptionalAttr<DenseI64ArrayAttr>:$tiles);
  let assemblyFormat = "$loop `by` $steps (`tiles` $tiles^)? attr-dict";
}

def Schedule_OrderOp : Schedule_Op<"order", [Schedule_TopLevel]> {
  let summary = "Internal: the order in which stages are computed";
  let description = [{
    Lists the fused groups, producers first, and the members of each in the
    order in which they run.

    ```mlir
    schedule.order [[@rows], [@dx, @dy]]
    ```
  }];
  let arguments = (ins TypedArrayAttrBase<FlatSymbolRefArrayAttr,
                                          "array of groups">:$groups);
  let assemblyFormat = "$groups attr-dict";
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

def Schedule_SplitOp : Schedule_LoopDirective<"split"> {
  let summary = "Divides a loop into an outer and an inner loop";
  let description = [{
    The inner loop runs `factor` times. Either new name may reuse the old one.
    If the factor does not divide the extent, `guard` skips the surplus
    iterations. `shift` moves the last tile back, and `round_up` lets a vector's
    surplus lanes run where they touch only Weft's own storage. No tail demands
    anything of the tensors. Without one, the compiler picks `guard`, or `shift`
    for vectors that the target cannot mask.

    ```mlir
    schedule.split x into xo, xi by 16 tail guard
    ```
  }];
  let arguments = (ins Graph_LoopNameAttr:$loop,
                       Graph_LoopNameAttr:$outer,
                       Graph_LoopNameAttr:$inner,
                       Schedule_FactorAttr:$factor,
                       OptionalAttr<Schedule_Tail>:$tail);
  let assemblyFormat = [{
    custom<LoopName>($loop) `into` custom<LoopName>($outer) `,`
    custom<LoopName>($inner) `by` custom<Factor>($factor) (`tail` $tail^)?
    attr-dict
  }];
  let hasVerifier = 1;
}

def Schedule_TileOp : Schedule_LoopDirective<"tile"> {
  let summary = "Splits several loops and orders the results";
  let description = [{
    After `into` come the outer loops, then the inner ones, and the loops end up
    in that order.

    ```mlir
    schedule.tile y, x into yo, xo, yi, xi by 8, 64
    ```
  }];
  let arguments = (ins Graph_LoopNameArrayAttr:$loops,
                       Graph_LoopNameArrayAttr:$result_loops,
                       Schedule_FactorArrayAttr:$factors,
                       OptionalAttr<Schedule_Tail>:$tail);
  let assemblyFormat = [{
    custom<LoopNames>($loops) `into` custom<LoopNames>($result_loops) `by`
    custom<Factors>($factors) (`tail` $tail^)? attr-dict
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    ArrayRef<Attribute> getOuterLoops() {
      return getResultLoops().getValue().take_front(getLoops().size());
    }
    ArrayRef<Attribute> getInnerLoops() {
      return getResultLoops().getValue().drop_front(getLoops().size());
    }
  }];
}

def Schedule_FuseOp : Schedule_LoopDirective<"fuse"> {
  let summary = "Makes one loop of two";
  let description = [{
    The loops are adjacent, and the outer is named first. A pure loop fused with
    a reduction loop is a reduction loop.

    ```mlir
    schedule.fuse yo, xo into t
    ```
  }];
  let arguments = (ins Graph_LoopNameAttr:$outer,
                       Graph_LoopNameAttr:$inner,
                       Graph_LoopNameAttr:$fused);
  let assemblyFormat = [{
    custom<LoopName>($outer) `,` custom<LoopName>($inner) `into`
    custom<LoopName>($fused) attr-dict
  }];
  let hasVerifier = 1;
}

def Schedule_ReorderOp : Schedule_LoopDirective<"reorder"> {
  let summary = "Permutes loops among the positions that they hold";
  let description = [{
    Reduction loops may change their relative order only if the update is
    associative and commutative.

    ```mlir
    schedule.reorder y, c, x
    ```
  }];
  let arguments = (ins Graph_LoopNameArrayAttr:$loops);
  let assemblyFormat = "custom<LoopNames>($loops) attr-dict";
  let hasVerifier = 1;
}

def Schedule_ParallelOp : Schedule_LoopKindDirective<"parallel"> {
  let summary = "Runs the iterations of a loop on several threads";
  let description = [{
    With `by`, the loop is split first; the outer loop keeps the name and is the
    parallel one.

    ```mlir
    schedule.parallel y by 8
    ```
  }];
}

def Schedule_VectorizeOp : Schedule_LoopKindDirective<"vectorize"> {
  let summary = "Runs the iterations of a loop in vector lanes";
  let description = [{
    With `by`, the loop is split first; the outer loop keeps the name and the
    inner one is vectorized. Without it, the extent needs a constant bound.

    ```mlir
    schedule.vectorize x by native tail shift
    ```
  }];
}

def Schedule_UnrollOp : Schedule_LoopKindDirective<"unroll"> {
  let summary = "Repeats a loop's body for each iteration";
  let description = [{
    With `by`, the loop is split first; the outer loop keeps the name and the
    inner one is unrolled. Without it, the extent needs a constant bound.

    ```mlir
    schedule.unroll c
    ```
  }];
}

def Schedule_GpuBlocksOp : Schedule_GpuDirective<"gpu_blocks"> {
  let summary = "Maps up to three loops onto a GPU's grid";
  let description = [{
    The loops must be adjacent, and everything inside them is one kernel. The
    innermost becomes the grid's x. The CPU target refuses this directive.

    ```mlir
    schedule.gpu_blocks yo, xo
    ```
  }];
}

def Schedule_GpuSingleBlockOp : Schedule_Directive<"gpu_single_block"> {
  let summary = "Makes all loops one kernel of one block";
  let description = [{
    It adds an outermost `gpu_blocks` loop of one iteration, with this name. So
    a scalar, a scan or the end of a reduction can stay on the device. Without
    `gpu_threads`, one thread runs it.

    ```mlir
    schedule.gpu_single_block b
    ```
  }];
  let arguments = (ins Graph_LoopNameAttr:$loop);
  let assemblyFormat = "custom<LoopName>($loop) attr-dict";
}

def Schedule_GpuThreadsOp : Schedule_GpuDirective<"gpu_threads"> {
  let summary = "Maps up to three loops onto the threads of a GPU block";
  let description = [{
    The loops must be adjacent, lie inside `gpu_blocks` loops, and have constant
    bounds on their extents, with a product of at most 1,024. Neighbouring
    threads run neighbouring iterations of the innermost.

    ```mlir
    schedule.gpu_threads yi, xi
    ```
  }];
}

def Schedule_TensorCoresOp : Schedule_GpuDirective<"tensor_cores"> {
  let summary = "Gives a tile of a product to a block's tensor cores";
  let description = [{
    It names the innermost loops: rows, columns and terms. They lie inside
    `gpu_blocks` loops and no `gpu_threads`, and have constant bounds. The update
    must add products of `f16`, `bf16` or 8-bit integers, in any order.

    With only rows and columns, each point goes to the thread that would hold
    its sum. A stage and its consumer need that for `store_in registers`.

    ```mlir
    schedule.tensor_cores i, j, k
    ```
  }];
}

def Schedule_AtomicOp : Schedule_FlagDirective<"atomic"> {
  let summary = "Lets iterations of an update race for a point";
  let description = [{
    An update that stores `f[s] = op(f[s], g)`, where `op` is commutative and
    associative, may then be parallel or vectorized over its reduction loops.

    ```mlir
    schedule.atomic
    ```
  }];
}

def Schedule_SpecializeOp
    : Schedule_Container<"specialize", HasParent<"StageOp">> {
  let summary = "Compiles a separate version for when a condition holds";
  let description = [{
    The condition compares extents with `==`, `<>` (not equal), `<`, `<=`, `>`
    and `>=`, joined by `and`. The first specialization whose condition holds
    runs. Its loop directives apply after the block's others, and may change
    only loops inside the innermost loop that is a compute, store, hoist or fuse
    level or has a prefetch.

    ```mlir
    schedule.specialize dim(@input, 1) >= 16 and value(@step) == 1 {
      schedule.vectorize x by 16
    }
    ```
  }];
  let arguments = (ins Schedule_ConditionArrayAttr:$conditions);
  let assemblyFormat = [{
    custom<Conditions>($conditions) attr-dict-with-keyword ``
    custom<OptionalBody>($bodyRegion)
  }];
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Placement
//===----------------------------------------------------------------------===//

def Schedule_ComputeRootOp : Schedule_FlagDirective<"compute_root"> {
  let summary = "Computes the stage once, outside all loops";
  let description = [{
    The whole region that the run needs is computed before the stage's first
    consumer starts.

    ```mlir
    schedule.compute_root
    ```
  }];
}

def Schedule_ComputeInlineOp : Schedule_FlagDirective<"compute_inline"> {
  let summary = "Computes each value where it is read";
  let description = [{
    The stage has no loops and no storage. It must have no updates and not be
    realized.

    ```mlir
    schedule.compute_inline
    ```
  }];
}

def Schedule_ComputeAtOp : Schedule_LevelDirective<"compute_at"> {
  let summary = "Computes the stage inside a loop of a consumer";
  let description = [{
    Each iteration computes the region that it needs. The loop belongs to a
    stage or an update, and must enclose every use.

    ```mlir
    schedule.compute_at @cols yi
    ```
  }];
}

def Schedule_StoreRootOp : Schedule_FlagDirective<"store_root"> {
  let summary = "Stores the stage outside all loops";
  let description = [{
    Like `schedule.store_at`, with the outermost level.

    ```mlir
    schedule.store_root
    ```
  }];
}

def Schedule_StoreAtOp : Schedule_LevelDirective<"store_at"> {
  let summary = "Stores the stage inside a loop of a consumer";
  let description = [{
    The storage level encloses the compute level, with only serial loops between
    them. Over those loops the window slides, so that values are reused, and
    storage folds.

    ```mlir
    schedule.store_at @cols yo
    ```
  }];
}

def Schedule_HoistStorageOp : Schedule_LevelDirective<"hoist_storage"> {
  let summary = "Moves the stage's allocation out to a loop";
  let description = [{
    The memory is reused, but the values in it are not.

    ```mlir
    schedule.hoist_storage @cols yo
    ```
  }];
}

def Schedule_ComputeWithOp : Schedule_Directive<"compute_with"> {
  let summary = "Shares another stage's outer loops";
  let description = [{
    The loops from the outermost down to `loop`, which is a loop of `other`,
    match by position, in number and kind. The stages are independent and have
    one compute level. By default equal loop values run together; `start` and
    `end` line up the first or the last iterations.

    ```mlir
    schedule.compute_with @dx y align start
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$other,
                       Graph_LoopNameAttr:$loop,
                       DefaultValuedAttr<Schedule_Alignment,
                                         "Alignment::None">:$alignment);
  let assemblyFormat = [{
    $other custom<LoopName>($loop) (`align` $alignment^)? attr-dict
  }];
}

//===----------------------------------------------------------------------===//
// Storage
//===----------------------------------------------------------------------===//

def Schedule_BoundOp : Schedule_Directive<"bound"> {
  let summary = "Fixes the range of a dimension that is computed";
  let description = [{
    The range is half-open. It is an error if the run needs more.

    ```mlir
    schedule.bound c = 0 to 3
    ```
  }];
  let arguments = (ins Graph_LoopNameAttr:$dimension,
                       Graph_ExtentAttr:$lower,
                       Graph_ExtentAttr:$upper);
  let assemblyFormat = [{
    custom<LoopName>($dimension) `=` custom<Extent>($lower) `to`
    custom<Extent>($upper) attr-dict
  }];
}

def Schedule_FoldStorageOp : Schedule_DimensionDirective<"fold_storage"> {
  let summary = "Stores a dimension in a ring of `factor` entries";
  let description = [{
    It is an error if more entries are live at once.

    ```mlir
    schedule.fold_storage y by 4
    ```
  }];
}

def Schedule_AlignStorageOp : Schedule_DimensionDirective<"align_storage"> {
  let summary = "Rounds the stored extent of a dimension up";
  let description = [{
    The extent becomes a multiple of `factor`.

    ```mlir
    schedule.align_storage x by 16
    ```
  }];
}

def Schedule_SplitStorageOp : Schedule_DimensionDirective<"split_storage"> {
  let summary = "Stores a dimension in blocks of `factor` entries";
  let description = [{
    The block's number keeps the dimension's place in memory, and the position
    in the block becomes the innermost dimension. Blocks count from the start of
    the stored region. Loops are fastest if their tiles start where blocks do.

    ```mlir
    schedule.split_storage x by 16
    ```
  }];
}

def Schedule_ReorderStorageOp : Schedule_Directive<"reorder_storage"> {
  let summary = "Permutes dimensions in memory";
  let description = [{
    The last dimension listed varies fastest.

    ```mlir
    schedule.reorder_storage y, c, x
    ```
  }];
  let arguments = (ins Graph_LoopNameArrayAttr:$dimensions);
  let assemblyFormat = "custom<LoopNames>($dimensions) attr-dict";
  let hasVerifier = 1;
}

def Schedule_StoreInOp : Schedule_Directive<"store_in"> {
  let summary = "Puts the storage on the stack, on the heap or in registers";
  let description = [{
    Without this directive, the compiler chooses by size. `registers` is for a
    stage that is stored at the block level of a GPU kernel, where it would be
    in shared memory: each thread holds the points that it alone touches.

    ```mlir
    schedule.store_in heap
    ```
  }];
  let arguments = (ins Schedule_Memory:$memory);
  let assemblyFormat = "$memory attr-dict";
}

def Schedule_StreamOp : Schedule_FlagDirective<"stream"> {
  let summary = "Stores without filling the cache";
  let description = [{
    The stores of this stage or update are nontemporal.

    ```mlir
    schedule.stream
    ```
  }];
}

def Schedule_PrefetchOp : Schedule_Directive<"prefetch"> {
  let summary = "Fetches into the cache what a later iteration reads";
  let description = [{
    In its own `loop`, the stage or update prefetches what the iteration
    `distance` ahead reads of `source`: a tensor node, or a stage stored outside
    that loop.

    ```mlir
    schedule.prefetch @input at y by 2
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$source,
                       Graph_LoopNameAttr:$loop,
                       I64Attr:$distance);
  let assemblyFormat = [{
    $source `at` custom<LoopName>($loop) `by` $distance attr-dict
  }];
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Derived stages
//===----------------------------------------------------------------------===//

def Schedule_CloneOp : Schedule_Directive<"clone"> {
  let summary = "Reads a private recomputation of a stage";
  let description = [{
    This consumer reads `derived`, a copy of the definition of `source` that can
    be scheduled like any stage.

    ```mlir
    schedule.clone @rows as @rows_again
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$source, FlatSymbolRefAttr:$derived);
  let assemblyFormat = "$source `as` $derived attr-dict";
  let extraClassDeclaration = [{
    /// The name of the copy of an update of `source`.
    FlatSymbolRefAttr getDerivedUpdateAttr(StringRef update);
  }];
}

def Schedule_CacheOp : Schedule_Directive<"cache"> {
  let summary = "Reads a staged copy of a stage or a tensor node";
  let description = [{
    This consumer reads `derived`, a stage with the given loop names that copies
    `source`.

    ```mlir
    schedule.cache @input(y, x) as @tile
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$source,
                       Graph_LoopNameArrayAttr:$loop_names,
                       FlatSymbolRefAttr:$derived);
  let assemblyFormat = [{
    $source `` custom<LoopNameTuple>($loop_names) `as` $derived attr-dict
  }];
  let hasVerifier = 1;
}

def Schedule_RFactorOp : Schedule_Directive<"rfactor"> {
  let summary = "Splits an associative update into partial results and a merge";
  let description = [{
    The stage `derived` holds one partial result for each iteration of `loop`,
    along its new outermost dimension. Its update, whose name adds `_update`,
    keeps the other reduction loops. The original update keeps its name, its
    pure loops and `loop`, and merges.

    ```mlir
    schedule.rfactor ko as @partial(u)
    ```
  }];
  let arguments = (ins Graph_LoopNameAttr:$loop,
                       FlatSymbolRefAttr:$derived,
                       Graph_LoopNameAttr:$dimension);
  let assemblyFormat = [{
    custom<LoopName>($loop) `as` $derived `(` custom<LoopName>($dimension) `)`
    attr-dict
  }];
  let extraClassDeclaration = [{
    /// The name of the update of the derived stage.
    FlatSymbolRefAttr getDerivedUpdateAttr();
  }];
}

#endif // WEFT_DIALECT_SCHEDULE_SCHEDULEOPS_TD
