//===- Lanes.cpp - Values across the lanes of vector loops ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lanes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::weft;

Expr Lanes::enterLoop(int64_t width) {
  Expr lane = indices.getContext().createSymbol(
      {}, {indices.getConstant(0), indices.getConstant(width - 1)});
  loops.push_back({lane, width});
  count *= width;
  return lane;
}

void Lanes::leaveLoop() { count /= loops.pop_back_val().width; }

Expr Lanes::getFormula(Value value) {
  if (value.getType().isInteger(1))
    return indices.readCondition(value);
  if (!value.getType().isIndex())
    return {};
  Expr expr = indices.read(value);
  return expr.getValue() == value ? Expr() : expr;
}

bool Lanes::varies(Expr expr) const {
  return llvm::any_of(expr.getSymbols(), [&](Expr symbol) {
    return !symbol.getValue() || vectors.contains(symbol.getValue());
  });
}

bool Lanes::varies(Value value) {
  Expr formula = getFormula(value);
  return formula ? varies(formula) : vectors.contains(value);
}

Value Lanes::spread(ImplicitLocOpBuilder &builder, Value vector) const {
  int64_t repeats = count / cast<VectorType>(vector.getType()).getNumElements();
  if (repeats == 1)
    return vector;
  auto sources = llvm::map_to_vector(
      llvm::seq(count), [&](int64_t lane) { return lane / repeats; });
  return vector::ShuffleOp::create(builder, vector, vector, sources);
}

Expr Lanes::getInLane(Expr expr, int64_t lane) const {
  for (Loop loop : llvm::reverse(loops)) {
    expr = substitute(expr, loop.lane, indices.getConstant(lane % loop.width));
    lane /= loop.width;
  }
  return expr;
}

std::optional<SmallVector<Expr>> Lanes::getEachLane(Expr expr) const {
  bool isRegular = true;
  expr.walk([&](Expr part) {
    isRegular &= isAffineOperation(part) || !varies(part) ||
                 (part.is(ExprKind::Symbol) && !part.getValue());
  });
  if (!isRegular)
    return std::nullopt;
  return llvm::map_to_vector(
      llvm::seq(count), [&](int64_t lane) { return getInLane(expr, lane); });
}

Interval Lanes::getRange(Expr expr) const {
  return weft::getRange(expr, [&](Expr symbol) {
    return varies(symbol) ? std::optional(symbol.getBounds()) : std::nullopt;
  });
}

/// The value in each lane of an expression that has no symbols but lanes.
std::optional<SmallVector<int64_t>> Lanes::evaluate(Expr atom) const {
  if (llvm::any_of(atom.getSymbols(),
                   [](Expr s) { return bool(s.getValue()); }))
    return std::nullopt;
  SmallVector<int64_t> values;
  for (int64_t lane : llvm::seq(count)) {
    Expr value = getInLane(atom, lane);
    if (!value.getConstant())
      return std::nullopt;
    values.push_back(*value.getConstant());
  }
  return values;
}

std::optional<LaneOffsets> Lanes::getOffsets(Expr expr) const {
  LaneOffsets result = {expr, SmallVector<int64_t>(count)};
  for (auto [atom, coefficient] : expr.getTerms()) {
    if (!varies(atom))
      continue;
    std::optional<SmallVector<int64_t>> values = evaluate(atom);
    if (!values)
      return std::nullopt;
    result.base = result.base - atom * coefficient;
    for (auto [offset, value] : llvm::zip(result.offsets, *values))
      if (int64_t term = 0; llvm::MulOverflow(value, coefficient, term) ||
                            llvm::AddOverflow(offset, term, offset))
        return std::nullopt;
  }
  return result;
}

