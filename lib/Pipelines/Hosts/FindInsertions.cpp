//===- FindInsertions.cpp - Where a host copies a result to ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Parts.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Dominance.h"

using namespace mlir;
using namespace mlir::weft;

/// Whether the memref of `op` can be written at the position of `part` already.
static bool mayWriteEarly(bufferization::MaterializeInDestinationOp op,
                          const Part &part) {
  auto type = dyn_cast<MemRefType>(op.getDest().getType());
  if (!op.getRestrict() || !type || !type.isStrided() ||
      type.getMemorySpace() || op->getBlock() != part.position->getBlock())
    return false;
  return llvm::all_of(
      llvm::make_range(std::next(part.position->getIterator()),
                       op->getIterator()),
      [](Operation &between) {
        auto other =
            dyn_cast<bufferization::MaterializeInDestinationOp>(between);
        return other ? other.getRestrict() : isMemoryEffectFree(&between);
      });
}

Operation *weft::findInsertion(const Part &part, size_t number,
                               const DenseMap<Value, Operation *> &positions) {
  Value result = part.results[number];
  if (part.kind != Part::Kind::Tensors || !result.hasOneUse() ||
      result.use_begin()->getOperandNumber() != 0)
    return nullptr;
  Operation *op = *result.user_begin();
  if (!isa<tensor::InsertSliceOp, bufferization::MaterializeInDestinationOp>(
          op) ||
      op->getBlock() != part.position->getBlock())
    return nullptr;
  DominanceInfo dominance;
  for (Value needed : op->getOperands().drop_front()) {
    Operation *call = positions.lookup(needed);
    if (call ? !dominance.properlyDominates(call, part.position)
             : !dominance.properlyDominates(needed, part.position))
      return nullptr;
  }

  Value whole = op->getOperand(1);
  const std::optional<Part::Destination> &destination =
      part.destinations[number];
  if (!isa<TensorType>(whole.getType()))
    return !destination &&
                   mayWriteEarly(
                       cast<bufferization::MaterializeInDestinationOp>(op),
                       part)
               ? op
               : nullptr;
  // With any other user, bufferization might have to copy all of it.
  if (!destination)
    return whole.hasOneUse() ? op : nullptr;
  auto piece =
      part.inputs[destination->input].getDefiningOp<tensor::ExtractSliceOp>();
  auto slice = dyn_cast<tensor::InsertSliceOp>(op);
  return piece && slice && piece.getSource() == whole && whole.hasNUses(2) &&
                 piece.isSameAs(slice, isEqualConstantIntOrValue) &&
                 llvm::all_of(
                     piece->getUsers(),
                     [&](Operation *user) { return part.ops.contains(user); })
             ? op
             : nullptr;
}
