//===- NormalizeLoops.cpp - Bring loops into two forms --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Decomposer.h"

#include "Transforms/Graph/ForLoops.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::weft;

/// Each loop around a test may double it.
constexpr unsigned maxNesting = 12;

bool weft::isScalarLoop(Operation *loop) {
  return !loop->walk([](Operation *op) {
                bool fits =
                    llvm::none_of(op->getResultTypes(),
                                  llvm::IsaPred<TensorType>) &&
                    (op->getNumRegions() != 0 || isMemoryEffectFree(op));
                return WalkResult(success(fits));
              })
              .wasInterrupted() &&
         llvm::none_of(loop->getOperandTypes(), llvm::IsaPred<TensorType>);
}

static LogicalResult serialize(scf::ForallOp loop) {
  for (Operation &op : loop.getTerminator().getYieldingOps())
    if (!isa<tensor::ParallelInsertSliceOp>(op))
      return refuse(&op);
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  auto body = [&](OpBuilder &inside, Location, ValueRange point,
                  ValueRange outputs) {
    IRMapping mapping;
    mapping.map(loop.getInductionVars(), point);
    mapping.map(loop.getRegionIterArgs(), outputs);
    for (Operation &op : loop.getBody()->without_terminator())
      inside.clone(op, mapping);
    for (Operation &op : loop.getTerminator().getYieldingOps()) {
      auto copy =
          cast<tensor::ParallelInsertSliceOp>(inside.clone(op, mapping));
      mapping.map(cast<tensor::ParallelInsertSliceOp>(op).getDest(),
                  tensor::InsertSliceOp::create(
                      inside, op.getLoc(), copy.getSource(), copy.getDest(),
                      copy.getMixedOffsets(), copy.getMixedSizes(),
                      copy.getMixedStrides()));
      copy.erase();
    }
    return llvm::map_to_vector(loop.getRegionIterArgs(), [&](Value output) {
      return mapping.lookup(output);
    });
  };
  SmallVector<Value> lower = loop.getLowerBound(builder),
                     upper = loop.getUpperBound(builder),
                     steps = loop.getStep(builder);
  loop.replaceAllUsesWith(scf::buildLoopNest(builder, loop.getLoc(), lower,
                                             upper, steps, loop.getOutputs(),
                                             body)
                              .results);
  loop.erase();
  return success();
}

/// Moves what the test computes to the start and to the end of the body, so
/// that the loop carries just what it gives.
static void rotate(scf::WhileOp loop) {
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  auto test = [&](ValueRange carried) {
    IRMapping mapping;
    mapping.map(loop.getBeforeArguments(), carried);
    for (Operation &op : loop.getBeforeBody()->without_terminator())
      builder.clone(op, mapping);
    return llvm::map_to_vector(
        loop.getConditionOp()->getOperands(),
        [&](Value value) { return mapping.lookupOrDefault(value); });
  };
  SmallVector<Value> starts = test(loop.getInits());
  auto rotated = scf::WhileOp::create(builder, ValueRange(starts).getTypes(),
                                      starts, nullptr, nullptr);
  rotated->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
  builder.setInsertionPointToEnd(rotated.getBeforeBody());
  scf::ConditionOp::create(builder, rotated.getBeforeArguments().front(),
                           rotated.getBeforeArguments());
  IRRewriter rewriter(builder);
  rewriter.mergeBlocks(loop.getAfterBody(), rotated.getAfterBody(),
                       rotated.getAfterArguments().drop_front());
  scf::YieldOp yield = rotated.getYieldOp();
  builder.setInsertionPoint(yield);
  yield->setOperands(test(yield.getOperands()));
  rewriter.replaceOp(loop, rotated.getResults().drop_front());
}

LogicalResult weft::normalizeLoops(graph::ComputeOp compute) {
  WalkResult walk = compute.walk(
      [](scf::ForallOp loop) { return WalkResult(serialize(loop)); });
  if (walk.wasInterrupted())
    return failure();
  walk = compute.walk([&](Operation *op) -> WalkResult {
    if (!isa<scf::ForOp, scf::WhileOp>(op) || isScalarLoop(op))
      return WalkResult::advance();
    unsigned nesting = 0;
    for (Operation *around = op; around != compute;
         around = around->getParentOp())
      nesting += isa<scf::WhileOp>(around);
    if (nesting > maxNesting)
      return refuse(op) << ": 'scf.while' on tensors may lie " << maxNesting
                        << " deep";
    if (auto counted = dyn_cast<scf::ForOp>(op))
      countFromZero(counted);
    else if (auto loop = cast<scf::WhileOp>(op); !llvm::equal(
                 loop.getConditionOp().getArgs(), loop.getBeforeArguments()))
      rotate(loop);
    return WalkResult::advance();
  });
  return failure(walk.wasInterrupted());
}