/// Whether the low bits of `expr` follow from those of its operands.
static bool isExactIn32Bits(Expr expr) {
  if (expr.is(ExprKind::Sum) || expr.is(ExprKind::Product) ||
      expr.is(ExprKind::Select))
    return true;
  return !expr.is(ExprKind::Symbol) &&
         llvm::all_of(expr.getOperands(), [](Expr operand) {
           return holds(operand - llvm::minIntN(32)) &&
                  holds(-operand + llvm::maxIntN(32));
         });
}

/// Computes a minimum or a maximum in 32 bits, if its operands that vary fit
/// those after a common shift, and the others cannot win with a value beyond.
Value Lanes::narrowExtreme(ImplicitLocOpBuilder &builder, Expr expr) {
  bool isMin = expr.is(ExprKind::Min);
  if (!isMin && !expr.is(ExprKind::Max))
    return nullptr;
  constexpr int64_t far = int64_t(1) << 40;
  int64_t least = far, greatest = -far;
  for (Expr operand : expr.getOperands()) {
    if (!varies(operand))
      continue;
    least = std::min(least, getConstantLowerBound(operand).value_or(-far));
    greatest = std::max(greatest, getConstantUpperBound(operand).value_or(far));
  }
  if (least <= -far || greatest >= far || greatest - least > UINT32_MAX)
    return nullptr;
  int64_t shift = greatest > INT32_MAX
                      ? greatest - INT32_MAX
                      : std::min<int64_t>(least - INT32_MIN, 0);
  Value result;
  for (Expr operand : expr.getOperands()) {
    Expr shifted = operand - shift;
    if (!varies(operand)) {
      if (!holds(isMin ? shifted - INT32_MIN : -shifted + INT32_MAX))
        return nullptr;
      shifted = isMin ? min(shifted, INT32_MAX) : max(shifted, INT32_MIN);
    }
    Value part = getNarrowVector(builder, operand);
    part = varies(operand)
               ? arith::SubIOp::create(
                     builder, part,
                     getNarrowVector(builder, indices.getConstant(shift)))
               : getNarrowVector(builder, shifted);
    result = !result ? part
             : isMin ? Value(arith::MinSIOp::create(builder, result, part))
                     : arith::MaxSIOp::create(builder, result, part);
  }
  return arith::AddIOp::create(
      builder, result, getNarrowVector(builder, indices.getConstant(shift)));
}

