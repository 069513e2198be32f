//===- Windows.cpp - Windows that slide over images -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Windows.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

/// With no number above this, no product of two overflows.
constexpr int64_t maxStep = std::numeric_limits<int32_t>::max();

constexpr int64_t channelsToEnd[] = {0, 2, 3, 1};
constexpr int64_t channelsToFront[] = {0, 3, 1, 2};

//===----------------------------------------------------------------------===//
// One dimension
//===----------------------------------------------------------------------===//

int64_t Window::getNumCovers() const {
  return stride == 1 ? size : llvm::divideCeilSigned(getSpan(), stride);
}

int64_t Window::getLead() const {
  int64_t behind = stride == 1 ? getSpan() - 1 : getNumCovers() - 1;
  return std::max<int64_t>(behind - before / stride, 0);
}

Window::Cover Window::cover(Loops &loops, AffineExpr position,
                            StringRef loopName) const {
  AffineExpr back = getNumCovers() == 1
                        ? loops.constant(0)
                        : loops.reduction(getNumCovers(), loopName);
  AffineExpr padded = position + before;
  if (stride == 1)
    return {padded - back * dilation + getLead(), back};
  return {padded.floorDiv(stride) - back + getLead(),
          padded % stride + back * stride};
}

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

Shape Windows::toChannelsLast(ArrayRef<int64_t> values) const {
  return isChannelsFirst ? applyPermutation(values, channelsToEnd)
                         : Shape(values);
}

/// Returns the height and the width of an attribute with four numbers.
FailureOr<Shape> Windows::getSpatialAttr(StringRef name) const {
  Shape given = op->getInts(name);
  if (given.size() != 4 || llvm::any_of(given, [](int64_t value) {
        return value < 1 || value > maxStep;
      }))
    return op->emitError() << "'" << name << "' is " << toString(given)
                           << ", but needs a positive 32-bit number for each "
                              "of the 4 dimensions of the shape";
  Shape values = toChannelsLast(given);
  if (values.front() != 1 || values.back() != 1)
    return op->emitError() << "'" << name << "' is " << toString(given)
                           << ", but only 1 is supported for the batch and the "
                              "channels of the shape";
  return Shape{values[1], values[2]};
}

LogicalResult Windows::readPadding() {
  StringRef mode = op->getString("padding");
  if (!llvm::is_contained({"SAME", "VALID", "EXPLICIT"}, mode))
    return op->emitError() << "the padding '" << mode
                           << "' is not SAME, VALID or EXPLICIT";
  Shape amounts = op->getInts("explicit_paddings");
  if (mode != "EXPLICIT" && !amounts.empty())
    return op->emitError() << "'explicit_paddings' needs the padding EXPLICIT";

  if (mode == "SAME")
    for (Window *w : {&rows, &columns}) {
      int64_t count = llvm::divideCeilSigned(w->input, w->stride);
      int64_t total = std::max<int64_t>(
          (count - 1) * w->stride + w->getSpan() - w->input, 0);
      w->before = total / 2;
      w->after = total - w->before;
    }
  if (mode != "EXPLICIT")
    return success();

  size_t first = isChannelsFirst ? 4 : 2;
  if (amounts.size() != 8 ||
      llvm::any_of(llvm::enumerate(amounts), [&](auto amount) {
        bool isSpatial = amount.index() >= first && amount.index() < first + 4;
        return amount.value() < 0 || amount.value() > (isSpatial ? maxStep : 0);
      }))
    return op->emitError()
           << "'explicit_paddings' is " << toString(amounts)
           << ", but needs two 32-bit numbers for each dimension of the shape: "
              "none negative, and 0 for the batch and the channels";
  rows.before = amounts[first];
  rows.after = amounts[first + 1];
  columns.before = amounts[first + 2];
  columns.after = amounts[first + 3];
  return success();
}

