//===- Inverse.cpp - The iterations that read a given point ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A read `f[2 * y + k]` is reversed by asking, for a point `p` of `f`, which
// `y` and `k` give `p`. What the equations leave over stays as a condition, so
// that a read of `f[k, k]` reaches only the diagonal.
//
//===----------------------------------------------------------------------===//

#include "Inverse.h"

#include "Analysis/IndexReader.h"

#include <numeric>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::gradients;
using namespace mlir::weft::graph;

using Role = Inverse::Role;

bool gradients::isQuasiLinear(Expr expr, ArrayRef<Expr> variables) {
  return isExact(expr) && !expr.is(ExprKind::Overflow) &&
         llvm::all_of(expr.getTerms(), [&](Expr::Term term) {
           return term.atom.is(ExprKind::Symbol) ||
                  !dependsOnAny(term.atom, variables) ||
                  (isAffineOperation(term.atom) &&
                   isQuasiLinear(term.atom.getOperands()[0], variables));
         });
}

static Role findRole(const Site &site, Expr subscript) {
  ArrayRef<Expr> variables = site.term->b.point;
  if (!isQuasiLinear(subscript, variables))
    return Role::Scattered;
  return dependsOnAny(subscript, variables) ? Role::Solved : Role::Fixed;
}

SmallVector<SmallVector<size_t>> gradients::groupSites(ArrayRef<Site> sites) {
  // Beyond this, their values would not fit the registers.
  constexpr size_t maxMembers = 8;
  SmallVector<SmallVector<size_t>> groups;
  std::map<SmallVector<uintptr_t>, size_t> latest;
  for (auto [position, site] : llvm::enumerate(sites)) {
    SmallVector<uintptr_t> key = {uintptr_t(site.term.get()), !site.read};
    for (Interval range : site.ranges)
      key.append(
          {uintptr_t(range.min.getNode()), uintptr_t(range.max.getNode())});
    for (Expr subscript : site.subscripts) {
      Role role = findRole(site, subscript);
      key.push_back(role == Role::Solved ? uintptr_t(subscript.getNode())
                                         : uintptr_t(role));
    }
    auto [entry, isNew] = latest.try_emplace(key);
    if (isNew || groups[entry->second].size() == maxMembers) {
      entry->second = groups.size();
      groups.emplace_back();
    }
    groups[entry->second].push_back(position);
  }
  return groups;
}

bool gradients::isDense(const Site &site) {
  ArrayRef<Expr> variables = site.term->b.point;
  DenseSet<Expr> taken;
  for (Expr subscript : site.subscripts) {
    if (!isQuasiLinear(subscript, variables))
      return false;
    SmallVector<Expr::Term, 4> terms = subscript.getTerms();
    while (terms.size() == 1 && std::abs(terms[0].coefficient) == 1 &&
           terms[0].atom.is(ExprKind::FloorDiv))
      terms = terms[0].atom.getOperands()[0].getTerms();
    llvm::erase_if(terms, [&](Expr::Term term) {
      return !dependsOnAny(term.atom, variables);
    });
    llvm::sort(terms, [](Expr::Term lhs, Expr::Term rhs) {
      return std::abs(lhs.coefficient) < std::abs(rhs.coefficient);
    });
    Expr span = subscript.getContext().getConstant(1);
    for (auto [atom, coefficient] : terms) {
      const Expr *variable = llvm::find(variables, atom);
      if (variable == variables.end() || !taken.insert(atom).second ||
          !holds(assuming(site.image.condition, span - std::abs(coefficient))))
        return false;
      Interval range = site.ranges[variable - variables.begin()];
      span = span + (range.max - range.min) * std::abs(coefficient);
    }
  }
  return true;
}

namespace {
/// Solves linear equations in integers, one variable at a time.
class Solver {
public:
  Solver(const Site &site, Inverse &result);

