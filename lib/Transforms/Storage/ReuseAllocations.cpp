//===- ReuseAllocations.cpp - Dead storage for later stages ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Storage/Passes.h"

#include "Transforms/Utils/IndexEmitter.h"
#include "Transforms/Utils/Storage.h"

namespace mlir::weft {
#define GEN_PASS_DEF_REUSEALLOCATIONSPASS
#include "Transforms/Storage/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// By how much two extents may differ: a few stencils' reach, or row padding.
constexpr int64_t maxSlack = 128;

/// The extents with which `dead` does for `later` as well, unless those would
/// waste room or are not known in time.
static std::optional<SmallVector<Expr>>
findCommonExtents(nest::AllocOp dead, nest::AllocOp later,
                  IndexReader &indices) {
  if (dead.getType() != later.getType())
    return std::nullopt;
  SmallVector<Expr> extents = indices.read(dead.getDynamicExtents());
  for (auto [extent, needed] :
       llvm::zip(extents, indices.read(later.getDynamicExtents()))) {
    bool isInnermost = &extent == &extents.back();
    if (!isAtMost(extent, needed + maxSlack) ||
        !isAtMost(needed, isInnermost ? extent + maxSlack : extent))
      return std::nullopt;
    extent = max(extent, needed);
    if (extent.getSize() > 4 * maxInvariantSize ||
        llvm::any_of(extent.getSymbols(), [&](Expr symbol) {
          Operation *op = symbol.getValue().getDefiningOp();
          return op && op->getBlock() == dead->getBlock() &&
                 !op->isBeforeInBlock(dead);
        }))
      return std::nullopt;
  }
  return extents;
}

static void reuseAllocations(Block &block) {
  SmallVector<Lifetime> lifetimes;
  for (auto alloc : block.getOps<nest::AllocOp>())
    if (Lifetime lifetime = findLifetime(alloc);
        lifetime.first && !belongsOnStack(alloc) &&
        alloc.getMemory() != nest::Memory::Lasting)
      lifetimes.push_back(lifetime);
  llvm::sort(lifetimes, [](const Lifetime &lhs, const Lifetime &rhs) {
    return lhs.first == rhs.first ? lhs.alloc->isBeforeInBlock(rhs.alloc)
                                  : lhs.first->isBeforeInBlock(rhs.first);
  });

  // Storage that is not taken over at once is freed, so the peak stays as it
  // is.
  SmallVector<Lifetime> live;
  for (Lifetime next : lifetimes) {
    auto isDead = [&](const Lifetime &other) {
      return other.last->isBeforeInBlock(next.first);
    };
    for (Lifetime dead : llvm::make_filter_range(live, isDead)) {
      // Values that were emitted for one allocation may lie behind another.
      IndexEmitter indices;
      auto extents = findCommonExtents(dead.alloc, next.alloc, indices);
      if (!extents)
        continue;
      OpBuilder builder(dead.alloc);
      dead.alloc.getDynamicExtentsMutable().assign(
          indices.emit(builder, dead.alloc.getLoc(), *extents));
      next.alloc.replaceAllUsesWith(dead.alloc.getResult());
      next.alloc = dead.alloc;
      break;
    }
    llvm::erase_if(live, isDead);
    live.push_back(next);
  }
}

namespace {
struct ReuseAllocationsPass final
    : weft::impl::ReuseAllocationsPassBase<ReuseAllocationsPass> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk([](Block *block) { reuseAllocations(*block); });
    if (failed(IndexEmitter().finish(getOperation())))
      signalPassFailure();
  }
};
} // namespace
