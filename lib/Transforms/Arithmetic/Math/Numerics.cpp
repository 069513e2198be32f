//===- Numerics.cpp - Series and doubled precision ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Numerics.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::formula;

//===----------------------------------------------------------------------===//
// Pairs
//===----------------------------------------------------------------------===//

Pair Pair::normalize() const {
  Term sum = high + low;
  return {sum, low - (sum - high)};
}

Pair formula::exactSum(Term lhs, Term rhs) {
  Term sum = lhs + rhs;
  Term fromRhs = sum - lhs;
  return {sum, (lhs - (sum - fromRhs)) + (rhs - fromRhs)};
}

Pair formula::exactProduct(Term lhs, Term rhs) {
  Term product = lhs * rhs;
  return {product, fma(lhs, rhs, -product)};
}

Pair formula::operator+(Pair lhs, Term rhs) {
  Pair sum = exactSum(lhs.high, rhs);
  return {sum.high, sum.low + lhs.low};
}

Pair formula::operator+(Pair lhs, Pair rhs) {
  return Pair{lhs.high, lhs.low + rhs.low} + rhs.high;
}

Pair formula::operator-(Pair x) { return {-x.high, -x.low}; }

Pair formula::operator*(Pair lhs, Term rhs) {
  Pair product = exactProduct(lhs.high, rhs);
  return {product.high, fma(lhs.low, rhs, product.low)};
}

Pair formula::operator*(Pair lhs, Pair rhs) {
  Pair product = lhs * rhs.high;
  return {product.high, fma(lhs.high, rhs.low, product.low)};
}

Pair formula::operator/(Pair lhs, Pair rhs) {
  Term reciprocal = 1 / rhs.high;
  Term quotient = lhs.high * reciprocal;
  Term rest = fma(-quotient, rhs.high, lhs.high) + lhs.low;
  return {quotient, fma(-quotient, rhs.low, rest) * reciprocal};
}

Pair formula::select(Term condition, Pair ifTrue, Pair ifFalse) {
  return {select(condition, ifTrue.high, ifFalse.high),
          select(condition, ifTrue.low, ifFalse.low)};
}

Constant Constant::splitFor(Term term) const {
  if (term.getType().isF64())
    return *this;
  Constant split{};
  double rest = 0;
  for (auto [narrow, wide] : llvm::zip_equal(split.parts, parts)) {
    rest += wide;
    narrow = static_cast<float>(rest);
    rest -= narrow;
  }
  return split;
}

Pair Constant::getPairFor(Term term) const {
  Constant split = splitFor(term);
  return {term.typed(split.parts[0]), term.typed(split.parts[1])};
}

//===----------------------------------------------------------------------===//
// Exponents
//===----------------------------------------------------------------------===//

Whole formula::roundProduct(Term lhs, double rhs) {
  // Adding this rounds to an integer, and leaves it in the lowest bits.
  Term shift = lhs.typed(std::ldexp(1.5, lhs.getPrecision() - 1));
  Term shifted = fma(lhs, rhs, shift);
  return {shifted - shift, toBits(shifted) - toBits(shift)};
}

Term formula::powerOfTwo(Term n) {
  bool isWide = n.getType().isInteger(64);
  return fromBits(isWide ? (n + 1023) << 52 : (n + 127) << 23);
}

Term formula::scale(Term x, Term n) {
  Term half = shiftRightSigned(n, 1);
  return x * powerOfTwo(half) * powerOfTwo(n - half);
}

//===----------------------------------------------------------------------===//
// Series
//===----------------------------------------------------------------------===//

Term formula::evaluatePolynomial(Term x, ArrayRef<double> coefficients) {
  Term sum = x.typed(coefficients.back());
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = fma(sum, x, coefficient);
  return sum;
}

Term formula::evaluateSeries(Term x, double bound, double unit,
                             function_ref<double(int)> coefficient) {
  double negligible = std::ldexp(unit, -x.getPrecision() - 3);
  SmallVector<double> coefficients;
  double power = 1;
  for (int k = 0; std::abs(coefficient(k)) * power > negligible; ++k) {
    coefficients.push_back(coefficient(k));
    power *= bound;
  }
  return evaluatePolynomial(x, coefficients);
}

double formula::factorial(int n) {
  double product = 1;
  for (int factor = 2; factor <= n; ++factor)
    product *= factor;
  return product;
}
