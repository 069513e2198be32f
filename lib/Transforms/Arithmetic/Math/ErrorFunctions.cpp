//===- ErrorFunctions.cpp - erf and erfc ----------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Functions.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::formula;

// (1 + 2x) * exp(x^2) * erfc(x) - 1 stays between 0 and 0.3, and is smooth in
// t = (x - 4) / (x + 4). These are its fits in t by mpmath's `chebyfit`, from
// x = 0 to where erfc underflows: on [-1, 0.47] and on [-1, 0.75].
constexpr double fitForF32[] = {0.232995135,   -0.139620923,  0.0153776189,
                                0.0680879394,  -0.101002467,  0.0938670628,
                                -0.0664984949, 0.0363817568,  -0.0163226002,
                                0.00656533958, 0.000731961994};
constexpr double fitForF64[] = {
    0.2329951186255525,      -0.13962111684056253,   0.015379652102619558,
    0.06809705425469323,     -0.10103906603629459,   0.09373283499833023,
    -0.0663303658124095,     0.03716751553777026,    -0.01619773405599449,
    0.005031969975753176,    -0.0007577732973669146, -0.00019925668432389153,
    0.00015062169704678355,  -2.439924428312988e-05, -1.1222046316669005e-05,
    5.709784760966506e-06,   2.9377854943443786e-07, -8.254699744871162e-07,
    7.471952780500971e-08,   1.1005996198640057e-07, -1.799947545903142e-08,
    -1.4091982822555755e-08, 1.868487385473519e-09,  1.263782858042137e-09};

/// For an x that is not negative.
static Term erfcOfPositive(Term x) {
  bool isF32 = x.getType().isF32();
  double limit = isF32 ? 11 : 28;
  x = select(x > limit, limit, x);
  Term t = (exactSum(x, -4) / exactSum(x, 4)).round();
  Term fit = evaluatePolynomial(t, isF32 ? ArrayRef<double>(fitForF32)
                                         : ArrayRef<double>(fitForF64));
  Pair factor = Pair{1, fit}.normalize() / exactSum(x * 2, 1);
  Scaled gaussian = scaledExp(exactProduct(-x, x));
  gaussian.significand = gaussian.significand.normalize() * factor;
  return gaussian.round();
}

Term formula::erf(Term x) {
  auto nearZero = [&] {
    // The leading x stays out of the series, where it would be rounded.
    constexpr double slopeLessOne = 0.12837916709551257; // 2 / sqrt(pi) - 1
    Term series = evaluateSeries(x * x, 1, /*unit=*/1, [](int k) {
      return k == 0 ? slopeLessOne
                    : (1 + slopeLessOne) * alternate(k) / factorial(k) /
                          (2 * k + 1);
    });
    return fma(x, series, x);
  };
  return branch(
      !(abs(x) < 1), [&] { return copySign(1 - erfcOfPositive(abs(x)), x); },
      nearZero);
}

Term formula::erfc(Term x) {
  Term tail = erfcOfPositive(abs(x));
  return select(x == 0, 1, select(x < 0, 2 - tail, tail));
}
