//===- SteadyWindow.h - Windows that move at a steady pace ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_BOUNDS_STEADYWINDOW_H
#define WEFT_LIB_TRANSFORMS_BOUNDS_STEADYWINDOW_H

#include "Algebra/Box.h"
#include "Dialect/Nest/NestOps.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::weft {

/// The dimensions in which some update of the stage has no pure variable.
llvm::SmallBitVector getImpureDimensions(nest::StorageOp storage);

/// A window that moves in one dimension and one direction as a loop advances,
/// leaves no gaps, and is needed in all iterations or in none.
///
/// Its leading edge alone then says what each iteration must compute, also for
/// iterations before the loop's first. Positions here are mirrored if need be,
/// so that the window moves up.
class SteadyWindow {
public:
  static std::optional<SteadyWindow> match(nest::StorageOp storage,
                                           const Box &window, Expr variable);

  unsigned getDimension() const { return dim; }

  /// Maps a range of coordinates to positions, and back.
  Interval mirror(Interval range) const { return range * direction; }

  /// The window's positions in `iteration`.
  Interval getRange(Expr iteration) const {
    return {substitute(range.min, variable, iteration),
            substitute(range.max, variable, iteration)};
  }

  /// Whether the leading edge, if it starts `count` iterations before `first`,
  /// sweeps the whole window of `first`.
  bool isWarmAfter(int64_t count, Expr first) const {
    return holds(getRange(first).min - getRange(first - (count + 1)).max - 1);
  }

private:
  unsigned dim = 0;
  int64_t direction = 1;
  Interval range;
  Expr variable;
};

} // namespace mlir::weft

#endif // WEFT_LIB_TRANSFORMS_BOUNDS_STEADYWINDOW_H