FailureOr<Windows> Windows::read(OpContext &op, ArrayRef<int64_t> shape,
                                 ArrayRef<int64_t> size) {
  if (shape.size() != 4)
    return op.emitError() << "the images have the shape " << toString(shape)
                          << ", but need a rank of 4";
  FailureOr<bool> isFirst = hasChannelsFirst(op, 4);
  if (failed(isFirst))
    return failure();
  Windows windows(op, *isFirst);
  FailureOr<Shape> sizes =
      size.empty() ? windows.getSpatialAttr("ksize") : Shape(size);
  FailureOr<Shape> strides = windows.getSpatialAttr("strides");
  FailureOr<Shape> dilations = op.hasAttr("dilations")
                                   ? windows.getSpatialAttr("dilations")
                                   : Shape{1, 1};
  if (failed(sizes) || failed(strides) || failed(dilations))
    return failure();

  Shape images = windows.toChannelsLast(shape);
  windows.batch = images.front();
  windows.channels = images.back();
  windows.rows = {images[1], (*sizes)[0], (*strides)[0], (*dilations)[0]};
  windows.columns = {images[2], (*sizes)[1], (*strides)[1], (*dilations)[1]};
  for (const Window &w : {windows.rows, windows.columns})
    if (w.size == 0 || w.size > maxStep || w.getSpan() > maxStep)
      return op.emitError() << "a window of the shape " << toString(*sizes)
                            << " is empty, or spans too many elements";
  if (failed(windows.readPadding()))
    return failure();

  for (Window *w : {&windows.rows, &windows.columns}) {
    int64_t padded = w->before + w->input + w->after;
    w->output = (padded - w->getSpan() + w->stride) / w->stride;
    if (w->output < 0)
      return op.emitError() << "a window of the shape " << toString(*sizes)
                            << " does not fit in the shape " << toString(shape);
  }
  return windows;
}

//===----------------------------------------------------------------------===//
// Tensors and loops
//===----------------------------------------------------------------------===//

Tensor Windows::getImages(unsigned position) const {
  Tensor images = getWideInput(*op, position);
  return isChannelsFirst ? transpose(*op, images, channelsToEnd) : images;
}

FailureOr<Tensor> Windows::getOutputLike(unsigned position,
                                         int64_t depth) const {
  Shape shape = {batch, rows.output, columns.output, depth};
  if (isChannelsFirst)
    shape = applyPermutation(shape, channelsToFront);
  if (failed(checkInputShape(*op, position, shape)))
    return failure();
  return getImages(position);
}

LogicalResult Windows::finishImages(Tensor images) const {
  return finish(*op, isChannelsFirst ? transpose(*op, images, channelsToFront)
                                     : images);
}

Tensor Windows::padInput(Tensor images, TypedAttr element) const {
  return pad(*op, images, {0, rows.before, columns.before, 0},
             {0, rows.after, columns.after, 0}, element);
}

Tensor Windows::padInput(Tensor images) const {
  return padInput(images, op->getZeroAttr(images.getElementType()));
}

Tensor Windows::padOutput(Tensor images) const {
  auto getTrail = [](const Window &w) {
    return std::max<int64_t>((w.before + w.input - 1) / w.stride + 1 - w.output,
                             0);
  };
  return pad(*op, images, {0, rows.getLead(), columns.getLead(), 0},
             {0, getTrail(rows), getTrail(columns), 0},
             op->getZeroAttr(images.getElementType()));
}

std::array<AffineExpr, 4> Windows::loopOverInput(Loops &loops) const {
  return {loops.parallel(batch, "n"), loops.parallel(rows.input, "y"),
          loops.parallel(columns.input, "x"), loops.parallel(channels, "c")};
}

std::array<AffineExpr, 4> Windows::loopOverOutput(Loops &loops,
                                                  int64_t depth) const {
  return {loops.parallel(batch, "n"), loops.parallel(rows.output, "y"),
          loops.parallel(columns.output, "x"), loops.parallel(depth, "c")};
}
