//===- UseNativeAtomics.cpp - Atomic sums of floats -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Nest/NestOps.h"
#include "Transforms/Gpu/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::weft {
#define GEN_PASS_DEF_USENATIVEATOMICSPASS
#include "Transforms/Gpu/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// Beside an `f32` this large a denormal is lost in rounding, and no sum with
/// it is a denormal.
static constexpr double minSafeAddend = 0x1p-100;

/// What `atomic` adds to its element, if that is all that it does.
static Value findAddend(memref::GenericAtomicRMWOp atomic) {
  Block *body = atomic.getBody();
  auto sum = dyn_cast<arith::AddFOp>(body->front());
  if (!sum || !llvm::hasNItems(*body, 2) || !atomic->use_empty() ||
      body->back().getOperand(0) != sum ||
      sum.getLhs() != atomic.getCurrentValue() || sum.getRhs() == sum.getLhs())
    return nullptr;
  return sum.getType().isF32() || sum.getType().isF64() ? sum.getRhs()
                                                        : Value();
}

static void useNativeSum(memref::GenericAtomicRMWOp atomic, Value addend) {
  ImplicitLocOpBuilder b(atomic.getLoc(), atomic);
  bool flushes = addend.getType().isF32();
  if (flushes) {
    Value size = math::AbsFOp::create(b, addend);
    Value isSafe = arith::CmpFOp::create(
        b, arith::CmpFPredicate::UGE, size,
        arith::ConstantOp::create(b, b.getF32FloatAttr(minSafeAddend)));
    auto branch = scf::IfOp::create(b, isSafe, /*withElseRegion=*/true);
    atomic->moveBefore(branch.elseYield());
    b.setInsertionPoint(branch.thenYield());
  }
  memref::AtomicRMWOp::create(b, arith::AtomicRMWKind::addf, addend,
                              atomic.getMemref(), atomic.getIndices());
  if (!flushes)
    atomic.erase();
}

namespace {
struct UseNativeAtomicsPass final
    : weft::impl::UseNativeAtomicsPassBase<UseNativeAtomicsPass> {
  void runOnOperation() override {
    SmallVector<memref::GenericAtomicRMWOp> atomics;
    getOperation().walk([&](memref::GenericAtomicRMWOp atomic) {
      if (atomic->getParentOfType<gpu::LaunchOp>())
        atomics.push_back(atomic);
    });
    for (memref::GenericAtomicRMWOp atomic : atomics)
      if (Value addend = findAddend(atomic))
        useNativeSum(atomic, addend);
  }
};
} // namespace
