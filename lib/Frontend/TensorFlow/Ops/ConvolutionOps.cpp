//===- ConvolutionOps.cpp - Convolutions and their gradients --------------===//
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

namespace {
/// A convolution whose channels fall into groups, each with filters of its own.
/// A depthwise convolution has a group for each input channel.
class Convolution {
public:
  static FailureOr<Convolution> read(OpContext &op, ArrayRef<int64_t> images,
                                     ArrayRef<int64_t> filter);

  LogicalResult importForward();
  LogicalResult importInputGradient();
  LogicalResult importFilterGradient();

private:
  Convolution(OpContext &op, const Windows &windows)
      : op(&op), windows(windows) {}

  Tensor getFilter();
  /// The first input channel that the output channel `c` sees.
  AffineExpr getFirstInput(AffineExpr c);
  /// Adds a loop over `count` channels of a group, unless there is only one.
  static AffineExpr loopOverGroup(Loops &loops, int64_t count);

  OpContext *op;
  Windows windows;
  /// As the op sees it, and as height, width, group size and output channels.
  Shape declaredFilter, filter;
  int64_t groups = 1;
};
} // namespace

FailureOr<Convolution> Convolution::read(OpContext &op,
                                         ArrayRef<int64_t> images,
                                         ArrayRef<int64_t> filter) {
  if (filter.size() != 4 || llvm::is_contained(filter, 0))
    return op.emitError() << "the filter has the shape " << toString(filter)
                          << ", but needs a rank of 4, and elements";
  FailureOr<Windows> windows = Windows::read(op, images, filter.take_front(2));
  if (failed(windows))
    return failure();

  Convolution result(op, *windows);
  result.filter = result.declaredFilter = Shape(filter);
  int64_t channels = windows->channels;
  bool isDepthwise = op.getOpName().starts_with("Depthwise");
  if (isDepthwise)
    result.filter = {filter[0], filter[1], 1, filter[2] * filter[3]};
  result.groups = channels / result.filter[2];
  if (channels == 0 || channels % filter[2] != 0 ||
      (isDepthwise ? channels != filter[2] : filter[3] % result.groups != 0))
    return op.emitError() << "a filter of the shape " << toString(filter)
                          << " does not fit images with " << channels
                          << " channels";
  return result;
}

Tensor Convolution::getFilter() {
  return reshape(*op, getWideInput(*op, 1), filter);
}

AffineExpr Convolution::getFirstInput(AffineExpr c) {
  return groups == 1 ? op->getAffineConstantExpr(0)
                     : c.floorDiv(filter[3] / groups) * filter[2];
}

AffineExpr Convolution::loopOverGroup(Loops &loops, int64_t count) {
  return count == 1 ? loops.constant(0) : loops.reduction(count, "k");
}

LogicalResult Convolution::importForward() {
  Tensor images = windows.padInput(windows.getImages(0)), weights = getFilter();
  Loops loops(*op);
  auto [n, y, x, c] = windows.loopOverOutput(loops, filter[3]);
  AffineExpr ky = loops.reduction(filter[0], "ky");
  AffineExpr kx = loops.reduction(filter[1], "kx");
  AffineExpr k = loopOverGroup(loops, filter[2]);
  Scalar pixel = loops.read(images, {n, windows.rows.getPosition(y, ky),
                                     windows.columns.getPosition(x, kx),
                                     getFirstInput(c) + k});
  return windows.finishImages(
      loops.sum(pixel * loops.read(weights, {ky, kx, k, c})));
}

LogicalResult Convolution::importFilterGradient() {
  FailureOr<Tensor> gradient = windows.getOutputLike(2, filter[3]);
  if (failed(gradient))
    return failure();
  Tensor images = windows.padInput(windows.getImages(0));
  Loops loops(*op);
  AffineExpr ky = loops.parallel(filter[0], "ky");
  AffineExpr kx = loops.parallel(filter[1], "kx");
  AffineExpr k = loops.parallel(filter[2], "k");
  AffineExpr c = loops.parallel(filter[3], "c");
  AffineExpr n = loops.reduction(windows.batch, "n");
  AffineExpr y = loops.reduction(windows.rows.output, "y");
  AffineExpr x = loops.reduction(windows.columns.output, "x");
  Scalar pixel = loops.read(images, {n, windows.rows.getPosition(y, ky),
                                     windows.columns.getPosition(x, kx),
                                     getFirstInput(c) + k});
  Tensor total = loops.sum(pixel * loops.read(*gradient, {n, y, x, c}));
  return finish(*op, reshape(*op, total, declaredFilter));
}

LogicalResult Convolution::importInputGradient() {
  FailureOr<Tensor> gradient = windows.getOutputLike(2, filter[3]);
  if (failed(gradient))
    return failure();
  Tensor padded = windows.padOutput(*gradient);

  // An offset within a window that is no tap has the weight 0.
  SmallVector<Span> taps = getWholeSpans(filter);
  taps[0].step = windows.rows.getOffsetsPerTap();
  taps[1].step = windows.columns.getOffsetsPerTap();
  Tensor weights = spread(*op, getFilter(),
                          {windows.rows.getReach(), windows.columns.getReach(),
                           filter[2], filter[3]},
                          taps);

  Loops loops(*op);
  auto [n, y, x, c] = windows.loopOverInput(loops);
  Window::Cover row = windows.rows.cover(loops, y, "ky");
  Window::Cover column = windows.columns.cover(loops, x, "kx");
  int64_t perGroup = filter[3] / groups;
  AffineExpr k = loopOverGroup(loops, perGroup);
  if (groups != 1) {
    k = k + c.floorDiv(filter[2]) * perGroup;
    c = c % filter[2];
  }
  Scalar dy = loops.read(padded, {n, row.window, column.window, k});
  return windows.finishImages(
      loops.sum(dy * loops.read(weights, {row.offset, column.offset, c, k})));
}

static LogicalResult importForward(OpContext &op) {
  FailureOr<Convolution> convolution =
      Convolution::read(op, op.getInputShape(0), op.getInputShape(1));
  return failed(convolution) ? failure() : convolution->importForward();
}

static LogicalResult importInputGradient(OpContext &op) {
  FailureOr<Shape> images = getShapeInput(op, 0);
  if (failed(images))
    return failure();
  // The height and the width alone imply the rest.
  if (images->size() == 2) {
    FailureOr<bool> isFirst = hasChannelsFirst(op, 4);
    if (failed(isFirst))
      return failure();
    images->insert(*isFirst ? images->begin() : images->end(),
                   op.getInputShape(1)[2]);
    images->insert(images->begin(), op.getInputShape(2)[0]);
  }
  FailureOr<Convolution> convolution =
      Convolution::read(op, *images, op.getInputShape(1));
  return failed(convolution) ? failure() : convolution->importInputGradient();
}

static LogicalResult importFilterGradient(OpContext &op) {
  FailureOr<Shape> filter = getShapeInput(op, 1);
  if (failed(filter))
    return failure();
  FailureOr<Convolution> convolution =
      Convolution::read(op, op.getInputShape(0), *filter);
  return failed(convolution) ? failure() : convolution->importFilterGradient();
}

void tensorflow::addConvolutionOps(OpTable &table) {
  Operand data = takes::number.rank(4), sizes = takes::list;
  for (std::string name : {"Conv2D", "DepthwiseConv2dNative"}) {
    define(table, name, {data, data}, importForward);
    define(table, name + "BackpropInput", {sizes, data, data},
           importInputGradient);
    define(table, name + "BackpropFilter", {data, sizes, data},
           importFilterGradient);
  }
}
