//===- Scalar.h - Arithmetic on single elements -----------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FRONTEND_TENSORFLOW_OPS_SCALAR_H
#define WEFT_LIB_FRONTEND_TENSORFLOW_OPS_SCALAR_H

#include "mlir/IR/Builders.h"

#include <variant>

namespace mlir::weft::tensorflow {

/// One element, inside the body of a `linalg.generic`. Each operator picks the
/// `arith` op that suits the type, and appends it to that body, so a formula is
/// written once for floats and for signed and unsigned integers:
///
///   select(x < 0, x * alpha, x)
///
/// The operands have one type. A literal takes it from the other operand.
class Scalar {
public:
  explicit Scalar(Value value, bool hasNoSign = false)
      : value(value), hasNoSign(hasNoSign) {}
  Scalar(int literal) : literal(int64_t(literal)) {}
  Scalar(int64_t literal) : literal(literal) {}
  Scalar(double literal) : literal(literal) {}

  /// Null for a literal.
  Value getValue() const { return value; }
  Type getType() const { return value.getType(); }
  bool isFloat() const { return isa<FloatType>(getType()); }
  bool isUnsigned() const { return hasNoSign || getType().isInteger(1); }

  /// `other`, with this scalar's type if it is a literal.
  Scalar adopt(Scalar other) const;
  /// A literal's value in `type`.
  TypedAttr getAttr(Type type) const;
  /// Converts as TensorFlow's `Cast` does.
  Scalar cast(Type type, bool toUnsigned = false) const;
  Scalar bitcast(Type type) const;

  /// Appends an op to the body, as in `x.create<math::ExpOp>(x.getValue())`.
  template <typename OpT, typename... Args>
  Scalar create(Args... args) const {
    // The body has no parent yet to take the context from.
    OpBuilder builder(value.getContext());
    builder.setInsertionPointToEnd(getValue().getParentBlock());
    return Scalar(OpT::create(builder, value.getLoc(), args...), hasNoSign);
  }

private:
  Value value;
  bool hasNoSign = false;
  std::variant<int64_t, double> literal;
};

/// An op with one or two operands, as in `apply<math::ExpOp>(x)`.
template <typename OpT>
Scalar apply(Scalar x) {
  return x.create<OpT>(x.getValue());
}

template <typename OpT>
Scalar applyBinary(Scalar x, Scalar y) {
  Scalar typed = x.getValue() ? x : y;
  Value lhs = typed.adopt(x).getValue();
  return typed.create<OpT>(lhs, typed.adopt(y).getValue());
}

Scalar operator-(Scalar x);
Scalar operator+(Scalar x, Scalar y);
Scalar operator-(Scalar x, Scalar y);
Scalar operator*(Scalar x, Scalar y);
/// Integer quotients round to zero, and a remainder has the sign of `x`.
Scalar operator/(Scalar x, Scalar y);
Scalar operator%(Scalar x, Scalar y);

/// With a NaN, only `!=` holds.
Scalar operator==(Scalar x, Scalar y);
Scalar operator!=(Scalar x, Scalar y);
Scalar operator<(Scalar x, Scalar y);
Scalar operator<=(Scalar x, Scalar y);
Scalar operator>(Scalar x, Scalar y);
Scalar operator>=(Scalar x, Scalar y);

/// For integers and conditions.
Scalar operator&(Scalar x, Scalar y);
Scalar operator|(Scalar x, Scalar y);
Scalar operator^(Scalar x, Scalar y);
Scalar operator<<(Scalar x, Scalar amount);
Scalar operator>>(Scalar x, Scalar amount);

Scalar select(Scalar condition, Scalar ifTrue, Scalar ifFalse);
/// These give NaN if an operand is.
Scalar min(Scalar x, Scalar y);
Scalar max(Scalar x, Scalar y);
Scalar abs(Scalar x);

/// For floats.
Scalar exp(Scalar x);
Scalar log(Scalar x);
Scalar sqrt(Scalar x);
Scalar rsqrt(Scalar x);

} // namespace mlir::weft::tensorflow

#endif // WEFT_LIB_FRONTEND_TENSORFLOW_OPS_SCALAR_H