Value Lanes::widenOperation(ImplicitLocOpBuilder &builder, Expr expr,
                            Type element) {
  using namespace arith;
  VectorType type = getType(element);
  auto widen = [&](Expr part) { return getVector(builder, part, element); };
  auto splat = [&](int64_t value) { return widen(indices.getConstant(value)); };
  if (!varies(expr)) {
    Value scalar = indices.emit(builder, builder.getLoc(), expr);
    if (!element.isIndex())
      scalar = IndexCastOp::create(builder, element, scalar);
    return vector::BroadcastOp::create(builder, type, scalar);
  }
  if (std::optional<LaneOffsets> lanes = getOffsets(expr)) {
    Value offsets = ConstantOp::create(
        builder, element.isIndex()
                     ? builder.getIndexVectorAttr(lanes->offsets)
                     : builder.getI32VectorAttr(
                           llvm::to_vector_of<int32_t>(lanes->offsets)));
    return AddIOp::create(builder, widen(lanes->base), offsets);
  }
  if (!element.isIndex() && !isExactIn32Bits(expr)) {
    if (Value extreme = narrowExtreme(builder, expr))
      return extreme;
    return IndexCastOp::create(builder, type, getVector(builder, expr));
  }
  if (expr.is(ExprKind::Symbol))
    return spread(builder, vectors.at(expr.getValue()));
  if (expr.is(ExprKind::Sum)) {
    Expr uniform = expr;
    SmallVector<Value> terms;
    for (auto [atom, coefficient] : expr.getTerms()) {
      if (!varies(atom))
        continue;
      uniform = uniform - atom * coefficient;
      Value term = widen(atom);
      terms.push_back(MulIOp::create(builder, term, splat(coefficient)));
    }
    Value total = widen(uniform);
    for (Value term : terms)
      total = AddIOp::create(builder, total, term);
    return total;
  }
  if (expr.is(ExprKind::Select)) {
    Value mask = getMask(builder, expr.getOperands()[0]);
    Value ifTrue = widen(expr.getOperands()[1]);
    return SelectOp::create(builder, mask, ifTrue,
                            widen(expr.getOperands()[2]));
  }

  auto operands = llvm::map_to_vector(
      expr.getOperands(), [&](Expr operand) { return widen(operand); });
  Value result = operands.front();
  if (expr.is(ExprKind::Min) || expr.is(ExprKind::Max)) {
    for (Value other : llvm::drop_begin(operands))
      result = expr.is(ExprKind::Min)
                   ? Value(MinSIOp::create(builder, result, other))
                   : MaxSIOp::create(builder, result, other);
    return result;
  }
  if (expr.is(ExprKind::Product))
    return MulIOp::create(builder, result, operands[1]);

  bool isMod = expr.is(ExprKind::Mod);
  if (int64_t divisor = expr.getOperands()[1].getConstant().value_or(0);
      llvm::isPowerOf2_64(divisor))
    return isMod ? Value(AndIOp::create(builder, result, splat(divisor - 1)))
                 : ShRSIOp::create(builder, result,
                                   splat(llvm::Log2_64(divisor)));
  // In a surplus lane, the divisor could be anything.
  Value divisor = MaxSIOp::create(builder, operands[1], splat(1));
  Value quotient = FloorDivSIOp::create(builder, result, divisor);
  if (!isMod)
    return quotient;
  return SubIOp::create(builder, result,
                        MulIOp::create(builder, quotient, divisor));
}

Value Lanes::getVector(ImplicitLocOpBuilder &builder, Expr expr, Type element) {
  ++depth;
  Value vector = widened.lookup({expr, element});
  if (!vector)
    vector = widenOperation(builder, expr, element);
  widened[{expr, element}] = vector;
  if (--depth == 0)
    widened.clear();
  return vector;
}

Value Lanes::getVector(ImplicitLocOpBuilder &builder, Expr expr) {
  return getVector(builder, expr, builder.getIndexType());
}

Value Lanes::getNarrowVector(ImplicitLocOpBuilder &builder, Expr expr) {
  return getVector(builder, expr, builder.getI32Type());
}

Value Lanes::getMask(ImplicitLocOpBuilder &builder, Expr condition) {
  VectorType type = getType(builder.getI1Type());
  Value mask;
  for (Expr part : distribute(condition, ExprKind::Min)) {
    std::optional<LaneOffsets> lanes = getOffsets(part);
    Value flags;
    if (!varies(part)) {
      flags = vector::BroadcastOp::create(
          builder, type,
          indices.emitCondition(builder, builder.getLoc(), part));
    } else if (lanes &&
               llvm::equal(lanes->offsets, llvm::reverse(llvm::seq_inclusive(
                                               1 - count, int64_t(0))))) {
      flags = vector::CreateMaskOp::create(
          builder, type,
          indices.emit(builder, builder.getLoc(), lanes->base + 1));
    } else {
      Value values = getVector(builder, part);
      flags = arith::CmpIOp::create(builder, arith::CmpIPredicate::sge, values,
                                    getVector(builder, indices.getConstant(0)));
    }
    mask = mask ? arith::AndIOp::create(builder, mask, flags) : flags;
  }
  return mask;
}

Value Lanes::getVector(ImplicitLocOpBuilder &builder, Value value) {
  if (Expr formula = getFormula(value))
    return value.getType().isIndex() ? getVector(builder, formula)
                                     : getMask(builder, formula);
  if (Value vector = vectors.lookup(value))
    return spread(builder, vector);
  return vector::BroadcastOp::create(builder, getType(value.getType()), value);
}
