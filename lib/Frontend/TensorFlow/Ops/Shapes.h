//===- Shapes.h - Checks of shapes and axes ---------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FRONTEND_TENSORFLOW_OPS_SHAPES_H
#define WEFT_LIB_FRONTEND_TENSORFLOW_OPS_SHAPES_H

#include "../OpContext.h"

#include "llvm/ADT/SmallBitVector.h"

namespace mlir::weft::tensorflow {

using Shape = SmallVector<int64_t>;
using Axes = llvm::SmallBitVector;

/// As in "[2, 3]".
std::string toString(ArrayRef<int64_t> shape);
/// The product, or the largest `int64_t` if that overflows.
int64_t countElements(ArrayRef<int64_t> shape);
/// `shape`, with `extents` in place of `count` dimensions from `first` on.
Shape replaceDims(ArrayRef<int64_t> shape, int64_t first, int64_t count,
                  ArrayRef<int64_t> extents);

// The rest report what does not fit.

/// `what` is a phrase such as "the gradient".
LogicalResult checkSameShape(OpContext &op, const Twine &what,
                             ArrayRef<int64_t> actual,
                             ArrayRef<int64_t> expected);
LogicalResult checkInputShape(OpContext &op, unsigned position,
                              ArrayRef<int64_t> expected);
LogicalResult checkSameInputShapes(OpContext &op);
FailureOr<Shape> broadcastShapes(OpContext &op, ArrayRef<int64_t> lhs,
                                 ArrayRef<int64_t> rhs);
/// Reads a constant input that holds the shape of a tensor.
FailureOr<Shape> getShapeInput(OpContext &op, unsigned position);

/// A negative axis counts from the end.
FailureOr<int64_t> resolveAxis(OpContext &op, int64_t axis, int64_t rank);
FailureOr<int64_t> getAxisInput(OpContext &op, unsigned position, int64_t rank);
/// No axis may be listed twice.
FailureOr<Axes> resolveAxes(OpContext &op, ArrayRef<int64_t> listed,
                            int64_t rank);
FailureOr<Axes> getAxesInput(OpContext &op, unsigned position, int64_t rank);

/// Whether `data_format` puts the channels right after the batch, and not last.
FailureOr<bool> hasChannelsFirst(OpContext &op, int64_t rank);

} // namespace mlir::weft::tensorflow

#endif // WEFT_LIB_FRONTEND_TENSORFLOW_OPS_SHAPES_H