  /// `dim` is the coordinate that `zero` is about, if any.
  void add(Expr zero, std::optional<unsigned> dim) {
    zero = linearize(zero);
    equations.push_back({zero, dim});
  }
  void run(ArrayRef<Expr> coordinates);

private:
  struct Equation {
    Expr zero;
    std::optional<unsigned> dim;
  };
  struct Unknown : FreeVariable {
    /// It lies inside a division, and must stay free.
    bool isFrozen = false;
  };

  Unknown *find(Expr symbol);
  Expr addUnknown(std::string name, Interval range, bool isPure);
  Expr linearize(Expr expr);
  SmallVector<Expr::Term> findCandidates(Expr zero);
  void assign(Expr symbol, Expr value);
  Expr removeLowDigit(Expr zero, ArrayRef<Expr::Term> candidates);
  void solve(Expr zero);

  Inverse &result;
  SmallVector<Unknown> unknowns;
  SmallVector<Equation> equations;
  /// The quotient and the remainder of each division.
  DenseMap<std::pair<Expr, Expr>, std::pair<Expr, Expr>> divisions;
};
} // namespace

Solver::Solver(const Site &site, Inverse &result) : result(result) {
  Term &term = *site.term;
  result.values = term.b.point;
  for (auto [position, variable] : llvm::enumerate(term.variables))
    unknowns.push_back({{{variable.name, site.ranges[position]},
                         term.b.point[position],
                         position < term.numPure}});
}

Solver::Unknown *Solver::find(Expr symbol) {
  auto *found = llvm::find_if(
      unknowns, [&](const Unknown &one) { return one.symbol == symbol; });
  return found == unknowns.end() ? nullptr : found;
}

Expr Solver::addUnknown(std::string name, Interval range, bool isPure) {
  Expr symbol = range.min.getContext().createSymbol({});
  unknowns.push_back({{{std::move(name), range}, symbol, isPure}});
  return symbol;
}

/// Replaces each division by two unknowns, and an equation between them.
Expr Solver::linearize(Expr expr) {
  ExprContext &context = expr.getContext();
  auto symbols = llvm::map_to_vector(unknowns, std::mem_fn(&Unknown::symbol));
  Expr total = expr;
  for (auto [atom, coefficient] : expr.getTerms()) {
    if (atom.is(ExprKind::Symbol) || !dependsOnAny(atom, symbols))
      continue;
    Expr dividend = atom.getOperands()[0], divisor = atom.getOperands()[1];
    if (!divisions.contains({dividend, divisor})) {
      Interval range = getRange(dividend, [&](Expr symbol) {
        Unknown *unknown = find(symbol);
        return unknown ? std::optional(unknown->range) : std::nullopt;
      });
      std::string name = llvm::find_if(unknowns, [&](const Unknown &unknown) {
                           return dividend.dependsOn(unknown.symbol);
                         })->name;
      Expr quotient = addUnknown(
          name + "_block",
          {floorDiv(range.min, divisor), floorDiv(range.max, divisor)}, true);
      Expr rest =
          addUnknown(name, {context.getConstant(0), divisor - 1}, false);
      result.conditions.append({rest, divisor - 1 - rest});
      divisions[{dividend, divisor}] = {quotient, rest};
      add(dividend - quotient * divisor - rest, std::nullopt);
    }
    auto [quotient, rest] = divisions.at({dividend, divisor});
    total = total +
            ((atom.is(ExprKind::Mod) ? rest : quotient) - atom) * coefficient;
  }
  return total;
}

SmallVector<Expr::Term> Solver::findCandidates(Expr zero) {
  SmallVector<Expr::Term> candidates;
  for (Expr::Term term : zero.getTerms())
    if (Unknown *unknown = find(term.atom); unknown && !unknown->isFrozen)
      candidates.push_back(term);
  return candidates;
}

void Solver::assign(Expr symbol, Expr value) {
  unknowns.erase(find(symbol));
  for (Expr &expr : llvm::concat<Expr>(result.values, result.conditions))
    expr = substitute(expr, symbol, value);
  for (Equation &equation : equations)
    equation.zero = substitute(equation.zero, symbol, value);
}

