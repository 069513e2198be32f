//===- ShapeOps.cpp - Ops that give shapes, or fill them ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Families.h"

#include <array>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

static Tensor getVector(OpContext &op, ArrayRef<int64_t> values) {
  return getIntegers(op, op.getResultElementType(), values.size(), values);
}

static LogicalResult finishWithScalar(OpContext &op, int64_t value) {
  return finish(op, getIntegers(op, op.getResultElementType(), {}, value));
}

//===----------------------------------------------------------------------===//
// Arithmetic on shapes
//===----------------------------------------------------------------------===//

static LogicalResult importShapes(OpContext &op) {
  return finish(op, llvm::map_to_vector(
                        llvm::seq(op.getNumInputs()), [&](unsigned position) {
                          return getVector(op, op.getInputShape(position));
                        }));
}

/// The shapes in the two inputs, and what they are broadcast to.
static FailureOr<std::array<Shape, 3>> readBroadcast(OpContext &op) {
  FailureOr<Shape> lhs = getShapeInput(op, 0), rhs = getShapeInput(op, 1);
  if (failed(lhs) || failed(rhs))
    return failure();
  FailureOr<Shape> common = broadcastShapes(op, *lhs, *rhs);
  if (failed(common))
    return failure();
  return std::array{*lhs, *rhs, *common};
}

static LogicalResult importBroadcastArgs(OpContext &op) {
  FailureOr<std::array<Shape, 3>> shapes = readBroadcast(op);
  return failed(shapes) ? failure() : finish(op, getVector(op, shapes->back()));
}

/// For each of two shapes, the axes over which its gradient is summed.
static LogicalResult importBroadcastGradientArgs(OpContext &op) {
  FailureOr<std::array<Shape, 3>> shapes = readBroadcast(op);
  if (failed(shapes))
    return failure();
  const auto &[lhs, rhs, common] = *shapes;
  SmallVector<Tensor> results;
  for (Shape shape : {lhs, rhs}) {
    shape.insert(shape.begin(), common.size() - shape.size(), 1);
    Shape axes;
    for (auto [axis, extent] : llvm::enumerate(shape))
      if (extent == 1 && lhs != rhs)
        axes.push_back(axis);
    results.push_back(getVector(op, axes));
  }
  return finish(op, results);
}

/// Where each of several shapes starts in their concatenation.
static LogicalResult importConcatOffset(OpContext &op) {
  FailureOr<Shape> model = getShapeInput(op, 1);
  if (failed(model))
    return failure();
  FailureOr<int64_t> axis = getAxisInput(op, 0, model->size());
  if (failed(axis))
    return failure();
  Shape offset(model->size(), 0);
  SmallVector<Tensor> results;
  for (unsigned position : llvm::seq(1U, op.getNumInputs())) {
    FailureOr<Shape> shape = getShapeInput(op, position);
    if (failed(shape))
      return failure();
    if (shape->size() == model->size())
      (*model)[*axis] = (*shape)[*axis];
    if (failed(
            checkSameShape(op, "part " + Twine(position - 1), *shape, *model)))
      return failure();
    results.push_back(getVector(op, offset));
    offset[*axis] += (*shape)[*axis];
  }
  return finish(op, results);
}

//===----------------------------------------------------------------------===//
// Filling a shape
//===----------------------------------------------------------------------===//

static LogicalResult importFill(OpContext &op) {
  FailureOr<Shape> shape = getShapeInput(op, 0);
  if (failed(shape))
    return failure();
  // Old graphs have a list of one for the scalar.
  if (!op.getInputShape(1).empty() && failed(checkInputShape(op, 1, 1)))
    return failure();
  return finish(op, broadcast(op, reshape(op, getInput(op, 1), {}), *shape));
}

static LogicalResult importFillLike(OpContext &op, int literal) {
  Type type = op.getInputType(0).getElementType();
  return finish(op,
                fill(op, op.getInputShape(0), Scalar(literal).getAttr(type)));
}

/// The ceiling of `(limit - start) / delta`, or nothing if that is negative or
/// absurd.
static std::optional<int64_t> countSteps(ArrayRef<TypedAttr> bounds,
                                         bool isUnsigned) {
  if (isa<FloatAttr>(bounds[0])) {
    auto get = [&](int i) { return cast<FloatAttr>(bounds[i]).getValue(); };
    double steps = ((get(1) - get(0)) / get(2)).convertToDouble();
    if (steps >= 0 && steps < 0x1p62)
      return int64_t(std::ceil(steps));
    return std::nullopt;
  }
  auto get = [&](int i) {
    return APSInt(cast<IntegerAttr>(bounds[i]).getValue(), isUnsigned)
        .extend(128);
  };
  APInt distance = get(1) - get(0), delta = get(2);
  if (delta.isZero() ||
      (!distance.isZero() && distance.isNegative() != delta.isNegative()))
    return std::nullopt;
  return llvm::APIntOps::RoundingSDiv(distance, delta, APInt::Rounding::UP)
      .trySExtValue();
}

static LogicalResult importRange(OpContext &op) {
  SmallVector<TypedAttr> bounds;
  for (unsigned position : llvm::seq(3U)) {
    FailureOr<DenseElementsAttr> bound = op.getConstantInput(position);
    if (failed(bound))
      return failure();
    bounds.push_back(bound->getSplatValue<TypedAttr>());
  }
  std::optional<int64_t> count = countSteps(bounds, op.isInputUnsigned(0));
  if (!count)
    return op.emitError() << "the range from " << bounds[0] << " to "
                          << bounds[1] << " by " << bounds[2]
                          << " has no valid shape";

  Loops loops(op);
  Scalar steps = loops.index(loops.parallel(*count));
  Scalar start = loops.read(getWideInput(op, 0), {});
  Scalar delta = loops.read(getWideInput(op, 2), {});
  return finish(op, loops.yield(start + steps.cast(start.getType()) * delta));
}

void tensorflow::addShapeOps(OpTable &table) {
  using takes::any, takes::list;
  define(table, "Shape", {any}, importShapes);
  define(table, "ShapeN", {any.repeated()}, importShapes);
  define(table, "Size", {any}, [](OpContext &op) {
    return finishWithScalar(op, countElements(op.getInputShape(0)));
  });
  define(table, "Rank", {any}, [](OpContext &op) {
    return finishWithScalar(op, op.getInputShape(0).size());
  });

  Operand shape = takes::integer.rank(1), bound = takes::number.rank(0);
  define(table, "BroadcastArgs", {shape, shape}, importBroadcastArgs);
  define(table, "BroadcastGradientArgs", {shape, shape},
         importBroadcastGradientArgs);
  define(table, "ConcatOffset", {list, shape.repeated()}, importConcatOffset);

  define(table, "Fill", {list, any}, importFill);
  define(table, "ZerosLike", {any},
         [](OpContext &op) { return importFillLike(op, 0); });
  define(table, "OnesLike", {any},
         [](OpContext &op) { return importFillLike(op, 1); });
  define(table, "Range", {bound, bound, bound}, importRange);
}
