//===- ReadInPlace.cpp - Read a feed that is overwritten ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Storage/Passes.h"

#include "Transforms/Utils/Storage.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::weft {
#define GEN_PASS_DEF_READINPLACEPASS
#include "Transforms/Storage/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// Whether `load` reads no point that `store` has written before.
static bool comesFirst(memref::LoadOp load, memref::StoreOp store,
                       IndexReader &indices) {
  Operation *before = load;
  while (!before->getBlock()->findAncestorOpInBlock(*store))
    before = before->getParentOp();
  Operation *after = before->getBlock()->findAncestorOpInBlock(*store);
  // Only one side of a branch runs.
  if (before == after ? !isa<scf::IfOp>(before)
                      : after->isBeforeInBlock(before))
    return false;
  if (before->getParentOfType<scf::WhileOp>())
    return false;

  SmallVector<Expr> read = indices.read(load.getIndices()),
                    written = indices.read(store.getIndices());
  return llvm::all_of(nest::getEnclosingLoops(before), [&](nest::ForOp loop) {
    auto separates = [&](auto subscripts) {
      auto [source, target] = subscripts;
      return ascendsWith(source, target, loop, indices) &&
             ascendsWith(target, source, loop, indices);
    };
    return isAtMost(indices.read(loop.getUpper()),
                    indices.read(loop.getLower()) + 1) ||
           llvm::any_of(llvm::zip_equal(read, written), separates);
  });
}

static void tryToRemove(nest::AllocOp copy, Value output) {
  Operation *fill = findLifetime(copy).first;
  SmallVector<memref::StoreOp> stores;
  for (Operation *user : output.getUsers()) {
    if (auto store = dyn_cast<memref::StoreOp>(user))
      stores.push_back(store);
    else if (!isa<memref::LoadOp, memref::PrefetchOp>(user))
      return;
  }
  IndexReader indices;
  for (Operation *user : copy->getUsers()) {
    if (fill->isAncestor(user) || isa<memref::PrefetchOp>(user))
      continue;
    auto load = dyn_cast<memref::LoadOp>(user);
    if (!load || !llvm::all_of(stores, [&](memref::StoreOp store) {
          return comesFirst(load, store, indices);
        }))
      return;
  }
  fill->erase();
  copy.replaceAllUsesWith(output);
  copy.erase();
}

namespace {
struct ReadInPlacePass final
    : weft::impl::ReadInPlacePassBase<ReadInPlacePass> {
  void runOnOperation() override {
    nest::EntryOp entry = getOperation();
    nest::NestDialect::CopyOfAttrHelper helper(&getContext());
    DenseMap<int64_t, Value> views;
    for (auto view : entry.getOps<memref::ReinterpretCastOp>())
      if (auto argument = dyn_cast<BlockArgument>(getBuffer(view)))
        views[argument.getArgNumber()] = view;
    for (auto copy : llvm::to_vector(entry.getOps<nest::AllocOp>())) {
      IntegerAttr position = helper.getAttr(copy);
      if (!position)
        continue;
      helper.removeAttr(copy);
      Value output = views.lookup(position.getInt());
      if (output && !copy->use_empty() &&
          cast<MemRefType>(output.getType()).getRank() ==
              copy.getType().getRank())
        tryToRemove(copy, output);
    }
  }
};
} // namespace
