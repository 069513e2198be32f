//===- LayoutOps.cpp - Reshaping, joining and padding ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Families.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

//===----------------------------------------------------------------------===//
// The same elements in another shape
//===----------------------------------------------------------------------===//

static LogicalResult importReshape(OpContext &op) {
  Tensor x = getInput(op, 0);
  FailureOr<Shape> wanted = op.getIntsInput(1);
  if (failed(wanted))
    return failure();
  Shape shape = *wanted;
  if (auto *unknown = llvm::find(shape, -1); unknown != shape.end()) {
    *unknown = 1;
    // Where both shapes have an extent of 0, the others decide.
    auto countKnown = [&, skipsZeros =
                              llvm::is_contained(shape, 0)](Shape extents) {
      if (skipsZeros)
        llvm::erase(extents, 0);
      return countElements(extents);
    };
    *unknown = countKnown(Shape(x.getShape())) / countKnown(shape);
  }
  if (failed(op.checkShape(shape)))
    return failure();
  if (countElements(shape) != countElements(x.getShape()))
    return op.emitError() << "the shape " << toString(x.getShape())
                          << " cannot become " << toString(*wanted);
  return finish(op, reshape(op, x, shape));
}

static LogicalResult importExpandDims(OpContext &op) {
  Tensor x = getInput(op, 0);
  FailureOr<int64_t> axis = getAxisInput(op, 1, x.getRank() + 1);
  if (failed(axis))
    return failure();
  return finish(op, reshape(op, x, replaceDims(x.getShape(), *axis, 0, 1)));
}

static LogicalResult importSqueeze(OpContext &op) {
  Tensor x = getInput(op, 0);
  Axes listed(x.getRank());
  for (int64_t given : op.getInts("squeeze_dims")) {
    FailureOr<int64_t> axis = resolveAxis(op, given, x.getRank());
    if (failed(axis))
      return failure();
    if (x.getShape()[*axis] != 1)
      return op.emitError() << "the axis " << *axis << " of the shape "
                            << toString(x.getShape()) << " is not 1";
    listed.set(*axis);
  }
  Shape shape;
  for (auto [axis, extent] : llvm::enumerate(x.getShape()))
    if (listed.any() ? !listed[axis] : extent != 1)
      shape.push_back(extent);
  return finish(op, reshape(op, x, shape));
}

static LogicalResult importTranspose(OpContext &op) {
  Tensor x = getInput(op, 0);
  FailureOr<Shape> order = op.getIntsInput(1);
  if (failed(order) || failed(checkInputShape(op, 1, x.getRank())) ||
      failed(resolveAxes(op, *order, x.getRank())))
    return failure();
  for (int64_t &axis : *order)
    axis = llvm::mod(axis, x.getRank());
  return finish(op, transpose(op, x, *order));
}

//===----------------------------------------------------------------------===//
// Repeating and joining
//===----------------------------------------------------------------------===//

static LogicalResult importBroadcastTo(OpContext &op) {
  FailureOr<Shape> shape = getShapeInput(op, 1);
  if (failed(shape))
    return failure();
  FailureOr<Shape> common = broadcastShapes(op, op.getInputShape(0), *shape);
  if (failed(common) ||
      failed(checkSameShape(op, "the broadcast input", *common, *shape)))
    return failure();
  return finish(op, broadcast(op, getInput(op, 0), *shape));
}

static LogicalResult importTile(OpContext &op) {
  Tensor x = getInput(op, 0);
  FailureOr<Shape> multiples = getShapeInput(op, 1);
  if (failed(multiples) || failed(checkInputShape(op, 1, x.getRank())))
    return failure();
  Loops loops(op);
  Subscripts point;
  for (auto [extent, times] : llvm::zip(x.getShape(), *multiples)) {
    AffineExpr loop = loops.parallel(countElements({extent, times}));
    point.push_back(times == 1 || extent == 0 ? loop : loop % extent);
  }
  return finish(op, loops.yield(loops.read(x, point)));
}

