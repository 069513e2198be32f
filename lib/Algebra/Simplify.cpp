//===- Simplify.cpp - Building simplified expressions ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Algebra/Expr.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace mlir;
using namespace mlir::weft;

using Term = Expr::Term;

/// Creation order, which makes forms canonical and output reproducible.
static bool precedes(Expr lhs, Expr rhs) {
  return lhs.getNode()->id < rhs.getNode()->id;
}

//===----------------------------------------------------------------------===//
// Sums and products
//===----------------------------------------------------------------------===//

/// Adds `lhs * rhs` to `total`, and returns false if that overflows.
static bool addProduct(int64_t &total, int64_t lhs, int64_t rhs) {
  int64_t product = 0;
  return !llvm::MulOverflow(lhs, rhs, product) &&
         !llvm::AddOverflow(total, product, total) && total != minusInfinity &&
         total != plusInfinity;
}

Expr weft::sum(ExprContext &context, ArrayRef<Term> terms, int64_t offset) {
  SmallVector<Expr, 4> atoms;
  SmallVector<int64_t, 4> coefficients;
  bool fits = true;
  for (auto [expr, scale] : terms) {
    fits &= !expr.is(ExprKind::Overflow);
    fits &= addProduct(offset, expr.getOffset(), scale);
    for (auto [atom, coefficient] : expr.getTerms()) {
      size_t at = llvm::lower_bound(atoms, atom, precedes) - atoms.begin();
      if (at == atoms.size() || atoms[at] != atom) {
        atoms.insert(atoms.begin() + at, atom);
        coefficients.insert(coefficients.begin() + at, 0);
      }
      fits &= addProduct(coefficients[at], coefficient, scale);
      if (coefficients[at] == 0) {
        atoms.erase(atoms.begin() + at);
        coefficients.erase(coefficients.begin() + at);
      }
    }
  }
  if (!fits)
    return context.getNode(ExprKind::Overflow, {});
  if (atoms.empty())
    return context.getConstant(offset);
  if (atoms.size() == 1 && coefficients[0] == 1 && offset == 0)
    return atoms[0];
  return context.getNode(ExprKind::Sum, atoms, coefficients, offset);
}

Expr weft::operator+(Expr lhs, Expr rhs) {
  return sum(lhs.getContext(), {{lhs, 1}, {rhs, 1}});
}
Expr weft::operator-(Expr lhs, Expr rhs) {
  return sum(lhs.getContext(), {{lhs, 1}, {rhs, -1}});
}
Expr weft::operator+(Expr lhs, int64_t rhs) {
  return sum(lhs.getContext(), {{lhs, 1}}, rhs);
}
Expr weft::operator-(Expr lhs, int64_t rhs) {
  return lhs - lhs.getContext().getConstant(rhs);
}
Expr weft::operator*(Expr lhs, int64_t rhs) {
  return sum(lhs.getContext(), {{lhs, rhs}});
}
Expr weft::operator-(Expr operand) { return operand * -1; }

Expr weft::operator*(Expr lhs, Expr rhs) {
  if (std::optional<int64_t> factor = lhs.getConstant())
    return rhs * *factor;
  if (std::optional<int64_t> factor = rhs.getConstant())
    return lhs * *factor;
  if (precedes(rhs, lhs))
    std::swap(lhs, rhs);
  return lhs.getContext().getNode(ExprKind::Product, {lhs, rhs});
}

//===----------------------------------------------------------------------===//
// Min, max and select
//===----------------------------------------------------------------------===//

SmallVector<Expr> weft::distribute(Expr expr, ExprKind kind) {
  // Several such terms multiply the number of parts.
  constexpr size_t maxParts = 8;
  ExprKind opposite = kind == ExprKind::Min ? ExprKind::Max : ExprKind::Min;
  for (auto [atom, coefficient] : expr.getTerms()) {
    if (!atom.is(coefficient > 0 ? kind : opposite))
      continue;
    SmallVector<Expr> parts;
    for (Expr operand : atom.getOperands()) {
      Expr part = expr + (operand - atom) * coefficient;
      if (atom == expr)
        parts.push_back(part);
      else
        llvm::append_range(parts, distribute(part, kind));
      if (atom != expr && parts.size() > maxParts)
        return {expr};
    }
    return parts;
  }
  return {expr};
}

