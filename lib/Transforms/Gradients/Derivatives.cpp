//===- Derivatives.cpp - The derivatives of smooth functions --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Pullback.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::gradients;
using namespace mlir::weft::graph;

using Predicate = arith::CmpFPredicate;

arith::FastMathFlags gradients::getFlags(Operation *op) {
  auto loose = dyn_cast<arith::ArithFastMathInterface>(op);
  arith::FastMathFlagsAttr flags =
      loose ? loose.getFastMathFlagsAttr() : nullptr;
  return flags ? flags.getValue() : arith::FastMathFlags::none;
}

namespace {
/// A float, whose operators emit ops with the flags of `model`.
struct Real {
  ImplicitLocOpBuilder *b;
  Operation *model;
  Value value;

  Real like(Value other) const { return {b, model, other}; }
  Real like(Real other) const { return other; }
  Real like(double number) const {
    return like(
        arith::ConstantOp::create(*b, b->getFloatAttr(value.getType(), number))
            .getResult());
  }

  template <typename OpT, typename... Others>
  Real apply(Others... others) const {
    auto op = OpT::create(*b, value, like(others).value...);
    op.setFastmath(getFlags(model));
    return like(op.getResult());
  }

  template <typename T>
  Real operator+(T other) const {
    return apply<arith::AddFOp>(other);
  }
  template <typename T>
  Real operator-(T other) const {
    return apply<arith::SubFOp>(other);
  }
  template <typename T>
  Real operator*(T other) const {
    return apply<arith::MulFOp>(other);
  }
  template <typename T>
  Real operator/(T other) const {
    return apply<arith::DivFOp>(other);
  }
  Real operator-() const { return apply<arith::NegFOp>(); }

  Value comparedToZero(Predicate predicate) const {
    return arith::CmpFOp::create(*b, predicate, value, like(0.0).value);
  }
  Real zeroIf(Value condition) const {
    return like(arith::SelectOp::create(*b, condition, like(0.0).value, value)
                    .getResult());
  }
  Real sqrt() const { return apply<math::SqrtOp>(); }
  /// `1 - x * x`, without the cancellation near 1.
  Real complement() const {
    Real below = like(1.0) - *this;
    return below * (*this + 1.0);
  }
};
} // namespace

static Real applyToPower(Real g, Real base, Real exponent, Real result,
                         unsigned operand) {
  if (operand == 0) {
    Real slope = exponent * base.apply<math::PowFOp>(exponent - 1.0);
    // A power of 0 is 1 everywhere. Elsewhere the formula says so, and keeps
    // its own derivative.
    Value isFlat = exponent.comparedToZero(Predicate::OEQ);
    isFlat = arith::AndIOp::create(*g.b, isFlat,
                                   slope.comparedToZero(Predicate::UNO));
    return g * slope.zeroIf(isFlat);
  }
  Value isZero = base.comparedToZero(Predicate::OEQ);
  isZero = arith::AndIOp::create(*g.b, isZero,
                                 exponent.comparedToZero(Predicate::OGE));
  return g * (result * base.apply<math::LogOp>()).zeroIf(isZero);
}

static Real applyToIntegerPower(Real g, Real base, Value exponent) {
  ImplicitLocOpBuilder &b = *g.b;
  Value zero = arith::ConstantOp::create(b, b.getZeroAttr(exponent.getType()));
  Value one = arith::ConstantOp::create(b, b.getOneAttr(exponent.getType()));
  Real lower = base.apply<math::FPowIOp>(
      arith::SubIOp::create(b, exponent, one).getResult());
  Real slope =
      lower *
      arith::SIToFPOp::create(b, base.value.getType(), exponent).getResult();
  return g * slope.zeroIf(arith::CmpIOp::create(b, arith::CmpIPredicate::eq,
                                                exponent, zero));
}

Value gradients::applyChainRule(ImplicitLocOpBuilder &builder, Operation *op,
                                unsigned operand, Value cotangent) {
  using namespace math;
  namespace numbers = llvm::numbers;
  Real g = {&builder, op, cotangent};
  Real x = g.like(op->getOperand(0)), y = g.like(op->getResult(0));
  Real second = g.like(op->getOperand(op->getNumOperands() > 1));
  auto bell = [&] { return (-(x * x)).apply<ExpOp>(); };
  Real result =
      TypeSwitch<Operation *, Real>(op)
          .Case<arith::MulFOp, FmaOp>(
              [&](auto) { return g * (operand == 0 ? second : x); })
          .Case([&](arith::DivFOp) {
            return operand == 0 ? g / second : -(g / second * y);
          })
          .Case([&](arith::RemFOp) {
            return g * ((y - x) / second).apply<RoundEvenOp>();
          })
          .Case([&](SqrtOp) { return g / (y + y); })
          .Case([&](RsqrtOp) { return g * (y * y * y * -0.5); })
          .Case([&](CbrtOp) { return g / (y * y * 3.0); })
          .Case([&](ExpOp) { return g * y; })
          .Case([&](Exp2Op) { return g * (y * numbers::ln2); })
          .Case([&](ExpM1Op) { return g * x.apply<ExpOp>(); })
          .Case([&](LogOp) { return g / x; })
          .Case([&](Log2Op) { return g / (x * numbers::ln2); })
          .Case([&](Log10Op) { return g / (x * numbers::ln10); })
          .Case([&](Log1pOp) { return g / (x + 1.0); })
          .Case([&](SinOp) { return g * x.apply<CosOp>(); })
          .Case([&](CosOp) { return -(g * x.apply<SinOp>()); })
          .Case([&](TanOp) { return g * (y * y + 1.0); })
          .Case([&](AsinOp) { return g / x.complement().sqrt(); })
          .Case([&](AcosOp) { return -(g / x.complement().sqrt()); })
          .Case([&](AtanOp) { return g / (x * x + 1.0); })
          .Case([&](SinhOp) { return g * x.apply<CoshOp>(); })
          .Case([&](CoshOp) { return g * x.apply<SinhOp>(); })
          .Case([&](TanhOp) { return g * y.complement(); })
          .Case([&](AsinhOp) { return g / (x * x + 1.0).sqrt(); })
          .Case([&](AcoshOp) { return g / (-x.complement()).sqrt(); })
          .Case([&](AtanhOp) { return g / x.complement(); })
          .Case([&](ErfOp) { return g * (bell() * (2 * numbers::inv_sqrtpi)); })
          .Case(
              [&](ErfcOp) { return g * (bell() * (-2 * numbers::inv_sqrtpi)); })
          .Case([&](Atan2Op) {
            Real square = x * x;
            square = square + second * second;
            Real slope = (operand == 0 ? second : -x) / square;
            return g * slope.zeroIf(square.comparedToZero(Predicate::OEQ));
          })
          .Case([&](PowFOp) { return applyToPower(g, x, second, y, operand); })
          .Case(
              [&](FPowIOp) { return applyToIntegerPower(g, x, second.value); })
          .Default(g.like(Value()));
  return result.value;
}
