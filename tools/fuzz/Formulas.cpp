//===- Formulas.cpp - Random scalar arithmetic ----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Formulas.h"

namespace mlir::weft::fuzz {

using Op = Opcode;
using Type = ScalarType;

ScalarType generateType(Random &random) {
  if (random.percent(45))
    return random.oneOf({Type::I32, Type::I32, Type::F32});
  return random.oneOf({Type::I1, Type::I8, Type::I8, Type::I16, Type::I16,
                       Type::I64, Type::I64, Type::F16, Type::BF16, Type::F32,
                       Type::F64});
}

Bits generateValue(Random &random, ScalarType type) {
  if (isFloat(type))
    return fromDouble(type,
                      static_cast<double>(random.between(-9999, 9999)) / 100);
  return fromInteger(type, random.between(-999, 999));
}

Bits generateCornerValue(Random &random, ScalarType type) {
  unsigned width = getWidth(type);
  if (!isFloat(type)) {
    auto highest = static_cast<int64_t>(llvm::maxIntN(width));
    return fromInteger(
        type, random.oneOf<int64_t>({0, 1, -1, width, highest, ~highest,
                                     static_cast<int64_t>(random.bits())}));
  }
  const llvm::fltSemantics &semantics = getSemantics(type);
  APFloat value = random.oneOf(
      {APFloat::getZero(semantics), APFloat::getZero(semantics),
       APFloat::getOne(semantics), APFloat::getInf(semantics),
       APFloat::getQNaN(semantics), APFloat::getSmallest(semantics),
       APFloat::getLargest(semantics)});
  return (random.percent(50) ? -value : value).bitcastToAPInt().getZExtValue();
}

static Expr makeNumber(ScalarType type, int64_t value) {
  return makeConstant(type, isFloat(type)
                                ? fromDouble(type, static_cast<double>(value))
                                : fromInteger(type, value));
}

static Expr generateConstant(Random &random, ScalarType type) {
  return random.percent(25)
             ? makeConstant(type, generateCornerValue(random, type))
             : makeNumber(type, random.oneOf({2, 3, 4, 7, -3, 10}));
}

Expr generateConversion(Random &random, Expr value, ScalarType type) {
  ScalarType from = value.type;
  if (from == type)
    return value;
  bool isSigned = random.percent(75);
  auto via = [&](Opcode opcode, ScalarType step) {
    return generateConversion(random, makeOp(opcode, step, {value}), type);
  };

  if (from == Type::Index)
    return via(Op::IndexCast, isFloat(type) ? Type::I32 : type);
  if (type == Type::Index)
    return isFloat(from)
               ? via(Op::FPToSI, Type::I32)
               : via(isSigned ? Op::IndexCast : Op::IndexCastUI, type);
  if (isFloat(from) && !isFloat(type))
    return via(isSigned ? Op::FPToSI : Op::FPToUI,
               getWidth(type) < 16 && random.percent(70) ? Type::I32 : type);
  if (!isFloat(from) && isFloat(type)) {
    // Large integers would drown the other terms.
    if (getWidth(from) > 8 && random.percent(80))
      value = makeOp(Op::TruncI, Type::I8, {value});
    return via(isSigned ? Op::SIToFP : Op::UIToFP, type);
  }
  if (getWidth(from) > getWidth(type))
    return via(isFloat(type) ? Op::TruncF : Op::TruncI, type);
  if (isFloat(type))
    return via(Op::ExtF, getWidth(type) == getWidth(from) ? Type::F32 : type);
  return via(isSigned ? Op::ExtSI : Op::ExtUI, type);
}

static Expr generateComparison(Random &random, const Expr &lhs,
                               const Expr &rhs) {
  Opcode opcode =
      isFloat(lhs.type)
          ? random.oneOf({Op::Olt, Op::Olt, Op::Ogt, Op::Ogt, Op::Une})
          : random.oneOf({Op::Slt, Op::Slt, Op::Sgt, Op::Ule, Op::Ule, Op::Eq});
  return makeOp(opcode, Type::I1, {lhs, rhs});
}

Expr generateCondition(Random &random, const Expr &value) {
  if (value.type == Type::I1 || (!isFloat(value.type) && random.percent(30)))
    return generateConversion(random, value, Type::I1);
  return generateComparison(random, value,
                            makeNumber(value.type, random.between(0, 3)));
}

static Expr generateRareOp(Random &random, const Expr &lhs, const Expr &rhs) {
  if (random.percent(15))
    return makeOp(Op::Select, {generateComparison(random, lhs, rhs), rhs,
                               generateConstant(random, lhs.type)});
  if (!isFloat(lhs.type)) {
    if (random.percent(15))
      return makeOp(random.oneOf({Op::AbsI, Op::Ctlz, Op::Cttz, Op::CtPop}),
                    {rhs});
    // A variable exponent costs several ops for each of its bits.
    if (random.percent(5) && (rhs.isConstant() || getWidth(rhs.type) <= 8))
      return makeOp(Op::IPowI, {lhs, rhs});
    return makeOp(
        random.oneOf({Op::MulI, Op::AndI, Op::OrI, Op::MinSI, Op::MaxSI,
                      Op::MinUI, Op::MaxUI, Op::DivSI, Op::DivUI, Op::CeilDivSI,
                      Op::CeilDivUI, Op::FloorDivSI, Op::RemSI, Op::RemUI,
                      Op::ShLI, Op::ShRSI, Op::ShRUI}),
        {lhs, rhs});
  }
  if (random.percent(25))
    return makeOp(random.oneOf({Op::NegF, Op::AbsF, Op::Floor, Op::Ceil,
                                Op::Round, Op::RoundEven, Op::Sin, Op::Tanh}),
                  {lhs});
  if (random.percent(15))
    return makeOp(random.oneOf({Op::Sqrt, Op::Sqrt, Op::Log, Op::Exp}),
                  {makeOp(Op::AbsF, {lhs})});
  if (random.percent(10))
    return makeOp(Op::Fma, {lhs, generateConstant(random, lhs.type), rhs});
  return makeOp(random.oneOf({Op::MulF, Op::DivF, Op::RemF, Op::MinimumF,
                              Op::MaximumF, Op::MinNumF, Op::MaxNumF,
                              Op::CopySign, Op::Atan2, Op::PowF}),
                {lhs, rhs});
}

/// Unequal weights tell apart two reads that have changed places.
static Expr generateMix(Random &random, Expr lhs, const Expr &rhs) {
  ScalarType type = lhs.type;
  if (isFloat(type)) {
    if (random.percent(50))
      lhs = makeOp(Op::MulF, {lhs, makeConstant(type, fromDouble(type, 0.75))});
    return makeOp(random.oneOf({Op::AddF, Op::SubF}), {lhs, rhs});
  }
  if (type != Type::I1 && random.percent(60))
    lhs = makeOp(Op::MulI, {lhs, makeNumber(type, random.oneOf({3, 5, 7}))});
  return makeOp(random.oneOf({Op::AddI, Op::AddI, Op::SubI, Op::XOrI}),
                {lhs, rhs});
}

Expr generateFormula(Random &random, ArrayRef<Expr> terms, ScalarType type) {
  if (terms.empty())
    return makeConstant(type, generateValue(random, type));
  Expr result = generateConversion(random, terms.front(), type);
  for (const Expr &term : terms.drop_front())
    result =
        generateMix(random, result, generateConversion(random, term, type));
  if (!random.percent(25))
    return result;

  Expr lhs = generateConversion(random, random.pick(terms), type);
  Expr rhs = random.percent(50)
                 ? generateConstant(random, type)
                 : generateConversion(random, random.pick(terms), type);
  return generateMix(random, result, generateRareOp(random, lhs, rhs));
}

Expr generateSeparableSum(Random &random, ArrayRef<Expr> box, size_t columns,
                          ScalarType type) {
  std::vector<int64_t> weights;
  for (size_t i = 0; i < box.size() / columns + columns; ++i)
    weights.push_back(random.oneOf({1, 1, 2, 3, -1, -2, 11}));
  // Each read goes through the same ops, or no two would be alike.
  Random conversions = random;
  Expr total;
  for (auto [point, read] : llvm::enumerate(box)) {
    Random same = conversions;
    int64_t weight =
        weights[point % columns] * weights[columns + point / columns];
    Expr term = makeOp(
        isFloat(type) ? Op::MulF : Op::MulI,
        {generateConversion(same, read, type), makeNumber(type, weight)});
    total = point == 0
                ? term
                : makeOp(isFloat(type) ? Op::AddF : Op::AddI, {total, term});
  }
  return total;
}

Expr generateSmallIndex(Random &random, Expr value) {
  auto with = [](Opcode opcode, const Expr &lhs, int64_t rhs) {
    return makeOp(opcode, {lhs, makeNumber(lhs.type, rhs)});
  };
  auto toIndex = [](Opcode opcode, const Expr &integer) {
    return makeOp(opcode, Type::Index, {integer});
  };
  if (value.type == Type::I1)
    return toIndex(Op::IndexCastUI, value);
  if (isFloat(value.type) || value.type == Type::Index)
    value = generateConversion(random, value, Type::I32);

  switch (random.below(5)) {
  case 0:
    return toIndex(Op::IndexCast,
                   with(Op::AndI, value, random.oneOf({1, 3, 7})));
  case 1:
    return toIndex(Op::IndexCastUI,
                   with(Op::RemUI, value, random.between(2, 5)));
  case 2:
    return toIndex(
        Op::IndexCastUI,
        with(Op::ShRUI, generateConversion(random, value, Type::I8), 6));
  case 3:
    value = toIndex(Op::IndexCast, with(Op::RemSI, value, 7));
    return with(Op::MaxSI, with(Op::MinSI, value, 4), -2);
  default:
    return makeOp(Op::Select, {generateCondition(random, value), makeIndex(0),
                               makeIndex(3)});
  }
}

} // namespace mlir::weft::fuzz
