//===- IndexEmitter.h - Expressions as index values -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_UTILS_INDEXEMITTER_H
#define WEFT_TRANSFORMS_UTILS_INDEXEMITTER_H

#include "Analysis/IndexReader.h"
#include "mlir/IR/Builders.h"

namespace mlir::weft {

/// A box as operands: half-open ranges, and a condition.
struct BoxValues {
  SmallVector<Value> lower, upper;
  Value condition;
};

/// Writes expressions back as ops. Each subexpression is emitted once, outside
/// of every loop and branch that it does not depend on.
///
/// Call it in program order: a value that it made for one use serves all later
/// ones unchecked.
class IndexEmitter : public IndexReader {
public:
  using IndexReader::IndexReader;

  /// The value of `expr`, available at `builder`'s insertion point.
  Value emit(OpBuilder &builder, Location loc, Expr expr);
  Value emit(OpBuilder &builder, Location loc, int64_t constant) {
    return emit(builder, loc, getConstant(constant));
  }
  SmallVector<Value> emit(OpBuilder &builder, Location loc,
                          ArrayRef<Expr> exprs);
  BoxValues emit(OpBuilder &builder, Location loc, const Box &box);

  /// An `i1` that is true where `condition` holds.
  Value emitCondition(OpBuilder &builder, Location loc, Expr condition);

  /// `unit` for each point of `box`. The product wraps around.
  Value emitVolume(ImplicitLocOpBuilder &builder, const Box &box, int64_t unit);

  /// Points `operand` at the value of `expr`.
  void set(OpOperand &operand, Expr expr);

  /// Makes later uses emit their values anew, so that they may come earlier.
  void forgetValues() {
    values.clear();
    flags.clear();
  }

  /// Unlinks `op`, and erases it once the emitter is done.
  void discard(Operation *op);

  /// Erases what was discarded and what became unused within `root`, and
  /// reports if a constant overflowed. The emitter is of no use afterwards.
  LogicalResult finish(Operation *root);

private:
  Value create(OpBuilder &builder, Location loc, Expr expr);

  DenseMap<Expr, Value> values, flags;
  SmallVector<OwningOpRef<Operation *>> discarded;
  std::optional<Location> overflowLoc;
};

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_UTILS_INDEXEMITTER_H
