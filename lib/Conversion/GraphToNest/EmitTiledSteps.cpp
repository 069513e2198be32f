//===- EmitTiledSteps.cpp - Emit steps tile by tile -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each pipeline of each step is a turn, and covers its tile `reach` further
// back than the turn before. So it finds what it reads, and overwrites nothing
// that a later tile needs. The two ends of a dimension may read each other,
// through a pad that wraps. They come last, and together, as the seam:
//
//   turn 2   s s 0 0 1 1 1 1 1 1 2 2 2 2 s s
//   turn 1   s 0 0 0 0 1 1 1 1 1 1 2 2 2 2 s
//   turn 0   0 0 0 0 0 0 1 1 1 1 1 1 2 2 2 2
//
//===----------------------------------------------------------------------===//

#include "ScopeEmitter.h"

using namespace mlir;
using namespace mlir::weft;

class ScopeEmitter::Tiler {
public:
  Tiler(ScopeEmitter &emitter, graph::LoopOp loop, ArrayRef<Slots> all)
      : emitter(emitter), indices(emitter.indices), loop(loop), all(all) {}

  FailureOr<Expr> run(Expr first, Expr count);

private:
  /// One tiled dimension.
  struct Axis {
    Expr extent, size, reach;
    /// The current tile. The last is the seam.
    Expr tile = {};

    Expr getSeam() const { return floorDiv(extent + size - 1, size); }
  };

  LogicalResult repeat(Expr count, function_ref<LogicalResult(Expr)> body);
  Expr toSymbol(Expr expr);
  LogicalResult emitTiles(size_t dim, Expr first, Expr numSteps);
  LogicalResult emitStep(Expr first, Expr step);
  LogicalResult emitPieces(ArrayRef<Operation *> realizes, Expr turn,
                           SmallVector<Interval> window);

  ScopeEmitter &emitter;
  IndexEmitter &indices;
  graph::LoopOp loop;
  ArrayRef<Slots> all;
  SmallVector<Axis> axes;
  std::map<unsigned, SmallVector<Operation *>> phases;
  MemRefs places;
};

LogicalResult
ScopeEmitter::Tiler::repeat(Expr count,
                            function_ref<LogicalResult(Expr)> body) {
  return emitter.emitWhile(count, [&](Expr step) -> FailureOr<Expr> {
    if (failed(body(step)))
      return failure();
    return indices.getConstant(1);
  });
}

/// Keeps the formula of a tile out of the bounds of every stage.
Expr ScopeEmitter::Tiler::toSymbol(Expr expr) {
  return emitter.getBounded(
      indices.emit(emitter.builder, loop.getLoc(), max(expr, 0)),
      maxTensorExtent);
}

LogicalResult ScopeEmitter::Tiler::emitPieces(ArrayRef<Operation *> realizes,
                                              Expr turn,
                                              SmallVector<Interval> window) {
  if (window.size() == axes.size())
    return emitter.emitPipeline(realizes, window);
  const Axis &axis = axes[window.size()];
  Expr margin = toSymbol(turn * axis.reach), zero = indices.getConstant(0);
  Expr isSeam = axis.tile - axis.getSeam();
  Expr start = toSymbol(axis.tile) * axis.size - margin;
  return repeat(select(isSeam, zero + 2, zero + 1), [&](Expr piece) {
    Expr lower = select(isSeam, select(-piece, zero, axis.extent - margin),
                        max(start, margin));
    Expr upper = select(isSeam, select(-piece, margin, axis.extent),
                        min(start + axis.size, axis.extent - margin));
    window.push_back({toSymbol(lower), toSymbol(upper) - 1});
    return emitPieces(realizes, turn, window);
  });
}

LogicalResult ScopeEmitter::Tiler::emitStep(Expr first, Expr step) {
  emitter.bindStep(loop, all, first + step);
  ArrayRef<Operation *> order = emitter.scopes.getNodes(loop);
  if (failed(emitter.binder.bindExtents(
          llvm::filter_to_vector(order, llvm::IsaPred<graph::RequireOp>))))
    return failure();
  for (const Slots &slots : all)
    if (slots.ring->kind == Ring::Kind::Fresh)
      places[slots.ring->next] = emitter.getSlot(slots, first + step, -1);
  emitter.bindMemRefs(order, places);
  for (auto [position, phase] : llvm::enumerate(phases))
    if (failed(emitPieces(phase.second,
                          step * int64_t(phases.size()) + int64_t(position),
                          {})))
      return failure();
  return success();
}

LogicalResult ScopeEmitter::Tiler::emitTiles(size_t dim, Expr first,
                                             Expr numSteps) {
  if (dim == axes.size())
    return repeat(numSteps, [&](Expr step) { return emitStep(first, step); });
  return repeat(axes[dim].getSeam() + 1, [&](Expr tile) {
    axes[dim].tile = tile;
    return emitTiles(dim + 1, first, numSteps);
  });
}

FailureOr<Expr> ScopeEmitter::Tiler::run(Expr first, Expr count) {
  TensorBinder &binder = emitter.binder;
  ArrayRef<Operation *> order = emitter.scopes.getNodes(loop);
  emitter.bindStep(loop, all, first);
  if (failed(binder.bindExtents(order)))
    return failure();
  for (const Slots &slots : all) {
    if (failed(
            emitter.checkShape(slots.ring->carries.front(), slots.ring->next)))
      return failure();
    places[slots.ring->next] = nullptr;
  }
  SmallVector<const TensorInfo *> tensors;
  for (Operation *node : order) {
    if (isa<graph::RealizeOp>(node)) {
      phases[emitter.scopes.getPhase(node)].push_back(node);
      if (!places.contains(node))
        places[node] = emitter.allocate(node);
    }
    if (isa<graph::RealizeOp, graph::CarryOp>(node))
      tensors.push_back(&binder.getInfo(node));
  }
  if (phases.empty())
    return count - first;

  // Where the tensors differ in size, or are too small for the margins of a
  // step, one tile covers all of one step.
  auto numPhases = int64_t(phases.size());
  Expr numSteps = min(count - first, int64_t(loop.getTileSteps()));
  Expr fits = indices.getContext().getTrue();
  for (auto [dim, reach] : llvm::enumerate(loop.getReach())) {
    Expr extent = tensors.front()->extents[dim];
    for (const TensorInfo *other : tensors)
      fits = both(fits, both(extent - other->extents[dim],
                             other->extents[dim] - extent));
    if (reach > 0)
      numSteps =
          min(numSteps, floorDiv(floorDiv(extent, 2 * reach) + 1, numPhases));
  }
  fits = both(fits, numSteps - 1);
  auto choose = [&](Expr ifTiled, int64_t otherwise) {
    return select(fits, ifTiled, indices.getConstant(otherwise));
  };
  for (auto [dim, size, reach] :
       llvm::enumerate(loop.getTiles(), loop.getReach()))
    axes.push_back(
        {toSymbol(choose(tensors.front()->extents[dim], maxTensorExtent)),
         max(toSymbol(choose(indices.getConstant(size), maxTensorExtent)), 1),
         toSymbol(choose(indices.getConstant(reach), 0))});
  numSteps = toSymbol(choose(numSteps, 1));
  if (failed(emitTiles(0, first, numSteps)))
    return failure();
  return numSteps;
}

FailureOr<Expr> ScopeEmitter::emitTiledSteps(graph::LoopOp loop,
                                             ArrayRef<Slots> all, Expr first,
                                             Expr count) {
  return Tiler(*this, loop, all).run(first, count);
}
