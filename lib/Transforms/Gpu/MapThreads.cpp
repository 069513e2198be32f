//===- MapThreads.cpp - Which thread runs which iteration -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/IndexReader.h"
#include "Transforms/Gpu/Passes.h"
#include "Transforms/Utils/GpuLoops.h"
#include "Transforms/Utils/WideLoops.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::weft {
#define GEN_PASS_DEF_MAPTHREADSPASS
#include "Transforms/Gpu/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;
using nest::LoopKind;

/// The loops of the kind of `outermost` within it, innermost first.
static SmallVector<nest::ForOp> getChain(nest::ForOp outermost) {
  SmallVector<nest::ForOp> chain;
  outermost.walk([&](nest::ForOp loop) {
    if (loop.getKind() == outermost.getKind())
      chain.push_back(loop);
  });
  return chain;
}

static LogicalResult numberThreads(nest::ForOp outermost,
                                   IndexReader &indices) {
  SmallVector<nest::ForOp> chain = getChain(outermost);
  double total = 1;
  for (nest::ForOp loop : chain) {
    std::optional<int64_t> count = getMaxExtent(loop, indices);
    // Larger bounds only restate the limit on extents.
    if (!count || *count > (int64_t(1) << 30))
      return emitError(loop.getLoc(), "cannot map '")
             << loop.getLoopName() << "' of '" << loop.getOwner()
             << "' onto threads: its extent has no constant bound; 'split' it, "
                "or 'bound' the dimension";
    loop.setIdCount(std::max<int64_t>(*count, 1));
    total *= double(loop.getIdCount());
  }
  if (total > maxBlockThreads) {
    InFlightDiagnostic error = emitError(outermost.getLoc(), "'")
                               << outermost.getOwner() << "' needs ";
    llvm::interleave(
        llvm::reverse(chain),
        [&](nest::ForOp loop) { error << loop.getIdCount(); },
        [&] { error << " x "; });
    return error << " threads, but a block has at most " << maxBlockThreads
                 << "; use smaller tiles, or 'split' a loop and leave one part "
                    "serial";
  }
  uint64_t stride = 1;
  for (nest::ForOp loop : chain) {
    loop.setIdStride(stride);
    stride *= loop.getIdCount();
  }
  return success();
}

static bool writesMemory(Operation *op) {
  return op
      ->walk([](Operation *inner) {
        return isa<memref::StoreOp, nest::AccumulateOp>(inner)
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Otherwise every thread would repeat the write, and an update with it.
static void giveWritesToOneThread(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (isAmongThreads(&op))
      continue;
    if (hasThreads(&op)) {
      for (Region &region : op.getRegions())
        llvm::for_each(region, giveWritesToOneThread);
    } else if (writesMemory(&op)) {
      ImplicitLocOpBuilder builder(op.getLoc(), &op);
      Value zero = arith::ConstantIndexOp::create(builder, 0);
      auto loop =
          nest::ForOp::create(builder, LoopKind::Threads, zero,
                              arith::ConstantIndexOp::create(builder, 1));
      op.moveBefore(loop.getBody(), loop.getBody()->end());
    }
  }
}

static LogicalResult mapThreads(nest::ForOp kernel) {
  SmallVector<nest::ForOp> grid = getChain(kernel);
  for (auto [axis, loop] : llvm::enumerate(grid))
    loop.setAxis(axis);
  giveWritesToOneThread(*grid.front().getBody());
  IndexReader indices;
  for (nest::ForOp loop : findOutermostLoops(kernel, LoopKind::Threads))
    if (failed(numberThreads(loop, indices)))
      return failure();
  return success();
}

namespace {
struct MapThreadsPass final : weft::impl::MapThreadsPassBase<MapThreadsPass> {
  void runOnOperation() override {
    for (nest::ForOp kernel : findGrids(getOperation()))
      if (failed(mapThreads(kernel)))
        return signalPassFailure();
  }
};
} // namespace