static Expr getExtremum(ExprKind kind, Expr lhs, Expr rhs) {
  auto beats = [&](Expr winner, Expr loser) {
    return kind == ExprKind::Min ? isAtMost(winner, loser)
                                 : isAtMost(loser, winner);
  };
  if (lhs == rhs || beats(lhs, rhs))
    return lhs;
  if (beats(rhs, lhs))
    return rhs;

  SmallVector<Expr> operands = distribute(lhs, kind);
  for (Expr part : distribute(rhs, kind)) {
    if (llvm::any_of(operands, [&](Expr kept) { return beats(kept, part); }))
      continue;
    llvm::erase_if(operands, [&](Expr kept) { return beats(part, kept); });
    operands.push_back(part);
  }
  if (operands.size() == 1)
    return operands.front();
  llvm::sort(operands, precedes);
  return lhs.getContext().getNode(kind, operands);
}

Expr weft::min(Expr lhs, Expr rhs) {
  return getExtremum(ExprKind::Min, lhs, rhs);
}
Expr weft::max(Expr lhs, Expr rhs) {
  return getExtremum(ExprKind::Max, lhs, rhs);
}
Expr weft::min(Expr lhs, int64_t rhs) {
  return min(lhs, lhs.getContext().getConstant(rhs));
}
Expr weft::max(Expr lhs, int64_t rhs) {
  return max(lhs, lhs.getContext().getConstant(rhs));
}

Expr weft::select(Expr condition, Expr ifTrue, Expr ifFalse) {
  if (ifTrue == ifFalse || holds(condition))
    return ifTrue;
  if (holds(negate(condition)))
    return ifFalse;
  return condition.getContext().getNode(ExprKind::Select,
                                        {condition, ifTrue, ifFalse});
}

//===----------------------------------------------------------------------===//
// Division
//===----------------------------------------------------------------------===//

namespace {
/// A dividend as `quotient * divisor + rest`, with as much in the quotient as
/// is known. `isExact` says that `rest` is the remainder.
struct Division {
  Expr quotient, rest;
  bool isExact;
};
} // namespace

static Division divide(Expr dividend, int64_t divisor) {
  assert(divisor > 0 && "divisors must be positive");
  SmallVector<Term, 4> multiples;
  for (auto [atom, coefficient] : dividend.getTerms())
    if (coefficient % divisor == 0)
      multiples.push_back({atom, coefficient / divisor});
  Expr quotient = sum(dividend.getContext(), multiples,
                      llvm::divideFloorSigned(dividend.getOffset(), divisor));
  Expr rest = dividend - quotient * divisor;

  if (std::optional<int64_t> least = getConstantLowerBound(rest)) {
    Expr carry =
        rest.getContext().getConstant(llvm::divideFloorSigned(*least, divisor));
    if (isAtMost(rest, carry * divisor + (divisor - 1)))
      return {quotient + carry, rest - carry * divisor, true};
  }
  return {quotient, rest, false};
}

Expr weft::floorDiv(Expr dividend, int64_t divisor) {
  auto [quotient, rest, isExact] = divide(dividend, divisor);
  if (isExact)
    return quotient;

  ExprContext &context = dividend.getContext();
  SmallVector<Term, 4> terms = rest.getTerms();
  int64_t common = divisor;
  for (Term term : terms)
    common = std::gcd(common, term.coefficient);
  if (common > 1) {
    for (Term &term : terms)
      term.coefficient /= common;
    return quotient + floorDiv(sum(context, terms, rest.getOffset() / common),
                               divisor / common);
  }

  // (a floordiv m + c) floordiv n = (a + c * m) floordiv (m * n)
  if (Expr inner = terms.front().atom; terms.size() == 1 &&
                                       terms.front().coefficient == 1 &&
                                       inner.is(ExprKind::FloorDiv)) {
    constexpr int64_t maxDivisor = int64_t(1) << 31;
    std::optional<int64_t> first = inner.getOperands()[1].getConstant();
    if (first && *first < maxDivisor / divisor)
      return quotient +
             floorDiv(inner.getOperands()[0] + rest.getOffset() * *first,
                      *first * divisor);
  }
  return quotient + context.getNode(ExprKind::FloorDiv,
                                    {rest, context.getConstant(divisor)});
}

