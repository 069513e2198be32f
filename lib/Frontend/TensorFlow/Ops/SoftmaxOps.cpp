//===- SoftmaxOps.cpp - Softmax and cross entropy -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Families.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

static Tensor reduceRows(OpContext &op, Reduction reduction, Tensor x,
                         bool keepDims, StringRef part) {
  return reduce(op, reduction, x, Axes(x.getRank()).set(x.getRank() - 1),
                keepDims, part);
}

namespace {
/// A softmax along the last axis. Each row's maximum is subtracted first, so
/// that no power overflows.
class Softmax {
public:
  Softmax(OpContext &op, Tensor logits) : op(op) {
    Tensor peak =
        reduceRows(op, Reduction::Max, logits, /*keepDims=*/true, "max");
    shifted = map(op, std::minus<>(), logits, peak);
    powers = map(op, tensorflow::exp, shifted);
    total = reduceRows(op, Reduction::Sum, powers, /*keepDims=*/true, "sum");
  }

  Tensor getProbabilities() { return map(op, std::divides<>(), powers, total); }

  Tensor getLogarithms() {
    return map(op, std::minus<>(), shifted, map(op, tensorflow::log, total));
  }

private:
  OpContext &op;
  Tensor shifted, powers, total;
};
} // namespace

/// Gives the loss of each row, and its gradient. `weigh` takes a label and the
/// logarithm of a probability.
static LogicalResult finishCrossEntropy(OpContext &op, Tensor logits,
                                        Tensor labels,
                                        Scalar (*weigh)(Scalar, Scalar)) {
  Softmax softmax(op, logits);
  Tensor terms = map(op, weigh, labels, softmax.getLogarithms());
  Tensor loss =
      reduceRows(op, Reduction::Sum, terms, /*keepDims=*/false, "loss");
  return finish(
      op, {loss, map(op, std::minus<>(), softmax.getProbabilities(), labels)});
}

static LogicalResult importCrossEntropy(OpContext &op) {
  FailureOr<Shape> shape =
      broadcastShapes(op, op.getInputShape(0), op.getInputShape(1));
  if (failed(shape))
    return failure();
  if (shape->size() != 2)
    return op.emitError() << "the logits and labels have the shape "
                          << toString(*shape) << ", but need a rank of 2";
  Tensor logits = broadcast(op, getWideInput(op, 0), *shape);
  return finishCrossEntropy(
      op, logits, getWideInput(op, 1),
      [](Scalar label, Scalar logarithm) { return label * -logarithm; });
}

static LogicalResult importSparseCrossEntropy(OpContext &op) {
  Tensor logits = getWideInput(op, 0);
  int64_t rows = logits.getShape()[0], classes = logits.getShape()[1];
  if (failed(checkInputShape(op, 1, rows)))
    return failure();
  if (classes == 0)
    return op.emitError() << "the logits' shape " << toString(logits.getShape())
                          << " has no class";
  Tensor labels = checkIndices(op, getInput(op, 1), classes, "classes");

  Loops loops(op, "one_hot");
  Subscripts point = loops.parallel(logits.getShape());
  Scalar isLabel = loops.read(labels, point[0]) == loops.index(point[1]);
  Tensor oneHot = loops.yield(isLabel.cast(logits.getElementType()));
  // A product would be NaN where another class has a logit of -inf.
  return finishCrossEntropy(op, logits, oneHot,
                            [](Scalar label, Scalar logarithm) {
                              return select(label == 0, 0, -logarithm);
                            });
}

void tensorflow::addSoftmaxOps(OpTable &table) {
  using takes::real;
  define(table, "Softmax", {real.rankFrom(1)}, [](OpContext &op) {
    return finish(op, Softmax(op, getWideInput(op, 0)).getProbabilities());
  });
  define(table, "LogSoftmax", {real.rankFrom(1)}, [](OpContext &op) {
    return finish(op, Softmax(op, getWideInput(op, 0)).getLogarithms());
  });
  define(table, "SoftmaxCrossEntropyWithLogits", {real, real},
         importCrossEntropy);
  define(table, "SparseSoftmaxCrossEntropyWithLogits",
         {real.rank(2), takes::indices}, importSparseCrossEntropy);
}
