//===- Loops.h - A builder of linalg.generic ops ----------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FRONTEND_TENSORFLOW_OPS_LOOPS_H
#define WEFT_LIB_FRONTEND_TENSORFLOW_OPS_LOOPS_H

#include "Scalar.h"
#include "Shapes.h"

namespace mlir::weft::tensorflow {

using Subscripts = SmallVector<AffineExpr>;

/// A value with a static shape, and the sign that its type has lost.
class Tensor : public Value {
public:
  Tensor(Value value = nullptr, bool hasNoSign = false)
      : Value(value), hasNoSign(hasNoSign) {}

  RankedTensorType getType() const {
    return llvm::cast<RankedTensorType>(Value::getType());
  }
  Type getElementType() const { return getType().getElementType(); }
  ArrayRef<int64_t> getShape() const { return getType().getShape(); }
  int64_t getRank() const { return getType().getRank(); }
  bool isEmpty() const { return llvm::is_contained(getShape(), 0); }
  bool isUnsigned() const { return hasNoSign || getElementType().isInteger(1); }

private:
  bool hasNoSign;
};

/// On conditions, `Min` is "all" and `Max` is "any".
enum class Reduction : uint8_t { Sum, Product, Min, Max };

/// The value of `reduction` over no elements.
TypedAttr getIdentity(Reduction reduction, Type type, bool isUnsigned);

/// A tensor with the same element throughout.
Tensor fill(OpContext &op, ArrayRef<int64_t> shape, TypedAttr element,
            bool isUnsigned = false);

/// Builds one `linalg.generic` from its loops and a formula:
///
///   Loops loops(op);
///   AffineExpr i = loops.parallel(m, "i"), j = loops.parallel(n, "j");
///   AffineExpr k = loops.reduction(depth, "k");
///   Tensor c = loops.sum(loops.read(a, {i, k}) * loops.read(b, {k, j}));
///
/// The result has a dimension for each parallel loop, in their order. If it is
/// too large, that is reported, which fails the node.
class Loops {
public:
  /// `part` tells apart the stages of a node, as in "softmax/max".
  explicit Loops(OpContext &op, StringRef part = {});

  /// Adds a loop from 0. Without a name, it is `d0`, `d1` and so on.
  AffineExpr parallel(int64_t extent, StringRef name = {});
  AffineExpr reduction(int64_t extent, StringRef name = {});
  Subscripts parallel(ArrayRef<int64_t> shape);
  AffineExpr constant(int64_t subscript);

  /// The subscripts must be in range.
  Scalar read(Tensor tensor, ArrayRef<AffineExpr> subscripts);
  /// Aligns the last dimensions of `tensor` with `point`, and repeats those of
  /// extent 1.
  Scalar readBroadcast(Tensor tensor, ArrayRef<AffineExpr> point);
  /// Subscripts that depend on data. One that is out of range fails the run.
  Scalar readChecked(Tensor tensor, ArrayRef<Scalar> subscripts);
  /// The value of an expression of the loops, as an `i64`.
  Scalar index(AffineExpr subscript);

  /// Each of these builds the op, and ends the use of this object.
  Tensor yield(Scalar element);
  Tensor reduce(Reduction reduction, Scalar term);
  Tensor sum(Scalar term) { return reduce(Reduction::Sum, term); }

private:
  struct Loop {
    int64_t extent;
    std::string name;
    bool isParallel;
  };

  AffineExpr add(int64_t extent, StringRef name, bool isParallel);
  Shape getResultShape() const;
  bool isTooLongForFloats(Scalar term) const;
  Tensor build(Tensor start, function_ref<Scalar(Scalar)> revise);

  OpContext &op;
  std::string part;
  SmallVector<Loop> loops;
  SmallVector<Value> inputs;
  SmallVector<Subscripts> accesses;
  Region region;
  ImplicitLocOpBuilder body;
};

} // namespace mlir::weft::tensorflow

#endif // WEFT_LIB_FRONTEND_TENSORFLOW_OPS_LOOPS_H
