//===- ImageOps.cpp - Resizing of images ----------------------------------===//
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

namespace {
/// Where the pixels of a result lie in the input, along one dimension. The
/// arithmetic is TensorFlow's, in `f32`, since its roundings choose pixels.
struct Axis {
  /// `shift` applies if the pixels' centres are at halves.
  Scalar locate(OpContext &op, Loops &loops, AffineExpr pixel,
                double shift) const {
    Scalar position = loops.index(pixel).cast(op.getF32Type());
    float scale = alignsCorners && to > 1 ? float(from - 1) / float(to - 1)
                                          : float(from) / float(to);
    return hasHalfCenters ? (position + 0.5) * double(scale) - shift
                          : position * double(scale);
  }
  Scalar clamp(OpContext &op, Scalar whole) const {
    return max(min(whole.cast(op.getI64Type()), from - 1), 0);
  }

  int64_t from, to;
  bool alignsCorners, hasHalfCenters;
};
} // namespace

/// Returns the rows and the columns.
static FailureOr<SmallVector<Axis, 2>> readAxes(OpContext &op) {
  FailureOr<Shape> size = getShapeInput(op, 1);
  if (failed(size) || failed(checkInputShape(op, 1, 2)))
    return failure();
  ArrayRef<int64_t> shape = op.getInputShape(0);
  if (llvm::is_contained(*size, 0) || llvm::is_contained(shape.drop_front(), 0))
    return op.emitError() << "images of the shape " << toString(shape)
                          << " cannot get the size " << toString(*size);
  bool aligns = op.getBool("align_corners");
  bool hasHalves = op.getBool("half_pixel_centers");
  if (aligns && hasHalves)
    return op.emitError()
           << "'align_corners' and 'half_pixel_centers' exclude each other";
  return SmallVector<Axis, 2>{{shape[1], (*size)[0], aligns, hasHalves},
                              {shape[2], (*size)[1], aligns, hasHalves}};
}

static Subscripts loopOverResult(Loops &loops, Tensor images,
                                 ArrayRef<Axis> axes) {
  return {loops.parallel(images.getShape()[0], "n"),
          loops.parallel(axes[0].to, "y"), loops.parallel(axes[1].to, "x"),
          loops.parallel(images.getShape()[3], "c")};
}

static LogicalResult importResizeNearest(OpContext &op) {
  FailureOr<SmallVector<Axis, 2>> axes = readAxes(op);
  if (failed(axes))
    return failure();
  Tensor images = getInput(op, 0);
  Loops loops(op);
  Subscripts point = loopOverResult(loops, images, *axes);

  // Nothing rounds then, and a schedule can fuse across such a read.
  if (llvm::all_of(*axes, [](const Axis &axis) {
        return !axis.alignsCorners && axis.to % axis.from == 0 &&
               llvm::isPowerOf2_64(axis.to / axis.from) && axis.to < (1 << 23);
      })) {
    for (auto [pixel, axis] : llvm::zip(llvm::drop_begin(point), *axes))
      pixel = pixel.floorDiv(axis.to / axis.from);
    return finish(op, loops.yield(loops.read(images, point)));
  }

  SmallVector<Scalar> source = {loops.index(point[0])};
  for (auto [pixel, axis] : llvm::zip(llvm::drop_begin(point), *axes)) {
    Scalar place = axis.locate(op, loops, pixel, 0);
    source.push_back(axis.clamp(op, axis.alignsCorners
                                        ? apply<math::RoundOp>(place)
                                        : apply<math::FloorOp>(place)));
  }
  source.push_back(loops.index(point[3]));
  return finish(op, loops.yield(loops.readChecked(images, source)));
}

static LogicalResult importResizeBilinear(OpContext &op) {
  FailureOr<SmallVector<Axis, 2>> axes = readAxes(op);
  if (failed(axes))
    return failure();
  Tensor images = getInput(op, 0);
  if (llvm::all_of(*axes, [](Axis axis) { return axis.from == axis.to; }))
    return finish(op, convert(op, images, op.getF32Type()));

  Loops loops(op);
  Subscripts point = loopOverResult(loops, images, *axes);
  using Sample = function_ref<Scalar(Scalar)>;
  auto blend = [&](unsigned dim, Sample sample) {
    const Axis &axis = (*axes)[dim - 1];
    Scalar place = axis.locate(op, loops, point[dim], 0.5);
    Scalar before = apply<math::FloorOp>(place);
    Scalar first = sample(axis.clamp(op, before));
    Scalar second = sample(axis.clamp(op, apply<math::CeilOp>(place)));
    return first + (second - first) * (place - before);
  };
  Scalar n = loops.index(point[0]), c = loops.index(point[3]);
  return finish(op, loops.yield(blend(1, [&](Scalar y) {
    return blend(2, [&](Scalar x) {
      return loops.readChecked(images, {n, y, x, c}).cast(op.getF32Type());
    });
  })));
}

void tensorflow::addImageOps(OpTable &table) {
  Operand images = takes::number.rank(4), size = takes::indices.rank(1);
  define(table, "ResizeBilinear", {images, size}, importResizeBilinear);
  define(table, "ResizeNearestNeighbor", {images, size}, importResizeNearest);
}
