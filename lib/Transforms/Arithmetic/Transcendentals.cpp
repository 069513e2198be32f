//===- Transcendentals.cpp - One value per function -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A polynomial is made of ops that IEEE 754 defines exactly, so it gives the
// same bits to a folder, to scalar code and to vector code. A function without
// a polynomial that is accurate for every `f32` is left to weft-inline-math.
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"
#include "ScalarBuilder.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "llvm/Support/MathExtras.h"

#include <limits>

using namespace mlir;
using namespace mlir::weft;
using arith::CmpFPredicate;

/// Upstream's approximations apply to `f32` only.
static void addUpstreamApproximations(RewritePatternSet &patterns,
                                      ArrayRef<StringRef> opNames) {
  populateMathPolynomialApproximationPatterns(patterns, [&](StringRef name) {
    return llvm::is_contained(opNames, name);
  });
}

//===----------------------------------------------------------------------===//
// Decomposition
//===----------------------------------------------------------------------===//

static LogicalResult decomposeSincos(math::SincosOp op,
                                     PatternRewriter &rewriter) {
  ScalarBuilder b(op, rewriter);
  return b.replaceWith(
      {b.make<math::SinOp>(op.getOperand(), op.getFastmath()),
       b.make<math::CosOp>(op.getOperand(), op.getFastmath())});
}

static LogicalResult decomposeClamp(math::ClampFOp op,
                                    PatternRewriter &rewriter) {
  ScalarBuilder b(op, rewriter);
  Value capped =
      b.make<arith::MinimumFOp>(op.getValue(), op.getMax(), op.getFastmath());
  return b.replaceWith(
      b.make<arith::MaximumFOp>(capped, op.getMin(), op.getFastmath()));
}

static LogicalResult decomposeRsqrt(math::RsqrtOp op,
                                    PatternRewriter &rewriter) {
  ScalarBuilder b(op, rewriter);
  Value root = b.make<math::SqrtOp>(op.getOperand(), op.getFastmath());
  return b.replaceWith(
      b.make<arith::DivFOp>(b.real(op.getType(), 1.0), root, op.getFastmath()));
}

void weft::populateDecomposeMathPatterns(RewritePatternSet &patterns) {
  patterns.add(decomposeSincos);
  patterns.add(decomposeClamp);
  patterns.add(decomposeRsqrt);
  addUpstreamApproximations(patterns, {math::ExpM1Op::getOperationName(),
                                       math::Log1pOp::getOperationName()});
}

//===----------------------------------------------------------------------===//
// Arguments that upstream's polynomials miss
//===----------------------------------------------------------------------===//

/// The logarithms take a denormal for the smallest normal number.
template <typename OpT>
static LogicalResult scaleDenormals(OpT op, PatternRewriter &rewriter) {
  Type type = op.getType();
  if (!type.isF32())
    return rewriter.notifyMatchFailure(op, "left to weft-inline-math");
  constexpr int shift = 24;
  constexpr double logOfTwo =
      std::is_same_v<OpT, math::LogOp> ? llvm::numbers::ln2 : 1.0;

  ScalarBuilder b(op, rewriter);
  Value x = op.getOperand();
  Value isTiny = b.compare(CmpFPredicate::OLT, x,
                           b.real(type, std::numeric_limits<float>::min()));
  Value scaled = b.make<arith::MulFOp>(x, b.real(type, 1 << shift));
  Value log = b.recreate(b.select(isTiny, scaled, x));
  Value unscaled = b.make<arith::SubFOp>(log, b.real(type, shift * logOfTwo));
  return b.replaceWith(b.select(isTiny, unscaled, log));
}

static LogicalResult keepSignOfZero(math::ErfOp op, PatternRewriter &rewriter) {
  if (!op.getType().isF32())
    return rewriter.notifyMatchFailure(op, "left to weft-inline-math");
  ScalarBuilder b(op, rewriter);
  Value x = op.getOperand();
  Value isZero = b.compare(CmpFPredicate::OEQ, x, b.real(op.getType(), 0.0));
  return b.replaceWith(b.select(isZero, x, b.recreate(x)));
}

void weft::populateExtendDomainPatterns(RewritePatternSet &patterns) {
  patterns.add(scaleDenormals<math::LogOp>);
  patterns.add(scaleDenormals<math::Log2Op>);
  patterns.add(keepSignOfZero);
}

//===----------------------------------------------------------------------===//
// Expansion
//===----------------------------------------------------------------------===//

