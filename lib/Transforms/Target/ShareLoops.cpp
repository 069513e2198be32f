//===- ShareLoops.cpp - Parallel loops become OpenMP loops ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Upstream's `convert-scf-to-openmp` offers only a static schedule, and saves
// and restores the stack in each iteration, which hides allocas from SROA.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Target/Externals.h"
#include "Transforms/Target/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::weft {
#define GEN_PASS_DEF_SHARELOOPSPASS
#include "Transforms/Target/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;

static constexpr int64_t chunksPerThread = 16;

/// Whether `op` can be repeated in each iteration of a loop that follows it.
static bool isCheapToRepeat(Operation &op) {
  return isPure(&op) && op.getNumRegions() == 0;
}

/// Moves the ops of `loop` that do not depend on its iteration in front of it,
/// as far as they precede the first that has an effect.
static void hoistInvariantPrefix(RewriterBase &rewriter, scf::ParallelOp loop) {
  for (Operation &op :
       llvm::make_early_inc_range(loop.getBody()->without_terminator())) {
    if (!isCheapToRepeat(op))
      return;
    if (llvm::all_of(op.getOperands(), [&](Value operand) {
          return loop.isDefinedOutsideOfLoop(operand);
        }))
      rewriter.moveOpBefore(&op, loop);
  }
}

/// Replaces `outer` and the parallel loop that is its body by one loop, if they
/// form such a rectangular nest.
static void joinWithBody(RewriterBase &rewriter, scf::ParallelOp outer) {
  Block *body = outer.getBody();
  auto inner = dyn_cast_if_present<scf::ParallelOp>(
      body->getTerminator()->getPrevNode());
  if (!inner ||
      !std::all_of(body->begin(), inner->getIterator(), isCheapToRepeat))
    return;
  hoistInvariantPrefix(rewriter, outer);
  if (!llvm::all_of(inner->getOperands(), [&](Value bound) {
        return outer.isDefinedOutsideOfLoop(bound);
      }))
    return;

  auto join = [](ValueRange first, ValueRange second) {
    return llvm::to_vector(llvm::concat<Value>(first, second));
  };
  rewriter.setInsertionPoint(outer);
  auto joined = scf::ParallelOp::create(
      rewriter, outer.getLoc(),
      join(outer.getLowerBound(), inner.getLowerBound()),
      join(outer.getUpperBound(), inner.getUpperBound()),
      join(outer.getStep(), inner.getStep()));
  ValueRange variables = joined.getBody()->getArguments();
  for (scf::ParallelOp loop : {outer, inner}) {
    rewriter.eraseOp(loop.getBody()->getTerminator());
    rewriter.inlineBlockBefore(loop.getBody(),
                               joined.getBody()->getTerminator(),
                               variables.take_front(loop.getNumLoops()));
    variables = variables.drop_front(loop.getNumLoops());
    rewriter.eraseOp(loop);
  }
}

static Value countIterations(OpBuilder &builder, scf::ParallelOp loop) {
  Location loc = loop.getLoc();
  Value zero = arith::ConstantIndexOp::create(builder, loc, 0);
  Value count;
  for (auto [lower, upper, step] : llvm::zip_equal(
           loop.getLowerBound(), loop.getUpperBound(), loop.getStep())) {
    Value span = builder.createOrFold<arith::MaxSIOp>(
        loc, builder.createOrFold<arith::SubIOp>(loc, upper, lower), zero);
    Value trips = builder.createOrFold<arith::CeilDivUIOp>(loc, span, step);
    count =
        count ? builder.createOrFold<arith::MulIOp>(loc, count, trips) : trips;
  }
  return count;
}

/// Returns the number of iterations that a thread takes at a time.
static Value buildChunkSize(OpBuilder &builder, Location loc, Value iterations,
                            LLVM::LLVMFuncOp getMaxThreads) {
  Value threads = arith::IndexCastOp::create(
      builder, loc, builder.getIndexType(),
      LLVM::CallOp::create(builder, loc, getMaxThreads, ValueRange())
          .getResult());
  Value chunks = arith::MulIOp::create(
      builder, loc, threads,
      arith::ConstantIndexOp::create(builder, loc, chunksPerThread));
  Value share = arith::DivUIOp::create(builder, loc, iterations, chunks);
  Value size = arith::MaxUIOp::create(
      builder, loc, share, arith::ConstantIndexOp::create(builder, loc, 1));
  return arith::IndexCastOp::create(builder, loc, builder.getI64Type(), size);
}

/// Moves the loop's own allocas of a static size in front of `position`.
static void hoistAllocas(RewriterBase &rewriter, scf::ParallelOp loop,
                         Operation *position) {
  loop.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<memref::AllocaOp>(op) && op->getNumOperands() == 0) {
      rewriter.moveOpBefore(op, position);
      return WalkResult::skip();
    }
    return isa<omp::ParallelOp>(op) ? WalkResult::skip()
                                    : WalkResult::advance();
  });
}

