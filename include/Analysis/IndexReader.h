//===- IndexReader.h - Index values as expressions ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_INDEXREADER_H
#define WEFT_ANALYSIS_INDEXREADER_H

#include "Algebra/Box.h"
#include "mlir/IR/AffineMap.h"
#include "mlir/IR/Operation.h"

namespace mlir::weft {

/// The largest extent of a tensor. The limit lets the algebra prove that most
/// index arithmetic cannot overflow.
constexpr int64_t maxTensorExtent = int64_t(1) << 44;

/// Bounds pass from stage to stage, and can grow with each. Outside of all
/// loops, a value whose expression is larger than this reads as a symbol.
constexpr unsigned maxInvariantSize = 32;
/// The same within loops, where passes lose more by not seeing a formula.
constexpr unsigned maxVaryingSize = 1024;

/// Translates `expr`, whose dims and symbols stand for the given expressions.
/// Returns null if it divides by something that may not be positive.
Expr fromAffine(ExprContext &context, AffineExpr expr, ArrayRef<Expr> dims,
                ArrayRef<Expr> symbols = {});

/// Whether `expr` is a constant, a sum, or a division by a constant.
bool isAffineOperation(Expr expr);

/// Translates the affine operations at the top of `expr`. `getLeaf` translates
/// what lies below them.
AffineExpr toAffine(MLIRContext *context, Expr expr,
                    function_ref<AffineExpr(Expr)> getLeaf);

/// Likewise for several results. Each leaf becomes a dim, and `getValue` gives
/// its entry in `operands`.
AffineMap toAffineMap(MLIRContext *context, ArrayRef<Expr> results,
                      SmallVectorImpl<Value> &operands,
                      function_ref<Value(Expr)> getValue);

/// The values that `expr` takes while `scope` runs, in terms of what is defined
/// outside it. The symbols must stand for values.
Interval getRangeWithin(Operation *scope, Expr expr);

/// Reads the index values of a loop nest into the algebra.
///
/// It looks through the ops that `IndexEmitter` writes, which cannot wrap. Any
/// other value, such as a user's own arithmetic, becomes a symbol. A loop's
/// variable becomes a symbol that knows the loop's range.
///
/// Answers are cached by value, so no op that was read may be erased while the
/// reader is in use.
class IndexReader {
public:
  /// With `stopAtAssumptions`, the result of `nest.assume` is a symbol in the
  /// assumed range. Otherwise it is its operand.
  explicit IndexReader(bool stopAtAssumptions = false)
      : stopAtAssumptions(stopAtAssumptions) {}

  ExprContext &getContext() { return context; }
  Expr getConstant(int64_t value) { return context.getConstant(value); }

  Expr read(Value index);
  SmallVector<Expr> read(ValueRange indices);

  /// The condition behind an `i1` that compares indices, or else null.
  Expr readCondition(Value flag);

  Interval readRange(Value lower, Value upper) {
    return {read(lower), read(upper) - 1};
  }
  /// Without a `condition`, the box is always needed.
  Box readBox(ValueRange lower, ValueRange upper, Value condition = {});

  /// Makes `value` read as `expr` from now on.
  void bind(Value value, Expr expr) { known[value] = expr; }

  /// Makes `value` read as a new symbol from now on.
  Expr bindSymbol(Value value, Interval bounds = {});

  /// Outside all loops, a large expression is read as a symbol. This exempts
  /// the ops of `loop`, which are about to leave it but will still vary.
  void keepFormulasOf(Operation *loop) {
    loop->walk([&](Operation *op) { varying.insert(op); });
  }

private:
  Expr readResult(OpResult result);
  template <typename OpT>
  Expr readLoopBound(Value bound, Expr (*combine)(Expr, Expr));

  ExprContext context;
  DenseMap<Value, Expr> known;
  DenseSet<Operation *> varying;
  bool stopAtAssumptions;
};

} // namespace mlir::weft

#endif // WEFT_ANALYSIS_INDEXREADER_H
