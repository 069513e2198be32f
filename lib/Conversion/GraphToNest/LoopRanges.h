//===- LoopRanges.h - From splits and fusions to loop bounds --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CONVERSION_GRAPHTONEST_LOOPRANGES_H
#define WEFT_LIB_CONVERSION_GRAPHTONEST_LOOPRANGES_H

#include "Algebra/Box.h"
#include "Analysis/LoopPlan.h"

namespace mlir::weft {

/// Works out a definition's loops from the outermost in: the range of each, and
/// in the end the coordinates in terms of the loop variables.
///
/// A loop that was never split or fused runs over its coordinates. All others
/// count from 0.
class LoopRanges {
public:
  /// `space` has the range of each of the definition's variables.
  LoopRanges(const LoopPlan &plan, const Box &space);

  /// The range of the next loop.
  Interval getNextRange() const;

  /// Enters the next loop with `variable` as its value. Returns the condition
  /// for the iteration to lie in the region, beyond lying in the loop's range.
  Expr enter(Expr variable);

  /// The values of the loops entered so far.
  ArrayRef<Expr> getVariables() const { return variables; }

  /// Once all loops are entered, the values of the definition's variables.
  ArrayRef<Expr> getCoordinates() const { return coordinates; }

  /// The box of the points that the loops not yet entered cover.
  Box getRemainingBox(ExprContext &context) const;

private:
  /// The parts of `constraint`, in the best case for the loops after the next.
  SmallVector<Expr> project(Expr constraint) const;

  /// For each loop, a symbol for its distance from its start, and that start.
  SmallVector<Expr> offsets, starts;
  SmallVector<Expr> variables, coordinates;
  /// That no split runs past its end.
  SmallVector<Expr> constraints;
};

} // namespace mlir::weft

#endif // WEFT_LIB_CONVERSION_GRAPHTONEST_LOOPRANGES_H
