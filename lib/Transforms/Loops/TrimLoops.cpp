//===- TrimLoops.cpp - Skip iterations that do nothing --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Loops/Passes.h"

#include "Transforms/Utils/IndexEmitter.h"
#include "Transforms/Utils/Invariance.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::weft {
#define GEN_PASS_DEF_TRIMLOOPSPASS
#include "Transforms/Loops/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static bool isLoopVariable(Expr symbol) {
  return isa<BlockArgument>(symbol.getValue()) &&
         isa<nest::ForOp>(symbol.getValue().getParentBlock()->getParentOp());
}

/// Narrows `loop` to where `needs` may hold, as far as it is linear there.
static void trim(nest::ForOp loop, ArrayRef<Expr> needs,
                 IndexEmitter &indices) {
  Expr variable = indices.read(loop.getVariable());
  Expr lower = indices.read(loop.getLower()),
       upper = indices.read(loop.getUpper());
  Expr start = lower, end = upper;
  for (Expr need : needs) {
    int64_t slope = 0;
    for (auto [atom, coefficient] : need.getTerms())
      slope += atom == variable ? coefficient : 0;
    Expr rest = need - variable * slope;
    if (slope == 0 || rest.is(ExprKind::Overflow) || variesWithin(loop, rest))
      continue;
    if (slope > 0)
      start = max(start, ceilDiv(-rest, slope));
    else
      end = min(end, floorDiv(rest, -slope) + 1);
  }
  if (start != lower)
    indices.set(loop.getLowerMutable(), start);
  if (end != upper)
    indices.set(loop.getUpperMutable(), end);
}

/// Returns conditions without which `block` has no effect.
static SmallVector<Expr> trimWithin(Block &block, IndexEmitter &indices) {
  SmallVector<Expr> needs;
  unsigned numEffects = 0;
  for (Operation &op : block) {
    if (op.hasTrait<OpTrait::IsTerminator>() ||
        (op.getNumRegions() == 0 && wouldOpBeTriviallyDead(&op)))
      continue;
    ++numEffects;
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        needs = trimWithin(inner, indices);

    auto branch = dyn_cast<scf::IfOp>(op);
    auto loop = dyn_cast<nest::ForOp>(op);
    if (branch && !branch.elseBlock()) {
      if (Expr condition = indices.readCondition(branch.getCondition()))
        for (Expr part : distribute(condition, ExprKind::Min))
          if (llvm::any_of(part.getSymbols(), isLoopVariable))
            needs.push_back(part);
    } else if (loop) {
      if (loop.getKind() == nest::LoopKind::Serial ||
          loop.getKind() == nest::LoopKind::Parallel)
        trim(loop, needs, indices);
      for (Expr &need : needs)
        need = getRangeWithin(loop, need).max;
      llvm::erase(needs, Expr());
    } else {
      needs.clear();
    }
  }
  if (numEffects != 1)
    needs.clear();
  // An upper bound may be the least of several.
  SmallVector<Expr> parts;
  for (Expr need : needs)
    llvm::copy_if(distribute(need, ExprKind::Min), std::back_inserter(parts),
                  [](Expr part) { return !holds(part); });
  return parts;
}

namespace {
struct TrimLoopsPass final : weft::impl::TrimLoopsPassBase<TrimLoopsPass> {
  void runOnOperation() override {
    IndexEmitter indices;
    trimWithin(getOperation().front(), indices);
    if (failed(indices.finish(getOperation())))
      signalPassFailure();
  }
};
} // namespace
