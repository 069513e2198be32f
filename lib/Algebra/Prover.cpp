//===- Prover.cpp - Constant bounds and proofs ----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Every question becomes "how small can this sum get?". The search removes one
// term at a time, that with the innermost symbol first, so that what replaces
// it can cancel against the rest:
//
//   min(16 * i + 16, n) - 16 * i   splits into   16   and   n - 16 * i
//
// Such splits can multiply, so each search has a budget of steps.
//
//===----------------------------------------------------------------------===//

#include "Algebra/Expr.h"

#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::weft;

using Term = Expr::Term;

namespace {
/// How a term is removed, in order of preference.
enum class Step {
  /// The sum is one of several cases, and each must be bounded. It is exact.
  AllCases,
  Divide,
  /// The sum is at least each of several cases, and the best one counts.
  AnyCase,
  ReplaceByBound,
};

class Search {
public:
  /// With `onlyGoal`, a bound below the goal is of no use to the caller.
  explicit Search(bool onlyGoal) : onlyGoal(onlyGoal) {}

  /// A lower bound of `expr`; the search stops once it reaches `goal`.
  int64_t bound(Expr expr, int64_t goal);

private:
  int64_t boundAllCases(Expr expr, Term term, int64_t goal);
  int64_t boundAnyCase(Expr expr, Term term, int64_t goal);
  int64_t boundDivision(Expr expr, Term term, int64_t goal);
  int64_t boundByReplacing(Expr expr, Term term, int64_t goal);

  bool onlyGoal;
  int budget = 250;
};
} // namespace

static Step getStep(Term term) {
  switch (term.atom.getKind()) {
  case ExprKind::Select:
    return Step::AllCases;
  case ExprKind::Min:
    return term.coefficient > 0 ? Step::AllCases : Step::AnyCase;
  case ExprKind::Max:
    return term.coefficient < 0 ? Step::AllCases : Step::AnyCase;
  case ExprKind::FloorDiv:
    return term.atom.getOperands()[1].getConstant() ? Step::Divide
                                                    : Step::ReplaceByBound;
  default:
    return Step::ReplaceByBound;
  }
}

static Expr replaceTerm(Expr expr, Term term, Expr replacement) {
  return sum(expr.getContext(), {{expr, 1},
                                 {term.atom, -term.coefficient},
                                 {replacement, term.coefficient}});
}

/// A minimum or maximum in `expr` that has `atom` as a term of one of its
/// cases.
static std::optional<Term> findCasesWith(Expr expr, Expr atom) {
  for (Term term : expr.getTerms())
    if (getStep(term) == Step::AnyCase)
      for (Expr operand : term.atom.getOperands())
        if (llvm::any_of(operand.getTerms(),
                         [&](Term inner) { return inner.atom == atom; }))
          return term;
  return std::nullopt;
}

int64_t Search::boundAllCases(Expr expr, Term term, int64_t goal) {
  SmallVector<Expr> cases;
  if (term.atom.is(ExprKind::Select)) {
    // Selections on one condition go the same way.
    cases = {expr, expr};
    for (Term other : expr.getTerms())
      if (other.atom.is(ExprKind::Select) &&
          other.atom.getOperands()[0] == term.atom.getOperands()[0])
        for (auto [side, branch] : llvm::enumerate(cases))
          branch =
              replaceTerm(branch, other, other.atom.getOperands()[side + 1]);
  } else {
    for (Expr operand : term.atom.getOperands())
      cases.push_back(replaceTerm(expr, term, operand));
  }

  int64_t worst = plusInfinity;
  for (Expr branch : cases) {
    worst = std::min(worst, bound(branch, std::min(goal, worst)));
    if (worst == minusInfinity || (onlyGoal && worst < goal))
      return minusInfinity;
  }
  return worst;
}

int64_t Search::boundAnyCase(Expr expr, Term term, int64_t goal) {
  int64_t best = minusInfinity;
  for (Expr operand : term.atom.getOperands())
    if (best < goal)
      best = std::max(best, bound(replaceTerm(expr, term, operand), goal));
  return best;
}

