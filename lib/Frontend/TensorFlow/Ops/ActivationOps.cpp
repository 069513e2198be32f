//===- ActivationOps.cpp - Biases and activation functions ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Families.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

//===----------------------------------------------------------------------===//
// Biases
//===----------------------------------------------------------------------===//

static FailureOr<int64_t> getChannelAxis(OpContext &op) {
  int64_t rank = op.getInputShape(0).size();
  FailureOr<bool> isFirst = hasChannelsFirst(op, rank);
  if (failed(isFirst))
    return failure();
  return *isFirst ? 1 : rank - 1;
}

static LogicalResult importBiasAdd(OpContext &op) {
  ArrayRef<int64_t> shape = op.getInputShape(0);
  FailureOr<int64_t> axis = getChannelAxis(op);
  if (failed(axis) || failed(checkInputShape(op, 1, shape[*axis])))
    return failure();
  Loops loops(op);
  Subscripts point = loops.parallel(shape);
  Scalar x = loops.read(getInput(op, 0), point);
  return finish(op, loops.yield(x + loops.read(getInput(op, 1), point[*axis])));
}

static LogicalResult importBiasAddGrad(OpContext &op) {
  FailureOr<int64_t> axis = getChannelAxis(op);
  if (failed(axis))
    return failure();
  Tensor gradient = getWideInput(op, 0);
  return finish(op, reduce(op, Reduction::Sum, gradient,
                           Axes(gradient.getRank(), true).reset(*axis),
                           /*keepDims=*/false));
}

//===----------------------------------------------------------------------===//
// Activations
//===----------------------------------------------------------------------===//

/// Unlike a maximum, this is one instruction, and it too keeps a NaN.
static Scalar relu(Scalar x) { return select(x < 0, 0, x); }

static Scalar relu6(Scalar x) {
  Scalar positive = relu(x);
  return select(positive > 6, 6, positive);
}

static Scalar sigmoid(Scalar x) { return 1 / (1 + exp(-x)); }

static Scalar softplus(Scalar x) {
  return relu(x) + apply<math::Log1pOp>(exp(-abs(x)));
}

static Scalar elu(Scalar x, double alpha) {
  return select(x < 0, alpha * apply<math::ExpM1Op>(x), x);
}

/// From "Self-Normalizing Neural Networks" (Klambauer et al., 2017).
constexpr double seluAlpha = 1.6732632423543772, seluScale = 1.0507009873554805;

/// Scales the first input where the last, the feature, is not positive.
static LogicalResult importLeakyRelu(OpContext &op) {
  if (failed(checkSameInputShapes(op)))
    return failure();
  double alpha = op.getFloat("alpha");
  auto leak = [&](Scalar x, Scalar feature) {
    return select(feature > 0, x, x * alpha);
  };
  return finish(op, map(op, leak, getWideInput(op, 0),
                        getWideInput(op, op.getNumInputs() - 1)));
}

void tensorflow::addActivationOps(OpTable &table) {
  using takes::number, takes::real;
  for (StringRef name : {"BiasAdd", "BiasAddV1"})
    define(table, name, {number.rankFrom(2), number}, importBiasAdd);
  define(table, "BiasAddGrad", {number.rankFrom(2)}, importBiasAddGrad);

  defineMap(table, "Relu", number, relu);
  defineMap(table, "Relu6", number, relu6);
  defineMap(table, "Elu", real, [](Scalar x) { return elu(x, 1); });
  defineMap(table, "Selu", real,
            [](Scalar x) { return seluScale * elu(x, seluAlpha); });
  defineMap(table, "Sigmoid", real, sigmoid);
  defineMap(table, "Softplus", real, softplus);
  defineMap(table, "Softsign", real, [](Scalar x) { return x / (1 + abs(x)); });
  defineMap(table, "Tanh", real, apply<math::TanhOp>);
  define(table, "LeakyRelu", {real}, importLeakyRelu);

  // `x` is the activation's input, `y` its result, and `dy` the gradient.
  defineMap(table, "ReluGrad", number,
            [](Scalar dy, Scalar x) { return select(x > 0, dy, 0); });
  defineMap(table, "Relu6Grad", number, [](Scalar dy, Scalar x) {
    return select((x > 0) & (x < 6), dy, 0);
  });
  defineMap(table, "EluGrad", real, [](Scalar dy, Scalar y) {
    return select(y < 0, dy * (y + 1), dy);
  });
  defineMap(table, "SeluGrad", real, [](Scalar dy, Scalar y) {
    return dy * select(y < 0, y + seluScale * seluAlpha, seluScale);
  });
  defineMap(table, "SigmoidGrad", real,
            [](Scalar y, Scalar dy) { return dy * y * (1 - y); });
  defineMap(table, "SoftplusGrad", real,
            [](Scalar dy, Scalar x) { return dy / (1 + exp(-x)); });
  defineMap(table, "SoftsignGrad", real, [](Scalar dy, Scalar x) {
    Scalar divisor = 1 + abs(x);
    return dy / (divisor * divisor);
  });
  defineMap(table, "TanhGrad", real,
            [](Scalar y, Scalar dy) { return dy * (1 - y * y); });
  define(table, "LeakyReluGrad", {real, real}, importLeakyRelu);
}
