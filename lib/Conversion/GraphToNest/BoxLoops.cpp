//===- BoxLoops.cpp - Loops that no schedule describes --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BoxLoops.h"

#include "Dialect/Nest/NestOps.h"

using namespace mlir;
using namespace mlir::weft;

void weft::emitLoopsOver(OpBuilder builder, IndexEmitter &indices, Location loc,
                         ArrayRef<Interval> ranges,
                         function_ref<void(OpBuilder &, ValueRange)> emitBody) {
  SmallVector<Value> point;
  for (Interval range : ranges) {
    SmallVector<Value> ends =
        indices.emit(builder, loc, {range.min, range.max + 1});
    auto loop = nest::ForOp::create(builder, loc, nest::LoopKind::Serial,
                                    ends[0], ends[1]);
    builder.setInsertionPointToEnd(loop.getBody());
    point.push_back(loop.getVariable());
  }
  emitBody(builder, point);
}

void weft::emitCopyLoops(
    OpBuilder builder, IndexEmitter &indices, Location loc,
    ArrayRef<Interval> ranges, Type element,
    function_ref<void(OpBuilder &, ArrayRef<Expr>)> emitBody) {
  constexpr int64_t maxScalarWidth = 4;
  if (ranges.empty() || holds(-ranges.back().getExtent() + maxScalarWidth))
    return emitLoopsOver(builder, indices, loc, ranges,
                         [&](OpBuilder &body, ValueRange point) {
                           emitBody(body, indices.read(point));
                         });

  // The lanes fill the widest vector. LLVM splits that where it must.
  constexpr int64_t vectorBits = 512;
  int64_t lanes =
      vectorBits / std::max<int64_t>(element.getIntOrFloatBitWidth(), 8);
  Interval row = ranges.back();
  SmallVector<Interval> outer(ranges);
  outer.back() = {indices.getConstant(0), ceilDiv(row.getExtent(), lanes) - 1};
  emitLoopsOver(
      builder, indices, loc, outer, [&](OpBuilder &body, ValueRange variables) {
        SmallVector<Expr> point = indices.read(variables);
        Expr first = point.back() * lanes;
        Value zero = indices.emit(body, loc, 0);
        auto loop = nest::ForOp::create(
            body, loc, nest::LoopKind::Vector, zero,
            indices.emit(body, loc, min(row.getExtent() - first, lanes)));
        body.setInsertionPointToEnd(loop.getBody());
        point.back() = row.min + first + indices.read(loop.getVariable());
        emitBody(body, point);
      });
}

/// How many of a block's threads lie along each dimension.
static SmallVector<int64_t> chooseBlockShape(ArrayRef<Interval> ranges) {
  constexpr int64_t blockThreads = 256, warpThreads = 32;
  SmallVector<int64_t> shape(ranges.size(), 1);
  int64_t room = blockThreads;
  for (size_t dim : llvm::reverse(llvm::seq(ranges.size()))) {
    int64_t extent = ranges[dim].getExtent().getConstant().value_or(
        dim == 0 ? blockThreads : warpThreads);
    shape[dim] = std::clamp<int64_t>(extent, 1, room);
    room /= shape[dim];
  }
  return shape;
}

void weft::emitGridOver(OpBuilder builder, IndexEmitter &indices, Location loc,
                        ArrayRef<Interval> ranges,
                        function_ref<void(OpBuilder &, ValueRange)> emitBody) {
  auto open = [&](nest::LoopKind kind, Expr lower, Expr upper) {
    SmallVector<Value> ends = indices.emit(builder, loc, {lower, upper});
    auto loop = nest::ForOp::create(builder, loc, kind, ends[0], ends[1]);
    builder.setInsertionPointToEnd(loop.getBody());
    return loop;
  };
  Expr zero = indices.getConstant(0);
  if (ranges.empty())
    open(nest::LoopKind::Blocks, zero, zero + 1);

  // A grid has three dimensions. Each thread loops over any others.
  ArrayRef<Interval> mapped = ranges.take_back(3);
  SmallVector<int64_t> shape = chooseBlockShape(mapped);
  SmallVector<Expr> starts;
  for (auto [range, threads] : llvm::zip_equal(mapped, shape)) {
    nest::ForOp blocks =
        open(nest::LoopKind::Blocks, zero, ceilDiv(range.getExtent(), threads));
    starts.push_back(range.min + indices.read(blocks.getVariable()) * threads);
  }
  SmallVector<Value> inner;
  for (auto [range, threads, start] : llvm::zip_equal(mapped, shape, starts)) {
    nest::ForOp loop = open(nest::LoopKind::Threads, start,
                            min(start + threads, range.max + 1));
    loop.setMaxExtent(threads);
    inner.push_back(loop.getVariable());
  }
  emitLoopsOver(builder, indices, loc, ranges.drop_back(mapped.size()),
                [&](OpBuilder &body, ValueRange outer) {
                  SmallVector<Value> point(outer);
                  llvm::append_range(point, inner);
                  emitBody(body, point);
                });
}
