//===- ValueRanges.h - Ranges of the integers in a body -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_VALUERANGES_H
#define WEFT_ANALYSIS_VALUERANGES_H

#include "Analysis/TensorTable.h"

namespace mlir::weft {

/// The signed values that an integer can take.
struct IntegerRange : Interval {
  /// Whether the value depends on the contents of a tensor or on a float.
  bool dependsOnData = false;
};

/// Bounds the integers in the bodies of stages and updates, in terms of their
/// variables, the tensors' extents and the scalar parameters. A range that is a
/// single point is the exact value.
///
/// Arithmetic narrower than 64 bits is modelled with its wrap-around. Bounded
/// 64-bit arithmetic is taken not to wrap, which `weft-check-bounds` ensures.
class ValueRanges {
public:
  explicit ValueRanges(const TensorTable &tensors) : tensors(tensors) {}

  /// Makes `expr` stand for a variable. One that is not bound before its first
  /// use is an unbounded symbol.
  void bind(Value variable, Expr expr) { ranges[variable] = {{expr, expr}}; }

  /// Drops what is known of `body`, so that its variables can be bound anew.
  void forget(Block &body) {
    body.walk([&](Operation *op) {
      for (Value result : op->getResults())
        ranges.erase(result);
      for (Region &region : op->getRegions())
        for (Value argument : region.getArguments())
          ranges.erase(argument);
    });
  }

  IntegerRange getRange(Value value);

  /// The subscripts of a `graph.at` or a `graph.store`.
  SmallVector<IntegerRange> getSubscripts(AffineMap map, ValueRange indices);

  /// Whether a selection by a comparison of coordinates gives just the side
  /// that it takes, as a mirror's edge needs. The expressions are then much
  /// larger.
  bool followsSelects = false;

private:
  std::optional<Interval> follow(arith::SelectOp op) const;
  SmallVector<Value> getInputs(Value value) const;
  IntegerRange compute(Value value);
  IntegerRange computeRead(graph::AtOp read, unsigned position);
  graph::StageOp getStageWithoutUpdates(graph::AtOp read) const;

  const TensorTable &tensors;
  DenseMap<Value, IntegerRange> ranges;
  /// The ranges of stages over all coordinates. Null in that object itself.
  std::unique_ptr<ValueRanges> stageRanges;
  bool holdsStageRanges = false;
};

/// A value in the body of an `scf.while` that counts up by 1, from `start` to
/// below `end`. Both are from outside the loop.
struct Counter {
  static std::optional<Counter> match(Value value);
  Value start, end;
};

/// The range of the integer result of an `arith` or `math` op, given the ranges
/// of its integer operands. Those of other operands are ignored.
Interval inferResultRange(ExprContext &context, OpResult result,
                          ArrayRef<Interval> operands);

/// All values of `type`; unbounded if it has 64 bits.
Interval getTypeRange(ExprContext &context, Type type);

} // namespace mlir::weft

#endif // WEFT_ANALYSIS_VALUERANGES_H
