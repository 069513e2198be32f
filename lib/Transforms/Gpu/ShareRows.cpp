//===- ShareRows.cpp - A stencil's neighbours from other lanes ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Gpu/Passes.h"

#include "Shuffles.h"
#include "Transforms/Utils/Buffers.h"
#include "Transforms/Utils/GpuLoops.h"
#include "Transforms/Utils/IndexEmitter.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <deque>
#include <map>
#include <numeric>

namespace mlir::weft {
#define GEN_PASS_DEF_SHAREROWSPASS
#include "Transforms/Gpu/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
/// Loads that differ by a constant in their last subscript.
struct Row {
  Value memref;
  VectorType type;
  /// The last is without that constant.
  SmallVector<Expr> subscripts;
  /// In their order, each with its constant.
  SmallVector<std::pair<vector::LoadOp, int64_t>> loads;
};
} // namespace

/// Whether `loop` is the innermost over threads, and whole warps run its body.
static bool isRunByWholeWarps(nest::ForOp loop, IndexReader &indices) {
  if (loop.getKind() != nest::LoopKind::Threads || loop.getIdStride() != 1)
    return false;
  size_t depth = getEnclosingThreads(loop).size();
  for (;; loop = cast<nest::ForOp>(loop->getParentOp())) {
    Expr extent = indices.read(loop.getUpper()) - indices.read(loop.getLower());
    if (extent.getConstant() != int64_t(loop.getIdCount()))
      return false;
    if (depth-- == 0)
      return loop.getIdStride() * loop.getIdCount() % warpSize == 0;
    if (!isLoop(loop->getParentOp(), nest::LoopKind::Threads))
      return false;
  }
}

static SmallVector<Row, 0> findRows(nest::ForOp loop, IndexReader &indices) {
  DenseSet<Value> written;
  loop.walk([&](Operation *op) {
    if (!isMemoryEffectFree(op) && !hasSingleEffect<MemoryEffects::Read>(op))
      written.insert_range(llvm::map_range(op->getOperands(), getBuffer));
  });
  Expr variable = indices.read(loop.getVariable());
  auto isShared = [&](Expr expr) {
    return llvm::none_of(expr.getSymbols(), [&](Expr symbol) {
      return loop.getBodyRegion().isAncestor(
          symbol.getValue().getParentRegion());
    });
  };

  SmallVector<Row, 0> rows;
  DenseMap<std::tuple<Value, Type, ArrayRef<Expr>>, size_t> positions;
  std::deque<SmallVector<Expr>> keys;
  for (auto load : loop.getBody()->getOps<vector::LoadOp>()) {
    VectorType type = load.getVectorType();
    Value memref = load.getBase();
    if (type.getRank() != 1 || load.getIndices().empty() ||
        written.contains(getBuffer(memref)) ||
        !type.getElementType().isIntOrFloat() ||
        loop.getBodyRegion().isAncestor(memref.getParentRegion()))
      continue;
    SmallVector<Expr> &subscripts =
        keys.emplace_back(indices.read(load.getIndices()));
    Expr &last = subscripts.back();
    if (!llvm::all_of(ArrayRef(subscripts).drop_back(), isShared) ||
        !isShared(last - variable * type.getNumElements()))
      continue;
    int64_t offset = last.getOffset();
    last = last - offset;
    auto [found, isNew] =
        positions.try_emplace({memref, type, subscripts}, rows.size());
    if (isNew)
      rows.push_back({memref, type, subscripts, {}});
    rows[found->second].loads.emplace_back(load, offset);
  }
  return rows;
}

/// The start of an aligned vector that the loads cover, and from which they
/// reach no further than the next lanes.
static std::optional<int64_t> findCenter(const Row &row) {
  int64_t size = row.type.getNumElements();
  auto offsets = llvm::to_vector(llvm::make_second_range(row.loads));
  llvm::sort(offsets);
  int64_t center = llvm::divideFloorSigned(
                       offsets.front() + offsets.back() + size, 2 * size) *
                   size;
  bool hasGap = llvm::any_of(
      llvm::zip(offsets, llvm::drop_begin(offsets)),
      [&](auto pair) { return std::get<1>(pair) - std::get<0>(pair) > size; });
  if (size < 2 || hasGap || offsets.front() == offsets.back() ||
      center < offsets.front() || center > offsets.back() ||
      center - offsets.front() > size || offsets.back() - center > size)
    return std::nullopt;
  return center;
}

static void share(Row &row, int64_t center, nest::ForOp loop,
                  IndexEmitter &indices) {
  vector::LoadOp first = row.loads.front().first;
  ImplicitLocOpBuilder b(first.getLoc(), first);
  auto getSubscripts = [&](int64_t position) {
    SmallVector<Expr> subscripts = row.subscripts;
    subscripts.back() = subscripts.back() + (center + position);
    return indices.emit(b, b.getLoc(), subscripts);
  };
  int64_t size = row.type.getNumElements(),
          numLanes = std::gcd(loop.getIdCount(), warpSize);
  Expr lane =
      mod(indices.read(loop.getVariable()) - indices.read(loop.getLower()),
          numLanes);
  Value own = vector::LoadOp::create(b, row.type, row.memref, getSubscripts(0));

  std::map<int64_t, Value> elements;
  auto getElement = [&](int64_t position) {
    Value &element = elements[position];
    if (element)
      return element;
    element = vector::ExtractOp::create(b, own, (position + size) % size);
    if (position >= 0 && position < size)
      return element;
    bool isLeft = position < 0;
    Value passed = exchange(
        b, element, isLeft ? gpu::ShuffleMode::UP : gpu::ShuffleMode::DOWN, 1);
    SmallVector<Value> subscripts = getSubscripts(position);
    element = scf::IfOp::create(
                  b,
                  indices.emitCondition(b, b.getLoc(),
                                        isLeft ? -lane : lane - (numLanes - 1)),
                  [&](OpBuilder &atEnd, Location loc) {
                    Value loaded = memref::LoadOp::create(
                        atEnd, loc, row.memref, subscripts);
                    scf::YieldOp::create(atEnd, loc, loaded);
                  },
                  [&](OpBuilder &inside, Location loc) {
                    scf::YieldOp::create(inside, loc, passed);
                  })
                  .getResult(0);
    return element;
  };
  for (auto [load, offset] : row.loads)
    load.replaceAllUsesWith(
        offset == center
            ? own
            : vector::FromElementsOp::create(
                  b, row.type,
                  llvm::map_to_vector(
                      llvm::seq(offset - center, offset - center + size),
                      getElement)));
  for (vector::LoadOp load : llvm::make_first_range(row.loads))
    indices.discard(load);
}

namespace {
struct ShareRowsPass final : weft::impl::ShareRowsPassBase<ShareRowsPass> {
  void runOnOperation() override {
    // With fewer, most lanes would be at an end.
    constexpr uint64_t minLanes = 8;
    IndexEmitter indices;
    SmallVector<nest::ForOp> loops;
    getOperation().walk([&](nest::ForOp loop) {
      if (loop.getIdCount() % minLanes == 0 && isRunByWholeWarps(loop, indices))
        loops.push_back(loop);
    });
    for (nest::ForOp loop : loops)
      for (Row &row : findRows(loop, indices))
        if (std::optional<int64_t> center = findCenter(row))
          share(row, *center, loop, indices);
    if (failed(indices.finish(getOperation())))
      signalPassFailure();
  }
};
} // namespace
