//===- Functions.h - The C library, as formulas -----------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each function takes `f32` or `f64`, computes in that type, and has the
// special cases of its namesake in C.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_ARITHMETIC_MATH_FUNCTIONS_H
#define WEFT_LIB_TRANSFORMS_ARITHMETIC_MATH_FUNCTIONS_H

#include "Numerics.h"

namespace mlir::weft::formula {

/// `significand * 2^exponent`. The significand is near 1, and not normalized.
struct Scaled {
  Pair significand;
  Term exponent;

  Term round() const { return scale(significand.round(), exponent); }
};

/// e^x, before it is rounded and can overflow.
Scaled scaledExp(Pair x);

// Exponentials.cpp
Term exp(Term x);
Term exp2(Term x);
Term expm1(Term x);
Term sinh(Term x);
Term cosh(Term x);
Term tanh(Term x);

// Logarithms.cpp
Term log(Term x);
Term log2(Term x);
Term log10(Term x);
Term log1p(Term x);
Term asinh(Term x);
Term acosh(Term x);
Term atanh(Term x);
Term cbrt(Term x);
Term pow(Term x, Term y);
/// For `f32`. Their errors grow with the logarithm of the result.
Term approximateCbrt(Term x);
Term approximatePow(Term x, Term y);

// Trigonometry.cpp
Term sin(Term x);
Term cos(Term x);
Term tan(Term x);
Term asin(Term x);
Term acos(Term x);
Term atan(Term x);
Term atan2(Term y, Term x);

// ErrorFunctions.cpp
Term erf(Term x);
Term erfc(Term x);

// Remainder.cpp
Term fmod(Term x, Term y);

} // namespace mlir::weft::formula

#endif // WEFT_LIB_TRANSFORMS_ARITHMETIC_MATH_FUNCTIONS_H
