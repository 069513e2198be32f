//===- Numerics.h - Series and doubled precision ----------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_ARITHMETIC_MATH_NUMERICS_H
#define WEFT_LIB_TRANSFORMS_ARITHMETIC_MATH_NUMERICS_H

#include "Term.h"

#include <array>

namespace mlir::weft::formula {

/// The unevaluated sum of two floats. Products and quotients keep nearly twice
/// the precision of one, provided that `low` is within a few ulp of `high`.
struct Pair {
  Term high, low;

  Term round() const { return high + low; }
  /// Moves all that fits into `high`, which must be the larger part.
  Pair normalize() const;
};

Pair exactSum(Term lhs, Term rhs);
Pair exactProduct(Term lhs, Term rhs);

Pair operator+(Pair lhs, Pair rhs);
Pair operator+(Pair lhs, Term rhs);
Pair operator-(Pair x);
Pair operator*(Pair lhs, Pair rhs);
Pair operator*(Pair lhs, Term rhs);
Pair operator/(Pair lhs, Pair rhs);
Pair select(Term condition, Pair ifTrue, Pair ifFalse);

/// A real number, as the sum of three ever smaller parts.
struct Constant {
  std::array<double, 3> parts;

  /// The same number, in parts that the type of `term` holds exactly.
  Constant splitFor(Term term) const;
  Pair getPairFor(Term term) const;
};

constexpr Constant ln2 = {
    {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56, 0x1.7b57a079a1934p-111}};
constexpr Constant log2OfE = {
    {0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56, -0x1.60bb8a5442ab9p-110}};
constexpr Constant log10OfE = {
    {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57, 0x1.ee191f71a3012p-112}};
constexpr Constant halfPi = {
    {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110}};
constexpr Constant oneThird = {
    {0x1.5555555555555p-2, 0x1.5555555555555p-56, 0x1.5555555555555p-110}};

/// One integer, in a float and in an integer type.
struct Whole {
  Term asFloat, asInteger;
};

/// The integer nearest to a product, which must be under 2^22. Unlike a
/// conversion, this is not poison for NaN.
Whole roundProduct(Term lhs, double rhs);

/// 2^n, which must be a normal number.
Term powerOfTwo(Term n);

/// `x * 2^n`, rounded once, for an `x` near 1 and an `n` that may go half again
/// beyond the range of exponents.
Term scale(Term x, Term n);

/// The coefficients start with the constant term.
Term evaluatePolynomial(Term x, ArrayRef<double> coefficients);

/// The sum of `coefficient(k) * x^k`, for `|x| <= bound`. It has as many terms
/// as matter to the type of `x` in a result of the size `unit`.
Term evaluateSeries(Term x, double bound, double unit,
                    function_ref<double(int)> coefficient);

double factorial(int n);
/// (-1)^k.
inline double alternate(int k) { return k % 2 == 0 ? 1 : -1; }

} // namespace mlir::weft::formula

#endif // WEFT_LIB_TRANSFORMS_ARITHMETIC_MATH_NUMERICS_H