/// The axis is the first input of `Concat`, and the last of `ConcatV2`.
static LogicalResult importConcat(OpContext &op, unsigned axisPosition) {
  Shape model(op.getInputShape(axisPosition == 0 ? 1 : 0));
  FailureOr<int64_t> axis = getAxisInput(op, axisPosition, model.size());
  if (failed(axis))
    return failure();
  SmallVector<Tensor> parts;
  for (unsigned position : llvm::seq(op.getNumInputs())) {
    if (position == axisPosition)
      continue;
    Tensor part = parts.emplace_back(getInput(op, position));
    if (part.getShape().size() == model.size())
      model[*axis] = part.getShape()[*axis];
    if (failed(checkInputShape(op, position, model)))
      return failure();
  }
  return finish(op, concat(op, parts, *axis));
}

static LogicalResult importPack(OpContext &op) {
  ArrayRef<int64_t> shape = op.getInputShape(0);
  FailureOr<int64_t> axis =
      resolveAxis(op, op.getInt("axis"), shape.size() + 1);
  if (failed(axis) || failed(checkSameInputShapes(op)))
    return failure();
  SmallVector<Tensor> parts;
  for (unsigned position : llvm::seq(op.getNumInputs()))
    parts.push_back(
        reshape(op, getInput(op, position), replaceDims(shape, *axis, 0, 1)));
  return finish(op, concat(op, parts, *axis));
}

//===----------------------------------------------------------------------===//
// Padding
//===----------------------------------------------------------------------===//

/// Reads the amounts before and after each dimension.
static LogicalResult getPaddings(OpContext &op, Shape &before, Shape &after) {
  int64_t rank = op.getInputShape(0).size();
  FailureOr<Shape> amounts = op.getIntsInput(1);
  if (failed(amounts) || failed(checkInputShape(op, 1, {rank, 2})))
    return failure();
  for (auto [position, amount] : llvm::enumerate(*amounts)) {
    if (failed(op.checkShape(amount)))
      return failure();
    (position % 2 == 0 ? before : after).push_back(amount);
  }
  return success();
}

static LogicalResult importPad(OpContext &op) {
  Shape before, after;
  if (failed(getPaddings(op, before, after)))
    return failure();
  Tensor x = getInput(op, 0);
  OpFoldResult element = op.getZeroAttr(x.getElementType());
  if (op.getNumInputs() == 3)
    element = op.getInput(2);
  return finish(op, pad(op, x, before, after, element));
}

static LogicalResult importMirrorPad(OpContext &op) {
  Shape before, after;
  StringRef mode = op.getString("mode");
  if (failed(getPaddings(op, before, after)))
    return failure();
  if (mode != "REFLECT" && mode != "SYMMETRIC")
    return op.emitError() << "the mode '" << mode
                          << "' is not REFLECT or SYMMETRIC";
  int64_t skipped = mode == "REFLECT" ? 1 : 0;

  Tensor x = getInput(op, 0);
  for (auto [axis, extent, low, high] :
       llvm::enumerate(op.getInputShape(0), before, after)) {
    if (int64_t most = std::max(low, high); most > 0 && most > extent - skipped)
      return op.emitError()
             << "the axis " << axis << " of the shape "
             << toString(op.getInputShape(0)) << " is too short to mirror "
             << most << " elements";
    x = concat(op,
               {sliceAlong(op, x, axis, {low - 1 + skipped, low, -1}), x,
                sliceAlong(op, x, axis, {extent - 1 - skipped, high, -1})},
               axis);
  }
  return finish(op, x);
}

void tensorflow::addLayoutOps(OpTable &table) {
  using takes::any, takes::indices, takes::list;
  define(table, "Reshape", {any, list}, importReshape);
  define(table, "ExpandDims", {any, list}, importExpandDims);
  define(table, "Squeeze", {any}, importSqueeze);
  define(table, "Transpose", {any, list}, importTranspose);

  define(table, "BroadcastTo", {any, list}, importBroadcastTo);
  define(table, "Tile", {any, list}, importTile);
  define(table, "Concat", {list, any.repeated()},
         [](OpContext &op) { return importConcat(op, 0); });
  define(table, "ConcatV2", {any.repeated(), list},
         [](OpContext &op) { return importConcat(op, op.getNumInputs() - 1); });
  define(table, "Pack", {any.repeated()}, importPack);

  define(table, "Pad", {any, indices}, importPad);
  define(table, "PadV2", {any, indices, any.rank(0)}, importPad);
  define(table, "MirrorPad", {any, indices}, importMirrorPad);
}
