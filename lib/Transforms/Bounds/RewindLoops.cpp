//===- RewindLoops.cpp - Starting a loop early for its windows ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// In its first iteration a sliding stage has its whole window to compute, and
// that asks still more of its producers. In a chain of stencils, the first
// stage would need room for the rows of all the others. Instead the loop starts
// early, with only the producers running, and each computes one step at a time:
//
//   for y = 0 to n               for y = -2 to n
//     produce f[y to y + 3]  =>    produce f[y + 2]
//     out[y] = ...                 if y >= 0: out[y] = ...
//
//===----------------------------------------------------------------------===//

#include "Transforms/Bounds/Passes.h"

#include "Analysis/IndexReader.h"
#include "SteadyWindow.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::weft {
#define GEN_PASS_DEF_REWINDLOOPSPASS
#include "Transforms/Bounds/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// The fewest iterations that warm up `window`.
static std::optional<int64_t> findWarmUp(const SteadyWindow &window,
                                         Expr first) {
  constexpr int64_t maxWarmUp = 1 << 16;
  if (!window.isWarmAfter(maxWarmUp, first))
    return std::nullopt;
  return *llvm::partition_point(
      llvm::seq_inclusive<int64_t>(0, maxWarmUp),
      [&](int64_t count) { return !window.isWarmAfter(count, first); });
}

/// The iterations that all stages sliding along `loop` need, or 0 if one of
/// them cannot use any.
static int64_t findWarmUp(nest::ForOp loop, IndexReader &indices) {
  Expr variable = indices.read(loop.getVariable());
  int64_t longest = 0;
  WalkResult walk = loop.walk([&](nest::RegionOp region) {
    auto storage = region.getBuffer().getDefiningOp<nest::StorageOp>();
    if (loop->isAncestor(storage))
      return WalkResult::advance();
    if (region->getParentOp() != loop ||
        nest::getEnclosingLoops(region, storage->getBlock()).size() != 1)
      return WalkResult::interrupt();
    std::optional<SteadyWindow> window = SteadyWindow::match(
        storage,
        indices.readBox(region.getLower(), region.getUpper(),
                        region.getCondition()),
        variable);
    std::optional<int64_t> count =
        window ? findWarmUp(*window, variable.getBounds().min) : std::nullopt;
    longest = std::max(longest, count.value_or(0));
    return count ? WalkResult::advance() : WalkResult::interrupt();
  });
  return walk.wasInterrupted() ? 0 : longest;
}

static void startEarly(nest::ForOp loop, int64_t count) {
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  AffineExpr lhs = builder.getAffineDimExpr(0),
             rhs = builder.getAffineDimExpr(1);
  Value first = loop.getLower();
  loop.getLowerMutable().assign(affine::AffineApplyOp::create(
      builder, AffineMap::get(1, 0, lhs - count), first));
  loop.setWarmUp(count);

  // Whatever follows the last producer belongs to the loop's owners.
  Block &body = *loop.getBody();
  builder.setInsertionPointAfter(
      llvm::to_vector(body.getOps<nest::ProduceOp>()).back());
  Value progress =
      affine::AffineApplyOp::create(builder, AffineMap::get(2, 0, lhs - rhs),
                                    ValueRange{loop.getVariable(), first});
  Value zero = arith::ConstantIndexOp::create(builder, 0);
  auto branch = scf::IfOp::create(
      builder, arith::CmpIOp::create(builder, arith::CmpIPredicate::sge,
                                     progress, zero));
  branch.thenBlock()->getOperations().splice(
      branch.thenBlock()->begin(), body.getOperations(),
      builder.getInsertionPoint(), body.end());
}

namespace {
struct RewindLoopsPass final
    : weft::impl::RewindLoopsPassBase<RewindLoopsPass> {
  using Base::Base;

  void runOnOperation() override {
    IndexReader reader;
    SmallVector<std::pair<nest::ForOp, int64_t>> loops;
    getOperation().walk<WalkOrder::PreOrder>([&](nest::ForOp loop) {
      if (loop.getKind() == nest::LoopKind::Serial && !loop.getWarmUp())
        if (int64_t count = findWarmUp(loop, reader))
          loops.emplace_back(loop, count);
    });
    for (auto [loop, count] : loops)
      startEarly(loop, count);
  }
};
} // namespace