Expr weft::ceilDiv(Expr dividend, int64_t divisor) {
  return floorDiv(dividend + (divisor - 1), divisor);
}

Expr weft::mod(Expr dividend, int64_t divisor) {
  // An inner `mod` by a multiple of the divisor changes nothing.
  for (auto [atom, coefficient] : dividend.getTerms()) {
    if (!atom.is(ExprKind::Mod))
      continue;
    std::optional<int64_t> inner = atom.getOperands()[1].getConstant();
    if (inner && *inner % divisor == 0)
      dividend = dividend - atom * coefficient +
                 atom.getOperands()[0] * (coefficient % divisor);
  }
  Division division = divide(dividend, divisor);
  if (division.isExact)
    return division.rest;
  ExprContext &context = dividend.getContext();
  return context.getNode(ExprKind::Mod,
                         {division.rest, context.getConstant(divisor)});
}

static bool isRemainder(Expr dividend, Expr divisor) {
  return holds(dividend) && holds(divisor - dividend - 1);
}

// A substitution in dead code can leave a divisor that is not positive.
Expr weft::floorDiv(Expr dividend, Expr divisor) {
  if (std::optional<int64_t> constant = divisor.getConstant())
    return floorDiv(dividend, std::max<int64_t>(*constant, 1));
  ExprContext &context = dividend.getContext();
  if (dividend.getConstant() == 0 || isRemainder(dividend, divisor))
    return context.getConstant(0);
  return context.getNode(ExprKind::FloorDiv, {dividend, divisor});
}

Expr weft::mod(Expr dividend, Expr divisor) {
  if (std::optional<int64_t> constant = divisor.getConstant())
    return mod(dividend, std::max<int64_t>(*constant, 1));
  if (dividend.getConstant() == 0 || isRemainder(dividend, divisor))
    return dividend;
  return dividend.getContext().getNode(ExprKind::Mod, {dividend, divisor});
}

//===----------------------------------------------------------------------===//
// Rewriting
//===----------------------------------------------------------------------===//

static Expr withOperands(Expr expr, ArrayRef<Expr> operands) {
  if (operands == expr.getOperands())
    return expr;
  switch (expr.getKind()) {
  case ExprKind::Sum: {
    SmallVector<Term, 4> terms = expr.getTerms();
    for (auto [term, operand] : llvm::zip(terms, operands))
      term.atom = operand;
    return sum(expr.getContext(), terms, expr.getOffset());
  }
  case ExprKind::Min:
  case ExprKind::Max: {
    Expr result = operands.front();
    for (Expr operand : operands.drop_front())
      result = getExtremum(expr.getKind(), result, operand);
    return result;
  }
  case ExprKind::FloorDiv:
    return floorDiv(operands[0], operands[1]);
  case ExprKind::Mod:
    return mod(operands[0], operands[1]);
  case ExprKind::Product:
    return operands[0] * operands[1];
  case ExprKind::Select:
    return select(operands[0], operands[1], operands[2]);
  case ExprKind::Constant:
  case ExprKind::Symbol:
  case ExprKind::Overflow:
    break;
  }
  llvm_unreachable("a leaf has no operands to change");
}

Expr weft::rewrite(Expr expr, function_ref<Expr(Expr, Expr)> replace) {
  llvm::SmallDenseMap<Expr, Expr, 16> rewritten;
  expr.walk([&](Expr part) {
    auto operands = llvm::map_to_vector(part.getOperands(), [&](Expr operand) {
      return rewritten.lookup(operand);
    });
    Expr result = replace(part, withOperands(part, operands));
    rewritten[part] = result;
  });
  return rewritten.lookup(expr);
}

Expr weft::substitute(Expr expr, Expr symbol, Expr replacement) {
  return rewrite(expr, [&](Expr part, Expr rebuilt) {
    return part == symbol ? replacement : rebuilt;
  });
}
