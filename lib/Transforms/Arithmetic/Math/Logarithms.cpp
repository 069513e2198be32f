//===- Logarithms.cpp - log, and powers through it ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Functions.h"

#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::formula;

/// The logarithm of a positive, finite number, with some ten bits to spare: a
/// power multiplies its error by up to the range of exponents.
static Pair preciseLog(Term x) {
  int precision = x.getPrecision();
  Term isDenormal = x < std::ldexp(1, 1 - x.getMaxExponent());
  Term bits = toBits(select(isDenormal, x * std::ldexp(1, precision), x));

  // x = 2^n * m, with m between sqrt(1/2) and sqrt(2).
  Term lowest = toBits(x.typed(llvm::numbers::inv_sqrt2));
  Term n = shiftRightSigned(bits - lowest, precision - 1);
  Term m = fromBits(bits - (n << (precision - 1)));
  n = select(isDenormal, n - precision, n);

  // log(m) / 2 = s + s^3 / 3 + s^5 / 5 + ..., where s = (m - 1) / (m + 1).
  Pair s = Pair{m - 1, m.typed(0)} / exactSum(m, 1);
  Pair square = s * s;
  Term z = square.round();
  Term series = evaluateSeries(z, 0.0295, /*unit=*/2,
                               [](int k) { return 1.0 / (2 * k + 5); });
  Pair half = s + s * square * (oneThird.getPairFor(x) + z * series);
  Pair ofM = {half.high * 2, half.low * 2};
  return (ln2.getPairFor(x) * toFloat(n) + ofM).normalize();
}

/// `result` if x is positive and finite, or else what any logarithm gives.
static Term completeLog(Term x, Term result) {
  Term special = select(x == 0, -infinity, select(x < 0, notANumber, x));
  return select((x > 0) & (x < infinity), result, special);
}

Term formula::log(Term x) { return completeLog(x, preciseLog(x).high); }

Term formula::log2(Term x) {
  return completeLog(x, (preciseLog(x) * log2OfE.getPairFor(x)).round());
}

Term formula::log10(Term x) {
  return completeLog(x, (preciseLog(x) * log10OfE.getPairFor(x)).round());
}

Term formula::log1p(Term x) {
  Pair sum = exactSum(1, x);
  Term result = (preciseLog(sum.high) + sum.low / sum.high).round();
  return copySign(completeLog(sum.high, result), x);
}

/// log1p(`moderate`), or log(2 * x) where x^2 swamps 1 and might overflow.
static Term inverseHyperbolic(Term x, Term moderate) {
  Term isLarge = x > std::ldexp(1, x.getPrecision() + 1);
  Term result = log1p(select(isLarge, x, moderate));
  return select(isLarge, result + ln2.parts[0], result);
}

Term formula::asinh(Term x) {
  Term size = abs(x);
  Term excess = fma(size, size / (1 + sqrt(fma(x, x, 1))), size);
  return copySign(inverseHyperbolic(size, excess), x);
}

Term formula::acosh(Term x) {
  Term excess = (x - 1) + sqrt(fma(x, x, -1));
  return select(x < 1, notANumber, inverseHyperbolic(x, excess));
}

Term formula::atanh(Term x) {
  Term size = abs(x);
  return copySign(log1p(size * 2 / (1 - size)) * 0.5, x);
}

Term formula::cbrt(Term x) {
  Term root = scaledExp(preciseLog(abs(x)) * oneThird.getPairFor(x)).round();
  return select(isFinite(x) & !(x == 0), copySign(root, x), x);
}

Term formula::pow(Term x, Term y) {
  Term size = abs(x);
  Pair logarithm = preciseLog(size);
  logarithm.high = completeLog(size, logarithm.high);
  Term power = scaledExp(logarithm * y).round();

  Term isWhole = floor(y) == y;
  Term isEven = floor(y * 0.5) * 2 == y;
  power = select(isWhole & !isEven, copySign(power, x), power);
  power = select((x < 0) & isFinite(x) & !isWhole, notANumber, power);
  return select((y == 0) | (x == 1) | ((size == 1) & isEven), 1, power);
}
