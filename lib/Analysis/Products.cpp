//===- Products.cpp - Updates that sum products ---------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/Products.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::weft;

std::optional<std::array<Value, 2>> weft::findFactors(graph::UpdateOp update) {
  graph::StoreOp store = update.getStore();
  SmallVector<graph::AtOp> own = update.getSelfReads();
  Operation *sum = store.getValues().front().getDefiningOp();
  if (!isa_and_present<arith::AddFOp, arith::AddIOp>(sum) ||
      store.getValues().size() != 1 || store.getCondition() ||
      own.size() != 1 || !own.front()->hasOneUse() ||
      update.getNumPureVariables() != store.getMap().getNumResults() ||
      !llvm::is_contained(sum->getOperands(), own.front().getResult(0)))
    return std::nullopt;
  Operation *product =
      sum->getOperand(sum->getOperand(0) == own.front().getResult(0))
          .getDefiningOp();
  if (!isa_and_present<arith::MulFOp, arith::MulIOp>(product))
    return std::nullopt;
  return {{product->getOperand(0), product->getOperand(1)}};
}

std::optional<std::array<graph::AtOp, 2>>
weft::findRegroupedFactors(const graph::Nodes &nodes, graph::UpdateOp update,
                           StringRef &obstacle) {
  auto refuse = [&](StringRef why) {
    obstacle = why;
    return std::nullopt;
  };
  if (nodes.getUpdates(nodes.lookup(update.getStageAttr())).size() != 1)
    return refuse("its stage has other updates");
  std::optional<std::array<Value, 2>> factors = findFactors(update);
  auto isRead = [](Value factor) {
    auto read = factor.getDefiningOp<graph::AtOp>();
    return read && read->getNumResults() == 1 && !read.getChecked();
  };
  if (!factors || !llvm::all_of(*factors, isRead) ||
      factors->front() == factors->back() || graph::hasLoops(update) ||
      graph::getReads(update).size() != 3)
    return refuse("it must only add the product of two reads to each point");
  auto sum = update.getStore().getValues()[0].getDefiningOp<arith::AddFOp>();
  if (!sum || (!sum.getType().isF32() && !sum.getType().isF64()))
    return refuse("its values must be 'f32' or 'f64'");
  if (!arith::bitEnumContainsAll(sum.getFastmath(),
                                 arith::FastMathFlags::reassoc))
    return refuse("its sum may not be regrouped");
  return {{factors->front().getDefiningOp<graph::AtOp>(),
           factors->back().getDefiningOp<graph::AtOp>()}};
}

SetVector<Operation *> weft::getSlice(Value value) {
  SetVector<Value> values;
  values.insert(value);
  SmallVector<Operation *> ops;
  for (size_t next = 0; next < values.size(); ++next) {
    if (Operation *op = values[next].getDefiningOp()) {
      ops.push_back(op);
      values.insert_range(graph::getInputs(op));
    }
  }
  llvm::sort(ops, [](Operation *lhs, Operation *rhs) {
    return lhs->isBeforeInBlock(rhs);
  });
  return {llvm::from_range, ops};
}

bool weft::hasUnusedReads(graph::UpdateOp update) {
  SetVector<Operation *> needed;
  for (Value operand : update.getStore()->getOperands())
    needed.insert_range(getSlice(operand));
  return llvm::any_of(graph::getReads(update), [&](graph::AtOp read) {
    return !needed.contains(update.getBody()->findAncestorOpInBlock(*read));
  });
}

llvm::SmallBitVector weft::getLoops(Value value) {
  llvm::SmallBitVector loops(value.getParentBlock()->getNumArguments());
  auto visit = [&](Value operand) {
    if (auto variable = dyn_cast<BlockArgument>(operand))
      loops.set(variable.getArgNumber());
  };
  visit(value);
  for (Operation *op : getSlice(value))
    llvm::for_each(graph::getInputs(op), visit);
  return loops;
}

std::optional<unsigned> weft::findDimension(graph::AtOp read, Value variable) {
  for (auto [dimension, subscript] :
       llvm::enumerate(read.getMap().getResults()))
    if (auto dim = dyn_cast<AffineDimExpr>(subscript);
        dim && read.getIndices()[dim.getPosition()] == variable)
      return dimension;
  return std::nullopt;
}
