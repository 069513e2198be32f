//===- Eliminate.cpp - Bounding expressions over symbols ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Symbols go one at a time, innermost first, and the result is simplified in
// between. That is what makes a tile's bounds tight: the inner loop's limit
// `min(16 * i + 16, n) - 16 * i` cancels against `16 * i` before `i` goes.
//
//===----------------------------------------------------------------------===//

#include "Algebra/Box.h"

using namespace mlir;
using namespace mlir::weft;

namespace {
/// Bounds expressions while one symbol runs over a range.
class Eliminator {
public:
  Eliminator(Expr symbol, Interval range, unsigned selectDepth)
      : symbol(symbol), range(range), selectDepth(selectDepth) {}

  /// An upper or a lower bound, or null.
  Expr bound(Expr expr, bool upper);

private:
  Interval getRange(Expr expr) {
    return {bound(expr, /*upper=*/false), bound(expr, /*upper=*/true)};
  }
  Expr boundCompound(Expr expr, bool upper);
  Expr boundSum(Expr expr, bool upper);
  Expr boundExtremum(bool isMax, ArrayRef<Expr> operands, bool upper);
  Expr boundSelect(Expr condition, Expr ifTrue, Expr ifFalse, bool upper);
  Expr boundWhere(Expr condition, Expr expr, bool upper);

  Expr symbol;
  Interval range;
  /// How many more nested selections may be split.
  unsigned selectDepth;
  DenseMap<Expr, Expr> known[2];
  /// How many more sums may be split into cases.
  int splits = 16;
};
} // namespace

Expr Eliminator::bound(Expr expr, bool upper) {
  if (expr == symbol)
    return upper ? range.max : range.min;
  if (auto found = known[upper].find(expr); found != known[upper].end())
    return found->second;
  Expr result = expr.dependsOn(symbol) ? boundCompound(expr, upper) : expr;
  // Nested divisions scale the terms of a bound, whatever its value.
  if (result && result.is(ExprKind::Overflow))
    result = expr.getContext().getConstant(upper ? expr.getNode()->greatest
                                                 : expr.getNode()->least);
  known[upper][expr] = result;
  return result;
}

Expr Eliminator::boundExtremum(bool isMax, ArrayRef<Expr> operands,
                               bool upper) {
  Expr result;
  for (Expr operand : operands) {
    Expr part = bound(operand, upper);
    if (!part && isMax == upper)
      return {};
    if (part && result)
      result = isMax ? max(result, part) : min(result, part);
    else if (part)
      result = part;
  }
  return result;
}

/// A bound over the values of the symbol for which `condition` holds.
Expr Eliminator::boundWhere(Expr condition, Expr expr, bool upper) {
  Interval part = range;
  for (auto [atom, factor] : condition.getTerms())
    if (Expr rest = condition - atom * factor;
        atom == symbol && !rest.dependsOn(symbol))
      part =
          intersect(range, factor > 0 ? Interval{ceilDiv(-rest, factor), {}}
                                      : Interval{{}, floorDiv(rest, -factor)});
  return Eliminator(symbol, part, selectDepth - 1).bound(expr, upper);
}

Expr Eliminator::boundSelect(Expr condition, Expr ifTrue, Expr ifFalse,
                             bool upper) {
  Expr loose = boundExtremum(upper, {ifTrue, ifFalse}, upper);
  if (!loose)
    return {};
  if (!condition.dependsOn(symbol))
    return select(condition, bound(ifTrue, upper), bound(ifFalse, upper));
  Expr always = bound(condition, /*upper=*/false);
  if (Expr ever = always && selectDepth > 0 ? bound(condition, /*upper=*/true)
                                            : Expr()) {
    Expr first = boundWhere(condition, ifTrue, upper);
    Expr second = boundWhere(negate(condition), ifFalse, upper);
    if (first && second)
      return select(always, first,
                    select(ever,
                           upper ? max(first, second) : min(first, second),
                           second));
  }
  return always ? select(always, bound(ifTrue, upper), loose) : loose;
}

