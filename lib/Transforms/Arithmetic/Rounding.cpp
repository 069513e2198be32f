//===- Rounding.cpp - Narrow floats that round exactly once ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An `f16` or `bf16` op is computed in `f32`, which has enough bits that the
// second rounding of a sum, product, quotient or root changes nothing. Wider
// values are first rounded to odd: truncated, with the last bit set if any was
// lost. That bit keeps a value just beside a tie from becoming the tie.
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"
#include "ScalarBuilder.h"

using namespace mlir;
using namespace mlir::weft;
using arith::CmpFPredicate;
using arith::CmpIPredicate;

//===----------------------------------------------------------------------===//
// Widening
//===----------------------------------------------------------------------===//

namespace {
struct WidenHalfFloatOp final : RewritePattern {
  explicit WidenHalfFloatOp(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/0, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (!isa_and_present<arith::ArithDialect, math::MathDialect>(
            op->getDialect()) ||
        isa<arith::SelectOp, arith::BitcastOp, arith::ExtFOp, arith::TruncFOp>(
            op) ||
        llvm::none_of(op->getOperandTypes(), isHalfFloat))
      return rewriter.notifyMatchFailure(op, "computes nothing on half floats");

    ScalarBuilder b(op, rewriter);
    Type wide = rewriter.getF32Type();
    SmallVector<Value> operands(op->getOperands());
    for (Value &operand : operands)
      if (isHalfFloat(operand.getType()))
        operand = b.make<arith::ExtFOp>(wide, operand);

    Operation *widened = rewriter.clone(*op);
    widened->setOperands(operands);
    SmallVector<Value> results(widened->getResults());
    for (Value &result : results) {
      Type type = result.getType();
      if (!isHalfFloat(type))
        continue;
      result.setType(wide);
      result = b.make<arith::TruncFOp>(type, result);
    }
    return b.replaceWith(results);
  }
};
} // namespace

/// The product is exact in `f64`. It may be a tie, which an addend breaks
/// however small it is, so a tiny one is raised until the sum can show it.
static LogicalResult widenFma(math::FmaOp op, PatternRewriter &rewriter) {
  if (!isHalfFloat(op.getType()))
    return rewriter.notifyMatchFailure(op, "the hardware rounds once");
  ScalarBuilder b(op, rewriter);
  Type f64 = rewriter.getF64Type();
  SmallVector<Value> wide =
      llvm::map_to_vector(op->getOperands(), [&](Value operand) {
        return b.make<arith::ExtFOp>(f64, operand);
      });
  Value product = b.make<arith::MulFOp>(wide[0], wide[1]), addend = wide[2];
  Value sum = b.make<arith::AddFOp>(product, addend);

  Value isLost = b.compare(CmpFPredicate::OEQ, sum, product);
  isLost = b.make<arith::AndIOp>(
      isLost, b.compare(CmpFPredicate::ONE, addend, b.real(f64, 0.0)));
  isLost = b.make<arith::AndIOp>(isLost, b.make<math::IsFiniteOp>(product));
  Value raised = b.make<math::CopySignOp>(
      b.make<arith::MulFOp>(product, b.real(f64, 0x1p-40)), addend);
  sum = b.select(isLost, b.make<arith::AddFOp>(product, raised), sum);
  return b.replaceWith(b.make<arith::TruncFOp>(op.getType(), sum));
}

/// A denormal `f16` is a normal `f32`, so this op cannot simply be widened.
static LogicalResult widenIsNormal(math::IsNormalOp op,
                                   PatternRewriter &rewriter) {
  if (!op.getOperand().getType().isF16())
    return rewriter.notifyMatchFailure(op, "widening keeps the class");
  ScalarBuilder b(op, rewriter);
  Type f32 = rewriter.getF32Type();
  Value size =
      b.make<math::AbsFOp>(b.make<arith::ExtFOp>(f32, op.getOperand()));
  Value isLarge = b.compare(CmpFPredicate::OGE, size, b.real(f32, 0x1p-14));
  return b.replaceWith(
      b.make<arith::AndIOp>(isLarge, b.make<math::IsFiniteOp>(size)));
}

