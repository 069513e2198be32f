//===- Term.h - Formulas that build ops -------------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each operator creates one op, without fast-math flags, so a formula is
// evaluated as it is written. One formula serves `f32` and `f64`.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_ARITHMETIC_MATH_TERM_H
#define WEFT_LIB_TRANSFORMS_ARITHMETIC_MATH_TERM_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

#include <variant>

namespace mlir::weft::formula {

/// A scalar or a vector, or a literal that takes the type of the terms beside
/// it.
class Term {
public:
  Term(ImplicitLocOpBuilder &builder, Value value)
      : builder(&builder), content(value) {}
  Term(double literal) : content(literal) {}
  Term(int64_t literal) : content(literal) {}
  Term(int literal) : content(int64_t{literal}) {}

  bool isLiteral() const { return !builder; }
  ImplicitLocOpBuilder &getBuilder() const { return *builder; }
  Value getValue() const { return std::get<Value>(content); }
  /// The type of one lane.
  Type getType() const { return getElementTypeOrSelf(getValue()); }

  /// The bits in this float's significand, with the implicit one.
  int getPrecision() const;
  /// The exponent of this float's largest finite value, which is also its bias.
  int getMaxExponent() const;

  /// `other`, as a value of this term's type if it is a literal.
  Term typed(Term other) const;

  /// An op whose result has the type of its operands, this term among them.
  template <typename OpT, typename... Terms>
  Term apply(Terms... others) const {
    return {*builder,
            OpT::create(*builder, getValue(), typed(others).getValue()...)};
  }

private:
  ImplicitLocOpBuilder *builder = nullptr;
  std::variant<Value, double, int64_t> content;
};

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

// On floats and on wrapping integers.
Term operator+(Term lhs, Term rhs);
Term operator-(Term lhs, Term rhs);
Term operator*(Term lhs, Term rhs);
/// Comparisons are false for NaN, and take integers as unsigned.
Term operator==(Term lhs, Term rhs);
Term operator<(Term lhs, Term rhs);
inline Term operator>(Term lhs, Term rhs) { return rhs < lhs; }
Term select(Term condition, Term ifTrue, Term ifFalse);

// On floats.
Term operator-(Term x);
Term operator/(Term lhs, Term rhs);
Term fma(Term lhs, Term rhs, Term addend);
Term abs(Term x);
Term floor(Term x);
Term sqrt(Term x);
Term copySign(Term magnitude, Term sign);
inline Term isFinite(Term x) { return abs(x) < infinity; }
/// Keeps NaN.
Term clamp(Term x, double low, double high);

// On integers and conditions.
Term operator&(Term lhs, Term rhs);
Term operator|(Term lhs, Term rhs);
Term operator!(Term condition);
Term operator<<(Term lhs, Term rhs);
Term operator>>(Term lhs, Term rhs);
Term shiftRightSigned(Term lhs, Term rhs);
/// The upper half of the unsigned product.
Term multiplyHigh(Term lhs, Term rhs);

// Between floats and the signed integers of the same width.
Term toBits(Term x);
Term fromBits(Term bits);
Term toFloat(Term integer);

/// Converts a float to 32 or 64 bits, or truncates an integer.
Term resize(Term x, unsigned width);

/// Evaluates only the side that `condition` chooses. In vectors, `ifFalse`
/// always runs, and `ifTrue` if any lane needs it.
Term branch(Term condition, function_ref<Term()> ifTrue,
            function_ref<Term()> ifFalse);
SmallVector<Term> branchAll(Term condition,
                            function_ref<SmallVector<Term>()> ifTrue,
                            function_ref<SmallVector<Term>()> ifFalse);

/// Replaces `state` by `step(state)` for as long as `condition(state)` holds.
/// It takes only scalars.
SmallVector<Term>
repeatWhile(ArrayRef<Term> state, function_ref<Term(ArrayRef<Term>)> condition,
            function_ref<SmallVector<Term>(ArrayRef<Term>)> step);

} // namespace mlir::weft::formula

#endif // WEFT_LIB_TRANSFORMS_ARITHMETIC_MATH_TERM_H
