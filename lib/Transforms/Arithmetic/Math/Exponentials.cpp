//===- Exponentials.cpp - exp and the hyperbolic functions ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Functions.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::formula;

/// e^r, for |r| <= ln(2) / 2.
static Pair expNearZero(Pair r) {
  Term series = evaluateSeries(r.high, 0.35, /*unit=*/4,
                               [](int k) { return 1 / factorial(k + 2); });
  Term rest = fma(r.high * r.high, series, fma(r.low, r.high, r.low));
  Pair start = Pair{1, r.high}.normalize();
  return {start.high, start.low + rest};
}

/// A power of two beyond which everything has overflowed or vanished.
static double getExponentLimit(Term x) {
  return x.getMaxExponent() + x.getPrecision() + 4;
}

/// Splits x into n * ln(2) + r.
static Scaled reduceAndExpand(Term high, Term low) {
  Whole n = roundProduct(high, log2OfE.parts[0]);
  Pair step = -ln2.getPairFor(high);
  // The first of these cancels, and so is exact.
  Pair r =
      exactSum(fma(n.asFloat, step.high, high), fma(n.asFloat, step.low, low));
  return {expNearZero(r), n.asInteger};
}

Scaled formula::scaledExp(Pair x) {
  double limit = getExponentLimit(x.high) * ln2.parts[0];
  return reduceAndExpand(clamp(x.high, -limit, limit),
                         select(abs(x.high) < limit, x.low, 0));
}

static Scaled scaledExpOf(Term x) { return scaledExp({x, x.typed(0)}); }

Term formula::exp(Term x) { return scaledExpOf(x).round(); }

Term formula::exp2(Term x) {
  x = clamp(x, -getExponentLimit(x), getExponentLimit(x));
  Whole n = roundProduct(x, 1);
  Pair r = ln2.getPairFor(x) * (x - n.asFloat);
  return Scaled{expNearZero(r), n.asInteger}.round();
}

/// Beyond this, 1 is lost beside e^x, as is e^-x beside 1.
static double getSaturation(Term x) {
  return (x.getPrecision() + 3) * ln2.parts[0];
}

/// e^x - 1, where x is cut off at the saturation.
static Pair boundedExpm1(Term x) {
  Scaled power = reduceAndExpand(clamp(x, -getSaturation(x), getSaturation(x)),
                                 x.typed(0));
  Term factor = powerOfTwo(power.exponent);
  Pair sum = exactSum(power.significand.high * factor, -1);
  return exactSum(sum.high, fma(power.significand.low, factor, sum.low));
}

/// e^x / 2, which is finite for some x where e^x is not.
static Term halfExp(Term x) {
  Scaled power = scaledExpOf(x);
  return Scaled{power.significand, power.exponent - 1}.round();
}

Term formula::expm1(Term x) {
  return branch(
      x > getSaturation(x), [&] { return exp(x); },
      [&] { return copySign(boundedExpm1(x).high, x); });
}

Term formula::sinh(Term x) {
  Term size = abs(x);
  auto nearZero = [&] {
    Pair grown = boundedExpm1(size);
    return (grown + grown / (grown + 1)).round() * 0.5;
  };
  return copySign(
      branch(
          size > getSaturation(x), [&] { return halfExp(size); }, nearZero),
      x);
}

Term formula::cosh(Term x) {
  Term half = halfExp(abs(x));
  return half + 0.25 / half;
}

Term formula::tanh(Term x) {
  Pair grown = boundedExpm1(abs(x) * 2);
  return copySign((grown / (grown + 2)).round(), x);
}
