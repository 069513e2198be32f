//===- Remainder.cpp - The exact remainder of floats ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Functions.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::formula;

/// Long division, in the largest digits that a float holds exactly.
static Term remainderOfPositive(Term dividend, Term divisor) {
  double base = std::ldexp(1, dividend.getPrecision() - 1);
  SmallVector<Term> firstPlace = repeatWhile(
      divisor,
      [&](ArrayRef<Term> place) { return !(dividend < place[0] * base); },
      [&](ArrayRef<Term> place) { return SmallVector<Term>{place[0] * base}; });

  auto subtractDigit = [&](ArrayRef<Term> state) -> SmallVector<Term> {
    Term rest = state[0], place = state[1];
    // The quotient may have been rounded up to the next digit.
    rest = fma(-floor(rest / place), place, rest);
    return {select(rest < 0, rest + place, rest), place * (1 / base)};
  };
  return repeatWhile(
      {dividend, firstPlace[0]},
      [&](ArrayRef<Term> state) { return !(state[1] < divisor); },
      subtractDigit)[0];
}

Term formula::fmod(Term x, Term y) {
  Term isDefined = isFinite(x) & (abs(y) > 0);
  return branch(
      isDefined & isFinite(y),
      [&] { return copySign(remainderOfPositive(abs(x), abs(y)), x); },
      [&] { return select(isDefined, x, notANumber); });
}