/// Computes `2^n * exp(r)`, where `x = n * ln(2) + r` and `|r| <= ln(2) / 2`.
/// Upstream's version flushes denormal results, and is poison for NaN.
static LogicalResult expandExp(math::ExpOp op, PatternRewriter &rewriter) {
  Type type = op.getType();
  if (!type.isF32())
    return rewriter.notifyMatchFailure(op, "left to weft-inline-math");
  ScalarBuilder b(op, rewriter);
  auto fma = [&](Value lhs, double factor, Value addend) {
    return b.make<math::FmaOp>(lhs, b.real(type, factor), addend);
  };

  // Keeps NaN, and otherwise keeps n between -227 and 128, or within 127 of 0.
  bool isApproximate =
      hasFastMath(op, arith::FastMathFlags::afn | arith::FastMathFlags::ninf);
  Value x = op.getOperand();
  Value low = b.real(type, isApproximate ? -88.0 : -157.3);
  Value high = b.real(type, isApproximate ? 88.37 : 89.0);
  x = b.select(b.compare(CmpFPredicate::OLT, x, low), low, x);
  x = b.select(b.compare(CmpFPredicate::OGT, x, high), high, x);

  // Adding this rounds to an integer, and leaves it in the lowest bits.
  constexpr float roundingShift = 0x1.8p23F;
  Value shift = b.real(type, roundingShift);
  Value shifted = fma(x, llvm::numbers::log2e, shift);
  Value n = b.make<arith::SubFOp>(shifted, shift);
  Value r = fma(n, -llvm::numbers::ln2f, x);
  r = fma(n, llvm::numbers::ln2f - llvm::numbers::ln2, r);

  // A minimax fit of the relative error, highest degree first.
  Value result = b.real(type, 0.00138209667);
  for (double coefficient :
       {0.00836867187, 0.0416682623, 0.166665211, 0.49999994, 1.0, 1.0})
    result = b.make<math::FmaOp>(result, r, b.real(type, coefficient));

  // Results below 2^-126.5 then become 0, and those above 2^127.5 stop there.
  if (isApproximate) {
    Value bits = b.withConstant<arith::ShLIOp>(
        b.withConstant<arith::AddIOp>(b.toBits(shifted), 127), 23);
    return b.replaceWith(b.make<arith::MulFOp>(result, b.fromBits(type, bits)));
  }

  // 2^n need not be an `f32`, so it comes in two factors, of which only the
  // second can round. At the lowest n that one is 0, which spares very negative
  // arguments a slow underflow.
  Value exponent = b.withConstant<arith::SubIOp>(
      b.toBits(shifted), llvm::bit_cast<int32_t>(roundingShift));
  Value first = b.withConstant<arith::MaxSIOp>(
      b.withConstant<arith::MinSIOp>(exponent, 100), -100);
  for (Value part : {first, b.make<arith::SubIOp>(exponent, first)}) {
    Value bits = b.withConstant<arith::ShLIOp>(
        b.withConstant<arith::AddIOp>(part, 127), 23);
    result = b.make<arith::MulFOp>(result, b.fromBits(type, bits));
  }
  return b.replaceWith(result);
}

/// MLIR folds with the compiler's own libm, whose last bits are not Weft's,
/// and gives NaN for `atan2(0, 0)`.
template <typename OpT>
static LogicalResult preventFolding(OpT op, PatternRewriter &rewriter) {
  ScalarBuilder b(op, rewriter);
  return b.replaceWith(b.recreate(llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return b.opaque(operand); })));
}

template <typename... OpTs>
static void addFoldingGuards(RewritePatternSet &patterns) {
  (patterns.add(preventFolding<OpTs>, /*benefit=*/0), ...);
}

void weft::populateTranscendentalPatterns(RewritePatternSet &patterns) {
  patterns.add(expandExp);
  addUpstreamApproximations(patterns, {math::AcosOp::getOperationName(),
                                       math::ErfOp::getOperationName(),
                                       math::LogOp::getOperationName(),
                                       math::Log2Op::getOperationName(),
                                       math::TanhOp::getOperationName()});
  addFoldingGuards<math::AcosOp, math::AcoshOp, math::AsinOp, math::AsinhOp,
                   math::AtanOp, math::Atan2Op, math::AtanhOp, math::CbrtOp,
                   math::CosOp, math::CoshOp, math::ErfOp, math::ErfcOp,
                   math::ExpOp, math::Exp2Op, math::ExpM1Op, math::LogOp,
                   math::Log10Op, math::Log1pOp, math::Log2Op, math::PowFOp,
                   math::SinOp, math::SinhOp, math::TanOp, math::TanhOp>(
      patterns);
}
