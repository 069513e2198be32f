//===- ListOps.cpp - Tensor lists and tensor arrays -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Families.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

namespace {
/// Where an op has its inputs.
struct Places {
  unsigned list, index, item = 0;
};
} // namespace

/// The shape of an item, if input `position` says all of it.
static std::optional<Shape> findItemShape(OpContext &op, unsigned position) {
  if (op.getInputType(position).getRank() != 1 || !op.isInputConstant(position))
    return std::nullopt;
  Shape shape = op.getIntsInput(position).value_or(Shape{-1});
  if (llvm::any_of(shape, [](int64_t extent) { return extent < 0; }))
    return std::nullopt;
  return shape;
}

static Tensor getZeros(OpContext &op, int64_t length, ArrayRef<int64_t> item) {
  Shape shape = replaceDims(item, 0, 0, length);
  if (failed(op.checkShape(shape)))
    return {};
  return fill(op, shape, op.getZeroAttr(op.getResultElementType()),
              op.isResultUnsigned());
}

static LogicalResult reserve(OpContext &op, unsigned count,
                             const std::optional<Shape> &item) {
  FailureOr<int64_t> length = op.getIntInput(count);
  if (failed(length))
    return failure();
  op.leavesItemsOpen = !item;
  return op.setResults(SmallVector<Value>(
      op.getNumResults(), getZeros(op, *length, item.value_or(Shape()))));
}

static LogicalResult importArray(OpContext &op) {
  if (op.getBool("dynamic_size"))
    return op.emitError()
           << "its size must be fixed, but it has 'dynamic_size'";
  std::optional<Shape> item = op.getShape("element_shape");
  return reserve(
      op, 0, item && ShapedType::isStaticShape(*item) ? item : std::nullopt);
}

/// `item` is the shape for items that have none yet.
static FailureOr<Tensor> getList(OpContext &op, unsigned position,
                                 const std::optional<Shape> &item) {
  std::optional<Shape> whole;
  if (item)
    whole = replaceDims(*item, 0, 0, op.getInputShape(position).take_front());
  if (whole && failed(op.checkShape(*whole)))
    return failure();
  if (!op.settleList(position, whole))
    return op.emitError() << "it reads a list before any write has decided the "
                             "shape of its items";
  return getInput(op, position);
}

static LogicalResult importRead(OpContext &op, Places places) {
  FailureOr<Tensor> list = getList(
      op, places.list, places.list == 0 ? findItemShape(op, 2) : std::nullopt);
  if (failed(list))
    return failure();
  Loops loops(op);
  Tensor indices = getInput(op, places.index);
  SmallVector<Scalar> subscripts = {
      loops.read(indices, loops.parallel(indices.getShape()))};
  for (int64_t extent : list->getShape().drop_front())
    subscripts.push_back(loops.index(loops.parallel(extent)));
  return finish(op, loops.yield(loops.readChecked(*list, subscripts)));
}

/// The list, for items of this shape.
static FailureOr<Tensor> getWritten(OpContext &op, Places places,
                                    ArrayRef<int64_t> item) {
  FailureOr<Tensor> list = getList(op, places.list, Shape(item));
  if (failed(list) || failed(checkSameShape(op, "the item", item,
                                            list->getShape().drop_front())))
    return failure();
  return list;
}

static LogicalResult importWrite(OpContext &op, Places places) {
  if (op.getBool("resize_if_index_out_of_bounds"))
    return op.emitError()
           << "the size of its list must be fixed, but it may grow";
  Tensor item = getInput(op, places.item);
  FailureOr<Tensor> list = getWritten(op, places, item.getShape());
  if (failed(list))
    return failure();
  Tensor position = checkIndices(op, getInput(op, places.index),
                                 list->getShape().front(), "positions");
  if (list->isEmpty() || op.hasFailed())
    return finish(op, *list);
  SmallVector<OpFoldResult> offsets(list->getRank(), op.getIndexAttr(0)),
      ones(list->getRank(), op.getIndexAttr(1));
  offsets.front() = arith::IndexCastOp::create(
                        op, op.getIndexType(),
                        tensor::ExtractOp::create(op, position, ValueRange()))
                        .getResult();
  Value written = tensor::InsertSliceOp::create(
      op, item, *list, offsets,
      getAsIndexOpFoldResult(op.getContext(),
                             replaceDims(item.getShape(), 0, 0, 1)),
      ones);
  return op.setResults(written);
}

