//===- NormalizationOps.cpp - Batch normalization -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Families.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

namespace {
/// What `FusedBatchNorm` and its gradient share.
class BatchNorm {
public:
  /// The inputs that follow `numImages` hold a value for each channel.
  static FailureOr<BatchNorm> read(OpContext &op, unsigned numImages);

  LogicalResult importForward();
  LogicalResult importGradient();

private:
  explicit BatchNorm(OpContext &op)
      : op(&op), epsilon(op.getFloat("epsilon")),
        isTraining(op.getBool("is_training")) {}

  /// Gives a vector the rank of the images, so that it is broadcast over them.
  Tensor align(Tensor perChannel);
  Tensor sum(Tensor images, StringRef part);
  Tensor average(Tensor sums);
  Tensor getInverseDeviation(Tensor variance);

  OpContext *op;
  double epsilon;
  bool isTraining;
  /// The channels' axis, and the number of elements in each channel.
  int64_t axis = 0, count = 0;
};
} // namespace

FailureOr<BatchNorm> BatchNorm::read(OpContext &op, unsigned numImages) {
  ArrayRef<int64_t> shape = op.getInputShape(0);
  FailureOr<bool> isFirst = hasChannelsFirst(op, shape.size());
  if (failed(isFirst) || failed(checkInputShape(op, numImages - 1, shape)))
    return failure();
  BatchNorm norm(op);
  norm.axis = *isFirst ? 1 : shape.size() - 1;
  norm.count = countElements(replaceDims(shape, norm.axis, 1, {}));

  // A first step of training has no estimates to average with.
  bool needsEstimates = numImages == 2 || !norm.isTraining ||
                        op.getFloat("exponential_avg_factor") != 1;
  Type type = op.getInputType(0).getElementType();
  Type wide = type.isF64() ? type : op.getF32Type();
  for (unsigned position : llvm::seq(numImages, needsEstimates ? 5U : 3U)) {
    if (Type given = op.getInputType(position).getElementType(); given != wide)
      return op.emitError() << "input " << position << " has the type " << given
                            << ", but needs " << wide;
    if (failed(checkInputShape(op, position, shape[norm.axis])))
      return failure();
  }
  return norm;
}

Tensor BatchNorm::align(Tensor perChannel) {
  Shape shape(perChannel.getShape());
  shape.resize(op->getInputShape(0).size() - axis, 1);
  return reshape(*op, perChannel, shape);
}

Tensor BatchNorm::sum(Tensor images, StringRef part) {
  return reduce(*op, Reduction::Sum, images,
                Axes(images.getRank(), true).reset(axis), /*keepDims=*/false,
                part);
}

Tensor BatchNorm::average(Tensor sums) {
  return map(*op, [&](Scalar total) { return total / count; }, sums);
}

Tensor BatchNorm::getInverseDeviation(Tensor variance) {
  return map(*op, [&](Scalar v) { return rsqrt(v + epsilon); }, variance);
}

LogicalResult BatchNorm::importForward() {
  Tensor x = getWideInput(*op, 0);
  Tensor mean = isTraining ? average(sum(x, "mean")) : getInput(*op, 3);
  Tensor centered = map(*op, std::minus<>(), x, align(mean));
  Tensor variance =
      isTraining
          ? average(sum(map(*op, std::multiplies<>(), centered, centered),
                        "variance"))
          : getInput(*op, 4);
  Tensor factor = map(*op, std::multiplies<>(), getInput(*op, 1),
                      getInverseDeviation(variance));
  Tensor scaled = map(*op, std::multiplies<>(), centered, align(factor));
  Tensor y = map(*op, std::plus<>(), scaled, align(getInput(*op, 2)));

  // The second and third results are the new estimates. The next two are what
  // the gradient needs, and a sixth is a GPU's scratch space.
  SmallVector<Tensor> results = {y, mean, variance, mean, variance};
  if (isTraining) {
    double unbias = double(count) / double(std::max<int64_t>(count - 1, 1));
    results[2] = map(*op, [&](Scalar v) { return v * unbias; }, variance);
    double weight = op->getFloat("exponential_avg_factor");
    auto blend = [&](Scalar old, Scalar current) {
      return (1 - weight) * old + weight * current;
    };
    for (unsigned i : {1, 2})
      if (weight != 1)
        results[i] = map(*op, blend, getInput(*op, i + 2), results[i]);
  }
  if (op->getNumResults() == 6)
    results.push_back(fillLike(*op, mean, {}, 0));
  return finish(*op, results);
}

LogicalResult BatchNorm::importGradient() {
  Tensor dy = getWideInput(*op, 0), x = getWideInput(*op, 1);
  Tensor inverse = align(getInverseDeviation(getInput(*op, 4)));
  Tensor centered = map(*op, std::minus<>(), x, align(getInput(*op, 3)));
  Tensor normal = map(*op, std::multiplies<>(), centered, inverse);
  Tensor dOffset = sum(dy, "offset");
  Tensor dScale = sum(map(*op, std::multiplies<>(), dy, normal), "scale");

  // In training, the mean and the variance depend on `x` too.
  if (isTraining) {
    Tensor shift = align(average(dOffset)), slope = align(average(dScale));
    dy = map(
        *op,
        [](Scalar g, Scalar a, Scalar b, Scalar n) { return g - b * n - a; },
        dy, shift, slope, normal);
  }
  Tensor factor =
      map(*op, std::multiplies<>(), align(getInput(*op, 2)), inverse);
  Tensor dx = map(*op, std::multiplies<>(), dy, factor);
  Tensor unused = fillLike(*op, dScale, {0}, 0);
  return finish(*op, {dx, dScale, dOffset, unused, unused});
}

static LogicalResult importForward(OpContext &op) {
  FailureOr<BatchNorm> norm = BatchNorm::read(op, /*numImages=*/1);
  return failed(norm) ? failure() : norm->importForward();
}

static LogicalResult importGradient(OpContext &op) {
  FailureOr<BatchNorm> norm = BatchNorm::read(op, /*numImages=*/2);
  return failed(norm) ? failure() : norm->importGradient();
}

void tensorflow::addNormalizationOps(OpTable &table) {
  Operand x = takes::real.rank(4, 5), s = takes::statistic;
  define(table, "FusedBatchNorm", {x, s, s, s, s}, importForward);
  define(table, "FusedBatchNormV2", {x, s, s, s, s}, importForward);
  define(table, "FusedBatchNormV3", {x, s, s, s, s}, importForward);
  define(table, "FusedBatchNormGrad", {x, x, s, s, s}, importGradient);
  define(table, "FusedBatchNormGradV2", {x, x, s, s, s}, importGradient);
  define(table, "FusedBatchNormGradV3", {x, x, s, s, s, s}, importGradient);
}
