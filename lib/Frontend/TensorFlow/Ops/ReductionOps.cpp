//===- ReductionOps.cpp - Reductions along axes ---------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Families.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

static FailureOr<Tensor> reduceInput(OpContext &op, Reduction reduction,
                                     Tensor x) {
  FailureOr<Axes> axes = getAxesInput(op, 1, x.getRank());
  if (failed(axes))
    return failure();
  return reduce(op, reduction, x, *axes, op.getBool("keep_dims"));
}

template <Reduction Kind>
static LogicalResult importReduction(OpContext &op) {
  FailureOr<Tensor> total = reduceInput(op, Kind, getWideInput(op, 0));
  return failed(total) ? failure() : finish(op, *total);
}

static LogicalResult importMean(OpContext &op) {
  Tensor x = getWideInput(op, 0);
  Type type = x.getElementType();
  // The sum of integers need not fit in their own type.
  if (isa<IntegerType>(type))
    x = convert(op, x, op.getI64Type(), x.isUnsigned());
  FailureOr<Tensor> total = reduceInput(op, Reduction::Sum, x);
  if (failed(total))
    return failure();
  int64_t count = countElements(x.getShape()) /
                  std::max<int64_t>(countElements(total->getShape()), 1);
  return finish(
      op,
      map(op, [&](Scalar sum) { return (sum / count).cast(type); }, *total));
}

static LogicalResult importL2Loss(OpContext &op) {
  Tensor squares = map(op, [](Scalar x) { return x * x; }, getWideInput(op, 0));
  Tensor total = reduce(op, Reduction::Sum, squares,
                        Axes(squares.getRank(), true), /*keepDims=*/false);
  return finish(op, map(op, [](Scalar sum) { return sum * 0.5; }, total));
}

/// A structured op cannot scan. Each round adds up to 64 sums of the round
/// before, which lie as far apart as they are long.
static LogicalResult importCumsum(OpContext &op) {
  constexpr int64_t maxTaps = 64;
  Tensor x = getWideInput(op, 0);
  FailureOr<int64_t> axis = getAxisInput(op, 1, x.getRank());
  if (failed(axis))
    return failure();
  Shape shape(x.getShape());
  int64_t length = shape[*axis], direction = op.getBool("reverse") ? 1 : -1;
  auto addUp = [&](int64_t first, int64_t taps, int64_t distance) {
    int64_t reach = first + (taps - 1) * distance;
    Shape before(shape.size(), 0), after = before;
    (direction < 0 ? before : after)[*axis] = reach;
    Tensor padded =
        pad(op, x, before, after, op.getZeroAttr(x.getElementType()));
    Loops loops(op);
    Subscripts point = loops.parallel(shape);
    AffineExpr offset = loops.reduction(taps, "k") * distance + first;
    point[*axis] = point[*axis] + before[*axis] + offset * direction;
    x = loops.sum(loops.read(padded, point));
  };
  if (op.getBool("exclusive"))
    addUp(/*first=*/1, /*taps=*/1, /*distance=*/1);
  for (int64_t distance = 1; distance < length; distance *= maxTaps)
    addUp(0, std::min(maxTaps, llvm::divideCeilSigned(length, distance)),
          distance);
  return finish(op, x);
}

/// Finds the extreme, and then the first position that holds it. Unlike one
/// search for both, each is a plain reduction that can be vectorized.
template <Reduction Kind>
static LogicalResult importArgExtreme(OpContext &op) {
  Tensor x = getWideInput(op, 0);
  FailureOr<int64_t> axis = getAxisInput(op, 1, x.getRank());
  if (failed(axis))
    return failure();
  int64_t length = x.getShape()[*axis];
  if (length == 0)
    return op.emitError() << "the axis " << *axis << " of the shape "
                          << toString(x.getShape()) << " is empty";
  auto type = dyn_cast<IntegerType>(op.getResultElementType());
  if (!type ||
      !llvm::isUIntN(type.getWidth() - !op.isResultUnsigned(), length - 1))
    return op.emitError() << "the type " << op.getResultElementType()
                          << " cannot hold the position " << length - 1;

  // A NaN never wins.
  if (isa<FloatType>(x.getElementType())) {
    double worst = cast<FloatAttr>(getIdentity(Kind, x.getElementType(), false))
                       .getValueAsDouble();
    x = map(op, [&](Scalar v) { return select(abs(v) >= 0, v, worst); }, x);
  }
  Tensor best = reduce(op, Kind, x, Axes(x.getRank()).set(*axis),
                       /*keepDims=*/false, "best");

  Loops loops(op);
  Subscripts point = loops.parallel(best.getShape());
  Scalar wanted = loops.read(best, point);
  AffineExpr k = loops.reduction(length, "k");
  point.insert(point.begin() + *axis, k);
  Scalar position = loops.index(k).cast(type, op.isResultUnsigned());
  return finish(
      op, loops.reduce(Reduction::Min, select(loops.read(x, point) == wanted,
                                              position, length - 1)));
}

void tensorflow::addReductionOps(OpTable &table) {
  using takes::any, takes::condition, takes::indices, takes::list,
      takes::number;
  define(table, "Sum", {number, indices}, importReduction<Reduction::Sum>);
  define(table, "Prod", {number, indices}, importReduction<Reduction::Product>);
  define(table, "Min", {number, indices}, importReduction<Reduction::Min>);
  define(table, "Max", {number, indices}, importReduction<Reduction::Max>);
  define(table, "All", {condition, indices}, importReduction<Reduction::Min>);
  define(table, "Any", {condition, indices}, importReduction<Reduction::Max>);
  define(table, "Mean", {number, indices}, importMean);
  define(table, "Cumsum", {number, list}, importCumsum);
  define(table, "L2Loss", {takes::real}, importL2Loss);
  define(table, "ArgMin", {any, list}, importArgExtreme<Reduction::Min>);
  define(table, "ArgMax", {any, list}, importArgExtreme<Reduction::Max>);
}
