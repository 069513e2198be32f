//===- RecordedWindow.cpp - Sliding by a record of the last window --------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RecordedWindow.h"

#include "Transforms/Utils/Invariance.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::arith;

namespace {
/// One end of a range in this window and in the last, as `i64`s, which the
/// algebra does not look into.
struct End {
  Value now, last;
};
} // namespace

Box weft::slideByRecord(nest::ForOp outermost, nest::RegionOp first,
                        const Box &window, IndexEmitter &indices) {
  // A window that stays put is one point of a dimension of its own.
  Box fresh = window;
  Interval still = {indices.getConstant(0), indices.getConstant(0)};
  SmallVector<Interval *> ranges;
  for (Interval &range : fresh.dims)
    if (variesWithin(outermost, range.min) ||
        variesWithin(outermost, range.max))
      ranges.push_back(&range);
  if (ranges.empty())
    ranges.push_back(&still);

  Location loc = first.getLoc();
  ImplicitLocOpBuilder before(loc, outermost), builder(loc, first);
  Type i64 = builder.getI64Type();
  Value record = nest::AllocOp::create(
      before, MemRefType::get(2 * int64_t(ranges.size()), i64),
      builder.getStringAttr(""), ValueRange(),
      nest::MemoryAttr::get(builder.getContext(), nest::Memory::Stack));

  Value isNeeded = indices.emitCondition(builder, loc, window.condition);
  int64_t numSlots = 0;
  auto exchange = [&](Expr end, int64_t initial) -> End {
    Value slot = ConstantIndexOp::create(before, numSlots++);
    memref::StoreOp::create(before, ConstantIntOp::create(before, initial, 64),
                            record, slot);
    Value now =
        IndexCastOp::create(builder, i64, indices.emit(builder, loc, end));
    Value last = memref::LoadOp::create(builder, record, slot);
    memref::StoreOp::create(
        builder, SelectOp::create(builder, isNeeded, now, last), record, slot);
    return {now, last};
  };
  SmallVector<End> lower, upper;
  SmallVector<Value> startsWithin, endsWithin;
  for (Interval *range : ranges) {
    // The record starts empty.
    End low = lower.emplace_back(exchange(range->min, 1));
    End high = upper.emplace_back(exchange(range->max + 1, 0));
    startsWithin.push_back(
        CmpIOp::create(builder, CmpIPredicate::sge, low.now, low.last));
    endsWithin.push_back(
        CmpIOp::create(builder, CmpIPredicate::sle, high.now, high.last));
  }
  // Regions are inferred from last to first, so none may use these values.
  indices.forgetValues();

  for (auto [dim, range] : llvm::enumerate(ranges)) {
    // What is left must be a box, so the other dimensions must be covered.
    auto cut = [&, dim = dim](Value overlaps, Value end, Value otherwise) {
      for (size_t other : llvm::seq(ranges.size()))
        if (other != dim)
          overlaps = AndIOp::create(
              builder, overlaps,
              AndIOp::create(builder, startsWithin[other], endsWithin[other]));
      return indices.bindSymbol(IndexCastOp::create(
          builder, builder.getIndexType(),
          SelectOp::create(builder, overlaps, end, otherwise)));
    };
    Expr start = cut(startsWithin[dim], upper[dim].last, lower[dim].now);
    Expr end = cut(endsWithin[dim], lower[dim].last, upper[dim].now);
    *range = {max(range->min, start), min(range->max, end - 1)};
    fresh.condition = both(fresh.condition, range->max - range->min);
  }
  return fresh;
}
