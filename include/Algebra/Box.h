//===- Box.h - Intervals and boxes of expressions -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ALGEBRA_BOX_H
#define WEFT_ALGEBRA_BOX_H

#include "Algebra/Expr.h"

namespace mlir::weft {

/// The conjunction and the disjunction of two conditions. Unlike `min` and
/// `max`, they keep only the sign, and so drop what is provably decided.
Expr both(Expr lhs, Expr rhs);
Expr either(Expr lhs, Expr rhs);

Interval hull(Interval lhs, Interval rhs);
Interval intersect(Interval lhs, Interval rhs);
Interval operator+(Interval lhs, Interval rhs);
Interval operator*(Interval lhs, Interval rhs);
Interval operator*(Interval lhs, int64_t rhs);

/// The values of `x mod divisor` for `x` in `dividend`.
Interval mod(Interval dividend, Expr divisor);

/// Gives the range of a symbol that is to be eliminated, and nothing for one
/// that stays. Only symbols of lower rank in that range are eliminated in turn.
using SymbolRanges = function_ref<std::optional<Interval>(Expr symbol)>;

/// Bounds `expr` over all values of the symbols that `ranges` eliminates.
Interval getRange(Expr expr, SymbolRanges ranges);
/// With `splitsSelects`, each side of a selection counts only where it is
/// taken, which gives tighter but larger bounds.
Interval getRange(Interval interval, SymbolRanges ranges,
                  bool splitsSelects = false);

/// A product of intervals that is needed only if `condition` holds. Otherwise
/// the intervals mean nothing.
struct Box {
  SmallVector<Interval, 4> dims;
  Expr condition;

  /// The condition that the box is needed and has a point.
  Expr getNonEmptyCondition() const;
};

/// The smallest box around whichever of the two are needed.
Box hull(const Box &lhs, const Box &rhs);
Box intersect(const Box &lhs, const Box &rhs);
Box getRange(const Box &box, SymbolRanges ranges, bool splitsSelects = false);
Box substitute(const Box &box, Expr symbol, Expr replacement);

/// The condition that `inner` lies within `outer`, if both have points.
Expr contains(Interval outer, Interval inner);

} // namespace mlir::weft

#endif // WEFT_ALGEBRA_BOX_H
