//===- Builders.h - Building blocks on whole tensors ------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FRONTEND_TENSORFLOW_OPS_BUILDERS_H
#define WEFT_LIB_FRONTEND_TENSORFLOW_OPS_BUILDERS_H

#include "Loops.h"

namespace mlir::weft::tensorflow {

//===----------------------------------------------------------------------===//
// Inputs and results
//===----------------------------------------------------------------------===//

Tensor getInput(OpContext &op, unsigned position);
/// The same, with 16-bit floats widened to `f32`, so that they round only once.
Tensor getWideInput(OpContext &op, unsigned position);
/// Sets the results, and narrows what `getWideInput` has widened.
LogicalResult finish(OpContext &op, ArrayRef<Tensor> results);

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

/// Applies `formula` to the elements of `tensors`, which are broadcast against
/// each other. Reports shapes that do not fit, which fails the node.
Tensor mapAll(OpContext &op, ArrayRef<Tensor> tensors,
              function_ref<Scalar(ArrayRef<Scalar>)> formula);

/// The same, as in `map(op, [](Scalar x, Scalar y) { return x + y; }, a, b)`.
template <typename Formula, typename... Tensors>
Tensor map(OpContext &op, Formula formula, Tensors... tensors) {
  return mapAll(op, {tensors...}, [&](ArrayRef<Scalar> elements) {
    // Braces evaluate from left to right.
    return std::apply(formula,
                      std::tuple{((void)tensors, elements.consume_front())...});
  });
}

Tensor convert(OpContext &op, Tensor tensor, Type type,
               bool toUnsigned = false);

/// `indices` as `i64`. Reading one that is not from 0 to below `count` fails
/// the run, with a message that names `part`.
Tensor checkIndices(OpContext &op, Tensor indices, int64_t count,
                    StringRef part);

/// With `keepDims`, the reduced dimensions remain, with the extent 1.
Tensor reduce(OpContext &op, Reduction reduction, Tensor tensor,
              const Axes &axes, bool keepDims, StringRef part = {});

//===----------------------------------------------------------------------===//
// Moving elements
//===----------------------------------------------------------------------===//

// The callers of these have checked their arguments.

/// A literal throughout, in the element type of `like`.
Tensor fillLike(OpContext &op, Tensor like, ArrayRef<int64_t> shape,
                Scalar literal);
/// A constant. Reports a value that does not fit in `type`.
Tensor getIntegers(OpContext &op, Type type, ArrayRef<int64_t> shape,
                   ArrayRef<int64_t> values);
Tensor reshape(OpContext &op, Tensor tensor, ArrayRef<int64_t> shape);
Tensor broadcast(OpContext &op, Tensor tensor, ArrayRef<int64_t> shape);
Tensor transpose(OpContext &op, Tensor tensor, ArrayRef<int64_t> order);
Tensor concat(OpContext &op, ArrayRef<Tensor> parts, int64_t axis);
/// `element` is a constant, or a tensor of rank 0.
Tensor pad(OpContext &op, Tensor tensor, ArrayRef<int64_t> before,
           ArrayRef<int64_t> after, OpFoldResult element);

/// The positions along one dimension. The step may be negative.
struct Span {
  int64_t first, count, step = 1;
};
SmallVector<Span> getWholeSpans(ArrayRef<int64_t> shape);
Tensor slice(OpContext &op, Tensor tensor, ArrayRef<Span> spans);
Tensor sliceAlong(OpContext &op, Tensor tensor, int64_t axis, Span span);
/// The reverse of `slice`: zeros of `shape`, with `tensor` at `spans`.
Tensor spread(OpContext &op, Tensor tensor, ArrayRef<int64_t> shape,
              ArrayRef<Span> spans);

} // namespace mlir::weft::tensorflow

#endif // WEFT_LIB_FRONTEND_TENSORFLOW_OPS_BUILDERS_H
