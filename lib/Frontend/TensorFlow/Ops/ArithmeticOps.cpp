//===- ArithmeticOps.cpp - Arithmetic on each element ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Families.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

static Scalar add(Scalar x, Scalar y) { return x + y; }

static Scalar divide(Scalar x, Scalar y) { return x / y; }

static Scalar reciprocal(Scalar x) { return 1 / x; }

/// Whether a division that rounds to zero has rounded up.
static Scalar hasRoundedUp(Scalar remainder, Scalar divisor) {
  return (remainder != 0) & ((remainder < 0) ^ (divisor < 0));
}

static Scalar floorDivide(Scalar x, Scalar y) {
  Scalar quotient = x / y;
  if (x.isFloat())
    return apply<math::FloorOp>(quotient);
  return select(hasRoundedUp(x % y, y), quotient - 1, quotient);
}

static Scalar floorModulo(Scalar x, Scalar y) {
  Scalar remainder = x % y;
  return select(hasRoundedUp(remainder, y), remainder + y, remainder);
}

static Scalar modulo(Scalar x, Scalar y) { return x % y; }

static Scalar power(Scalar x, Scalar y) {
  if (x.isFloat())
    return applyBinary<math::PowFOp>(x, y);
  if (!x.isUnsigned())
    return applyBinary<math::IPowIOp>(x, y);
  // The op takes its exponent as signed, which half of it fits in.
  Scalar even = applyBinary<math::IPowIOp>(x * x, y >> 1);
  return select((y & 1) == 0, even, even * x);
}

static Scalar sign(Scalar x) { return select(x > 0, 1, select(x < 0, -1, x)); }

/// Integers are round already.
template <typename OpT>
static Scalar roundWith(Scalar x) {
  return x.isFloat() ? apply<OpT>(x) : x;
}

static LogicalResult importAddN(OpContext &op) {
  if (failed(checkSameInputShapes(op)))
    return failure();
  auto terms =
      llvm::map_to_vector(llvm::seq(op.getNumInputs()),
                          [&](unsigned i) { return getWideInput(op, i); });
  return finish(op, mapAll(op, terms, [](ArrayRef<Scalar> elements) {
                  return llvm::accumulate(elements.drop_front(), elements[0],
                                          add);
                }));
}

static LogicalResult importClipByValue(OpContext &op) {
  for (unsigned limit : {1, 2})
    if (!op.getInputShape(limit).empty() &&
        failed(checkInputShape(op, limit, op.getInputShape(0))))
      return failure();
  auto clip = [](Scalar x, Scalar low, Scalar high) {
    return max(min(x, high), low);
  };
  return finish(
      op, map(op, clip, getInput(op, 0), getInput(op, 1), getInput(op, 2)));
}

static LogicalResult importCast(OpContext &op) {
  Tensor x = getInput(op, 0);
  Type type = op.getResultElementType();
  if (op.getBool("Truncate") && isa<FloatType>(type) &&
      isa<FloatType>(x.getElementType()))
    return op.emitError() << "'Truncate' is not supported between float types";
  return op.setResults(convert(op, x, type, op.isResultUnsigned()));
}

static void addUnaryOps(OpTable &table) {
  using takes::number, takes::real;
  defineMap(table, "Abs", number, tensorflow::abs);
  defineMap(table, "Neg", number, [](Scalar x) { return -x; });
  defineMap(table, "Sign", number, sign);
  defineMap(table, "Square", number, [](Scalar x) { return x * x; });
  defineMap(table, "Inv", number, reciprocal);
  defineMap(table, "Reciprocal", number, reciprocal);

  defineMap(table, "Ceil", real, apply<math::CeilOp>);
  defineMap(table, "Floor", real, apply<math::FloorOp>);
  defineMap(table, "Rint", real, apply<math::RoundEvenOp>);
  defineMap(table, "Round", number, roundWith<math::RoundEvenOp>);

  defineMap(table, "Cos", real, apply<math::CosOp>);
  defineMap(table, "Erf", real, apply<math::ErfOp>);
  defineMap(table, "Erfc", real, apply<math::ErfcOp>);
  defineMap(table, "Exp", real, apply<math::ExpOp>);
  defineMap(table, "Expm1", real, apply<math::ExpM1Op>);
  defineMap(table, "Log", real, apply<math::LogOp>);
  defineMap(table, "Log1p", real, apply<math::Log1pOp>);
  defineMap(table, "Rsqrt", real, apply<math::RsqrtOp>);
  defineMap(table, "Sin", real, apply<math::SinOp>);
  defineMap(table, "Sqrt", real, apply<math::SqrtOp>);

  // These take the function's result, and then the gradient.
  for (StringRef name : {"InvGrad", "ReciprocalGrad"})
    defineMap(table, name, real,
              [](Scalar y, Scalar dy) { return -dy * (y * y); });
  defineMap(table, "RsqrtGrad", real,
            [](Scalar y, Scalar dy) { return -0.5 * dy * y * (y * y); });
  defineMap(table, "SqrtGrad", real,
            [](Scalar y, Scalar dy) { return 0.5 * dy / y; });
}

static void addBinaryOps(OpTable &table) {
  using takes::number, takes::real;
  defineMap(table, "Add", number, add);
  defineMap(table, "AddV2", number, add);
  defineMap(table, "Sub", number, [](Scalar x, Scalar y) { return x - y; });
  defineMap(table, "Mul", number, [](Scalar x, Scalar y) { return x * y; });
  defineMap(table, "MulNoNan", real,
            [](Scalar x, Scalar y) { return select(y == 0, 0, x * y); });
  defineMap(table, "Pow", number, power);
  defineMap(table, "Maximum", number, tensorflow::max);
  defineMap(table, "Minimum", number, tensorflow::min);
  defineMap(table, "SquaredDifference", number, [](Scalar x, Scalar y) {
    Scalar difference = x - y;
    return difference * difference;
  });

  defineMap(table, "Div", number, divide);
  defineMap(table, "RealDiv", number, divide);
  defineMap(table, "DivNoNan", real,
            [](Scalar x, Scalar y) { return select(y == 0, 0, x / y); });
  defineMap(table, "FloorDiv", number, floorDivide);
  defineMap(table, "FloorMod", number, floorModulo);
  defineMap(table, "TruncateDiv", number,
            [](Scalar x, Scalar y) { return roundWith<math::TruncOp>(x / y); });
  defineMap(table, "TruncateMod", number, modulo);
  defineMap(table, "Mod", number, modulo);
}

void tensorflow::addArithmeticOps(OpTable &table) {
  using takes::number;
  addUnaryOps(table);
  addBinaryOps(table);
  define(table, "AddN", {number.repeated()}, importAddN);
  define(table, "ClipByValue", {number, number, number}, importClipByValue);
  define(table, "Cast", {takes::any}, importCast);
}
