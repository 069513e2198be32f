//===- Term.cpp - Formulas that build ops ---------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Term.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::weft;
using arith::CmpFPredicate;
using arith::CmpIPredicate;
using formula::Term;

int Term::getPrecision() const {
  return static_cast<int>(cast<FloatType>(getType()).getFPMantissaWidth());
}

int Term::getMaxExponent() const {
  return APFloat::semanticsMaxExponent(
      cast<FloatType>(getType()).getFloatSemantics());
}

Term Term::typed(Term other) const {
  if (!other.isLiteral())
    return other;
  Type type = getType();
  TypedAttr constant;
  if (const auto *real = std::get_if<double>(&other.content))
    constant = builder->getFloatAttr(type, *real);
  else if (int64_t integer = std::get<int64_t>(other.content); type.isFloat())
    constant = builder->getFloatAttr(type, static_cast<double>(integer));
  else
    constant = builder->getIntegerAttr(type, integer);
  if (auto vector = dyn_cast<VectorType>(getValue().getType()))
    constant = DenseElementsAttr::get(vector, Attribute(constant));
  return {*builder, arith::ConstantOp::create(*builder, constant)};
}

/// Gives a literal the type of the other term, and says if that is a float.
static bool unify(Term &lhs, Term &rhs) {
  lhs = rhs.typed(lhs);
  rhs = lhs.typed(rhs);
  return lhs.getType().isFloat();
}

