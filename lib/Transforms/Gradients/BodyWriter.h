//===- BodyWriter.h - Write the body of a stage or an update --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_GRADIENTS_BODYWRITER_H
#define WEFT_LIB_TRANSFORMS_GRADIENTS_BODYWRITER_H

#include "Analysis/ValueRanges.h"
#include "Shapes.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::weft::gradients {

/// Appends ops to a body. Indices are expressions in `point`, in extents and
/// parameters, and in symbols for the values that have no formula.
class BodyWriter : public ImplicitLocOpBuilder {
public:
  BodyWriter(Shapes &shapes, Block *body, Location loc);

  /// Says that the body runs only within `ranges`, from variable `first` on.
  void restrict(ArrayRef<Interval> ranges, unsigned first = 0);
  Interval getRange(Expr expr) const;
  bool proves(Expr condition) const;

  /// Clamps `at` to `allowed`, which must have points. Adds the conditions
  /// under which that changes nothing.
  Expr confine(Expr at, Interval allowed,
               SmallVectorImpl<Expr> &conditions) const;

  /// The formula that `index` was emitted for, or else a symbol.
  Expr toExpr(Value index);
  /// Likewise, but looks into the ops, and gives a symbol its range.
  SmallVector<Expr> getSubscripts(AffineMap map, ValueRange indices);
  /// What those subscripts are in all points together.
  SmallVector<Interval> getRanges(AffineMap map, ValueRange indices);
  IntegerRange analyze(Value integer) { return values.getRange(integer); }
  /// Null unless `range` has one value in each point.
  Expr getFormula(Interval range) const;

  Value emit(Expr expr);
  /// Null if all hold.
  Value emitCondition(ArrayRef<Expr> conditions);
  AffineMap emitSubscripts(ArrayRef<Expr> subscripts,
                           SmallVectorImpl<Value> &indices);
  graph::AtOp read(Operation *node, ArrayRef<Expr> subscripts);
  Value getNumber(Type type, int64_t number);
  /// `value` where `conditions` hold, as in all but the edges, and else 0.
  Value mask(ArrayRef<Expr> conditions, Value value);
  /// The option whose position is `which`.
  Value choose(Expr which, ValueRange options);

  Shapes &shapes;
  /// A symbol for each variable of the body.
  SmallVector<Expr> point;
  /// A condition that holds whenever the body runs.
  Expr fact;
  DenseMap<Expr, Interval> ranges;

private:
  Value create(Expr expr);

  ValueRanges values;
  /// What `values` knows the variables as: symbols with bounds.
  SmallVector<Expr> bounded;
  DenseMap<Value, Expr> meanings;
  DenseMap<Expr, Value> emitted;
};

/// A value that a stage has at some of the variables of a body.
struct StoredValue {
  Operation *stage;
  unsigned position;
  SmallVector<unsigned> variables;
};
using StoredValues = DenseMap<Value, StoredValue>;

/// The body `source` at one point, of which only what is asked for is copied.
class Instance {
public:
  Instance(BodyWriter &writer, Block *source, ArrayRef<Expr> point,
           const StoredValues *stored = nullptr)
      : b(writer), source(source), point(point), stored(stored) {}

  Value get(Value value);
  SmallVector<Value> get(ValueRange values) {
    return llvm::map_to_vector(values, [&](Value one) { return get(one); });
  }
  template <typename OpT>
  SmallVector<Expr> getSubscripts(OpT access) {
    return b.getSubscripts(access.getMap(), get(access.getIndices()));
  }

  IRMapping mapping;
  /// Whether the copy also runs where the source would skip a checked read.
  /// Such a read then gives 0.
  bool isLenient = false;

private:
  bool resolve(Value value);
  void copy(Operation *op);

  BodyWriter &b;
  Block *source;
  SmallVector<Expr> point;
  const StoredValues *stored;
};

/// Whether `expr` is free of values that have no formula.
bool isExact(Expr expr);

} // namespace mlir::weft::gradients

#endif // WEFT_LIB_TRANSFORMS_GRADIENTS_BODYWRITER_H
