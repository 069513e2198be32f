//===- PlaceBarriers.cpp - Barriers from dependences ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Offload/OffloadOps.h"
#include "Transforms/Gpu/Passes.h"
#include "Transforms/Utils/Buffers.h"
#include "Transforms/Utils/GpuLoops.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::weft {
#define GEN_PASS_DEF_PLACEBARRIERSPASS
#include "Transforms/Gpu/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
/// Each kind of atomic update has a bit of its own, from `FirstAtomic` on.
enum Use : uint8_t { Read = 1, Write = 2, FirstAtomic = 4 };

/// How threads use each buffer that they share.
using Uses = llvm::SmallDenseMap<Value, unsigned>;
} // namespace

static Uses findUses(Operation *root) {
  Uses uses;
  root->walk([&](Operation *op) {
    if (isMemoryEffectFree(op))
      return;
    auto accumulate = dyn_cast<nest::AccumulateOp>(op);
    unsigned use = hasSingleEffect<MemoryEffects::Read>(op) ? Read : Write;
    if (accumulate && accumulate.getAtomic())
      use = FirstAtomic << llvm::to_underlying(accumulate.getKind());
    for (Value operand : op->getOperands()) {
      if (!isa<MemRefType>(operand.getType()))
        continue;
      Value buffer = getBuffer(operand);
      auto alloc = buffer.getDefiningOp<nest::AllocOp>();
      if (!alloc ||
          (alloc.getMemory() != nest::Memory::Registers &&
           !offload::OffloadDialect::OrderedAttrHelper(op->getContext())
                .isAttrPresent(alloc)))
        uses[buffer] |= use;
    }
  });
  return uses;
}

/// Only reads can overlap with reads, and atomics with those of their kind.
static bool conflict(const Uses &earlier, const Uses &later) {
  return llvm::any_of(later, [&](const auto &entry) {
    unsigned before = earlier.lookup(entry.first), all = before | entry.second;
    return before != 0 && (all == Write || !llvm::isPowerOf2_32(all));
  });
}

static void merge(Uses &into, const Uses &more) {
  for (auto [buffer, use] : more)
    into[buffer] |= use;
}

/// `pending` holds the uses since the last barrier, before and after `block`.
static void placeBarriers(Block &block, Uses &pending) {
  for (Operation &op : block) {
    if (isa<gpu::BarrierOp>(op)) {
      pending.clear();
    } else if (isLoop(&op, nest::LoopKind::Threads) || !hasThreads(&op)) {
      Uses own = findUses(&op);
      if (conflict(pending, own)) {
        OpBuilder builder(&op);
        gpu::BarrierOp::create(builder, op.getLoc());
        pending.clear();
      }
      merge(pending, own);
    } else {
      // A region may be skipped, and a serial loop's follows itself.
      bool repeats =
          !isa<scf::IfOp>(op) && !isLoop(&op, nest::LoopKind::Blocks);
      Uses before = pending;
      for (Region &region : op.getRegions())
        for (Block &inner : region) {
          Uses after = before;
          placeBarriers(inner, after);
          if (repeats) {
            merge(after, before);
            placeBarriers(inner, after);
          }
          merge(pending, after);
        }
    }
  }
}

namespace {
struct PlaceBarriersPass final
    : weft::impl::PlaceBarriersPassBase<PlaceBarriersPass> {
  void runOnOperation() override {
    for (nest::ForOp kernel : findGrids(getOperation())) {
      Uses pending;
      placeBarriers(*kernel.getBody(), pending);
    }
  }
};
} // namespace
