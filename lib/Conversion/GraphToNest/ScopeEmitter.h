//===- ScopeEmitter.h - Emit a graph's pipelines and loops ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CONVERSION_GRAPHTONEST_SCOPEEMITTER_H
#define WEFT_LIB_CONVERSION_GRAPHTONEST_SCOPEEMITTER_H

#include "Analysis/Rings.h"
#include "Dialect/Schedule/ScheduleOps.h"
#include "TensorBinder.h"

namespace mlir::weft {

/// The type of a buffer that holds just a tensor of `type`.
inline MemRefType getDenseType(RankedTensorType type) {
  return MemRefType::get(type.getShape(),
                         graph::getSignlessType(type.getElementType()));
}

/// Emits what evaluates a graph: a pipeline for each phase, and an `scf.while`
/// around those of each loop.
class ScopeEmitter {
public:
  using MemRefs = DenseMap<Operation *, Value>;

  ScopeEmitter(const LoopScopes &scopes, schedule::ScheduleOp schedule,
               SymbolTable &symbols, TensorBinder &binder,
               ImplicitLocOpBuilder &builder, IndexEmitter &indices,
               bool offloads)
      : scopes(scopes), nodes(scopes.getGraph().getNodes()), rings(scopes),
        schedule(schedule), symbols(symbols), binder(binder), builder(builder),
        indices(indices), offloads(offloads),
        hasKernels(schedule && findGpuDirective(schedule)) {}

  /// `order` has nodes of one loop, or of none, whose extents are bound. A
  /// realize goes into its entry of `places`, or else into new storage.
  LogicalResult emitScope(ArrayRef<Operation *> order, const MemRefs &places);

  Value allocate(Operation *node);
  /// Whether a kernel copies the values of `node`. The host holds integer
  /// scalars.
  bool isCopiedOnGpu(Operation *node) const {
    return hasKernels && !isIntegerScalar(nodes.getTensorType(node));
  }
  /// `node` has the extents.
  void emitCopy(Operation *node, Value source, Value target);
  /// Fills `target` with the box `window` of `node`.
  void emitCrop(Operation *node, ArrayRef<Interval> window, Value target);

private:
  /// A ring, and its buffer.
  struct Slots {
    const Ring *ring;
    SmallVector<Expr> extents;
    Value buffer;
    /// The distance between slots, in elements. Null if `buffer` is the one
    /// slot.
    Expr pitch;
  };

  // ScopeEmitter.cpp
  void bindMemRef(Operation *node, Value memref);
  void bindMemRefs(ArrayRef<Operation *> order, const MemRefs &places);
  void loadParameters(ArrayRef<Operation *> order);
  LogicalResult emitPipeline(ArrayRef<Operation *> realizes,
                             ArrayRef<Interval> window = {});
  FailureOr<graph::GraphOp> extractPipeline(ArrayRef<Operation *> realizes);

  // EmitSteps.cpp
  LogicalResult emitLoop(graph::RepeatOp repeat);
  FailureOr<Slots> emitSlots(const Ring &ring);
  Value getSlot(const Slots &slots, Expr step, int64_t carry);
  void bindStep(graph::LoopOp loop, ArrayRef<Slots> all, Expr step);
  LogicalResult checkShape(graph::CarryOp carry, Operation *next);
  FailureOr<Value> emitTest(graph::RepeatOp repeat, ArrayRef<Slots> all,
                            Expr step);
  LogicalResult emitStep(graph::LoopOp loop, ArrayRef<Slots> all, Expr step);
  /// Counts from 0 while that is below `count` and `test` is true. Either may
  /// be null. `body` says by how much, and the result is the last count.
  FailureOr<Expr> emitWhile(Expr count,
                            function_ref<FailureOr<Expr>(Expr)> body,
                            function_ref<FailureOr<Value>(Expr)> test = {});
  /// A symbol for `value`, which is known to lie from 0 to `most`.
  Expr getBounded(Value value, int64_t most);

  // EmitTiledSteps.cpp
  class Tiler;
  FailureOr<Expr> emitTiledSteps(graph::LoopOp loop, ArrayRef<Slots> all,
                                 Expr first, Expr count);

  const LoopScopes &scopes;
  const graph::Nodes &nodes;
  Rings rings;
  schedule::ScheduleOp schedule;
  SymbolTable &symbols;
  TensorBinder &binder;
  ImplicitLocOpBuilder &builder;
  IndexEmitter &indices;
  bool offloads;
  /// Known only where there are loops. `weft-place-buffers` moves other copies.
  bool hasKernels;
  unsigned numPipelines = 0;
  /// The carries whose buffers an inner loop takes over.
  DenseSet<Operation *> lent;
};

} // namespace mlir::weft

#endif // WEFT_LIB_CONVERSION_GRAPHTONEST_SCOPEEMITTER_H
