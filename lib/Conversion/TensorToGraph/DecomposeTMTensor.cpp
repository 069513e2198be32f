//===- DecomposeTMTensor.cpp - torch-mlir's scans, scatters and sorts -----===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The ops may be torch-mlir's own, or those that Weft's tools define in their
// place. So they go by their names, and nothing is assumed of their verifiers.
//
//===----------------------------------------------------------------------===//

#include "BodyBuilder.h"
#include "StageNames.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::weft;

/// Whether the body of `op` takes `arguments`, and yields one `result`.
static bool hasBody(Operation *op, TypeRange arguments, Type result) {
  if (op->getNumRegions() != 1 || !op->getRegion(0).hasOneBlock())
    return false;
  Block &body = op->getRegion(0).front();
  return llvm::equal(body.getArgumentTypes(), arguments) &&
         body.mightHaveTerminator() &&
         llvm::equal(body.back().getOperandTypes(), ArrayRef(result));
}

static Value applyBody(BodyBuilder &b, Operation *op, ArrayRef<Value> values) {
  Block &body = op->getRegion(0).front();
  if (llvm::is_contained(values, Value()))
    return nullptr;
  for (auto [argument, value] : llvm::zip_equal(body.getArguments(), values))
    b.bindElement(argument, value);
  Value yielded = body.back().getOperand(0);
  return b.convert(b.translate(yielded), getStoredType(yielded.getType()));
}

static std::optional<unsigned> getDimension(Operation *op, unsigned rank) {
  auto attr = dyn_cast_if_present<IntegerAttr>(op->getAttr("dimension"));
  if (!attr || attr.getValue().uge(rank))
    return std::nullopt;
  return attr.getValue().getZExtValue();
}

template <typename T>
static SmallVector<T> replace(ArrayRef<T> list, unsigned position,
                              ArrayRef<T> by) {
  SmallVector<T> result(list.take_front(position));
  llvm::append_range(result, by);
  llvm::append_range(result, list.drop_front(position + 1));
  return result;
}

//===----------------------------------------------------------------------===//
// Scans and scatters
//===----------------------------------------------------------------------===//

static LogicalResult decomposeScan(Decomposer &d, Operation *op) {
  auto isInclusive = dyn_cast_if_present<BoolAttr>(op->getAttr("inclusive"));
  if (!isInclusive || op->getNumOperands() != 3 ||
      !llvm::equal(op->getResultTypes(),
                   op->getOperands().drop_front().getTypes()))
    return refuse(op)
           << ": it needs an input, two 'outs' and their types as results";
  const TensorValue &input = d.lookup(op->getOperand(0));
  const TensorValue &start = d.lookup(op->getOperand(2));
  Type element = getElementTypeOrSelf(op->getOperand(0));
  std::optional<unsigned> dim = getDimension(op, input.getRank());
  if (!dim || d.lookup(op->getOperand(1)).getRank() != input.getRank() ||
      start.getRank() + 1 != input.getRank() ||
      !llvm::all_equal({element, getElementTypeOrSelf(op->getResult(0)),
                        getElementTypeOrSelf(op->getResult(1))}) ||
      !hasBody(op, {element, element}, element))
    return refuse(op) << ": its dimension, ranks and element types do not fit";
  d.requireExtents(op->getOpOperand(1), input.extents);
  d.requireExtents(op->getOpOperand(2), replace<Size>(input.extents, *dim, {}));
  auto isScanned = [&](unsigned other) { return other == *dim; };

  // Each point starts as the element that it takes in.
  if (failed(
          d.defineStage(op->getResult(0), input.extents, [&](BodyBuilder &b) {
            ArrayRef<Index> point = b.getPoint();
            if (isInclusive.getValue())
              return b.read(input, point);
            Value isFirst = b.isEqual(point[*dim], b.getAffineConstantExpr(0));
            Value first = b.read(start, replace<Index>(point, *dim, {}));
            return b.select(
                isFirst, first,
                b.readClamped(input,
                              replace<Index>(point, *dim, point[*dim] - 1),
                              isScanned));
          })))
    return failure();
  const TensorValue &result = d.lookup(op->getResult(0));
  graph::StageOp stage = result.stage;
  ArrayRef<Attribute> names = stage.getLoopNames().getValue();
  SmallVector<Attribute> loops = replace<Attribute>(names, *dim, {});
  loops.push_back(names[*dim]);
  Size length = input.extents[*dim];
  BodyBuilder b(
      d, d.createUpdate(stage, d.builder.getArrayAttr(loops), length - 1));
  SmallVector<Index> point(b.getPoint().drop_back());
  point.insert(point.begin() + *dim, b.getPoint().back());
  Value before = b.readStage(stage, point).getResult(0);
  point[*dim] = point[*dim] + 1;
  Value next =
      applyBody(b, op, {before, b.readStage(stage, point).getResult(0)});
  if (!next)
    return failure();
  b.store(next, point);

  return d.defineStage(
      op->getResult(1), start.extents,
      [&](BodyBuilder &b) {
        Index last = b.fromSize(length - 1);
        SmallVector<Index> point(b.getPoint());
        point.insert(point.begin() + *dim, last);
        Value hasRun = b.isAtLeast(last, b.getAffineConstantExpr(1));
        Value total = b.readClamped(result, point, isScanned);
        return b.select(hasRun, total, b.read(start, b.getPoint()));
      },
      getDefaultLoopNames(op->getContext(), start.getRank()));
}

