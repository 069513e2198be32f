//===- DecomposeGathers.cpp - Gathers and scatters ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BodyBuilder.h"
#include "StageNames.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft;

static Index readIndex(BodyBuilder &b, const TensorValue &indices,
                       ArrayRef<Index> subscripts) {
  Value value = b.convert(b.read(indices, subscripts), b.getIndexType());
  return value ? b.toIndex(value) : Index();
}

namespace {
/// What `tensor.gather` and `tensor.scatter` share: each row of `indices` picks
/// a slice of `whole`, and a second tensor lists those slices.
struct Slices {
  SmallVector<Size> getListExtents() const;
  /// Where `point` of the list lies in `whole`.
  FailureOr<SmallVector<Index>> locate(BodyBuilder &b,
                                       ArrayRef<Index> point) const;
  bool keepsUnitDims() const {
    return listRank == indices.getRank() - 1 + whole.getRank();
  }

  const TensorValue &whole, &indices;
  ArrayRef<int64_t> dims;
  int64_t listRank;
};
} // namespace

SmallVector<Size> Slices::getListExtents() const {
  SmallVector<Size> extents(ArrayRef(indices.extents).drop_back());
  for (auto [dim, extent] : llvm::enumerate(whole.extents))
    if (!llvm::is_contained(dims, int64_t(dim)))
      extents.push_back(extent);
    else if (keepsUnitDims())
      extents.push_back(getAffineConstantExpr(1, extent.getContext()));
  return extents;
}

FailureOr<SmallVector<Index>> Slices::locate(BodyBuilder &b,
                                             ArrayRef<Index> point) const {
  SmallVector<Index> row(point.take_front(indices.getRank() - 1)), subscripts;
  point = point.drop_front(row.size());
  row.push_back(b.getAffineConstantExpr(0));
  for (int64_t dim : llvm::seq<int64_t>(whole.getRank())) {
    if (!llvm::is_contained(dims, dim)) {
      subscripts.push_back(point.consume_front());
      continue;
    }
    if (!subscripts.emplace_back(readIndex(b, indices, row)))
      return failure();
    row.back() = row.back() + 1;
    point = point.drop_front(keepsUnitDims());
  }
  return subscripts;
}

static LogicalResult decompose(Decomposer &d, tensor::GatherOp op) {
  TensorValue &source = d.lookup(op.getSource());
  Slices slices = {source, d.lookup(op.getIndices()), op.getGatherDims(),
                   op.getType().getRank()};
  return d.defineStage(
      op->getResult(0), slices.getListExtents(), [&](BodyBuilder &b) {
        FailureOr<SmallVector<Index>> at = slices.locate(b, b.getPoint());
        return succeeded(at) ? b.readChecked(source, *at, op) : Value();
      });
}

LogicalResult weft::defineScatter(
    Decomposer &d, Operation *op, const TensorValue &whole,
    const TensorValue &list, ArrayRef<int64_t> dims,
    function_ref<FailureOr<SmallVector<Index>>(BodyBuilder &)> locate,
    function_ref<Value(BodyBuilder &, Value, Value)> combine) {
  auto isInside = [&](BodyBuilder &b) {
    Value holds;
    if (FailureOr<SmallVector<Index>> at = locate(b); succeeded(at))
      for (int64_t dim : dims)
        holds = b.both(holds,
                       b.isWithin((*at)[dim], b.fromSize(whole.extents[dim])));
    return holds;
  };
  FailureOr<ArrayAttr> loops = getLoopNames(op, list.getRank());
  if (failed(loops) ||
      failed(d.requireOfData(op, "the indices of a scatter are in bounds",
                             list.extents, isInside)) ||
      failed(d.defineStage(
          op->getResult(0), whole.extents,
          [&](BodyBuilder &b) { return b.read(whole, b.getPoint()); },
          getDefaultLoopNames(op->getContext(), whole.getRank()))))
    return failure();
  graph::StageOp stage = d.lookup(op->getResult(0)).stage;
  BodyBuilder b(d, d.createUpdate(stage, *loops, list.extents));
  FailureOr<SmallVector<Index>> at = locate(b);
  Value element = b.read(list, b.getPoint());
  if (failed(at) || !element)
    return failure();
  for (int64_t dim : dims)
    (*at)[dim] = b.clamp((*at)[dim], whole.extents[dim]);
  if (combine)
    element = combine(b, element, b.readStage(stage, *at).getResult(0));
  if (element)
    b.store(element, *at);
  return success(bool(element));
}

static LogicalResult decompose(Decomposer &d, tensor::ScatterOp op) {
  const TensorValue &list = d.lookup(op.getSource());
  Slices slices = {d.lookup(op.getDest()), d.lookup(op.getIndices()),
                   op.getScatterDims(), list.getRank()};
  d.requireExtents(op.getSourceMutable(), slices.getListExtents());
  return defineScatter(
      d, op, slices.whole, list, slices.dims,
      [&](BodyBuilder &b) { return slices.locate(b, b.getPoint()); });
}

/// `whole[n, indices[n, w], c] = list[n, w, c]`
static LogicalResult decompose(Decomposer &d, tosa::ScatterOp op) {
  const TensorValue &whole = d.lookup(op.getValuesIn());
  const TensorValue &indices = d.lookup(op.getIndices());
  Size batch = whole.extents[0], count = indices.extents[1];
  d.requireExtents(op.getIndicesMutable(), {batch, count});
  d.requireExtents(op.getInputMutable(), {batch, count, whole.extents[2]});
  auto locate = [&](BodyBuilder &b) -> FailureOr<SmallVector<Index>> {
    SmallVector<Index> at(b.getPoint());
    at[1] = readIndex(b, indices, b.getPoint().take_front(2));
    if (!at[1])
      return failure();
    return at;
  };
  return defineScatter(d, op, whole, d.lookup(op.getInput()), {1}, locate);
}

std::optional<LogicalResult> weft::decomposeGather(Decomposer &d,
                                                   Operation *op) {
  return TypeSwitch<Operation *, std::optional<LogicalResult>>(op)
      .Case<tensor::GatherOp, tensor::ScatterOp, tosa::ScatterOp>(
          [&](auto indexed) { return decompose(d, indexed); })
      .Default(std::nullopt);
}
