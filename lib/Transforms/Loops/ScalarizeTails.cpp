//===- ScalarizeTails.cpp - Partial vectors without masks -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Loops/Passes.h"

#include "Support/Processor.h"
#include "Transforms/Utils/ConstantExtent.h"
#include "Transforms/Utils/IndexEmitter.h"
#include "Transforms/Utils/Invariance.h"
#include "Transforms/Utils/Storage.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::weft {
#define GEN_PASS_DEF_SCALARIZETAILSPASS
#include "Transforms/Loops/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

using nest::LoopKind;

static bool needsMissingMask(nest::ForOp loop, const Processor &processor) {
  nest::NestDialect::OverrunAttrHelper overrun(loop.getContext());
  auto findUnmaskable = [&](Operation *op) {
    if (!isa<memref::LoadOp, memref::StoreOp>(op) || overrun.isAttrPresent(op))
      return WalkResult::advance();
    Type type = getElementTypeOrSelf(op->getOperand(isa<memref::StoreOp>(op)));
    return processor.canMask(8 * getElementBytes(type))
               ? WalkResult::advance()
               : WalkResult::interrupt();
  };
  return loop.walk(findUnmaskable).wasInterrupted();
}

/// Leaves `loop` serial, with a full vector loop in a branch beside it.
static void scalarizeTail(nest::ForOp loop, IndexEmitter &indices) {
  Expr lower = indices.read(loop.getLower());
  Expr extent = indices.read(loop.getUpper()) - lower;
  // weft-vectorize-loops reports a loop that it cannot take.
  std::optional<int64_t> full = getMaxExtent(loop, indices);
  if (!full || *full < 1 || *full > maxLanes)
    return;

  // A split inside the lanes leaves its guards there.
  Expr lane = indices.read(loop.getVariable()), isFull = extent - *full;
  SmallVector<scf::IfOp> guards;
  for (auto guard : loop.getBody()->getOps<scf::IfOp>()) {
    Expr condition = indices.readCondition(guard.getCondition());
    if (nest::getEnclosingGrid(loop) || guard.elseBlock() || !condition ||
        !condition.dependsOn(lane))
      continue;
    Expr always =
        getRange(condition, [&](Expr symbol) {
          return symbol == lane
                     ? std::optional(Interval{lower, lower + *full - 1})
                     : std::nullopt;
        }).min;
    if (always && !variesWithin(loop, always)) {
      isFull = both(isFull, always);
      guards.push_back(guard);
    }
  }
  if (guards.empty() && holds(isFull))
    return;

  // A tail that loop partitioning split off is one short of a full vector.
  if (llvm::isPowerOf2_64(*full)) {
    ImplicitLocOpBuilder builder(loop.getLoc(), loop);
    Value end = indices.emit(builder, loop.getLoc(), lower + *full);
    auto branch = scf::IfOp::create(
        builder, indices.emitCondition(builder, loop.getLoc(), isFull),
        /*withElseRegion=*/true);
    builder.setInsertionPoint(branch.thenYield());
    IRMapping mapping;
    cast<nest::ForOp>(builder.clone(*loop, mapping))
        .getUpperMutable()
        .assign(end);
    IRRewriter rewriter(builder);
    for (scf::IfOp guard : guards) {
      auto copy = cast<scf::IfOp>(mapping.lookup(guard.getOperation()));
      rewriter.eraseOp(copy.thenYield());
      rewriter.inlineBlockBefore(copy.thenBlock(), copy);
      rewriter.eraseOp(copy);
    }
    loop->moveBefore(branch.elseYield());
  }
  // In a kernel, storage stays in registers only if its subscripts are
  // constant.
  loop.setKind(nest::getEnclosingGrid(loop) ? LoopKind::Unrolled
                                            : LoopKind::Serial);
}

namespace {
struct ScalarizeTailsPass final
    : weft::impl::ScalarizeTailsPassBase<ScalarizeTailsPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Processor> processor = Processor::of(getOperation());
    if (failed(processor))
      return signalPassFailure();

    // Inside another vector loop, the extent could differ between lanes.
    SmallVector<nest::ForOp> loops;
    getOperation().walk<WalkOrder::PreOrder>([&](nest::ForOp loop) {
      if (loop.getKind() != LoopKind::Vector)
        return WalkResult::advance();
      if (nest::getEnclosingGrid(loop) || needsMissingMask(loop, *processor))
        loops.push_back(loop);
      return WalkResult::skip();
    });
    IndexEmitter indices;
    for (nest::ForOp loop : loops)
      scalarizeTail(loop, indices);
    if (failed(indices.finish(getOperation())))
      signalPassFailure();
  }
};
} // namespace