static LogicalResult decomposeScatter(Decomposer &d, Operation *op) {
  auto map =
      dyn_cast_if_present<DenseI64ArrayAttr>(op->getAttr("dimension_map"));
  if (!map || op->getNumOperands() != 3 ||
      !llvm::equal(op->getResultTypes(),
                   op->getOperands().take_back().getTypes()))
    return refuse(op)
           << ": it needs two inputs, one of 'outs' and its type as the result";
  const TensorValue &list = d.lookup(op->getOperand(0));
  const TensorValue &indices = d.lookup(op->getOperand(1));
  const TensorValue &whole = d.lookup(op->getOperand(2));
  ArrayRef<int64_t> dims = map.asArrayRef();
  Type element = getElementTypeOrSelf(op->getOperand(0));
  if (list.getRank() == 0 || list.getRank() > whole.getRank() + 1 ||
      indices.getRank() != 2 || !indices.element.isInteger() || dims.empty() ||
      llvm::any_of(dims,
                   [&](int64_t dim) {
                     return dim < 0 || dim >= whole.getRank() ||
                            llvm::count(dims, dim) > 1;
                   }) ||
      getElementTypeOrSelf(op->getResult(0)) != element ||
      !hasBody(op, {element, element}, element))
    return refuse(op) << ": its dimensions, ranks and element types do not fit";
  d.requireExtents(op->getOpOperand(1),
                   {list.extents.front(), d.sizes.get(int64_t(dims.size()))});

  // A slice has the last dimensions.
  unsigned numMissing = whole.getRank() + 1 - list.getRank();
  for (unsigned dim : llvm::seq(whole.getRank())) {
    Size extent =
        dim < numMissing ? d.sizes.get(1) : list.extents[dim - numMissing + 1];
    if (!llvm::is_contained(dims, dim))
      d.require(op->getLoc(),
                d.sizes.max(whole.extents[dim] - extent, -list.extents.front()),
                {"a slice has the extent ", extent, ", but the shape has ",
                 whole.extents[dim]});
  }
  auto locate = [&](BodyBuilder &b) -> FailureOr<SmallVector<Index>> {
    SmallVector<Index> at(numMissing, b.getAffineConstantExpr(0));
    llvm::append_range(at, b.getPoint().drop_front());
    for (auto [column, dim] : llvm::enumerate(dims)) {
      Value index = b.read(indices, {b.getPoint().front(),
                                     b.getAffineConstantExpr(int64_t(column))});
      if (!index)
        return failure();
      at[dim] = at[dim] + b.toIndex(b.convert(index, b.getIndexType()));
    }
    return at;
  };
  return defineScatter(d, op, whole, list, dims, locate,
                       [&](BodyBuilder &b, Value element, Value old) {
                         return applyBody(b, op, {element, old});
                       });
}

//===----------------------------------------------------------------------===//
// Sorts
//===----------------------------------------------------------------------===//

namespace {
/// A merge sort of positions, from the bottom up. A stage has two rows for each
/// row of the tensors, which take turns as source and target. Each point holds
/// a position, and how much of the left run has been merged up to there.
struct MergeSort {
  LogicalResult define();
  LogicalResult mergeOne(BodyBuilder &b);
  Value readElement(BodyBuilder &b, Value tensor, ArrayRef<Index> batch,
                    Value position);
  /// The position, and the count.
  ResultRange readRow(BodyBuilder &b, ArrayRef<Index> batch, Index row,
                      Index place);

  Decomposer &d;
  Operation *op;
  unsigned dim;
  Size length;
  graph::StageOp stage = nullptr;
};
} // namespace

ResultRange MergeSort::readRow(BodyBuilder &b, ArrayRef<Index> batch, Index row,
                               Index place) {
  SmallVector<Index> point(batch);
  point.append({row % 2, b.clamp(place, length)});
  return b.readStage(stage, point).getResults();
}

Value MergeSort::readElement(BodyBuilder &b, Value tensor,
                             ArrayRef<Index> batch, Value position) {
  SmallVector<Index> point(batch);
  point.insert(point.begin() + dim,
               b.toIndex(b.convert(position, b.getIndexType())));
  return b.readClamped(d.lookup(tensor), point,
                       [&](unsigned other) { return other == dim; });
}

