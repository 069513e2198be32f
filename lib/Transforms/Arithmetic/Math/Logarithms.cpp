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

/// Returns n and m, with x = 2^n * m and m between sqrt(1/2) and sqrt(2).
static std::pair<Term, Term> splitExponent(Term x) {
  int precision = x.getPrecision();
  Term isDenormal = x < std::ldexp(1, 1 - x.getMaxExponent());
  Term bits = toBits(select(isDenormal, x * std::ldexp(1, precision), x));
  Term lowest = toBits(x.typed(llvm::numbers::inv_sqrt2));
  Term n = shiftRightSigned(bits - lowest, precision - 1);
  Term m = fromBits(bits - (n << (precision - 1)));
  n = select(isDenormal, n - precision, n);
  // AVX2 cannot convert 64-bit integers. This adds n to the last place.
  Term shift = x.typed(std::ldexp(1.5, precision - 1));
  return {fromBits(toBits(shift) + n) - shift, m};
}

/// The logarithm of a positive, finite number, with some ten bits to spare: a
/// power multiplies its error by up to the range of exponents.
static Pair preciseLog(Term x) {
  auto [n, m] = splitExponent(x);
  // log(m) / 2 = s + s^3 / 3 + s^5 / 5 + ..., where s = (m - 1) / (m + 1).
  Pair s = Pair{m - 1, m.typed(0)} / exactSum(m, 1);
  Pair square = s * s;
  Term z = square.round();
  Term series = evaluateSeries(z, 0.0295, /*unit=*/2,
                               [](int k) { return 1.0 / (2 * k + 5); });
  Pair half = s + s * square * (oneThird.getPairFor(x) + z * series);
  Pair ofM = {half.high * 2, half.low * 2};
  return (ln2.getPairFor(x) * n + ofM).normalize();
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

/// x^y, given `power`, which is |x|^y.
static Term completePow(Term x, Term y, Term power) {
  Term isWhole = floor(y) == y;
  Term isEven = floor(y * 0.5) * 2 == y;
  power = select(isWhole & !isEven, copySign(power, x), power);
  power = select((x < 0) & isFinite(x) & !isWhole, notANumber, power);
  return select((y == 0) | (x == 1) | ((abs(x) == 1) & isEven), 1, power);
}

Term formula::pow(Term x, Term y) {
  Pair logarithm = preciseLog(abs(x));
  logarithm.high = completeLog(abs(x), logarithm.high);
  return completePow(x, y, scaledExp(logarithm * y).round());
}

/// |x|^y, in the plain precision of `f32`.
static Term raiseRoughly(Term x, Term y) {
  Term size = abs(x);
  auto [n, m] = splitExponent(size);
  Term s = (m - 1) / (m + 1);
  Term series = evaluateSeries(s * s, 0.0295, /*unit=*/32, [](int k) {
    return 2 * llvm::numbers::log2e / (2 * k + 1);
  });
  Term logarithm = select(
      size < infinity, select(size == 0, -infinity, fma(s, series, n)), size);
  Term exponent = clamp(logarithm * y, -160, 160);
  Whole whole = roundProduct(exponent, 1);
  Term rest =
      evaluateSeries(exponent - whole.asFloat, 0.5, /*unit=*/20, [](int k) {
        return std::pow(llvm::numbers::ln2, k) / factorial(k);
      });
  return scale(rest, whole.asInteger);
}

Term formula::approximateCbrt(Term x) {
  return copySign(raiseRoughly(x, x.typed(oneThird.parts[0])), x);
}

Term formula::approximatePow(Term x, Term y) {
  return completePow(x, y, raiseRoughly(x, y));
}
