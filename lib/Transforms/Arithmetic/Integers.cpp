//===- Integers.cpp - Integer ops that never trap -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"
#include "ScalarBuilder.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::weft;
using arith::CmpIPredicate;

static std::optional<APInt> getConstant(Value value) {
  APInt constant;
  if (matchPattern(value, m_ConstantInt(&constant)))
    return constant;
  return std::nullopt;
}

/// Divides by 1 where the hardware would trap, and then picks the result.
template <typename OpT>
static LogicalResult guardDivision(OpT op, PatternRewriter &rewriter) {
  constexpr bool isRemainder =
      llvm::is_one_of<OpT, arith::RemSIOp, arith::RemUIOp>::value;
  constexpr bool isSigned =
      !llvm::is_one_of<OpT, arith::DivUIOp, arith::RemUIOp,
                       arith::CeilDivUIOp>::value;
  ScalarBuilder b(op, rewriter);
  Value lhs = op.getLhs(), rhs = op.getRhs();
  Type type = op.getType();

  // An i1 has no harmless divisor: its 1 is -1.
  if (type.isInteger(1))
    return b.replaceWith(isRemainder ? b.integer(type, 0)
                                     : b.make<arith::AndIOp>(lhs, rhs));

  std::optional<APInt> divisor = getConstant(rhs);
  if (divisor && !divisor->isZero() && !(isSigned && divisor->isAllOnes()))
    return rewriter.notifyMatchFailure(op, "the divisor is harmless");

  Value one = b.integer(type, 1);
  Value mayTrap =
      isSigned
          ? b.compare(CmpIPredicate::ule, b.make<arith::AddIOp>(rhs, one), one)
          : b.compare(CmpIPredicate::eq, rhs, b.integer(type, 0));
  Value result = b.make<OpT>(lhs, b.select(mayTrap, one, rhs));
  if (isRemainder)
    return b.replaceWith(result);

  // For the divisors 0 and -1, the quotient is the wrapping product.
  Value special =
      isSigned ? b.make<arith::MulIOp>(lhs, rhs) : b.integer(type, 0);
  return b.replaceWith(b.select(mayTrap, special, result));
}

template <typename OpT>
static LogicalResult guardShift(OpT op, PatternRewriter &rewriter) {
  Type type = op.getType();
  unsigned width = getScalarWidth(type);
  std::optional<APInt> constant = getConstant(op.getRhs());
  if (constant && constant->ult(width))
    return rewriter.notifyMatchFailure(op, "the amount is in range");

  ScalarBuilder b(op, rewriter);
  Value limit = b.integer(type, width - 1);
  Value shifted =
      b.make<OpT>(op.getLhs(), b.make<arith::MinUIOp>(op.getRhs(), limit));
  if (std::is_same_v<OpT, arith::ShRSIOp>)
    return b.replaceWith(shifted);
  Value inRange = b.compare(CmpIPredicate::ule, op.getRhs(), limit);
  return b.replaceWith(b.select(inRange, shifted, b.integer(type, 0)));
}

/// Raises `base` to the unsigned `exponent` by squaring. A constant exponent
/// takes the same steps, less those that it would not select.
static Value buildPower(ScalarBuilder &b, Value base, Value one, Value exponent,
                        const std::optional<APInt> &constant,
                        function_ref<Value(Value, Value)> multiply) {
  Type type = exponent.getType();
  unsigned width = getScalarWidth(type);
  unsigned numBits = constant ? constant->getActiveBits() : width;
  Value result = one;
  for (unsigned bit = 0; bit < numBits; ++bit) {
    if (bit > 0)
      base = multiply(base, base);
    if (constant && !(*constant)[bit])
      continue;
    Value product = result == one ? base : multiply(result, base);
    if (constant) {
      result = product;
      continue;
    }
    Value mask = b.integer(type, APInt::getOneBitSet(width, bit));
    Value masked = b.make<arith::AndIOp>(exponent, mask);
    result =
        b.select(b.compare(CmpIPredicate::eq, masked, mask), product, result);
  }
  return result;
}

static Value buildIsNegative(ScalarBuilder &b, Value value) {
  return b.compare(CmpIPredicate::slt, value, b.integer(value.getType(), 0));
}

static LogicalResult expandIPowI(math::IPowIOp op, PatternRewriter &rewriter) {
  ScalarBuilder b(op, rewriter);
  Value base = op.getLhs(), exponent = op.getRhs();
  Value one = b.integer(op.getType(), 1);
  Value power = buildPower(
      b, base, one, exponent, getConstant(exponent),
      [&](Value lhs, Value rhs) { return b.make<arith::MulIOp>(lhs, rhs); });

  // A negative power of 0, 1 or -1 equals the unsigned power; others are 0.
  Value isLarge =
      b.compare(CmpIPredicate::ugt, b.make<math::AbsIOp>(base), one);
  Value vanishes = b.make<arith::AndIOp>(buildIsNegative(b, exponent), isLarge);
  return b.replaceWith(b.select(vanishes, b.integer(op.getType(), 0), power));
}

/// LLVM's `powi` leaves the order of the multiplications open.
static LogicalResult expandFPowI(math::FPowIOp op, PatternRewriter &rewriter) {
  ScalarBuilder b(op, rewriter);
  Value exponent = op.getRhs();
  std::optional<APInt> magnitude = getConstant(exponent);
  if (magnitude)
    magnitude = magnitude->abs();
  Value one = b.real(op.getType(), 1.0);
  Value power = buildPower(
      b, op.getLhs(), one, b.make<math::AbsIOp>(exponent), magnitude,
      [&](Value lhs, Value rhs) { return b.make<arith::MulFOp>(lhs, rhs); });
  Value reciprocal = b.make<arith::DivFOp>(one, power);
  return b.replaceWith(
      b.select(buildIsNegative(b, exponent), reciprocal, power));
}

/// Canonicalization cancels a cast from `index` against a cast back, even when
/// the type in between is too narrow. An explicit truncation survives.
template <typename OpT>
static LogicalResult exposeTruncation(OpT op, PatternRewriter &rewriter) {
  if (getScalarWidth(op.getType()) >= IndexType::kInternalStorageBitWidth)
    return rewriter.notifyMatchFailure(op, "the cast loses nothing");
  ScalarBuilder b(op, rewriter);
  Value wide = b.make<OpT>(rewriter.getI64Type(), op.getIn());
  return b.replaceWith(b.make<arith::TruncIOp>(op.getType(), wide));
}

void weft::populateIntegerPatterns(RewritePatternSet &patterns) {
  patterns.add(guardDivision<arith::DivSIOp>);
  patterns.add(guardDivision<arith::DivUIOp>);
  patterns.add(guardDivision<arith::CeilDivSIOp>);
  patterns.add(guardDivision<arith::CeilDivUIOp>);
  patterns.add(guardDivision<arith::FloorDivSIOp>);
  patterns.add(guardDivision<arith::RemSIOp>);
  patterns.add(guardDivision<arith::RemUIOp>);
  patterns.add(guardShift<arith::ShLIOp>);
  patterns.add(guardShift<arith::ShRSIOp>);
  patterns.add(guardShift<arith::ShRUIOp>);
  patterns.add(expandIPowI);
  patterns.add(expandFPowI);
  patterns.add(exposeTruncation<arith::IndexCastOp>);
  patterns.add(exposeTruncation<arith::IndexCastUIOp>);
}
