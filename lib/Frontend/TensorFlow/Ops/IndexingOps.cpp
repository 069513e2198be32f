//===- IndexingOps.cpp - Ops that take tensors of indices -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Families.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

/// The first `numBatch` dimensions of `source` and of `indices` are the same.
static Tensor gather(OpContext &op, Tensor source, Tensor indices, int64_t axis,
                     int64_t numBatch) {
  Loops loops(op);
  Subscripts outer = loops.parallel(source.getShape().take_front(axis));
  Subscripts point(ArrayRef(outer).take_front(numBatch));
  point.append(loops.parallel(indices.getShape().drop_front(numBatch)));

  SmallVector<Scalar> subscripts;
  for (AffineExpr loop : outer)
    subscripts.push_back(loops.index(loop));
  subscripts.push_back(loops.read(indices, point));
  for (int64_t extent : source.getShape().drop_front(axis + 1))
    subscripts.push_back(loops.index(loops.parallel(extent)));
  return loops.yield(loops.readChecked(source, subscripts));
}

static LogicalResult importGather(OpContext &op) {
  Tensor source = getInput(op, 0), indices = getInput(op, 1);
  int64_t given = op.getInt("batch_dims");
  int64_t numBatch = given < 0 ? given + indices.getRank() : given;
  FailureOr<int64_t> axis = op.getNumInputs() == 3
                                ? getAxisInput(op, 2, source.getRank())
                                : resolveAxis(op, numBatch, source.getRank());
  if (failed(axis))
    return failure();
  if (numBatch < 0 || numBatch > std::min(*axis, indices.getRank()))
    return op.emitError() << "'batch_dims' is " << given
                          << ", which does not fit the axis " << *axis
                          << " and indices of the shape "
                          << toString(indices.getShape());
  if (failed(checkSameShape(op, "the batch of the indices",
                            indices.getShape().take_front(numBatch),
                            source.getShape().take_front(numBatch))))
    return failure();
  return finish(op, gather(op, source, indices, *axis, numBatch));
}

static LogicalResult importOneHot(OpContext &op) {
  Tensor indices = getInput(op, 0);
  FailureOr<int64_t> depth = op.getIntInput(1);
  if (failed(depth) || failed(op.checkShape(*depth)))
    return failure();
  FailureOr<int64_t> axis =
      resolveAxis(op, op.getInt("axis"), indices.getRank() + 1);
  if (failed(axis))
    return failure();
  Loops loops(op);
  Subscripts point =
      loops.parallel(replaceDims(indices.getShape(), *axis, 0, *depth));
  Scalar position = loops.index(point[*axis]);
  point.erase(point.begin() + *axis);
  Scalar isHot = loops.read(indices, point).cast(op.getI64Type()) == position;
  Scalar on = loops.read(getInput(op, 2), {});
  return finish(
      op, loops.yield(select(isHot, on, loops.read(getInput(op, 3), {}))));
}

/// Merges the dimensions of input `position` that `indices` has too.
static FailureOr<Tensor> getRows(OpContext &op, unsigned position,
                                 ArrayRef<int64_t> indices) {
  Tensor data = getWideInput(op, position);
  if (failed(checkSameShape(op, "the start of input " + Twine(position),
                            data.getShape().take_front(indices.size()),
                            indices)))
    return failure();
  return reshape(
      op, data,
      replaceDims(data.getShape(), 0, indices.size(), countElements(indices)));
}