template <typename OpT, typename... Args>
static Term create(Term neighbor, Args... args) {
  return {neighbor.getBuilder(), OpT::create(neighbor.getBuilder(), args...)};
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

template <typename FloatOpT, typename IntegerOpT>
static Term combine(Term lhs, Term rhs) {
  return unify(lhs, rhs) ? lhs.apply<FloatOpT>(rhs)
                         : lhs.apply<IntegerOpT>(rhs);
}

static Term compare(CmpFPredicate onFloats, CmpIPredicate onIntegers, Term lhs,
                    Term rhs) {
  if (unify(lhs, rhs))
    return create<arith::CmpFOp>(lhs, onFloats, lhs.getValue(), rhs.getValue());
  return create<arith::CmpIOp>(lhs, onIntegers, lhs.getValue(), rhs.getValue());
}

Term formula::operator+(Term lhs, Term rhs) {
  return combine<arith::AddFOp, arith::AddIOp>(lhs, rhs);
}
Term formula::operator-(Term lhs, Term rhs) {
  return combine<arith::SubFOp, arith::SubIOp>(lhs, rhs);
}
Term formula::operator*(Term lhs, Term rhs) {
  return combine<arith::MulFOp, arith::MulIOp>(lhs, rhs);
}
Term formula::operator==(Term lhs, Term rhs) {
  return compare(CmpFPredicate::OEQ, CmpIPredicate::eq, lhs, rhs);
}
Term formula::operator<(Term lhs, Term rhs) {
  return compare(CmpFPredicate::OLT, CmpIPredicate::ult, lhs, rhs);
}
Term formula::select(Term condition, Term ifTrue, Term ifFalse) {
  unify(ifTrue, ifFalse);
  return condition.apply<arith::SelectOp>(ifTrue, ifFalse);
}

Term formula::operator-(Term x) { return x.apply<arith::NegFOp>(); }
Term formula::operator/(Term lhs, Term rhs) {
  return rhs.typed(lhs).apply<arith::DivFOp>(rhs);
}
Term formula::fma(Term lhs, Term rhs, Term addend) {
  return rhs.typed(lhs).apply<math::FmaOp>(rhs, addend);
}
Term formula::abs(Term x) { return x.apply<math::AbsFOp>(); }
Term formula::floor(Term x) { return x.apply<math::FloorOp>(); }
Term formula::sqrt(Term x) { return x.apply<math::SqrtOp>(); }
Term formula::copySign(Term magnitude, Term sign) {
  return sign.typed(magnitude).apply<math::CopySignOp>(sign);
}
Term formula::clamp(Term x, double low, double high) {
  return select(x < low, low, select(x > high, high, x));
}

Term formula::operator&(Term lhs, Term rhs) {
  return lhs.apply<arith::AndIOp>(rhs);
}
Term formula::operator|(Term lhs, Term rhs) {
  return lhs.apply<arith::OrIOp>(rhs);
}
Term formula::operator!(Term condition) { return condition == 0; }
Term formula::operator<<(Term lhs, Term rhs) {
  return lhs.apply<arith::ShLIOp>(rhs);
}
Term formula::operator>>(Term lhs, Term rhs) {
  return lhs.apply<arith::ShRUIOp>(rhs);
}
Term formula::shiftRightSigned(Term lhs, Term rhs) {
  return lhs.apply<arith::ShRSIOp>(rhs);
}
Term formula::multiplyHigh(Term lhs, Term rhs) {
  auto product = arith::MulUIExtendedOp::create(lhs.getBuilder(),
                                                lhs.getValue(), rhs.getValue());
  return {lhs.getBuilder(), product.getHigh()};
}

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

static unsigned getWidth(Term x) { return x.getType().getIntOrFloatBitWidth(); }

static Type getFloatType(Builder &builder, unsigned width) {
  return width == 32 ? builder.getF32Type() : builder.getF64Type();
}

/// Converts each lane of `x` to an `element`.
template <typename OpT>
static Term convert(Term x, Type element) {
  auto vector = dyn_cast<VectorType>(x.getValue().getType());
  return create<OpT>(x, vector ? vector.clone(element) : element, x.getValue());
}

Term formula::resize(Term x, unsigned width) {
  if (width == getWidth(x))
    return x;
  if (!x.getType().isFloat())
    return convert<arith::TruncIOp>(x, x.getBuilder().getIntegerType(width));
  Type type = getFloatType(x.getBuilder(), width);
  return width > getWidth(x) ? convert<arith::ExtFOp>(x, type)
                             : convert<arith::TruncFOp>(x, type);
}

Term formula::toBits(Term x) {
  return convert<arith::BitcastOp>(x,
                                   x.getBuilder().getIntegerType(getWidth(x)));
}
Term formula::fromBits(Term bits) {
  return convert<arith::BitcastOp>(
      bits, getFloatType(bits.getBuilder(), getWidth(bits)));
}
Term formula::toFloat(Term integer) {
  return convert<arith::SIToFPOp>(
      integer, getFloatType(integer.getBuilder(), getWidth(integer)));
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

static SmallVector<Value> getValues(ArrayRef<Term> terms) {
  return llvm::map_to_vector(terms, [](Term term) { return term.getValue(); });
}

static SmallVector<Term> getTerms(ImplicitLocOpBuilder &builder,
                                  ValueRange values) {
  return llvm::map_to_vector(values,
                             [&](Value value) { return Term(builder, value); });
}

Term formula::branch(Term condition, function_ref<Term()> ifTrue,
                     function_ref<Term()> ifFalse) {
  return branchAll(
             condition, [&] { return SmallVector<Term>{ifTrue()}; },
             [&] { return SmallVector<Term>{ifFalse()}; })
      .front();
}

SmallVector<Term>
formula::branchAll(Term condition, function_ref<SmallVector<Term>()> ifTrue,
                   function_ref<SmallVector<Term>()> ifFalse) {
  // The callbacks get this very builder, so terms follow it into the regions.
  ImplicitLocOpBuilder &builder = condition.getBuilder();
  if (isa<VectorType>(condition.getValue().getType())) {
    SmallVector<Term> usual = ifFalse();
    Term isNeeded = create<vector::ReductionOp>(
        condition, vector::CombiningKind::OR, condition.getValue());
    auto merge = [&] {
      SmallVector<Term> merged = ifTrue();
      for (auto [rare, other] : llvm::zip_equal(merged, usual))
        rare = select(condition, rare, other);
      return merged;
    };
    return branchAll(isNeeded, merge, [&] { return usual; });
  }
  auto op = scf::IfOp::create(
      builder, condition.getValue(),
      [&](OpBuilder &, Location) {
        scf::YieldOp::create(builder, getValues(ifTrue()));
      },
      [&](OpBuilder &, Location) {
        scf::YieldOp::create(builder, getValues(ifFalse()));
      });
  return getTerms(builder, op.getResults());
}

SmallVector<Term>
formula::repeatWhile(ArrayRef<Term> state,
                     function_ref<Term(ArrayRef<Term>)> condition,
                     function_ref<SmallVector<Term>(ArrayRef<Term>)> step) {
  ImplicitLocOpBuilder &builder = state.front().getBuilder();
  SmallVector<Value> initial = getValues(state);
  auto op = scf::WhileOp::create(
      builder, TypeRange(ValueRange(initial)), initial,
      [&](OpBuilder &, Location, ValueRange values) {
        Term continues = condition(getTerms(builder, values));
        scf::ConditionOp::create(builder, continues.getValue(), values);
      },
      [&](OpBuilder &, Location, ValueRange values) {
        scf::YieldOp::create(builder,
                             getValues(step(getTerms(builder, values))));
      });
  return getTerms(builder, op.getResults());
}
