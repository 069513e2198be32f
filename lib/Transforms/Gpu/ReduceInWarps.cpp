//===- ReduceInWarps.cpp - Atomic updates through shuffles ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   threads t:                     own = identity
//     atomic sum[y] += f(t)   =>   threads t: own += f(t)
//                                  own += shuffle(own), five times
//                                  in a warp's first thread: atomic sum[y] +=
//                                  own
//
//===----------------------------------------------------------------------===//

#include "Shuffles.h"
#include "Transforms/Gpu/Passes.h"
#include "Transforms/Utils/GpuLoops.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::weft {
#define GEN_PASS_DEF_REDUCEINWARPSPASS
#include "Transforms/Gpu/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// The outermost thread loop in which the element stays the same, provided that
/// whole warps reach its end together. Else null.
static nest::ForOp findWarpLoop(nest::AccumulateOp op) {
  SmallVector<nest::ForOp> loops = getEnclosingThreads(op);
  for (nest::ForOp loop : loops) {
    auto isInvariant = [&](Value value) {
      return !loop->isAncestor(value.getParentBlock()->getParentOp());
    };
    uint64_t width = loop.getIdStride() * loop.getIdCount();
    if (isInvariant(op.getMemref()) &&
        llvm::all_of(op.getIndices(), isInvariant) && width > 1 &&
        (loop == loops.front() || width % warpSize == 0))
      return loop;
  }
  return nullptr;
}

static Value combine(OpBuilder &builder, nest::AccumulateOp op, Value lhs,
                     Value rhs) {
  IRMapping mapping;
  mapping.map(op.getBody()->getArguments(), ValueRange{lhs, rhs});
  for (Operation &inner : op.getBody()->without_terminator())
    builder.clone(inner, mapping);
  return mapping.lookup(op.getBody()->getTerminator()->getOperand(0));
}

static void reduceInWarps(nest::AccumulateOp op, nest::ForOp loop) {
  Type type = op.getValue().getType();
  ImplicitLocOpBuilder b(op.getLoc(), nest::getEnclosingGrid(op));
  Value own = nest::AllocOp::create(
      b, MemRefType::get({}, type), "warp", ValueRange(),
      b.getAttr<nest::MemoryAttr>(nest::Memory::Registers));
  b.setInsertionPoint(loop);
  Value identity =
      op.getKind() == arith::AtomicRMWKind::addf
          ? arith::ConstantOp::create(b, b.getFloatAttr(type, -0.0))
          : arith::getIdentityValue(op.getKind(), type, b, op.getLoc());
  memref::StoreOp::create(b, identity, own, ValueRange());

  b.setInsertionPointAfter(loop);
  Value total = memref::LoadOp::create(b, own, ValueRange());
  for (int32_t distance = warpSize / 2; distance > 0; distance /= 2)
    total = combine(b, op, total,
                    exchange(b, total, gpu::ShuffleMode::XOR, distance));
  // If no thread ran the update, its element may not exist.
  Value changes = arith::CmpIOp::create(b, arith::CmpIPredicate::ne,
                                        toBits(b, total), toBits(b, identity));
  Value thread = gpu::ThreadIdOp::create(b, gpu::Dimension::x);
  Value lane = arith::AndIOp::create(
      b, thread, arith::ConstantIndexOp::create(b, warpSize - 1));
  Value isFirst = arith::CmpIOp::create(b, arith::CmpIPredicate::eq, lane,
                                        arith::ConstantIndexOp::create(b, 0));
  b.setInsertionPoint(
      scf::IfOp::create(b, arith::AndIOp::create(b, isFirst, changes))
          .thenYield());
  cast<nest::AccumulateOp>(b.clone(*op)).getValueMutable().set(total);

  op.getMemrefMutable().set(own);
  op.getIndicesMutable().clear();
  op.setAtomic(false);
}

namespace {
struct ReduceInWarpsPass final
    : weft::impl::ReduceInWarpsPassBase<ReduceInWarpsPass> {
  void runOnOperation() override {
    SmallVector<nest::AccumulateOp> atomics;
    getOperation().walk([&](nest::AccumulateOp op) {
      auto alloc = op.getMemref().getDefiningOp<nest::AllocOp>();
      if (alloc && alloc.getMemory() == nest::Memory::Registers)
        op.setAtomic(false);
      if (op.getAtomic())
        atomics.push_back(op);
    });
    for (nest::AccumulateOp op : atomics)
      if (nest::ForOp loop = findWarpLoop(op))
        reduceInWarps(op, loop);
  }
};
} // namespace