LogicalResult MergeSort::mergeOne(BodyBuilder &b) {
  ArrayRef<Index> batch = b.getPoint().drop_back(2);
  Index level = b.getPoint()[batch.size()], place = b.getPoint().back();
  Value one = b.toValue(b.getAffineConstantExpr(1));
  Index width = b.toIndex(arith::ShLIOp::create(b, one, b.toValue(level)));
  Value mask = b.toValue(width * 2 - 1);
  Index done = b.toIndex(arith::AndIOp::create(b, b.toValue(place), mask));
  Value zero = b.toValue(b.getAffineConstantExpr(0));
  Value isFirst = b.isEqual(done, b.getAffineConstantExpr(0));
  Value before =
      b.convert(readRow(b, batch, level + 1, place - 1)[1], b.getIndexType());
  Index taken = b.toIndex(b.select(isFirst, zero, before));

  Index left = place - done + taken, right = place + width - taken;
  Value first = readRow(b, batch, level, left)[0];
  Value second = readRow(b, batch, level, right)[0];
  SmallVector<Value> elements;
  for (Value tensor : op->getOperands())
    for (Value position : {first, second})
      elements.push_back(readElement(b, tensor, batch, position));
  Value isInOrder = applyBody(b, op, elements);
  if (!isInOrder)
    return failure();
  Value hasLeft = b.isAtLeast(width - 1, taken);
  Value hasRight = b.isAtLeast(width - 1, done - taken);
  hasRight = b.both(hasRight, b.isAtLeast(b.fromSize(length - 1), right));
  Value always = arith::ConstantIntOp::create(b, 1, 1);
  Value takesLeft = b.both(hasLeft, b.select(hasRight, isInOrder, always));
  Index count = taken + b.toIndex(b.select(takesLeft, one, zero));

  SmallVector<Index> target(batch);
  target.append({(level + 1) % 2, place});
  Value position = b.select(takesLeft, first, second);
  b.store({position, b.convert(b.toValue(count), b.getI64Type())}, target);
  return success();
}

LogicalResult MergeSort::define() {
  ArrayRef<Size> extents = d.lookup(op->getOperand(0)).extents;
  Size levels = d.sizes.get(0);
  for (int64_t width = 1; width < int64_t(1) << 36; width *= 2)
    levels = levels + d.sizes.isAtLeast(length, d.sizes.get(width + 1));
  levels = d.sizes.simplify(levels);

  ArrayAttr loops = getDefaultLoopNames(op->getContext(), extents.size() + 1);
  Type word = d.builder.getI64Type();
  stage = d.createStage(op->getLoc(), getStageName(op) + "_order", loops,
                        {word, word});
  BodyBuilder start(d, stage);
  Value position = start.convert(start.toValue(start.getPoint().back()), word);
  graph::YieldOp::create(start, ValueRange{position, position});
  BodyBuilder merge(d, d.createUpdate(stage, loops, {levels, length}));
  if (failed(mergeOne(merge)))
    return failure();

  for (OpResult result : op->getResults())
    if (failed(d.defineStage(result, extents, [&](BodyBuilder &b) {
          SmallVector<Index> batch = replace<Index>(b.getPoint(), dim, {});
          Value position =
              readRow(b, batch, b.fromSize(levels), b.getPoint()[dim])[0];
          return readElement(b, op->getOperand(result.getResultNumber()), batch,
                             position);
        })))
      return failure();
  return success();
}

static LogicalResult decomposeSort(Decomposer &d, Operation *op) {
  if (!llvm::equal(op->getResultTypes(), op->getOperandTypes()))
    return refuse(op) << ": it needs only 'outs', and their types as results";
  const TensorValue &keys = d.lookup(op->getOperand(0));
  SmallVector<Type> arguments;
  for (Type type : op->getOperandTypes())
    arguments.append(2, getElementTypeOrSelf(type));
  std::optional<unsigned> dim = getDimension(op, keys.getRank());
  if (!dim || !hasBody(op, arguments, d.builder.getI1Type()) ||
      llvm::any_of(op->getOperands(), [&](Value tensor) {
        return d.lookup(tensor).getRank() != keys.getRank();
      }))
    return refuse(op) << ": its dimension, ranks and element types do not fit";
  for (OpOperand &operand : op->getOpOperands())
    d.requireExtents(operand, keys.extents);
  return MergeSort{d, op, *dim, keys.extents[*dim]}.define();
}

std::optional<LogicalResult> weft::decomposeTMTensorOp(Decomposer &d,
                                                       Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (!llvm::all_of(op->getOperandTypes(), llvm::IsaPred<TensorType>))
    return std::nullopt;
  if (name == "tm_tensor.scan")
    return decomposeScan(d, op);
  if (name == "tm_tensor.scatter")
    return decomposeScatter(d, op);
  if (name == "tm_tensor.sort")
    return decomposeSort(d, op);
  return std::nullopt;
}
