//===- ResultRanges.cpp - Ranges of single integer ops --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Ranges hold signed values, and follow the language's total arithmetic:
// division by zero gives 0, and a long shift moves everything out.
//
//===----------------------------------------------------------------------===//

#include "Analysis/ValueRanges.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft;

/// Constants beyond this count as unbounded, which leaves room to add them.
constexpr int64_t maxConstant = int64_t(1) << 61;

static unsigned getWidth(Type type) {
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

Interval weft::getTypeRange(ExprContext &context, Type type) {
  unsigned width = getWidth(type);
  if (width >= 64)
    return {};
  return {context.getConstant(llvm::minIntN(width)),
          context.getConstant(llvm::maxIntN(width))};
}

static bool isNonNegative(Interval range) {
  return range.min && holds(range.min);
}

static std::optional<int64_t> getConstant(Interval range) {
  return range.isPoint() ? range.min.getConstant() : std::nullopt;
}

/// Applies a function that never decreases.
static Interval mapEnds(Interval range, function_ref<Expr(Expr)> function) {
  return {range.min ? function(range.min) : Expr(),
          range.max ? function(range.max) : Expr()};
}

static Interval modulo(Interval range, Expr divisor) {
  if (!range.isPoint())
    return mod(range, divisor);
  Expr remainder = mod(range.min, divisor);
  return {remainder, remainder};
}

static Interval getMinimum(Interval lhs, Interval rhs) {
  return {hull(lhs, rhs).min, intersect(lhs, rhs).max};
}

static Interval getMaximum(Interval lhs, Interval rhs) {
  return {intersect(lhs, rhs).min, hull(lhs, rhs).max};
}

/// The largest absolute value, or null.
static Expr getMagnitude(Interval range) {
  return range.isBounded() ? max(range.max, -range.min) : Expr();
}

//===----------------------------------------------------------------------===//
// Floats
//===----------------------------------------------------------------------===//

namespace {
/// The values of a float other than NaN.
struct FloatRange {
  double min = -HUGE_VAL, max = HUGE_VAL;
  bool mayBeNaN = true;
};
} // namespace

/// Sees through clamps to constants, and nothing else: rounding and fast math
/// could carry other results past a bound.
static FloatRange getFloatRange(Value value, unsigned depth = 4) {
  if (FloatAttr constant; matchPattern(value, m_Constant(&constant)) &&
                          !constant.getValue().isNaN())
    return {constant.getValueAsDouble(), constant.getValueAsDouble(), false};
  Operation *op = value.getDefiningOp();
  if (depth == 0 || !isa_and_present<arith::MinimumFOp, arith::MaximumFOp,
                                     arith::MinNumFOp, arith::MaxNumFOp>(op))
    return {};
  FloatRange lhs = getFloatRange(op->getOperand(0), depth - 1);
  FloatRange rhs = getFloatRange(op->getOperand(1), depth - 1);
  FloatRange result =
      isa<arith::MinimumFOp, arith::MinNumFOp>(op)
          ? FloatRange{std::min(lhs.min, rhs.min), std::min(lhs.max, rhs.max)}
          : FloatRange{std::max(lhs.min, rhs.min), std::max(lhs.max, rhs.max)};
  // Beside a NaN, the other operand may come through unclamped.
  for (auto [one, other] : {std::pair(lhs, rhs), std::pair(rhs, lhs)})
    if (one.mayBeNaN)
      result = {std::min(result.min, other.min),
                std::max(result.max, other.max)};
  bool dropsNaN = isa<arith::MinNumFOp, arith::MaxNumFOp>(op) &&
                  cast<arith::ArithFastMathInterface>(op)
                          .getFastMathFlagsAttr()
                          .getValue() == arith::FastMathFlags::none;
  result.mayBeNaN =
      dropsNaN ? lhs.mayBeNaN && rhs.mayBeNaN : lhs.mayBeNaN || rhs.mayBeNaN;
  return result;
}

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

namespace {
/// The rules for ops whose operands have `width` bits.
struct Rules {
  ExprContext &context;
  unsigned width;

  Interval point(int64_t value) const { return between(value, value); }
  Interval between(int64_t low, int64_t high) const {
    return {
        low < -maxConstant ? Expr()
                           : context.getConstant(std::min(low, maxConstant)),
        high > maxConstant ? Expr()
                           : context.getConstant(std::max(high, -maxConstant))};
  }

  /// The signed values with the same low bits as those of `exact`.
  Interval wrap(Interval exact) const;
  Interval asUnsigned(Interval range) const;
  Interval divide(Interval lhs, Interval rhs,
                  function_ref<Expr(Expr, Expr)> byPositive) const;
  Interval remainder(Interval lhs, Interval rhs) const;
  Interval bitwiseAnd(Interval lhs, Interval rhs) const;
  Interval bitwiseOr(Interval lhs, Interval rhs) const;
  Interval shiftLeft(Interval lhs, Interval rhs) const;
  Interval shiftRight(Interval lhs, Interval rhs) const;
  Interval shiftRightUnsigned(Interval lhs, Interval rhs) const;
  Interval fromFloat(Value value, bool isSigned) const;
};
} // namespace

/// How large the numbers in `expr` get, even if its symbols are small.
static double getLeastMagnitude(Expr expr) {
  DenseMap<Expr, double> magnitudes;
  expr.walk([&](Expr part) {
    double magnitude = 1;
    if (part.is(ExprKind::Sum) || part.is(ExprKind::Constant)) {
      magnitude = std::abs(double(part.getOffset()));
      for (auto [atom, coefficient] : part.getTerms())
        magnitude += std::abs(double(coefficient)) * magnitudes.at(atom);
    } else {
      for (Expr operand : part.getOperands())
        magnitude = part.is(ExprKind::Product)
                        ? magnitude * magnitudes.at(operand)
                        : std::max(magnitude, magnitudes.at(operand));
    }
    magnitudes[part] = magnitude;
  });
  return magnitudes.at(expr);
}

Interval Rules::wrap(Interval exact) const {
  if (!exact.isBounded())
    return {};
  if (width >= 64) {
    for (Expr end : {exact.min, exact.max})
      if (end.is(ExprKind::Overflow) || std::abs(end.getOffset()) > maxConstant)
        return {};
    return exact;
  }
  // Following a hash exactly would take more than 64 bits.
  constexpr double maxFollowed = 0x1p48;
  if (width <= 32 && !(exact.min.getConstant() && exact.max.getConstant()) &&
      std::max(getLeastMagnitude(exact.min), getLeastMagnitude(exact.max)) >
          maxFollowed)
    return between(llvm::minIntN(width), llvm::maxIntN(width));
  int64_t half = int64_t(1) << (width - 1);
  return modulo(exact + point(half), context.getConstant(2 * half)) +
         point(-half);
}

Interval Rules::asUnsigned(Interval range) const {
  if (width < 64)
    return modulo(range, context.getConstant(int64_t(1) << width));
  return isNonNegative(range) && range.max
             ? range
             : Interval{context.getConstant(0), Expr()};
}

Interval Rules::divide(Interval lhs, Interval rhs,
                       function_ref<Expr(Expr, Expr)> byPositive) const {
  if (rhs.isPoint() && lhs.isBounded()) {
    Expr divisor = rhs.min, zero = context.getConstant(0);
    auto quotient = [&](Expr ifPositive, Expr ifNegative) {
      return select(
          divisor - 1, byPositive(ifPositive, max(divisor, 1)),
          select(divisor, zero, byPositive(-ifNegative, max(-divisor, 1))));
    };
    return {quotient(lhs.min, lhs.max), quotient(lhs.max, lhs.min)};
  }
  if (isNonNegative(lhs) && isNonNegative(rhs))
    return {context.getConstant(0), lhs.max};
  Expr magnitude = getMagnitude(lhs);
  return magnitude ? Interval{-magnitude, magnitude} : Interval();
}

Interval Rules::remainder(Interval lhs, Interval rhs) const {
  if (isNonNegative(lhs) && rhs.isPoint() && holds(rhs.min - 1))
    return modulo(lhs, rhs.min);
  // The result has the dividend's sign, and is smaller than both operands.
  Interval result = hull(lhs, point(0));
  if (Expr magnitude = getMagnitude(rhs))
    result = intersect(result, {min(-magnitude + 1, 0), max(magnitude - 1, 0)});
  return result;
}

Interval Rules::bitwiseAnd(Interval lhs, Interval rhs) const {
  if (getConstant(lhs))
    std::swap(lhs, rhs);
  if (std::optional<int64_t> mask = getConstant(rhs)) {
    if (*mask >= 0 && llvm::isPowerOf2_64(*mask + 1))
      return modulo(lhs.isBounded() ? lhs : Interval(), rhs.min + 1);
    if (*mask < 0 && llvm::isPowerOf2_64(-*mask))
      return wrap(mapEnds(
          lhs, [&](Expr end) { return floorDiv(end, -*mask) * -*mask; }));
  }
  Interval result;
  for (Interval operand : {lhs, rhs})
    if (isNonNegative(operand))
      result = intersect(result, {context.getConstant(0), operand.max});
  return result;
}

/// Also bounds exclusive or.
Interval Rules::bitwiseOr(Interval lhs, Interval rhs) const {
  if (!isNonNegative(lhs) || !isNonNegative(rhs) || !lhs.max || !rhs.max)
    return {};
  Interval result = {context.getConstant(0), lhs.max + rhs.max};
  std::optional<int64_t> largest = getConstantUpperBound(hull(lhs, rhs).max);
  if (largest && *largest >= 0 && *largest < llvm::maxIntN(32))
    return intersect(result, between(0, llvm::NextPowerOf2(*largest) - 1));
  return wrap(result);
}

Interval Rules::shiftLeft(Interval lhs, Interval rhs) const {
  Interval amount = asUnsigned(rhs);
  std::optional<int64_t> least = getConstantLowerBound(amount.min);
  std::optional<int64_t> most =
      amount.max ? getConstantUpperBound(amount.max) : std::nullopt;
  if (!least || !most || *least < 0 || *least > *most ||
      *most >= std::min(width, 61U))
    return {};
  Interval factor = between(int64_t(1) << *least, int64_t(1) << *most);
  return wrap(factor.isPoint() ? lhs * (int64_t(1) << *most) : lhs * factor);
}

Interval Rules::shiftRight(Interval lhs, Interval rhs) const {
  std::optional<int64_t> amount = getConstant(rhs);
  if (!amount || *amount < 0)
    return hull(lhs, point(0));
  if (*amount > 60)
    return between(-4, 3);
  if (!lhs.isBounded())
    return between(minusInfinity >> *amount, plusInfinity >> *amount);
  return mapEnds(
      lhs, [&](Expr end) { return floorDiv(end, int64_t(1) << *amount); });
}

Interval Rules::shiftRightUnsigned(Interval lhs, Interval rhs) const {
  Interval bits = asUnsigned(lhs);
  std::optional<int64_t> amount = getConstant(rhs);
  if (amount && *amount > 0 && (!bits.max || *amount > 60))
    return between(0, plusInfinity >> std::min<int64_t>(*amount - 1, 63));
  return bits.max ? wrap(shiftRight(bits, rhs)) : Interval();
}

Interval Rules::fromFloat(Value value, bool isSigned) const {
  FloatRange range = getFloatRange(value);
  if (range.mayBeNaN)
    range = {std::min(range.min, 0.0), std::max(range.max, 0.0)};
  double limit = std::ldexp(1, std::min<int>(width, 53) - isSigned);
  if (range.min <= -limit || range.max >= limit)
    return {};
  Interval exact = between(int64_t(range.min), int64_t(range.max));
  return wrap(isSigned ? exact : getMaximum(exact, point(0)));
}

static Expr divideUp(Expr lhs, Expr rhs) { return -floorDiv(-lhs, rhs); }
static Expr divideDown(Expr lhs, Expr rhs) { return floorDiv(lhs, rhs); }
static Expr divideTowardZero(Expr lhs, Expr rhs) {
  return max(floorDiv(lhs, rhs), min(divideUp(lhs, rhs), 0));
}

Interval weft::inferResultRange(ExprContext &context, OpResult result,
                                ArrayRef<Interval> operands) {
  Operation *op = result.getOwner();
  Rules rules = {context, getWidth(result.getType())};
  Interval lhs = operands.empty() ? Interval() : operands.front();
  Interval rhs = operands.empty() ? Interval() : operands.back();
  auto onUnsigned = [&](function_ref<Interval(Interval, Interval)> rule) {
    Interval left = rules.asUnsigned(lhs);
    return rules.wrap(rule(left, rules.asUnsigned(rhs)));
  };
  auto dividing = [&](Expr (*byPositive)(Expr, Expr)) {
    return [&rules, byPositive](Interval dividend, Interval divisor) {
      return rules.divide(dividend, divisor, byPositive);
    };
  };

  return TypeSwitch<Operation *, Interval>(op)
      .Case([&](arith::ConstantOp constant) {
        return rules.point(
            cast<IntegerAttr>(constant.getValue()).getValue().getSExtValue());
      })
      .Case([&](graph::OpaqueOp) { return lhs; })
      .Case<arith::ExtSIOp, arith::TruncIOp, arith::IndexCastOp>([&](auto) {
        bool narrows = getWidth(op->getOperand(0).getType()) > rules.width;
        return narrows ? rules.wrap(lhs) : lhs;
      })
      .Case<arith::ExtUIOp, arith::IndexCastUIOp>([&](auto) {
        Rules source = {context, getWidth(op->getOperand(0).getType())};
        if (source.width == rules.width)
          return lhs;
        return source.width > rules.width ? rules.wrap(lhs)
                                          : source.asUnsigned(lhs);
      })
      .Case([&](arith::AddIOp) { return rules.wrap(lhs + rhs); })
      .Case([&](arith::SubIOp) { return rules.wrap(lhs + rhs * -1); })
      .Case([&](arith::MulIOp) { return rules.wrap(lhs * rhs); })
      .Case([&](arith::DivSIOp) {
        return rules.wrap(rules.divide(lhs, rhs, divideTowardZero));
      })
      .Case([&](arith::FloorDivSIOp) {
        return rules.wrap(rules.divide(lhs, rhs, divideDown));
      })
      .Case([&](arith::CeilDivSIOp) {
        return rules.wrap(rules.divide(lhs, rhs, divideUp));
      })
      .Case([&](arith::DivUIOp) { return onUnsigned(dividing(divideDown)); })
      .Case([&](arith::CeilDivUIOp) { return onUnsigned(dividing(divideUp)); })
      .Case([&](arith::RemSIOp) { return rules.remainder(lhs, rhs); })
      .Case([&](arith::RemUIOp) {
        return onUnsigned([&](Interval dividend, Interval divisor) {
          return rules.remainder(dividend, divisor);
        });
      })
      .Case([&](arith::MinSIOp) { return getMinimum(lhs, rhs); })
      .Case([&](arith::MaxSIOp) { return getMaximum(lhs, rhs); })
      .Case([&](arith::MinUIOp) -> Interval {
        // This ends a remainder that was spelled out, which is shorter as one.
        if (lhs.isPoint() && rhs.isPoint() && rhs.min.getConstant() &&
            holds(both(lhs.min, rhs.min - lhs.min)))
          return mod(lhs, rhs.min + 1);
        return onUnsigned(getMinimum);
      })
      .Case([&](arith::MaxUIOp) { return onUnsigned(getMaximum); })
      .Case([&](arith::AndIOp) { return rules.bitwiseAnd(lhs, rhs); })
      .Case<arith::OrIOp, arith::XOrIOp>(
          [&](auto) { return rules.bitwiseOr(lhs, rhs); })
      .Case([&](arith::ShLIOp) { return rules.shiftLeft(lhs, rhs); })
      .Case([&](arith::ShRSIOp) { return rules.shiftRight(lhs, rhs); })
      .Case([&](arith::ShRUIOp) { return rules.shiftRightUnsigned(lhs, rhs); })
      .Case([&](arith::SelectOp) { return hull(operands[1], operands[2]); })
      .Case([&](math::AbsIOp) {
        return rules.wrap(
            getMaximum(getMaximum(lhs, lhs * -1), rules.point(0)));
      })
      .Case<math::CountLeadingZerosOp, math::CountTrailingZerosOp,
            math::CtPopOp>(
          [&](auto) { return rules.wrap(rules.between(0, rules.width)); })
      .Case<arith::FPToSIOp, arith::FPToUIOp>([&](auto cast) {
        return rules.fromFloat(cast.getIn(), isa<arith::FPToSIOp>(op));
      })
      .Default([](Operation *) { return Interval(); });
}
