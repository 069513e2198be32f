//===- Box.cpp - Intervals and boxes of expressions -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Algebra/Box.h"

using namespace mlir;
using namespace mlir::weft;

Expr weft::both(Expr lhs, Expr rhs) {
  ExprContext &context = lhs.getContext();
  lhs = assuming(context.getTrue(), lhs);
  rhs = assuming(lhs, rhs);
  if (holds(lhs) || rhs == context.getFalse())
    return rhs;
  if (holds(rhs) || lhs == context.getFalse())
    return lhs;
  return min(lhs, rhs);
}

Expr weft::either(Expr lhs, Expr rhs) {
  if (holds(negate(lhs)) || holds(assuming(lhs, rhs)))
    return rhs;
  if (holds(negate(rhs)) || holds(assuming(rhs, lhs)))
    return lhs;
  return max(lhs, rhs);
}

//===----------------------------------------------------------------------===//
// Intervals
//===----------------------------------------------------------------------===//

Interval weft::hull(Interval lhs, Interval rhs) {
  return {lhs.min && rhs.min ? min(lhs.min, rhs.min) : Expr(),
          lhs.max && rhs.max ? max(lhs.max, rhs.max) : Expr()};
}

Interval weft::intersect(Interval lhs, Interval rhs) {
  auto orElse = [](Expr first, Expr second) { return first ? first : second; };
  return {lhs.min && rhs.min ? max(lhs.min, rhs.min) : orElse(lhs.min, rhs.min),
          lhs.max && rhs.max ? min(lhs.max, rhs.max)
                             : orElse(lhs.max, rhs.max)};
}

Interval weft::operator+(Interval lhs, Interval rhs) {
  return {lhs.min && rhs.min ? lhs.min + rhs.min : Expr(),
          lhs.max && rhs.max ? lhs.max + rhs.max : Expr()};
}

Interval weft::operator*(Interval lhs, int64_t rhs) {
  if (rhs < 0)
    std::swap(lhs.min, lhs.max);
  return {lhs.min ? lhs.min * rhs : Expr(), lhs.max ? lhs.max * rhs : Expr()};
}

Interval weft::operator*(Interval lhs, Interval rhs) {
  if (!lhs.isBounded() || !rhs.isBounded())
    return {};
  if (holds(lhs.min) && holds(rhs.min))
    return {lhs.min * rhs.min, lhs.max * rhs.max};
  Interval result = {lhs.min * rhs.min, lhs.min * rhs.min};
  for (Expr corner : {lhs.min * rhs.max, lhs.max * rhs.min, lhs.max * rhs.max})
    result = hull(result, {corner, corner});
  return result;
}

Interval weft::mod(Interval dividend, Expr divisor) {
  Interval all = {divisor.getContext().getConstant(0), divisor - 1};
  if (!dividend.isBounded() || holds(dividend.getExtent() - divisor))
    return all;
  Expr doesNotWrap =
      floorDiv(dividend.min, divisor) - floorDiv(dividend.max, divisor);
  return {select(doesNotWrap, mod(dividend.min, divisor), all.min),
          select(doesNotWrap, mod(dividend.max, divisor), all.max)};
}

Expr weft::contains(Interval outer, Interval inner) {
  return both(inner.min - outer.min, outer.max - inner.max);
}

//===----------------------------------------------------------------------===//
// Boxes
//===----------------------------------------------------------------------===//

Expr Box::getNonEmptyCondition() const {
  Expr result = condition;
  for (Interval dim : dims)
    result = both(result, dim.max - dim.min);
  return result;
}

/// `box.dims[dim]` where that box is needed, else the other's.
static Interval ifNeeded(const Box &box, const Box &other, unsigned dim) {
  Expr needed = assuming(other.condition, box.condition);
  Interval own = box.dims[dim], fallback = other.dims[dim];
  if (holds(needed) || !own.isBounded() || !fallback.isBounded())
    return own;
  return {select(box.condition, own.min, fallback.min),
          select(box.condition, own.max, fallback.max)};
}

Box weft::hull(const Box &lhs, const Box &rhs) {
  if (holds(negate(lhs.condition)))
    return rhs;
  if (holds(negate(rhs.condition)))
    return lhs;
  Box result = {{}, either(lhs.condition, rhs.condition)};
  for (unsigned dim : llvm::seq(lhs.dims.size()))
    result.dims.push_back(
        hull(ifNeeded(lhs, rhs, dim), ifNeeded(rhs, lhs, dim)));
  return result;
}

Box weft::intersect(const Box &lhs, const Box &rhs) {
  Box result = {{}, both(lhs.condition, rhs.condition)};
  for (auto [left, right] : llvm::zip_equal(lhs.dims, rhs.dims))
    result.dims.push_back(intersect(left, right));
  return result;
}

Box weft::getRange(const Box &box, SymbolRanges ranges, bool splitsSelects) {
  Box result = {{}, box.condition.getContext().getTrue()};
  for (Interval dim : box.dims)
    result.dims.push_back(getRange(dim, ranges, splitsSelects));
  for (Expr part : distribute(box.condition, ExprKind::Min))
    if (Expr atBest = getRange(part, ranges).max)
      result.condition = both(result.condition, atBest);
  return result;
}

Box weft::substitute(const Box &box, Expr symbol, Expr replacement) {
  Box result = {{}, substitute(box.condition, symbol, replacement)};
  for (Interval dim : box.dims)
    result.dims.push_back({substitute(dim.min, symbol, replacement),
                           substitute(dim.max, symbol, replacement)});
  return result;
}
