//===- Lanes.h - Values across the lanes of vector loops ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_VECTORIZE_LANES_H
#define WEFT_LIB_TRANSFORMS_VECTORIZE_LANES_H

#include "Support/Processor.h"
#include "Transforms/Utils/IndexEmitter.h"

namespace mlir::weft {

/// An index that is `base + offsets[lane]`, with one `base` for all lanes.
struct LaneOffsets {
  Expr base;
  SmallVector<int64_t> offsets;
};

/// Knows which values differ between the lanes of the vector loops being
/// widened, and gives their vectors.
///
/// An index that the algebra sees through stays an expression, with a symbol
/// for the lane, and only becomes a vector on demand. The lanes of an inner
/// vector loop count faster than those of an outer one.
class Lanes {
public:
  Lanes(IndexEmitter &indices, const Processor &processor)
      : indices(indices), processor(processor) {}

  /// Multiplies the lanes by `width`, and returns the symbol for the new
  /// factor.
  Expr enterLoop(int64_t width);
  void leaveLoop();
  int64_t getCount() const { return count; }
  VectorType getType(Type element) const {
    return VectorType::get(count, element);
  }

  /// The expression or condition behind `value`, unless that is just `value`.
  Expr getFormula(Value value);

  bool varies(Expr expr) const;
  bool varies(Value value);

  void setVector(Value value, Value vector) { vectors[value] = vector; }
  Value getVector(ImplicitLocOpBuilder &builder, Value value);
  Value getVector(ImplicitLocOpBuilder &builder, Expr expr);
  /// The low 32 bits of `expr`, computed in 32 bits as far as that is exact.
  Value getNarrowVector(ImplicitLocOpBuilder &builder, Expr expr);
  Value getMask(ImplicitLocOpBuilder &builder, Expr condition);

  /// Repeats each lane of a vector from an outer loop, to fill all lanes.
  Value spread(ImplicitLocOpBuilder &builder, Value vector) const;

  /// Fails unless the lanes of `expr` lie at constant distances.
  std::optional<LaneOffsets> getOffsets(Expr expr) const;

  /// The value of `expr` in each lane, if lanes differ only through sums and
  /// through division by constants.
  std::optional<SmallVector<Expr>> getEachLane(Expr expr) const;

  /// Bounds `expr` over the lanes, by expressions that are the same in all.
  Interval getRange(Expr expr) const;

  IndexEmitter &indices;
  const Processor &processor;

private:
  Expr getInLane(Expr expr, int64_t lane) const;
  Value getVector(ImplicitLocOpBuilder &builder, Expr expr, Type element);
  Value widenOperation(ImplicitLocOpBuilder &builder, Expr expr, Type element);
  Value narrowExtreme(ImplicitLocOpBuilder &builder, Expr expr);
  std::optional<SmallVector<int64_t>> evaluate(Expr atom) const;

  struct Loop {
    Expr lane;
    int64_t width;
  };
  SmallVector<Loop> loops;
  int64_t count = 1;
  DenseMap<Value, Value> vectors;
  /// The subexpressions of the expression being widened.
  DenseMap<std::pair<Expr, Type>, Value> widened;
  unsigned depth = 0;
};

} // namespace mlir::weft

#endif // WEFT_LIB_TRANSFORMS_VECTORIZE_LANES_H
