//===- PoolingOps.cpp - Pooling and its gradients -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Families.h"
#include "Windows.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

static FailureOr<Windows> readWindows(OpContext &op, ArrayRef<int64_t> shape) {
  FailureOr<Windows> windows = Windows::read(op, shape);
  if (failed(windows))
    return failure();
  for (const Window &w : {windows->rows, windows->columns})
    if (std::max(w.before, w.after) >= w.size)
      return op.emitError()
             << "the padding must be smaller than the shape of a window";
  return windows;
}

/// Reduces each window of `padded`. `getTerm` takes an element, the point of
/// the result, and the element's offset in the window, in row-major order.
static Tensor reduceWindows(
    OpContext &op, const Windows &windows, Tensor padded, Reduction reduction,
    StringRef part,
    function_ref<Scalar(Loops &, Scalar, ArrayRef<AffineExpr>, AffineExpr)>
        getTerm = nullptr) {
  Loops loops(op, part);
  auto [n, y, x, c] = windows.loopOverOutput(loops, windows.channels);
  AffineExpr ky = loops.reduction(windows.rows.size, "ky");
  AffineExpr kx = loops.reduction(windows.columns.size, "kx");
  Scalar term = loops.read(padded, {n, windows.rows.getPosition(y, ky),
                                    windows.columns.getPosition(x, kx), c});
  if (getTerm)
    term = getTerm(loops, term, {n, y, x, c},
                   ky * windows.columns.getReach() + kx);
  return loops.reduce(reduction, term);
}

/// Gives each element of the input the sum of `gradient` over the windows that
/// cover it, and for which `isSource` holds. That takes a window's point in
/// what `padOutput` gives, and the element's row and column in that window.
static Tensor sumCovers(
    OpContext &op, const Windows &windows, Tensor gradient,
    function_ref<Scalar(Loops &, ArrayRef<AffineExpr>, AffineExpr, AffineExpr)>
        isSource) {
  Tensor padded = windows.padOutput(gradient);
  Loops loops(op);
  auto [n, y, x, c] = windows.loopOverInput(loops);
  Window::Cover row = windows.rows.cover(loops, y, "ky");
  Window::Cover column = windows.columns.cover(loops, x, "kx");
  Subscripts point = {n, row.window, column.window, c};
  Scalar dy = loops.read(padded, point);
  return loops.sum(
      select(isSource(loops, point, row.offset, column.offset), dy, 0));
}

//===----------------------------------------------------------------------===//
// Maxima
//===----------------------------------------------------------------------===//

static Tensor findMaxima(OpContext &op, const Windows &windows, Tensor images,
                         StringRef part = {}) {
  TypedAttr least =
      getIdentity(Reduction::Max, images.getElementType(), images.isUnsigned());
  return reduceWindows(op, windows, windows.padInput(images, least),
                       Reduction::Max, part);
}

static LogicalResult importMaxPool(OpContext &op) {
  FailureOr<Windows> windows = readWindows(op, op.getInputShape(0));
  if (failed(windows))
    return failure();
  return windows->finishImages(findMaxima(op, *windows, windows->getImages(0)));
}

/// Each window's gradient goes to the first element that holds its maximum.
static LogicalResult importMaxPoolGrad(OpContext &op) {
  FailureOr<Windows> windows = readWindows(op, op.getInputShape(0));
  if (failed(windows))
    return failure();
  FailureOr<Tensor> gradient = windows->getOutputLike(2, windows->channels);
  if (failed(gradient) || failed(checkInputShape(op, 1, op.getInputShape(2))))
    return failure();
  int64_t width = windows->columns.getReach();
  int64_t nowhere = countElements({windows->rows.getReach(), width});
  Type offsetType = op.getIntegerType(llvm::isInt<32>(nowhere) ? 32 : 64);

  // Like TensorFlow, this does not trust the maxima that it is given.
  Tensor images = windows->getImages(0);
  Tensor maxima = findMaxima(op, *windows, images, "max");
  Scalar unequal = std::numeric_limits<double>::quiet_NaN();
  Tensor winners = windows->padOutput(reduceWindows(
      op, *windows,
      windows->padInput(images, unequal.getAttr(images.getElementType())),
      Reduction::Min, "winner",
      [&](Loops &loops, Scalar element, ArrayRef<AffineExpr> point,
          AffineExpr offset) {
        Scalar isMaximum = element == loops.read(maxima, point);
        return select(isMaximum, loops.index(offset).cast(offsetType), nowhere);
      }));

  return windows->finishImages(sumCovers(
      op, *windows, *gradient,
      [&](Loops &loops, ArrayRef<AffineExpr> point, AffineExpr row,
          AffineExpr column) {
        Scalar offset = loops.index(row * width + column).cast(offsetType);
        return loops.read(winners, point) == offset;
      }));
}

//===----------------------------------------------------------------------===//
// Averages
//===----------------------------------------------------------------------===//

/// Divides each window's value by the number of its elements that are not
/// padding.
static Tensor divideByCounts(OpContext &op, const Windows &windows,
                             Tensor values) {
  Loops loops(op);
  auto [n, y, x, c] = windows.loopOverOutput(loops, windows.channels);
  Scalar value = loops.read(values, {n, y, x, c});
  auto count = [&](const Window &w, AffineExpr window) {
    if (w.before == 0 && w.after == 0)
      return value.adopt(w.size);
    Scalar first = loops.index(window * w.stride - w.before);
    return (min(first + w.size, w.input) - max(first, 0)).cast(value.getType());
  };
  Scalar height = count(windows.rows, y);
  return loops.yield(value / (height * count(windows.columns, x)));
}

static LogicalResult importAvgPool(OpContext &op) {
  FailureOr<Windows> windows = readWindows(op, op.getInputShape(0));
  if (failed(windows))
    return failure();
  Tensor sums =
      reduceWindows(op, *windows, windows->padInput(windows->getImages(0)),
                    Reduction::Sum, "sum");
  return windows->finishImages(divideByCounts(op, *windows, sums));
}

static LogicalResult importAvgPoolGrad(OpContext &op) {
  FailureOr<Shape> shape = getShapeInput(op, 0);
  if (failed(shape))
    return failure();
  FailureOr<Windows> windows = readWindows(op, *shape);
  if (failed(windows))
    return failure();
  FailureOr<Tensor> gradient = windows->getOutputLike(1, windows->channels);
  if (failed(gradient))
    return failure();
  return windows->finishImages(sumCovers(
      op, *windows, divideByCounts(op, *windows, *gradient),
      [&](Loops &loops, ArrayRef<AffineExpr>, AffineExpr row,
          AffineExpr column) {
        Scalar isInRows = loops.index(row) < windows->rows.size;
        return isInRows & (loops.index(column) < windows->columns.size);
      }));
}

void tensorflow::addPoolingOps(OpTable &table) {
  Operand images = takes::real.rank(4);
  define(table, "MaxPool", {takes::number}, importMaxPool);
  define(table, "MaxPoolGrad", {images, images, images}, importMaxPoolGrad);
  define(table, "AvgPool", {images}, importAvgPool);
  define(table, "AvgPoolGrad", {takes::list, images}, importAvgPoolGrad);
}