/// Without a list, it starts from zeros, and input 3 has the length or -1.
static LogicalResult importScatter(OpContext &op, Places places, bool hasList) {
  Tensor items = getInput(op, places.item);
  FailureOr<Shape> indices = op.getIntsInput(places.index);
  if (failed(indices) ||
      failed(checkInputShape(op, places.index, items.getShape().front())))
    return failure();
  ArrayRef<int64_t> item = items.getShape().drop_front();
  FailureOr<Tensor> list = failure();
  if (hasList) {
    list = getWritten(op, places, item);
  } else if (FailureOr<int64_t> length = op.getIntInput(3); succeeded(length)) {
    for (int64_t index : *indices)
      length = std::max(*length, std::min(index, INT64_MAX - 1) + 1);
    list = getZeros(op, std::max<int64_t>(*length, 0), item);
  }
  if (failed(list) || op.hasFailed())
    return failure();

  int64_t length = list->getShape().front();
  if (llvm::equal(*indices, llvm::seq(length)))
    return finish(op, items);
  if (indices->empty() || list->isEmpty())
    return finish(op, *list);
  Shape sources(length, -1);
  for (auto [source, index] : llvm::enumerate(*indices)) {
    if (index < 0 || index >= length)
      return op.emitError() << "the index " << index
                            << " is out of bounds for a list of " << length;
    sources[index] = int64_t(source);
  }
  Loops loops(op);
  Subscripts point = loops.parallel(list->getShape());
  Scalar source = loops.read(getIntegers(op, op.getI64Type(), length, sources),
                             point.front());
  SmallVector<Scalar> subscripts = {max(source, 0)};
  for (AffineExpr loop : llvm::drop_begin(point))
    subscripts.push_back(loops.index(loop));
  Scalar given = loops.readChecked(items, subscripts);
  return finish(
      op, loops.yield(select(source < 0, loops.read(*list, point), given)));
}

static LogicalResult importStack(OpContext &op) {
  FailureOr<Tensor> list = getList(op, 0, findItemShape(op, 1));
  if (failed(list))
    return failure();
  if (int64_t count = op.getInt("num_elements");
      count >= 0 && count != list->getShape().front())
    return op.emitError() << "it needs a list of " << count
                          << ", but has one of " << list->getShape().front();
  return finish(op, *list);
}

static LogicalResult importLength(OpContext &op) {
  return finish(
      op, getIntegers(op, op.getI32Type(), {},
                      op.getInputShape(op.getNumInputs() - 1).take_front()));
}

void tensorflow::addListOps(OpTable &table) {
  using takes::any, takes::indices;
  constexpr Operand stack = any.rankFrom(1), one = indices.rank(0),
                    several = indices.rank(1),
                    handle = {Operand::Kind::Any, false};
  auto makesList = [&](StringRef name, ArrayRef<Operand> operands,
                       OpDefinition::Import import) {
    define(table, name, operands, std::move(import)).role = Role::List;
  };
  auto at = [](auto import, Places places, auto... rest) {
    return [=](OpContext &op) { return import(op, places, rest...); };
  };
  makesList("TensorListReserve", {takes::list, one},
            [](OpContext &op) { return reserve(op, 1, findItemShape(op, 0)); });
  makesList("TensorListFromTensor", {stack, takes::list},
            [](OpContext &op) { return finish(op, getInput(op, 0)); });
  makesList("TensorListSetItem", {stack, one, any}, at(importWrite, {0, 1, 2}));
  makesList("TensorListScatterV2", {stack, several, takes::list, one},
            at(importScatter, {0, 1, 0}, false));
  makesList("TensorListScatterIntoExistingList", {stack, stack, several},
            at(importScatter, {0, 2, 1}, true));
  define(table, "TensorListGetItem", {stack, one, takes::list},
         at(importRead, {0, 1}));
  define(table, "TensorListGather", {stack, several, takes::list},
         at(importRead, {0, 1}));
  define(table, "TensorListStack", {stack, takes::list}, importStack);
  define(table, "TensorListLength", {stack}, importLength);

  makesList("TensorArrayV3", {one}, importArray);
  makesList("TensorArrayWriteV3", {handle, one, any, stack},
            at(importWrite, {3, 1, 2}));
  makesList("TensorArrayScatterV3", {handle, several, stack, stack},
            at(importScatter, {3, 1, 2}, true));
  define(table, "TensorArrayReadV3", {handle, one, stack},
         at(importRead, {2, 1}));
  define(table, "TensorArrayGatherV3", {handle, several, stack},
         at(importRead, {2, 1}));
  define(table, "TensorArraySizeV3", {handle, stack}, importLength);
}
