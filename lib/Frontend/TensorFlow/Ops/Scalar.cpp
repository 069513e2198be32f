//===- Scalar.cpp - Arithmetic on single elements -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Scalar.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::arith;
using namespace mlir::weft;
using tensorflow::Scalar;

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

TypedAttr Scalar::getAttr(Type type) const {
  return std::visit(
      [&](auto number) -> TypedAttr {
        if (isa<FloatType>(type))
          return FloatAttr::get(type, double(number));
        return IntegerAttr::get(
            type, APInt(type.getIntOrFloatBitWidth(), int64_t(number),
                        /*isSigned=*/true, /*implicitTrunc=*/true));
      },
      literal);
}

Scalar Scalar::adopt(Scalar other) const {
  return other.value ? other : create<ConstantOp>(other.getAttr(getType()));
}

static Value convert(Scalar x, Type type, bool toUnsigned) {
  Value value = x.getValue();
  if (x.getType() == type)
    return value;
  if (type.isInteger(1))
    return (x != 0).getValue();

  auto emit = [&](auto op) {
    return x.create<decltype(op)>(type, value).getValue();
  };
  if (x.isFloat() && !isa<FloatType>(type))
    return toUnsigned ? emit(FPToUIOp()) : emit(FPToSIOp());
  if (!x.isFloat() && isa<FloatType>(type))
    return x.isUnsigned() ? emit(UIToFPOp()) : emit(SIToFPOp());

  unsigned from = x.getType().getIntOrFloatBitWidth();
  unsigned to = type.getIntOrFloatBitWidth();
  if (from == to)
    return x.cast(Float32Type::get(type.getContext())).cast(type).getValue();
  if (x.isFloat())
    return from < to ? emit(ExtFOp()) : emit(TruncFOp());
  if (from > to)
    return emit(TruncIOp());
  return x.isUnsigned() ? emit(ExtUIOp()) : emit(ExtSIOp());
}

Scalar Scalar::cast(Type type, bool toUnsigned) const {
  return Scalar(convert(*this, type, toUnsigned), toUnsigned);
}

Scalar Scalar::bitcast(Type type) const {
  return Scalar(create<BitcastOp>(type, value).value);
}

//===----------------------------------------------------------------------===//
// Operators
//===----------------------------------------------------------------------===//

template <typename FloatOpT, typename SignedOpT,
          typename UnsignedOpT = SignedOpT>
static Scalar applyByType(Scalar x, Scalar y) {
  Scalar typed = x.getValue() ? x : y;
  if (typed.isFloat())
    return tensorflow::applyBinary<FloatOpT>(x, y);
  return typed.isUnsigned() ? tensorflow::applyBinary<UnsignedOpT>(x, y)
                            : tensorflow::applyBinary<SignedOpT>(x, y);
}

static Scalar compare(Scalar x, Scalar y, CmpFPredicate ifFloat,
                      CmpIPredicate ifSigned, CmpIPredicate ifUnsigned) {
  Scalar typed = x.getValue() ? x : y;
  Value lhs = typed.adopt(x).getValue(), rhs = typed.adopt(y).getValue();
  if (typed.isFloat())
    return typed.create<CmpFOp>(ifFloat, lhs, rhs);
  return typed.create<CmpIOp>(typed.isUnsigned() ? ifUnsigned : ifSigned, lhs,
                              rhs);
}

Scalar tensorflow::operator-(Scalar x) {
  return x.isFloat() ? apply<NegFOp>(x) : 0 - x;
}

Scalar tensorflow::operator+(Scalar x, Scalar y) {
  return applyByType<AddFOp, AddIOp>(x, y);
}

Scalar tensorflow::operator-(Scalar x, Scalar y) {
  return applyByType<SubFOp, SubIOp>(x, y);
}

Scalar tensorflow::operator*(Scalar x, Scalar y) {
  return applyByType<MulFOp, MulIOp>(x, y);
}

Scalar tensorflow::operator/(Scalar x, Scalar y) {
  return applyByType<DivFOp, DivSIOp, DivUIOp>(x, y);
}

Scalar tensorflow::operator%(Scalar x, Scalar y) {
  return applyByType<RemFOp, RemSIOp, RemUIOp>(x, y);
}

Scalar tensorflow::operator==(Scalar x, Scalar y) {
  return compare(x, y, CmpFPredicate::OEQ, CmpIPredicate::eq,
                 CmpIPredicate::eq);
}

Scalar tensorflow::operator!=(Scalar x, Scalar y) {
  return compare(x, y, CmpFPredicate::UNE, CmpIPredicate::ne,
                 CmpIPredicate::ne);
}

Scalar tensorflow::operator<(Scalar x, Scalar y) {
  return compare(x, y, CmpFPredicate::OLT, CmpIPredicate::slt,
                 CmpIPredicate::ult);
}

Scalar tensorflow::operator<=(Scalar x, Scalar y) {
  return compare(x, y, CmpFPredicate::OLE, CmpIPredicate::sle,
                 CmpIPredicate::ule);
}

Scalar tensorflow::operator>(Scalar x, Scalar y) { return y < x; }

Scalar tensorflow::operator>=(Scalar x, Scalar y) { return y <= x; }

Scalar tensorflow::operator&(Scalar x, Scalar y) {
  return applyBinary<AndIOp>(x, y);
}

Scalar tensorflow::operator|(Scalar x, Scalar y) {
  return applyBinary<OrIOp>(x, y);
}

Scalar tensorflow::operator^(Scalar x, Scalar y) {
  return applyBinary<XOrIOp>(x, y);
}

Scalar tensorflow::operator<<(Scalar x, Scalar amount) {
  return applyBinary<ShLIOp>(x, amount);
}

Scalar tensorflow::operator>>(Scalar x, Scalar amount) {
  return x.isUnsigned() ? applyBinary<ShRUIOp>(x, amount)
                        : applyBinary<ShRSIOp>(x, amount);
}

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

Scalar tensorflow::select(Scalar condition, Scalar ifTrue, Scalar ifFalse) {
  Scalar typed = ifTrue.getValue() ? ifTrue : ifFalse;
  Value first = typed.adopt(ifTrue).getValue();
  return typed.create<SelectOp>(condition.getValue(), first,
                                typed.adopt(ifFalse).getValue());
}

Scalar tensorflow::min(Scalar x, Scalar y) {
  return applyByType<MinimumFOp, MinSIOp, MinUIOp>(x, y);
}

Scalar tensorflow::max(Scalar x, Scalar y) {
  return applyByType<MaximumFOp, MaxSIOp, MaxUIOp>(x, y);
}

Scalar tensorflow::abs(Scalar x) {
  if (x.isUnsigned())
    return x;
  return x.isFloat() ? apply<math::AbsFOp>(x) : apply<math::AbsIOp>(x);
}

Scalar tensorflow::exp(Scalar x) { return apply<math::ExpOp>(x); }

Scalar tensorflow::log(Scalar x) { return apply<math::LogOp>(x); }

Scalar tensorflow::sqrt(Scalar x) { return apply<math::SqrtOp>(x); }

Scalar tensorflow::rsqrt(Scalar x) { return apply<math::RsqrtOp>(x); }
