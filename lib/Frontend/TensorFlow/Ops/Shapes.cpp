//===- Shapes.cpp - Checks of shapes and axes -----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Shapes.h"

#include "mlir/Dialect/Traits.h"
#include "llvm/Support/InterleavedRange.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

std::string tensorflow::toString(ArrayRef<int64_t> shape) {
  return llvm::interleaved_array(shape).str();
}

int64_t tensorflow::countElements(ArrayRef<int64_t> shape) {
  uint64_t count = 1;
  for (int64_t extent : shape)
    count = llvm::SaturatingMultiply(count, uint64_t(extent));
  return std::min<uint64_t>(count, std::numeric_limits<int64_t>::max());
}

Shape tensorflow::replaceDims(ArrayRef<int64_t> shape, int64_t first,
                              int64_t count, ArrayRef<int64_t> extents) {
  Shape result(shape.take_front(first));
  llvm::append_range(result, extents);
  llvm::append_range(result, shape.drop_front(first + count));
  return result;
}

LogicalResult tensorflow::checkSameShape(OpContext &op, const Twine &what,
                                         ArrayRef<int64_t> actual,
                                         ArrayRef<int64_t> expected) {
  if (actual == expected)
    return success();
  return op.emitError() << what.str() << " has the shape " << toString(actual)
                        << ", but needs " << toString(expected);
}

LogicalResult tensorflow::checkInputShape(OpContext &op, unsigned position,
                                          ArrayRef<int64_t> expected) {
  return checkSameShape(op, "input " + Twine(position),
                        op.getInputShape(position), expected);
}

LogicalResult tensorflow::checkSameInputShapes(OpContext &op) {
  for (unsigned position : llvm::seq(op.getNumInputs()))
    if (failed(checkInputShape(op, position, op.getInputShape(0))))
      return failure();
  return success();
}

FailureOr<Shape> tensorflow::broadcastShapes(OpContext &op,
                                             ArrayRef<int64_t> lhs,
                                             ArrayRef<int64_t> rhs) {
  Shape shape;
  if (OpTrait::util::getBroadcastedShape(lhs, rhs, shape))
    return shape;
  return op.emitError() << "the shapes " << toString(lhs) << " and "
                        << toString(rhs) << " cannot be broadcast together";
}

FailureOr<Shape> tensorflow::getShapeInput(OpContext &op, unsigned position) {
  FailureOr<Shape> shape = op.getIntsInput(position);
  if (failed(shape) || failed(op.checkShape(*shape)))
    return failure();
  return shape;
}

FailureOr<int64_t> tensorflow::resolveAxis(OpContext &op, int64_t axis,
                                           int64_t rank) {
  if (axis >= -rank && axis < rank)
    return axis < 0 ? axis + rank : axis;
  return op.emitError() << "a shape of rank " << rank << " has no axis "
                        << axis;
}

FailureOr<int64_t> tensorflow::getAxisInput(OpContext &op, unsigned position,
                                            int64_t rank) {
  FailureOr<int64_t> axis = op.getIntInput(position);
  return failed(axis) ? axis : resolveAxis(op, *axis, rank);
}

FailureOr<Axes> tensorflow::resolveAxes(OpContext &op, ArrayRef<int64_t> listed,
                                        int64_t rank) {
  Axes axes(rank);
  for (int64_t given : listed) {
    FailureOr<int64_t> axis = resolveAxis(op, given, rank);
    if (failed(axis))
      return failure();
    if (axes.test(*axis))
      return op.emitError()
             << "the axis " << *axis << " of the shape is listed twice";
    axes.set(*axis);
  }
  return axes;
}

FailureOr<Axes> tensorflow::getAxesInput(OpContext &op, unsigned position,
                                         int64_t rank) {
  FailureOr<Shape> listed = op.getIntsInput(position);
  if (failed(listed))
    return failure();
  return resolveAxes(op, *listed, rank);
}

FailureOr<bool> tensorflow::hasChannelsFirst(OpContext &op, int64_t rank) {
  if (!op.hasAttr("data_format"))
    return false;
  StringRef format = op.getString("data_format");
  if (format == "NHWC" || (rank == 5 && format == "NDHWC"))
    return false;
  if (format == "NCHW" || (rank == 5 && format == "NCDHW"))
    return true;
  return op.emitError() << "the data_format '" << format
                        << "' is not supported for a shape of rank " << rank;
}
