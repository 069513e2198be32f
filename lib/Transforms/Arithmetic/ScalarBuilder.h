//===- ScalarBuilder.h - Shorthand for scalar formulas --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_ARITHMETIC_SCALARBUILDER_H
#define WEFT_LIB_TRANSFORMS_ARITHMETIC_SCALARBUILDER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::weft {

/// The width of an integer, index or float type.
inline unsigned getScalarWidth(Type type) {
  return type.isIndex() ? IndexType::kInternalStorageBitWidth
                        : type.getIntOrFloatBitWidth();
}

inline bool isHalfFloat(Type type) { return type.isF16() || type.isBF16(); }

inline bool hasFastMath(Operation *op, arith::FastMathFlags flags) {
  auto carrier = dyn_cast_if_present<arith::ArithFastMathInterface>(op);
  return carrier && carrier.getFastMathFlagsAttr() &&
         bitEnumContainsAll(carrier.getFastMathFlagsAttr().getValue(), flags);
}

/// Builds the formula that replaces one op. It never folds, and its ops carry
/// no fast-math flags, so the formula is evaluated as written.
class ScalarBuilder {
public:
  ScalarBuilder(Operation *op, PatternRewriter &rewriter)
      : op(op), rewriter(rewriter) {}

  template <typename OpT, typename... Args>
  Value make(Args &&...args) {
    return OpT::create(rewriter, op->getLoc(), std::forward<Args>(args)...);
  }

  Value integer(Type type, const APInt &value) {
    return make<arith::ConstantOp>(rewriter.getIntegerAttr(type, value));
  }
  Value integer(Type type, int64_t value) {
    return integer(
        type,
        APInt(64, value, /*isSigned=*/true).sextOrTrunc(getScalarWidth(type)));
  }
  Value real(Type type, double value) {
    return make<arith::ConstantOp>(rewriter.getFloatAttr(type, value));
  }

  Value compare(arith::CmpIPredicate predicate, Value lhs, Value rhs) {
    return make<arith::CmpIOp>(predicate, lhs, rhs);
  }
  Value compare(arith::CmpFPredicate predicate, Value lhs, Value rhs) {
    return make<arith::CmpFOp>(predicate, lhs, rhs);
  }
  Value select(Value condition, Value ifTrue, Value ifFalse) {
    return make<arith::SelectOp>(condition, ifTrue, ifFalse);
  }
  Value isNaN(Value value) {
    return compare(arith::CmpFPredicate::UNO, value, value);
  }

  /// `lhs OpT rhs` for an integer and a constant.
  template <typename OpT>
  Value withConstant(Value lhs, int64_t rhs) {
    return make<OpT>(lhs, integer(lhs.getType(), rhs));
  }

  Value toBits(Value value) {
    return make<arith::BitcastOp>(
        rewriter.getIntegerType(getScalarWidth(value.getType())), value);
  }
  Value fromBits(Type type, Value bits) {
    return make<arith::BitcastOp>(type, bits);
  }

  /// The float `value`, hidden from MLIR's folders and canonicalizations.
  /// MLIR has no rule for `fma(value, 1, -0)`, and LLVM removes it.
  Value opaque(Value value) {
    Value one = real(value.getType(), 1.0);
    return make<math::FmaOp>(value, one, real(value.getType(), -0.0));
  }

  /// The op that is being replaced, on other operands.
  Value recreate(ValueRange operands) {
    Operation *copy = rewriter.clone(*op);
    copy->setOperands(operands);
    return copy->getResult(0);
  }

  LogicalResult replaceWith(ValueRange results) {
    rewriter.replaceOp(op, results);
    return success();
  }

private:
  Operation *op;
  PatternRewriter &rewriter;
};

} // namespace mlir::weft

#endif // WEFT_LIB_TRANSFORMS_ARITHMETIC_SCALARBUILDER_H