/// Moves the pure ops that lead to `value` in front of `position`, as far as
/// they do not depend on the iteration of `loop`. Returns whether that is all.
static bool hoistIfInvariant(RewriterBase &rewriter, scf::ParallelOp loop,
                             Value value, Operation *position) {
  if (loop.isDefinedOutsideOfLoop(value))
    return true;
  Operation *op = value.getDefiningOp();
  if (!op || !isCheapToRepeat(*op) ||
      !llvm::all_of(op->getOperands(), [&](Value operand) {
        return hoistIfInvariant(rewriter, loop, operand, position);
      }))
    return false;
  rewriter.moveOpBefore(op, position);
  return true;
}

/// Gives each thread one block for all the iterations that it runs in `shared`.
static void hoistScratch(RewriterBase &rewriter, scf::ParallelOp loop,
                         omp::WsloopOp shared) {
  for (auto release :
       llvm::to_vector(loop.getBody()->getOps<memref::DeallocOp>())) {
    auto alloc = release.getMemref().getDefiningOp<memref::AllocOp>();
    if (!alloc || alloc->getBlock() != loop.getBody() ||
        !llvm::all_of(alloc->getOperands(), [&](Value size) {
          return hoistIfInvariant(rewriter, loop, size, shared->getParentOp());
        }))
      continue;
    rewriter.moveOpBefore(alloc, shared);
    rewriter.moveOpAfter(release, shared);
  }
}

static void shareLoop(RewriterBase &rewriter, scf::ParallelOp loop,
                      LLVM::LLVMFuncOp getMaxThreads) {
  Location loc = loop.getLoc();
  rewriter.setInsertionPoint(loop);
  Value iterations = countIterations(rewriter, loop);

  // Being nonmonotonic lets each thread start on a contiguous part of its own,
  // and steal from the others when that is done. The region's end is a barrier.
  omp::WsloopOperands sharing;
  sharing.scheduleKind = rewriter.getAttr<omp::ClauseScheduleKindAttr>(
      omp::ClauseScheduleKind::Dynamic);
  sharing.scheduleMod = rewriter.getAttr<omp::ScheduleModifierAttr>(
      omp::ScheduleModifier::nonmonotonic);
  sharing.scheduleChunk =
      buildChunkSize(rewriter, loc, iterations, getMaxThreads);
  sharing.nowait = rewriter.getUnitAttr();

  omp::ParallelOperands forking;
  forking.ifExpr = arith::CmpIOp::create(
      rewriter, loc, arith::CmpIPredicate::ugt, iterations,
      arith::ConstantIndexOp::create(rewriter, loc, 1));

  omp::LoopNestOperands bounds;
  bounds.collapseNumLoops = rewriter.getI64IntegerAttr(loop.getNumLoops());
  bounds.loopLowerBounds = loop.getLowerBound();
  bounds.loopUpperBounds = loop.getUpperBound();
  bounds.loopSteps = loop.getStep();

  auto team = omp::ParallelOp::create(rewriter, loc, forking);
  rewriter.createBlock(&team.getRegion());
  auto shared = omp::WsloopOp::create(rewriter, loc, sharing);
  omp::TerminatorOp::create(rewriter, loc);
  hoistAllocas(rewriter, loop, shared);
  hoistScratch(rewriter, loop, shared);

  rewriter.createBlock(&shared.getRegion());
  auto nest = omp::LoopNestOp::create(rewriter, loc, bounds);
  Operation *terminator = loop.getBody()->getTerminator();
  rewriter.setInsertionPoint(terminator);
  rewriter.replaceOpWithNewOp<omp::YieldOp>(terminator, ValueRange());
  rewriter.inlineRegionBefore(loop.getRegion(), nest.getRegion(),
                              nest.getRegion().end());
  rewriter.eraseOp(loop);
}

namespace {
struct ShareLoopsPass final : weft::impl::ShareLoopsPassBase<ShareLoopsPass> {
  void runOnOperation() override {
    SmallVector<scf::ParallelOp> loops;
    getOperation().walk([&](scf::ParallelOp loop) { loops.push_back(loop); });
    if (loops.empty())
      return markAllAnalysesPreserved();
    for (scf::ParallelOp loop : loops) {
      if (loop.getNumReductions() != 0) {
        emitError(loop.getLoc(), "a parallel loop with a reduction is not "
                                 "supported; use an atomic update");
        return signalPassFailure();
      }
    }

    IRRewriter rewriter(&getContext());
    SymbolTable module(getOperation());
    LLVM::LLVMFuncOp getMaxThreads = weft::declareExternal(
        module, "omp_get_max_threads",
        LLVM::LLVMFunctionType::get(rewriter.getI32Type(), {}));
    if (!getMaxThreads)
      return signalPassFailure();

    // Both steps take inner loops first.
    for (scf::ParallelOp loop : loops)
      joinWithBody(rewriter, loop);
    getOperation().walk([&](scf::ParallelOp loop) {
      shareLoop(rewriter, loop, getMaxThreads);
    });
  }
};
} // namespace