Expr Eliminator::boundSum(Expr expr, bool upper) {
  SmallVector<Expr::Term, 4> varying = expr.getTerms();
  llvm::erase_if(varying,
                 [&](Expr::Term term) { return !term.atom.dependsOn(symbol); });

  // Terms that move together must not be bounded apart.
  bool isCorrelated = varying.size() > 1;
  for (auto [atom, coefficient] : varying) {
    bool isMax = atom.is(ExprKind::Max);
    if (!isCorrelated || !(isMax || atom.is(ExprKind::Min)) || splits-- <= 0)
      continue;
    SmallVector<Expr> cases;
    for (Expr operand : atom.getOperands())
      cases.push_back(expr + (operand - atom) * coefficient);
    return boundExtremum(isMax == (coefficient > 0), cases, upper);
  }

  Expr result = expr;
  for (auto [atom, coefficient] : varying) {
    Expr part = bound(atom, upper == (coefficient > 0));
    result = result && part ? result + (part - atom) * coefficient : Expr();
  }
  if (!isCorrelated)
    return result;

  // The prover sees through divisions. A large bound only restates the limit
  // on extents.
  constexpr int64_t maxUsefulBound = int64_t(1) << 32;
  std::optional<int64_t> constant =
      upper ? getConstantUpperBound(expr) : getConstantLowerBound(expr);
  if (!constant || std::abs(*constant) > maxUsefulBound)
    return result;
  if (!result)
    return expr.getContext().getConstant(*constant);
  return upper ? min(result, *constant) : max(result, *constant);
}

Expr Eliminator::boundCompound(Expr expr, bool upper) {
  ArrayRef<Expr> operands = expr.getOperands();
  auto pick = [&](Interval both) { return upper ? both.max : both.min; };
  switch (expr.getKind()) {
  case ExprKind::Sum:
    return boundSum(expr, upper);
  case ExprKind::Min:
  case ExprKind::Max:
    return boundExtremum(expr.is(ExprKind::Max), operands, upper);
  case ExprKind::Select:
    return boundSelect(operands[0], operands[1], operands[2], upper);
  case ExprKind::Product:
    return pick(getRange(operands[0]) * getRange(operands[1]));
  case ExprKind::FloorDiv: {
    Expr dividend = bound(operands[0], upper);
    if (!dividend)
      return {};
    if (!operands[1].dependsOn(symbol))
      return floorDiv(dividend, operands[1]);
    return upper ? max(dividend, 0) : min(dividend, 0);
  }
  case ExprKind::Mod: {
    if (!operands[1].dependsOn(symbol))
      return pick(mod(getRange(operands[0]), operands[1]));
    return bound(upper ? operands[1] - 1 : expr.getContext().getConstant(0),
                 upper);
  }
  case ExprKind::Constant:
  case ExprKind::Symbol:
  case ExprKind::Overflow:
    break;
  }
  llvm_unreachable("no other leaf depends on the symbol");
}

static Expr eliminateAll(Expr expr, SymbolRanges ranges, bool upper,
                         bool splitsSelects) {
  constexpr unsigned maxSelectDepth = 4;
  unsigned below = std::numeric_limits<unsigned>::max();
  for (bool changed = true; expr && changed;) {
    changed = false;
    for (Expr symbol : expr.getSymbols()) {
      std::optional<Interval> range;
      if (symbol.getRank() < below)
        range = ranges(symbol);
      if (!range)
        continue;
      below = symbol.getRank();
      expr = Eliminator(symbol, *range, splitsSelects ? maxSelectDepth : 0)
                 .bound(expr, upper);
      changed = true;
      break;
    }
  }
  return expr;
}

Interval weft::getRange(Interval interval, SymbolRanges ranges,
                        bool splitsSelects) {
  return {eliminateAll(interval.min, ranges, /*upper=*/false, splitsSelects),
          eliminateAll(interval.max, ranges, /*upper=*/true, splitsSelects)};
}

Interval weft::getRange(Expr expr, SymbolRanges ranges) {
  return getRange(Interval{expr, expr}, ranges);
}
