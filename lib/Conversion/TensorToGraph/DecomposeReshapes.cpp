//===- DecomposeReshapes.cpp - Reshapes as stages -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BodyBuilder.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft;

namespace {
/// Neighbouring dimensions of the source and of the result that hold the same
/// elements.
struct Group {
  unsigned numSource, numResult;
};
} // namespace

/// Appends the source's subscripts for the result's `point`, in one group.
static void regroup(BodyBuilder &b, ArrayRef<Index> point, ArrayRef<Size> from,
                    ArrayRef<Size> to, SmallVectorImpl<Index> &subscripts) {
  Index zero = b.getAffineConstantExpr(0), flat = zero;
  for (auto [variable, extent] : llvm::zip(point, to))
    if (extent != 1)
      flat = flat == 0 ? variable
                       : b.multiply(flat, b.fromSize(extent)) + variable;

  SmallVector<Index> parts(from.size(), zero);
  size_t outermost =
      llvm::find_if(from, [](Size extent) { return extent != 1; }) -
      from.begin();
  // No bound is evident for a quotient of two unknowns.
  bool isAffine = true;
  for (size_t dim : llvm::reverse(llvm::seq(outermost, from.size()))) {
    if (from[dim] == 1)
      continue;
    if (dim == outermost) {
      parts[dim] = flat;
    } else {
      isAffine &= getConstant(from[dim]).has_value();
      std::tie(flat, parts[dim]) = b.divide(flat, b.fromSize(from[dim]));
    }
    if (!isAffine)
      parts[dim] = b.clamp(parts[dim], from[dim]);
  }
  llvm::append_range(subscripts, parts);
}

static LogicalResult defineReshape(Decomposer &d, Operation *op,
                                   ArrayRef<Size> extents,
                                   ArrayRef<Group> groups) {
  const TensorValue &source = d.lookup(op->getOperand(0));
  ArrayRef<Size> from = source.extents, to = extents;
  for (auto [numSource, numResult] : groups) {
    d.requireEqual(op->getLoc(), d.sizes.product(to.take_front(numResult)),
                   d.sizes.product(from.take_front(numSource)),
                   "flattened, this part of the result");
    from = from.drop_front(numSource);
    to = to.drop_front(numResult);
  }
  return d.defineStage(op->getResult(0), extents, [&](BodyBuilder &b) {
    SmallVector<Index> subscripts;
    size_t done = 0;
    for (auto [numSource, numResult] : groups) {
      regroup(b, b.getPoint().slice(done, numResult),
              ArrayRef(source.extents).slice(subscripts.size(), numSource),
              extents.slice(done, numResult), subscripts);
      done += numResult;
    }
    return b.read(source, subscripts);
  });
}

static LogicalResult decompose(Decomposer &d, tensor::CollapseShapeOp op) {
  ArrayRef<Size> source = d.lookup(op.getSrc()).extents;
  SmallVector<Size> extents;
  SmallVector<Group> groups;
  for (const ReassociationIndices &dims : op.getReassociationIndices()) {
    extents.push_back(d.sizes.product(source.slice(dims.front(), dims.size())));
    groups.push_back({unsigned(dims.size()), 1});
  }
  if (groups.empty())
    groups.push_back({unsigned(source.size()), 0});
  return defineReshape(d, op, extents, groups);
}

static LogicalResult decompose(Decomposer &d, tensor::ExpandShapeOp op) {
  FailureOr<SmallVector<Size>> extents =
      d.getExtents(op, op.getMixedOutputShape());
  if (failed(extents))
    return failure();
  SmallVector<Group> groups;
  for (const ReassociationIndices &dims : op.getReassociationIndices())
    groups.push_back({1, unsigned(dims.size())});
  if (groups.empty())
    groups.push_back({0, unsigned(extents->size())});
  return defineReshape(d, op, *extents, groups);
}

static LogicalResult decompose(Decomposer &d, tensor::ReshapeOp op) {
  auto type = cast<RankedTensorType>(op.getType());
  SmallVector<Size> extents;
  for (auto [dim, declared] : llvm::enumerate(type.getShape())) {
    Size extent = ShapedType::isDynamic(declared)
                      ? d.findElementSize(op.getShape(), int64_t(dim))
                      : d.sizes.get(declared);
    if (!extent)
      return refuse(op) << ": its shape must be a constant, or a "
                           "'tensor.from_elements' of sizes";
    d.require(op.getLoc(), extent,
              {"this op would give a shape with the extent ", extent});
    extents.push_back(extent);
  }

  // The smaller the groups, the fewer divisions there are.
  ArrayRef<Size> from = d.lookup(op.getSource()).extents, to = extents;
  SmallVector<Group> groups;
  Group next = {1, 1};
  while (next.numSource < from.size() && next.numResult < to.size()) {
    Size lhs = d.sizes.product(from.take_front(next.numSource));
    Size rhs = d.sizes.product(to.take_front(next.numResult));
    if (lhs == rhs && lhs != 0) {
      from = from.drop_front(next.numSource);
      to = to.drop_front(next.numResult);
      groups.push_back(std::exchange(next, {1, 1}));
    } else {
      ++(getConstant(lhs) < getConstant(rhs) ? next.numSource : next.numResult);
    }
  }
  groups.push_back({unsigned(from.size()), unsigned(to.size())});
  return defineReshape(d, op, extents, groups);
}

std::optional<LogicalResult> weft::decomposeReshape(Decomposer &d,
                                                    Operation *op) {
  return TypeSwitch<Operation *, std::optional<LogicalResult>>(op)
      .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp, tensor::ReshapeOp>(
          [&](auto reshape) { return decompose(d, reshape); })
      .Default(std::nullopt);
}
