//===- Fragments.cpp - How a block holds a tile of sums -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fragments.h"

#include "Transforms/Utils/WideLoops.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::weft;

Expr weft::openLoop(ImplicitLocOpBuilder &b, IndexEmitter &indices,
                    nest::LoopKind kind, Expr extent) {
  SmallVector<Value> ends =
      indices.emit(b, b.getLoc(), {indices.getConstant(0), extent});
  auto loop = nest::ForOp::create(b, kind, ends[0], ends[1]);
  if (isWide(loop))
    loop.setMaxExtent(getConstantUpperBound(extent));
  b.setInsertionPointToEnd(loop.getBody());
  return indices.read(loop.getVariable());
}

Expr weft::openThreads(ImplicitLocOpBuilder &b, IndexEmitter &indices,
                       int64_t count, int64_t stride) {
  Expr variable =
      openLoop(b, indices, nest::LoopKind::Threads, indices.getConstant(count));
  auto loop = cast<nest::ForOp>(b.getBlock()->getParentOp());
  loop.setIdCount(count);
  loop.setIdStride(stride);
  return variable;
}

void weft::openBranch(ImplicitLocOpBuilder &b, IndexEmitter &indices,
                      Expr condition) {
  if (!holds(condition))
    b.setInsertionPoint(
        scf::IfOp::create(b, indices.emitCondition(b, b.getLoc(), condition))
            .thenYield());
}

FailureOr<int64_t> weft::findTileExtent(nest::ForOp loop, int64_t least,
                                        IndexReader &indices) {
  constexpr int64_t most = 256;
  // The schedule's own bound is the same for all stages that are split alike.
  std::optional<int64_t> extent = loop.getMaxExtent();
  if (!extent || *extent > most)
    extent = getMaxExtent(loop, indices);
  if (!extent || *extent > most)
    return emitError(loop.getLoc(), "cannot give '")
           << loop.getLoopName() << "' of '" << loop.getOwner()
           << "' to the tensor cores: its extent needs a constant bound of at "
              "most "
           << most << "; 'split' it";
  return int64_t(llvm::PowerOf2Ceil(std::max(*extent, least)));
}

FailureOr<Fragments> Fragments::plan(nest::ForOp rows, nest::ForOp columns,
                                     IndexReader &indices) {
  std::optional<int64_t> height = findTileExtent(rows, 2 * side, indices);
  std::optional<int64_t> width =
      height ? findTileExtent(columns, 2 * side, indices) : height;
  if (!width)
    return failure();
  // A thread has 255 registers.
  constexpr int64_t maxSums = 128 << 8;
  if (*height * *width > maxSums)
    return emitError(rows.getLoc(), "a tile of '")
           << rows.getOwner() << "' has " << *height << " x " << *width
           << " points, but the tensor cores of a block take at most "
           << maxSums;

  // A smaller part would load more than it multiplies.
  constexpr int64_t maxWarps = 8, minWarpSums = 32 * 32;
  Fragments fragments = {{*height, *width}, {1, 1}};
  for (int64_t count = 2;
       count <= std::min(maxWarps, *height * *width / minWarpSums); count *= 2)
    fragments.warps[fragments.countSquares(1) >= fragments.countSquares(0)] *=
        2;
  return fragments;
}

Fragments::Origin Fragments::open(ImplicitLocOpBuilder &b,
                                  IndexEmitter &indices) const {
  constexpr int64_t lanesInRow = 4;
  Expr square = openThreads(b, indices, warps[1], warpSize * warps[0]);
  Expr row = openThreads(b, indices, getStep(0), lanesInRow);
  return {row, square * side + openThreads(b, indices, lanesInRow) * 2};
}
