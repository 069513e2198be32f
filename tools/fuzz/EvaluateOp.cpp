//===- EvaluateOp.cpp - What each scalar op should compute ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Evaluator.h"

#include "llvm/ADT/APSInt.h"

#include <cmath>

namespace mlir::weft::fuzz {

constexpr auto nearestEven = APFloat::rmNearestTiesToEven;

static APInt divide(Opcode opcode, const APInt &lhs, const APInt &rhs) {
  unsigned width = lhs.getBitWidth();
  if (rhs.isZero())
    return APInt::getZero(width);
  // With one more bit nothing overflows, and truncating then wraps.
  bool isSigned = !llvm::is_contained(
      {Opcode::DivUI, Opcode::CeilDivUI, Opcode::RemUI}, opcode);
  APInt a = isSigned ? lhs.sext(width + 1) : lhs.zext(width + 1);
  APInt b = isSigned ? rhs.sext(width + 1) : rhs.zext(width + 1);
  if (opcode == Opcode::RemSI || opcode == Opcode::RemUI)
    return a.srem(b).trunc(width);
  APInt::Rounding rounding = APInt::Rounding::TOWARD_ZERO;
  if (opcode == Opcode::FloorDivSI)
    rounding = APInt::Rounding::DOWN;
  if (opcode == Opcode::CeilDivSI || opcode == Opcode::CeilDivUI)
    rounding = APInt::Rounding::UP;
  return llvm::APIntOps::RoundingSDiv(a, b, rounding).trunc(width);
}

static APInt power(const APInt &base, const APInt &exponent) {
  if (!exponent.isNegative())
    return llvm::APIntOps::pow(base, exponent.getSExtValue());
  // Only 1 and -1 have an integer reciprocal.
  if (!base.isOne() && !base.isAllOnes())
    return APInt::getZero(base.getBitWidth());
  return exponent[0] ? base : base * base;
}

static APInt evaluateInteger(Opcode opcode, const APInt &a, const APInt &b) {
  unsigned width = a.getBitWidth();
  switch (opcode) {
  case Opcode::AddI:
    return a + b;
  case Opcode::SubI:
    return a - b;
  case Opcode::MulI:
    return a * b;
  case Opcode::AndI:
    return a & b;
  case Opcode::OrI:
    return a | b;
  case Opcode::XOrI:
    return a ^ b;
  case Opcode::MinSI:
    return a.slt(b) ? a : b;
  case Opcode::MaxSI:
    return a.sgt(b) ? a : b;
  case Opcode::MinUI:
    return a.ult(b) ? a : b;
  case Opcode::MaxUI:
    return a.ugt(b) ? a : b;
  case Opcode::ShLI:
    return a.shl(b.getLimitedValue(width));
  case Opcode::ShRSI:
    return a.ashr(b.getLimitedValue(width));
  case Opcode::ShRUI:
    return a.lshr(b.getLimitedValue(width));
  case Opcode::IPowI:
    return power(a, b);
  case Opcode::AbsI:
    return a.abs();
  case Opcode::Ctlz:
    return {width, a.countl_zero()};
  case Opcode::Cttz:
    return {width, a.countr_zero()};
  case Opcode::CtPop:
    return {width, a.popcount()};
  case Opcode::Eq:
    return {1, a == b};
  case Opcode::Slt:
    return {1, a.slt(b)};
  case Opcode::Sgt:
    return {1, a.sgt(b)};
  case Opcode::Ule:
    return {1, a.ule(b)};
  default:
    return divide(opcode, a, b);
  }
}

template <typename T>
static T callLibm(Opcode opcode, T a, T b) {
  switch (opcode) {
  case Opcode::RemF:
    return std::fmod(a, b);
  case Opcode::Floor:
    return std::floor(a);
  case Opcode::Ceil:
    return std::ceil(a);
  case Opcode::Round:
    return std::round(a);
  case Opcode::RoundEven:
    return std::nearbyint(a);
  case Opcode::Sqrt:
    return std::sqrt(a);
  case Opcode::Sin:
    return std::sin(a);
  case Opcode::Atan2:
    return std::atan2(a, b);
  case Opcode::PowF:
    return std::pow(a, b);
  case Opcode::Exp:
    return std::exp(a);
  case Opcode::Log:
    return std::log(a);
  case Opcode::Tanh:
    return std::tanh(a);
  default:
    llvm_unreachable("not a float op");
  }
}

static Bits toBits(const APFloat &value) {
  return value.bitcastToAPInt().getZExtValue();
}

static Bits evaluateFloat(Opcode opcode, ScalarType type,
                          ArrayRef<Bits> operands) {
  APFloat a = toFloat(type, operands.front());
  APFloat b = toFloat(type, operands.back());
  switch (opcode) {
  case Opcode::AddF:
    return toBits(a + b);
  case Opcode::SubF:
    return toBits(a - b);
  case Opcode::MulF:
    return toBits(a * b);
  case Opcode::DivF:
    return toBits(a / b);
  case Opcode::MinimumF:
    return toBits(minimum(a, b));
  case Opcode::MaximumF:
    return toBits(maximum(a, b));
  case Opcode::MinNumF:
    return toBits(minimumnum(a, b));
  case Opcode::MaxNumF:
    return toBits(maximumnum(a, b));
  case Opcode::StopGradient:
    return operands[0];
  case Opcode::NegF:
    return toBits(-a);
  case Opcode::AbsF:
    return toBits(abs(a));
  case Opcode::CopySign:
    return toBits(b.isNegative() && !b.isNaN() ? -abs(a) : abs(a));
  case Opcode::Olt:
    return a < b;
  case Opcode::Ogt:
    return a > b;
  case Opcode::Une:
    return a != b;
  case Opcode::Fma:
    a.fusedMultiplyAdd(toFloat(type, operands[1]), b, nearestEven);
    return toBits(a);
  default:
    if (type == ScalarType::F64)
      return fromDouble(
          type, callLibm(opcode, a.convertToDouble(), b.convertToDouble()));
    return fromDouble(type,
                      callLibm(opcode, a.convertToFloat(), b.convertToFloat()));
  }
}

Bits evaluateOp(const Expr &expr, ArrayRef<Bits> operands) {
  ScalarType from = expr.operands.back().type;
  APInt last = toInteger(from, operands.back());
  switch (expr.opcode) {
  case Opcode::Select:
    return operands[0] ? operands[1] : operands[2];
  case Opcode::ExtSI:
  case Opcode::IndexCast:
    return last.sextOrTrunc(getWidth(expr.type)).getZExtValue();
  case Opcode::ExtUI:
  case Opcode::TruncI:
  case Opcode::IndexCastUI:
    return last.zextOrTrunc(getWidth(expr.type)).getZExtValue();
  case Opcode::SIToFP:
  case Opcode::UIToFP: {
    APFloat result(getSemantics(expr.type));
    result.convertFromAPInt(last, expr.opcode == Opcode::SIToFP, nearestEven);
    return toBits(result);
  }
  case Opcode::FPToSI:
  case Opcode::FPToUI: {
    // APFloat saturates, and gives 0 for NaN.
    APSInt result(getWidth(expr.type), expr.opcode == Opcode::FPToUI);
    bool isExact = false;
    toFloat(from, operands[0])
        .convertToInteger(result, APFloat::rmTowardZero, &isExact);
    return result.getZExtValue();
  }
  case Opcode::ExtF:
  case Opcode::TruncF:
    return fromDouble(expr.type, toDouble(from, operands[0]));
  default:
    if (isFloat(from))
      return evaluateFloat(expr.opcode, from, operands);
    return evaluateInteger(expr.opcode, toInteger(from, operands[0]), last)
        .getZExtValue();
  }
}

static uint64_t encrypt(uint64_t key, uint64_t counter) {
  constexpr int rotations[2][4] = {{13, 15, 26, 6}, {17, 29, 16, 24}};
  uint32_t words[3] = {uint32_t(key), uint32_t(key >> 32)};
  words[2] = words[0] ^ words[1] ^ 0x1BD11BDA;
  uint32_t low = uint32_t(counter) + words[0],
           high = uint32_t(counter >> 32) + words[1];
  for (uint32_t group = 1; group <= 5; ++group) {
    for (int rotation : rotations[(group - 1) % 2]) {
      low += high;
      high = llvm::rotl(high, rotation) ^ low;
    }
    low += words[group % 3];
    high += words[(group + 1) % 3] + group;
  }
  return uint64_t(high) << 32 | low;
}

Bits evaluateRandom(const Expr &expr, ArrayRef<Bits> keys) {
  uint64_t state = 0;
  for (auto [operand, bits] : llvm::zip_equal(expr.operands, keys))
    state = encrypt(state, toInteger(operand.type, bits).getSExtValue());
  if (!isFloat(expr.type))
    return state >> (64 - getWidth(expr.type));
  int digits = int(APFloat::semanticsPrecision(getSemantics(expr.type)));
  return fromDouble(expr.type,
                    std::ldexp(double(state >> (64 - digits)), -digits));
}

} // namespace mlir::weft::fuzz
