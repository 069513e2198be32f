//===- UnrollLoops.cpp - Copying loop bodies ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Loops/Passes.h"

#include "Transforms/Utils/ConstantExtent.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::weft {
#define GEN_PASS_DEF_UNROLLLOOPSPASS
#include "Transforms/Loops/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static void unroll(nest::ForOp loop, int64_t count) {
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  AffineExpr first = builder.getAffineDimExpr(0);
  AffineExpr second = builder.getAffineDimExpr(1);
  Value zero = arith::ConstantIndexOp::create(builder, 0);
  for (int64_t step : llvm::seq(count)) {
    builder.setInsertionPoint(loop);
    Value variable = affine::AffineApplyOp::create(
        builder, AffineMap::get(1, 0, first + step), loop.getLower());
    Value left = affine::AffineApplyOp::create(
        builder, AffineMap::get(2, 0, first - second - 1),
        ValueRange{loop.getUpper(), variable});
    auto branch = scf::IfOp::create(
        builder,
        arith::CmpIOp::create(builder, arith::CmpIPredicate::sge, left, zero));
    builder.setInsertionPoint(branch.thenYield());
    IRMapping mapping;
    mapping.map(loop.getVariable(), variable);
    for (Operation &op : *loop.getBody())
      builder.clone(op, mapping);
  }
  loop.erase();
}

static LogicalResult unrollLoops(nest::KernelOp function, int64_t maxOps) {
  // Sizes are added up before anything is copied, so a refusal is quick.
  IndexReader indices;
  SmallVector<std::pair<nest::ForOp, int64_t>> loops;
  DenseMap<Operation *, int64_t> bodySizes;
  WalkResult walk = function.walk([&](Operation *op) {
    int64_t size = bodySizes.lookup(op) + 1;
    if (auto loop = dyn_cast<nest::ForOp>(op);
        loop && loop.getKind() == nest::LoopKind::Unrolled) {
      FailureOr<int64_t> count =
          getConstantExtent(loop, indices, std::max<int64_t>(maxOps / size, 1));
      if (failed(count))
        return WalkResult::interrupt();
      loops.emplace_back(loop, *count);
      size *= *count;
    }
    bodySizes[op->getParentOp()] += size;
    return WalkResult::advance();
  });
  if (walk.wasInterrupted())
    return failure();
  for (auto [loop, count] : loops)
    unroll(loop, count);
  return success();
}

namespace {
struct UnrollLoopsPass final
    : weft::impl::UnrollLoopsPassBase<UnrollLoopsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(unrollLoops(getOperation(), maxOps)))
      signalPassFailure();
  }
};
} // namespace
