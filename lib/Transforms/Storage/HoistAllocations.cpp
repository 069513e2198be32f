//===- HoistAllocations.cpp - Heap storage out of loops -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Storage/Passes.h"

#include "Transforms/Utils/IndexEmitter.h"
#include "Transforms/Utils/Storage.h"

namespace mlir::weft {
#define GEN_PASS_DEF_HOISTALLOCATIONSPASS
#include "Transforms/Storage/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// An extent that does for each iteration of `loop`, and is not much more than
/// some iteration needs. Null if there is none.
static Expr getCommonExtent(Expr extent, nest::ForOp loop) {
  auto getLargest = [&](Expr expr) { return getRangeWithin(loop, expr).max; };
  // Storage has no room where it is not needed.
  if (extent.is(ExprKind::Select) &&
      extent.getOperands()[2].getConstant() == 0) {
    Expr isNeeded = getLargest(extent.getOperands()[0]);
    Expr room = getCommonExtent(extent.getOperands()[1], loop);
    return isNeeded && room ? select(isNeeded, room, extent.getOperands()[2])
                            : Expr();
  }
  constexpr int64_t maxTileExtent = 1 << 12;
  Expr largest = getLargest(extent);
  return largest && (largest == extent || holds(-largest + maxTileExtent))
             ? max(largest, 0)
             : Expr();
}

/// Returns whether `alloc` left the loop.
static bool hoistFrom(nest::ForOp loop, nest::AllocOp alloc,
                      IndexEmitter &indices) {
  SmallVector<Expr> extents;
  for (Expr extent : indices.read(alloc.getDynamicExtents()))
    if (!extents.emplace_back(getCommonExtent(extent, loop)))
      return false;

  // A loop that never runs must not fail to allocate.
  bool leaves = loop.getKind() == nest::LoopKind::Serial;
  Expr runs = indices.read(loop.getUpper()) - indices.read(loop.getLower()) - 1;
  MemRefType type = alloc.getType();
  if (leaves && !extents.empty())
    extents.front() = select(runs, extents.front(), indices.getConstant(0));
  else if (leaves && !holds(runs) &&
           getBytes(type.getShape(), type.getElementType()) >
               maxStaticHeapBytes)
    return false;

  if (leaves)
    alloc->moveBefore(loop);
  OpBuilder builder(alloc);
  alloc.getDynamicExtentsMutable().assign(
      indices.emit(builder, alloc.getLoc(), extents));
  return leaves;
}

namespace {
struct HoistAllocationsPass final
    : weft::impl::HoistAllocationsPassBase<HoistAllocationsPass> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<nest::AllocOp> allocs;
    getOperation().walk([&](nest::AllocOp alloc) {
      if (!belongsOnStack(alloc))
        allocs.push_back(alloc);
    });
    IndexEmitter indices;
    for (nest::AllocOp alloc : allocs)
      while (auto loop = dyn_cast<nest::ForOp>(alloc->getParentOp()))
        if (!hoistFrom(loop, alloc, indices))
          break;
    if (failed(indices.finish(getOperation())))
      signalPassFailure();
  }
};
} // namespace
