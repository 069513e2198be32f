//===- BodyBuilder.h - Bodies of imported stages ----------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CONVERSION_TENSORTOGRAPH_BODYBUILDER_H
#define WEFT_LIB_CONVERSION_TENSORTOGRAPH_BODYBUILDER_H

#include "Decomposer.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::weft {

/// An index in one body. Its dimensions are the values of a `BodyBuilder`.
using Index = AffineExpr;

/// Fills the body of a stage or an update. A function that returns a null value
/// has reported why.
class BodyBuilder : public ImplicitLocOpBuilder {
public:
  BodyBuilder(Decomposer &decomposer, graph::DefinitionOpInterface definition);

  /// The body's arguments.
  ArrayRef<Index> getPoint() const { return point; }

  Index toIndex(Value value);
  Index fromSize(Size size);
  /// Null after an error.
  Index fromScalar(OpFoldResult scalar);
  Value toValue(Index index);
  Index multiply(Index lhs, Index rhs);
  /// The quotient and the remainder. Their rounding is unspecified below 0.
  std::pair<Index, Index> divide(Index dividend, Index divisor);
  /// Whether `0 <= index < extent`.
  Value isWithin(Index index, Index extent);
  Value isAtLeast(Index lhs, Index rhs);
  Value isEqual(Index lhs, Index rhs);
  /// Either may be null, for true.
  Value both(Value lhs, Value rhs);
  /// Null values pass through. A null condition is true.
  Value select(Value condition, Value ifTrue, Value ifFalse);
  /// The nearest index below `extent` that is not negative.
  Index clamp(Index index, Size extent);

  /// The subscripts must lie within the extents.
  Value read(const TensorValue &source, ArrayRef<Index> subscripts);
  /// Gives an arbitrary value where a subscript that is `mayLeave` does.
  Value readClamped(const TensorValue &source, ArrayRef<Index> subscripts,
                    function_ref<bool(unsigned)> mayLeave);
  /// Fails the run where a subscript is outside, unless `user` is in a branch
  /// that is not taken.
  Value readChecked(TensorValue &source, ArrayRef<Index> subscripts,
                    Operation *user);
  /// Whether all branches around `op` are taken. Null if there are none.
  FailureOr<Value> isTaken(Operation *op);
  graph::AtOp readStage(graph::StageOp stage, ArrayRef<Index> subscripts);
  void store(ValueRange values, ArrayRef<Index> subscripts);

  /// The counterpart of a scalar of the imported ops, which is created along
  /// with what it needs.
  Value translate(Value scalar);
  /// Copies an `arith` or `math` op, which may be on tensors, onto scalars.
  Operation *cloneAsScalar(Operation *op, ValueRange operands);
  /// Makes a stored value the counterpart of `scalar`.
  void bindElement(Value scalar, Value stored);
  /// Lets the ops of `block` be translated anew, for another iteration.
  void forgetResultsIn(Block &block);
  /// Converts between `index` and the integer that stores it.
  Value convert(Value value, Type type);
  /// What each `linalg.index` stands for.
  SmallVector<Index> iteration;

private:
  graph::AtOp createRead(TypeRange types, FlatSymbolRefAttr source,
                         ArrayRef<Index> subscripts);
  Value readInside(const TensorValue &source, ArrayRef<Index> subscripts);
  AffineMap getMap(ArrayRef<Index> subscripts,
                   SmallVectorImpl<Value> &operands);
  Value emit(graph::ExtentAttr extent);
  Value emit(graph::ExtentAtomAttr atom);
  LogicalResult translate(Operation *op);
  LogicalResult translateLoop(Operation *loop);

  Decomposer &decomposer;
  SmallVector<Value> indices;
  SmallVector<Index> point;
  DenseMap<Attribute, Value> atoms;
  IRMapping mapping;
};

/// Defines the result of `op`: it starts from `whole`, and stores each element
/// of `list` in turn. `locate` says where, and depends on data in the
/// dimensions `dims`. `combine`, if any, takes the new element and the old one.
LogicalResult
defineScatter(Decomposer &d, Operation *op, const TensorValue &whole,
              const TensorValue &list, ArrayRef<int64_t> dims,
              function_ref<FailureOr<SmallVector<Index>>(BodyBuilder &)> locate,
              function_ref<Value(BodyBuilder &, Value, Value)> combine = {});

} // namespace mlir::weft

#endif // WEFT_LIB_CONVERSION_TENSORTOGRAPH_BODYBUILDER_H