/// Scales by the divisor, and uses `a - m < m * (a floordiv m) <= a`.
int64_t Search::boundDivision(Expr expr, Term term, int64_t goal) {
  Expr dividend = term.atom.getOperands()[0];
  int64_t divisor = *term.atom.getOperands()[1].getConstant();
  if (term.coefficient > 0)
    dividend = dividend - (divisor - 1);
  Expr scaled = (expr - term.atom * term.coefficient) * divisor +
                dividend * term.coefficient;

  int64_t scaledGoal = 0;
  if (llvm::MulOverflow(goal - 1, divisor, scaledGoal) ||
      scaledGoal == plusInfinity)
    scaledGoal = plusInfinity - 1;
  int64_t result = bound(scaled, scaledGoal + 1);
  return result == minusInfinity ? result
                                 : llvm::divideCeilSigned(result, divisor);
}

int64_t Search::boundByReplacing(Expr expr, Term term, int64_t goal) {
  bool needsLeast = term.coefficient > 0;
  Expr replacement;
  if (term.atom.is(ExprKind::Symbol))
    replacement =
        needsLeast ? term.atom.getBounds().min : term.atom.getBounds().max;
  else if (term.atom.is(ExprKind::Mod) && !needsLeast)
    replacement = term.atom.getOperands()[1] - 1;
  if (!replacement)
    replacement = expr.getContext().getConstant(
        needsLeast ? term.atom.getNode()->least
                   : term.atom.getNode()->greatest);
  return bound(replaceTerm(expr, term, replacement), goal);
}

int64_t Search::bound(Expr expr, int64_t goal) {
  int64_t known = expr.getNode()->least;
  if (known >= goal || expr.getRank() == 0 || budget-- <= 0 ||
      (onlyGoal && expr.getNode()->greatest < goal))
    return known;

  // Of equals the larger goes first, as it may hold a copy of the smaller.
  Term term = *llvm::min_element(expr.getTerms(), [](Term lhs, Term rhs) {
    return std::tuple(rhs.atom.getRank(), getStep(lhs), rhs.atom.getSize()) <
           std::tuple(lhs.atom.getRank(), getStep(rhs), lhs.atom.getSize());
  });
  // A quotient loses its slack for good, unless a copy in some case cancels it.
  if (getStep(term) == Step::Divide)
    term = findCasesWith(expr, term.atom).value_or(term);
  switch (getStep(term)) {
  case Step::AllCases:
    return std::max(known, boundAllCases(expr, term, goal));
  case Step::Divide:
    return std::max(known, boundDivision(expr, term, goal));
  case Step::AnyCase:
    return std::max(known, boundAnyCase(expr, term, goal));
  case Step::ReplaceByBound:
    return std::max(known, boundByReplacing(expr, term, goal));
  }
  llvm_unreachable("unknown step");
}

bool weft::holds(Expr condition) {
  const ExprNode &node = *condition.getNode();
  if (node.least >= 0 || node.greatest < 0)
    return node.least >= 0;
  auto [entry, isNew] = node.context->proofs.try_emplace(condition);
  if (isNew)
    entry->second = Search(/*onlyGoal=*/true).bound(condition, 0) >= 0;
  return entry->second;
}

std::optional<int64_t> weft::getConstantLowerBound(Expr expr) {
  auto [entry, isNew] = expr.getContext().lowerBounds.try_emplace(expr);
  if (isNew)
    entry->second = Search(/*onlyGoal=*/false).bound(expr, plusInfinity);
  if (entry->second == minusInfinity)
    return std::nullopt;
  return entry->second;
}

std::optional<int64_t> weft::getConstantUpperBound(Expr expr) {
  if (std::optional<int64_t> bound = getConstantLowerBound(-expr))
    return -*bound;
  return std::nullopt;
}

Expr weft::assuming(Expr fact, Expr condition) {
  SmallVector<Expr> facts = distribute(fact, ExprKind::Min);
  Expr remaining;
  for (Expr part : distribute(condition, ExprKind::Min)) {
    if (holds(part) ||
        llvm::any_of(facts, [&](Expr known) { return isAtMost(known, part); }))
      continue;
    if (holds(negate(part)))
      return condition.getContext().getFalse();
    remaining = remaining ? min(remaining, part) : part;
  }
  return remaining ? remaining : condition.getContext().getTrue();
}
