//===- Floats.cpp - Float ops that upstream leaves open -------------------===//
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
using arith::CmpFPredicate;
using arith::FastMathFlags;

/// LLVM lets `maxnum(-0, +0)` be either zero, and its folder and its back ends
/// choose differently. Ordering the zeros also makes these ops commutative and
/// associative bit for bit, so that reductions over them may be regrouped.
template <typename OpT>
static LogicalResult expandMinMax(OpT op, PatternRewriter &rewriter) {
  constexpr bool isMax =
      llvm::is_one_of<OpT, arith::MaximumFOp, arith::MaxNumFOp>::value;
  constexpr bool propagatesNaN =
      llvm::is_one_of<OpT, arith::MaximumFOp, arith::MinimumFOp>::value;
  constexpr auto beats = isMax ? CmpFPredicate::OGT : CmpFPredicate::OLT;
  constexpr auto beatsOrNaN = isMax ? CmpFPredicate::UGT : CmpFPredicate::ULT;

  ScalarBuilder b(op, rewriter);
  Value lhs = op.getLhs(), rhs = op.getRhs();
  if (matchPattern(lhs, m_Constant()))
    std::swap(lhs, rhs);
  if (hasFastMath(op, FastMathFlags::nnan))
    return b.replaceWith(b.select(b.compare(beats, lhs, rhs), lhs, rhs));

  // Clamps and rectifiers need no more: their constant may win every tie.
  APFloat constant(0.0);
  if (matchPattern(rhs, m_ConstantFloat(&constant)) && !constant.isNaN() &&
      !(constant.isZero() && constant.isNegative() == isMax)) {
    Value wins = b.compare(propagatesNaN ? beatsOrNaN : beats, lhs, rhs);
    return b.replaceWith(b.select(wins, lhs, rhs));
  }

  Value result = b.select(b.compare(beats, lhs, rhs), lhs, rhs);
  if (!hasFastMath(op, FastMathFlags::nsz)) {
    // Equal values differ at most in the sign bit.
    using MergeOp = std::conditional_t<isMax, arith::AndIOp, arith::OrIOp>;
    Value lhsBits = b.toBits(lhs);
    Value merged =
        b.fromBits(op.getType(), b.make<MergeOp>(lhsBits, b.toBits(rhs)));
    result = b.select(b.compare(CmpFPredicate::OEQ, lhs, rhs), merged, result);
  }
  // So far, a NaN on either side has given `rhs`.
  return b.replaceWith(
      b.select(b.isNaN(propagatesNaN ? lhs : rhs), lhs, result));
}

/// Clamps before converting, with compares and selects that each become one
/// vector `min` or `max`.
template <typename OpT>
static LogicalResult saturate(OpT op, PatternRewriter &rewriter) {
  constexpr bool isSigned = std::is_same_v<OpT, arith::FPToSIOp>;
  ScalarBuilder b(op, rewriter);
  Value in = op.getIn();
  auto floatType = cast<FloatType>(in.getType());
  Type type = op.getType();
  unsigned width = getScalarWidth(type);
  // LLVM's NVPTX back end gets a conversion to `i1` wrong.
  if (width == 1)
    return b.replaceWith(
        b.compare(isSigned ? CmpFPredicate::OLE : CmpFPredicate::OGE, in,
                  b.real(floatType, isSigned ? -1.0 : 1.0)));

  APInt lowest = isSigned ? APInt::getSignedMinValue(width) : APInt(width, 0);
  APInt highest = ~lowest;

  auto roundInwards = [&](const APInt &limit) {
    APFloat rounded(floatType.getFloatSemantics());
    rounded.convertFromAPInt(limit, isSigned, APFloat::rmTowardZero);
    return b.real(floatType, rounded.convertToDouble());
  };
  Value low = roundInwards(lowest), high = roundInwards(highest);
  Value clamped = b.select(b.compare(CmpFPredicate::OGT, in, low), in, low);
  clamped =
      b.select(b.compare(CmpFPredicate::OLT, clamped, high), clamped, high);
  Value result = b.make<OpT>(type, clamped);

  if (highest.getActiveBits() > floatType.getFPMantissaWidth()) {
    Value isAbove = b.compare(CmpFPredicate::OGT, in, high);
    result = b.select(isAbove, b.integer(type, highest), result);
  }
  // NaN has become `lowest`, which is right for an unsigned type.
  if (isSigned && !hasFastMath(in.getDefiningOp(), FastMathFlags::nnan)) {
    Value isNaN = b.isNaN(in);
    result = b.select(isNaN, b.integer(type, 0), result);
  }
  return b.replaceWith(result);
}

/// The sign of a NaN depends on who computed it, so it must not reach a number.
static LogicalResult ignoreSignOfNaN(math::CopySignOp op,
                                     PatternRewriter &rewriter) {
  if (hasFastMath(op, FastMathFlags::nnan))
    return rewriter.notifyMatchFailure(op, "the sign is a number");
  ScalarBuilder b(op, rewriter);
  Value isNaN = b.isNaN(op.getRhs());
  Value sign = b.select(isNaN, b.real(op.getType(), 0.0), op.getRhs());
  return b.replaceWith(b.recreate({op.getLhs(), sign}));
}

// MLIR cannot convert the next two ops to LLVM.

static LogicalResult expandIsInf(math::IsInfOp op, PatternRewriter &rewriter) {
  ScalarBuilder b(op, rewriter);
  Value size = b.make<math::AbsFOp>(op.getOperand());
  Value infinity =
      b.real(size.getType(), std::numeric_limits<double>::infinity());
  return b.replaceWith(b.compare(CmpFPredicate::OEQ, size, infinity));
}

static LogicalResult expandIsNormal(math::IsNormalOp op,
                                    PatternRewriter &rewriter) {
  ScalarBuilder b(op, rewriter);
  Value size = b.make<math::AbsFOp>(op.getOperand());
  auto type = cast<FloatType>(size.getType());
  APFloat smallest = APFloat::getSmallestNormalized(type.getFloatSemantics());
  Value isLarge = b.compare(CmpFPredicate::OGE, size,
                            b.real(type, smallest.convertToDouble()));
  return b.replaceWith(
      b.make<arith::AndIOp>(isLarge, b.make<math::IsFiniteOp>(size)));
}

void weft::populateFloatPatterns(RewritePatternSet &patterns) {
  patterns.add(expandMinMax<arith::MaximumFOp>);
  patterns.add(expandMinMax<arith::MaxNumFOp>);
  patterns.add(expandMinMax<arith::MinimumFOp>);
  patterns.add(expandMinMax<arith::MinNumFOp>);
  patterns.add(saturate<arith::FPToSIOp>);
  patterns.add(saturate<arith::FPToUIOp>);
  patterns.add(ignoreSignOfNaN);
  patterns.add(expandIsInf);
  patterns.add(expandIsNormal);
}