/// In `4 * i + j`, the remainder by 4 tells most of `j`. Returns what is left
/// of the equation, or null if it has no such form.
Expr Solver::removeLowDigit(Expr zero, ArrayRef<Expr::Term> candidates) {
  const auto *low = llvm::find_if(candidates, [](Expr::Term term) {
    return std::abs(term.coefficient) == 1;
  });
  if (low == candidates.end())
    return {};
  int64_t base = 0;
  Expr rest = zero;
  for (auto [atom, coefficient] : candidates) {
    rest = rest - atom * coefficient;
    base = atom == low->atom ? base : std::gcd(base, coefficient);
  }
  if (base <= 1)
    return {};

  Unknown unknown = *find(low->atom);
  Expr offset = rest * -low->coefficient - unknown.range.min;
  Expr high = zero.getContext().getConstant(0);
  Expr last = floorDiv(unknown.range.max - unknown.range.min, base);
  if (!holds(-last))
    high = addUnknown(unknown.name, {high, last}, unknown.isPure);
  assign(low->atom, unknown.range.min + mod(offset, base) + high * base);
  Expr shorter = (high - floorDiv(offset, base)) * low->coefficient;
  for (auto [atom, coefficient] : candidates)
    if (atom != low->atom)
      shorter = shorter + atom * (coefficient / base);
  return shorter;
}

/// The variable with the widest range goes, so the sum is as short as can be.
void Solver::solve(Expr zero) {
  SmallVector<Expr::Term> candidates = findCandidates(zero);
  auto getWidth = [&](Expr::Term term) {
    Unknown *unknown = find(term.atom);
    return std::tuple(
        unknown->range.getExtent().getConstant().value_or(plusInfinity),
        unknown->isPure, -std::abs(term.coefficient));
  };
  auto [symbol, coefficient] =
      *llvm::max_element(candidates, [&](Expr::Term lhs, Expr::Term rhs) {
        return getWidth(lhs) < getWidth(rhs);
      });
  int64_t step = std::abs(coefficient);
  if (step != 1)
    if (Expr shorter = removeLowDigit(zero, candidates))
      return solve(shorter);

  Expr multiple = (symbol * coefficient - zero) * (coefficient / step);
  if (step != 1) {
    result.conditions.push_back(-mod(multiple, step));
    for (Unknown &unknown : unknowns)
      unknown.isFrozen |= multiple.dependsOn(unknown.symbol);
  }
  assign(symbol, floorDiv(multiple, step));
}

void Solver::run(ArrayRef<Expr> coordinates) {
  while (!equations.empty()) {
    auto *simplest = llvm::min_element(equations, [&](const Equation &lhs,
                                                      const Equation &rhs) {
      return findCandidates(lhs.zero).size() < findCandidates(rhs.zero).size();
    });
    Expr zero = simplest->zero;
    std::optional<unsigned> dim = simplest->dim;
    equations.erase(simplest);
    bool isOpen = llvm::any_of(unknowns, [&](const Unknown &unknown) {
      return zero.dependsOn(unknown.symbol);
    });
    if (!findCandidates(zero).empty()) {
      solve(zero);
    } else if (dim && !isOpen) {
      result.roles[*dim] = Role::Tested;
      result.expected[*dim] = coordinates[*dim] - zero;
    } else {
      result.conditions.append({zero, -zero});
    }
  }
  for (const Unknown &unknown : llvm::to_vector(unknowns))
    if (unknown.range.isPoint())
      assign(unknown.symbol, unknown.range.min);
  result.free.assign(unknowns.begin(), unknowns.end());
}

Inverse::Inverse(const Site &site, ArrayRef<Expr> coordinates)
    : expected(coordinates.size()) {
  Solver solver(site, *this);
  for (auto [dim, subscript] : llvm::enumerate(site.subscripts)) {
    roles.push_back(findRole(site, subscript));
    if (roles.back() == Role::Fixed)
      expected[dim] = subscript;
    else if (roles.back() == Role::Solved)
      solver.add(coordinates[dim] - subscript, dim);
  }
  solver.run(coordinates);
}