template <typename OpT>
static LogicalResult widenIntToFloat(OpT op, PatternRewriter &rewriter) {
  Type type = op.getType();
  if (!isHalfFloat(type))
    return rewriter.notifyMatchFailure(op, "the hardware rounds once");

  ScalarBuilder b(op, rewriter);
  Value in = op.getIn();
  unsigned width = getScalarWidth(in.getType());
  // An integer that an `f32` cannot hold overflows an `f16` in any case.
  FloatType wide = type.isF16() || width <= 24 ? rewriter.getF32Type()
                                               : rewriter.getF64Type();
  unsigned precision = wide.getFPMantissaWidth();
  if (wide.isF64() && width > precision) {
    int64_t lost = (int64_t{1} << (width - precision)) - 1;
    Value carry = b.withConstant<arith::AddIOp>(
        b.withConstant<arith::AndIOp>(in, lost), lost);
    Value odd =
        b.withConstant<arith::AndIOp>(b.make<arith::OrIOp>(in, carry), ~lost);
    Value size =
        std::is_same_v<OpT, arith::SIToFPOp> ? b.make<math::AbsIOp>(in) : in;
    Value fits = b.compare(CmpIPredicate::ult, size,
                           b.integer(in.getType(), int64_t{1} << precision));
    in = b.select(fits, in, odd);
  }
  return b.replaceWith(b.make<arith::TruncFOp>(type, b.make<OpT>(wide, in)));
}

void weft::populateWidenHalfFloatPatterns(RewritePatternSet &patterns) {
  patterns.add<WidenHalfFloatOp>(patterns.getContext());
  patterns.add(widenFma);
  patterns.add(widenIsNormal);
  patterns.add(widenIntToFloat<arith::SIToFPOp>);
  patterns.add(widenIntToFloat<arith::UIToFPOp>);
}

//===----------------------------------------------------------------------===//
// Conversions
//
// Those of `bf16` are done on the bits: x86's vector instruction flushes
// denormals, and its scalar code calls a function that many systems lack.
// Those of `f16` lose their flags, since `contract` lets a pair of them cancel.
//===----------------------------------------------------------------------===//

static LogicalResult lowerExtF(arith::ExtFOp op, PatternRewriter &rewriter) {
  Value value = op.getIn();
  if (!isHalfFloat(value.getType()))
    return rewriter.notifyMatchFailure(op, "not from a half float");

  ScalarBuilder b(op, rewriter);
  if (value.getType().isBF16()) {
    Value bits = b.make<arith::ExtUIOp>(rewriter.getI32Type(), b.toBits(value));
    value = b.fromBits(rewriter.getF32Type(),
                       b.withConstant<arith::ShLIOp>(bits, 16));
  }
  if (value.getType() != op.getType())
    value = b.make<arith::ExtFOp>(op.getType(), value);
  return b.replaceWith(value);
}

/// Turns `nearest`, the `f32` nearest to `exact`, into `exact` rounded to odd.
static Value roundToOdd(ScalarBuilder &b, Value exact, Value nearest) {
  Value back = b.make<arith::ExtFOp>(exact.getType(), nearest);
  Value bits = b.toBits(nearest);
  Value size = b.make<math::AbsFOp>(back);
  Value roundedAway =
      b.compare(CmpFPredicate::OGT, size, b.make<math::AbsFOp>(exact));
  bits = b.make<arith::SubIOp>(
      bits, b.make<arith::ExtUIOp>(bits.getType(), roundedAway));
  Value inexact = b.compare(CmpFPredicate::ONE, back, exact);
  bits = b.make<arith::OrIOp>(bits,
                              b.make<arith::ExtUIOp>(bits.getType(), inexact));
  return b.fromBits(nearest.getType(), bits);
}

static Value roundToBF16(ScalarBuilder &b, Value value) {
  Builder types(value.getContext());
  Value bits = b.toBits(value);
  Value isOdd = b.withConstant<arith::AndIOp>(
      b.withConstant<arith::ShRUIOp>(bits, 16), 1);
  bits =
      b.make<arith::AddIOp>(bits, b.withConstant<arith::AddIOp>(isOdd, 0x7FFF));
  bits = b.withConstant<arith::ShRUIOp>(bits, 16);
  Value isNaN = b.isNaN(value);
  bits = b.select(isNaN, b.integer(bits.getType(), 0x7FC0), bits);
  return b.fromBits(types.getBF16Type(),
                    b.make<arith::TruncIOp>(types.getI16Type(), bits));
}

static LogicalResult lowerTruncF(arith::TruncFOp op,
                                 PatternRewriter &rewriter) {
  ScalarBuilder b(op, rewriter);
  Value value = op.getIn();
  Type type = op.getType();
  if (value.getType().isF64()) {
    // Canonicalization would merge this rounding with that of an
    // `arith.sitofp`, under those schedules that bring the two together.
    Value nearest =
        b.make<arith::TruncFOp>(rewriter.getF32Type(), b.opaque(value));
    value = type.isF32() ? nearest : roundToOdd(b, value, nearest);
  }
  if (type.isBF16())
    value = roundToBF16(b, value);
  else if (type.isF16())
    value = b.make<arith::TruncFOp>(type, value);
  return b.replaceWith(value);
}

void weft::populateFloatConversionPatterns(RewritePatternSet &patterns) {
  patterns.add(lowerExtF);
  patterns.add(lowerTruncF);
}