/// A structured op cannot scatter, so each segment looks at every row.
static LogicalResult importUnsortedSegmentSum(OpContext &op) {
  FailureOr<int64_t> count = op.getIntInput(2);
  if (failed(count) || failed(op.checkShape(*count)))
    return failure();
  FailureOr<Tensor> rows = getRows(op, 0, op.getInputShape(1));
  if (failed(rows))
    return failure();
  int64_t numRows = rows->getShape().front();
  Tensor ids = reshape(op, getInput(op, 1), numRows);
  // A negative id drops its row, and is no error.
  Tensor segments = checkIndices(
      op,
      map(op, [](Scalar id) { return max(id, 0); }, ids), *count, "segments");

  Loops loops(op);
  Subscripts point =
      loops.parallel(replaceDims(rows->getShape(), 0, 1, *count));
  Scalar segment = loops.index(point[0]);
  point[0] = loops.reduction(numRows, "k");
  Scalar isKept = loops.read(ids, point[0]) >= 0;
  Scalar isHere = isKept & (loops.read(segments, point[0]) == segment);
  return finish(op, loops.sum(select(isHere, loops.read(*rows, point), 0)));
}

/// For each number up to the largest of `targets`, its last position there.
static FailureOr<Tensor> invert(OpContext &op, ArrayRef<int64_t> targets,
                                Type type) {
  Shape sources;
  for (auto [position, target] : llvm::enumerate(targets)) {
    if (uint64_t(target) >= targets.size())
      return op.emitError()
             << "the index " << target << " is out of bounds for a shape with "
             << targets.size() << " rows";
    sources.resize(std::max<size_t>(sources.size(), target + 1), -1);
    sources[target] = position;
  }
  if (auto *gap = llvm::find(sources, -1); gap != sources.end())
    return op.emitError() << "no index names the row " << gap - sources.begin()
                          << " of the result's shape";
  return getIntegers(op, type, sources.size(), sources);
}

static LogicalResult importInvertPermutation(OpContext &op) {
  FailureOr<Shape> order = op.getIntsInput(0);
  if (failed(order))
    return failure();
  FailureOr<Tensor> inverse = invert(op, *order, op.getResultElementType());
  if (failed(inverse) ||
      failed(checkSameShape(op, "without repeats, the permutation",
                            inverse->getShape(), order->size())))
    return failure();
  return finish(op, *inverse);
}

/// The first half of the inputs says where the rows of the second half go.
static LogicalResult importDynamicStitch(OpContext &op) {
  unsigned half = op.getNumInputs() / 2;
  if (op.getNumInputs() % 2 != 0)
    return op.emitError() << "the number of inputs must be even";
  Shape targets;
  SmallVector<Tensor> parts;
  for (unsigned position : llvm::seq(half)) {
    FailureOr<Shape> own = op.getIntsInput(position);
    FailureOr<Tensor> rows =
        getRows(op, half + position, op.getInputShape(position));
    if (failed(own) || failed(rows))
      return failure();
    targets.append(*own);
    parts.push_back(*rows);
    if (op.getInputType(half + position).getElementType() !=
            op.getInputType(half).getElementType() ||
        rows->isUnsigned() != parts.front().isUnsigned())
      return op.emitError() << "the inputs " << half << " and "
                            << half + position << " differ in type";
    if (failed(checkSameShape(op, "a row of input " + Twine(half + position),
                              rows->getShape().drop_front(),
                              parts.front().getShape().drop_front())))
      return failure();
  }
  FailureOr<Tensor> sources = invert(op, targets, op.getI64Type());
  if (failed(sources))
    return failure();
  return finish(op, gather(op, concat(op, parts, 0), *sources, 0, 0));
}

void tensorflow::addIndexingOps(OpTable &table) {
  using takes::any, takes::indices, takes::list;
  define(table, "Gather", {any.rankFrom(1), indices}, importGather);
  define(table, "GatherV2", {any, indices, list}, importGather);
  define(table, "OneHot", {indices, list, any.rank(0), any.rank(0)},
         importOneHot);
  define(table, "UnsortedSegmentSum", {takes::number, indices, list},
         importUnsortedSegmentSum);
  define(table, "InvertPermutation", {indices.rank(1)},
         importInvertPermutation);
  table.add("DynamicStitch", Arity::atLeast(2), importDynamicStitch);
}
