//===- Storage.cpp - Sizes and lifetimes of storage -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Utils/Storage.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::weft;

Block &weft::getStackScope(Operation *op) {
  SmallVector<nest::ForOp> loops = nest::getEnclosingLoops(op);
  for (nest::ForOp loop : llvm::reverse(loops))
    if (loop.getKind() == nest::LoopKind::Parallel)
      return *loop.getBody();
  return op->getParentOfType<FunctionOpInterface>().front();
}

bool weft::belongsOnStack(nest::AllocOp alloc) {
  MemRefType type = alloc.getType();
  if (std::optional<nest::Memory> memory = alloc.getMemory())
    return *memory != nest::Memory::Heap && *memory != nest::Memory::Lasting;
  return type.hasStaticShape() &&
         getBytes(type.getShape(), type.getElementType()) <=
             maxAutomaticStackBytes;
}

SmallVector<Value> weft::getExtents(OpBuilder &builder, nest::AllocOp alloc) {
  return getValueOrCreateConstantIndexOp(
      builder, alloc.getLoc(),
      getMixedValues(alloc.getType().getShape(), alloc.getDynamicExtents(),
                     builder));
}

void weft::replaceByView(OpBuilder &builder, nest::AllocOp alloc, Value block,
                         int64_t offset) {
  Location loc = alloc.getLoc();
  Value start = arith::ConstantIndexOp::create(builder, loc, offset);
  alloc.replaceAllUsesWith(memref::ViewOp::create(builder, loc, alloc.getType(),
                                                  block, start, ValueRange())
                               .getResult());
  alloc.erase();
}

Lifetime weft::findLifetime(nest::AllocOp alloc) {
  Lifetime lifetime = {alloc, nullptr, nullptr};
  for (SmallVector<Value> views = {alloc}; !views.empty();) {
    for (Operation *user : views.pop_back_val().getUsers()) {
      for (Value result : user->getResults())
        if (isa<MemRefType>(result.getType()))
          views.push_back(result);
      Operation *op = alloc->getBlock()->findAncestorOpInBlock(*user);
      if (!lifetime.first || op->isBeforeInBlock(lifetime.first))
        lifetime.first = op;
      if (!lifetime.last || lifetime.last->isBeforeInBlock(op))
        lifetime.last = op;
    }
  }
  return lifetime;
}

bool weft::ascendsWith(Expr earlier, Expr later, nest::ForOp loop,
                       IndexReader &indices) {
  Expr variable = indices.read(loop.getVariable());
  auto getInner = [&](Expr symbol) -> std::optional<Interval> {
    Block *block = symbol.getValue().getParentBlock();
    if (symbol == variable || !loop->isAncestor(block->getParentOp()))
      return std::nullopt;
    return symbol.getBounds();
  };
  Interval first = getRange(earlier, getInner),
           next = getRange(later, getInner);
  if (!first.isBounded() || !next.isBounded())
    return false;
  Expr step = indices.getContext().createSymbol(
      Value(), {variable + 1, variable.getBounds().max});
  return isAtMost(first.max + 1, substitute(next.min, variable, step));
}
