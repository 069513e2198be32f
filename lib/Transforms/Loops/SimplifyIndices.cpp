//===- SimplifyIndices.cpp - Using what loops and branches imply ----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Loops/Passes.h"

#include "Transforms/Utils/IndexEmitter.h"
#include "Transforms/Utils/WideLoops.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::weft {
#define GEN_PASS_DEF_SIMPLIFYINDICESPASS
#include "Transforms/Loops/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
/// Loop ranges are part of the algebra's symbols, so merely reading an index
/// and writing it back uses them. This adds the conditions of branches.
class Simplifier {
public:
  void simplify(Block &block);

  IndexEmitter indices;

private:
  bool follows(Expr condition) const;
  Expr simplify(Expr expr) const;
  Expr simplifyCondition(Expr condition) const;
  void simplifyOperands(Operation *op);
  bool dissolve(scf::IfOp branch);
  bool dissolve(nest::ForOp loop);

  /// What holds here, the innermost last.
  SmallVector<Expr> facts;
};
} // namespace

bool Simplifier::follows(Expr condition) const {
  // Each fact costs a proof, and the innermost ones matter most.
  constexpr size_t maxFacts = 12;
  return holds(condition) ||
         llvm::any_of(ArrayRef(facts).take_back(maxFacts),
                      [&](Expr fact) { return isAtMost(fact, condition); });
}

Expr Simplifier::simplify(Expr expr) const {
  if (facts.empty())
    return expr;
  return rewrite(expr, [&](Expr, Expr part) {
    ArrayRef<Expr> operands = part.getOperands();
    if (part.is(ExprKind::Symbol)) {
      // A specialization may say that it equals a constant.
      for (Expr fact : facts)
        if (Expr value = part - fact;
            value.getConstant() && llvm::is_contained(facts, -fact))
          return value;
    } else if (part.is(ExprKind::Select)) {
      Expr condition = simplifyCondition(operands[0]);
      return select(condition, operands[1], operands[2]);
    } else if (part.is(ExprKind::Min) || part.is(ExprKind::Max)) {
      bool isMin = part.is(ExprKind::Min);
      SmallVector<Expr> kept(operands);
      for (Expr loser : operands)
        if (llvm::any_of(kept, [&](Expr winner) {
              return winner != loser &&
                     follows(isMin ? loser - winner : winner - loser);
            }))
          llvm::erase(kept, loser);
      if (kept.size() == operands.size())
        return part;
      Expr result = kept.front();
      for (Expr other : kept)
        result = isMin ? min(result, other) : max(result, other);
      return result;
    }
    return part;
  });
}

Expr Simplifier::simplifyCondition(Expr condition) const {
  Expr remaining = condition.getContext().getTrue();
  for (Expr part : distribute(condition, ExprKind::Min)) {
    if (follows(negate(part)))
      return condition.getContext().getFalse();
    if (!follows(part))
      remaining = both(remaining, part);
  }
  return remaining;
}

void Simplifier::simplifyOperands(Operation *op) {
  // These are rewritten as part of whatever uses them.
  if (isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(op))
    return;
  for (OpOperand &operand : op->getOpOperands()) {
    Type type = operand.get().getType();
    if (type.isIndex())
      indices.set(operand, simplify(indices.read(operand.get())));
    else if (type.isInteger(1))
      if (Expr condition = indices.readCondition(operand.get()))
        indices.set(operand, simplifyCondition(simplify(condition)));
  }
}

static void moveAfter(Operation *op, Block &body) {
  op->getBlock()->getOperations().splice(std::next(op->getIterator()),
                                         body.getOperations());
}

/// Moves the side that is always taken, if any, behind the branch.
bool Simplifier::dissolve(scf::IfOp branch) {
  Expr condition = indices.readCondition(branch.getCondition());
  if (!condition || (!holds(condition) && !holds(negate(condition))))
    return false;
  if (Block *taken =
          holds(condition) ? branch.thenBlock() : branch.elseBlock()) {
    branch->replaceAllUsesWith(taken->getTerminator()->getOperands());
    taken->getTerminator()->erase();
    moveAfter(branch, *taken);
  }
  return true;
}

/// Likewise for the body of a loop that runs at most once.
bool Simplifier::dissolve(nest::ForOp loop) {
  Expr extent = indices.read(loop.getUpper()) - indices.read(loop.getLower());
  if (follows(-extent))
    return true;
  // On a GPU, the loop says who runs the body.
  if (isOnGpu(loop.getKind()) || !follows(-extent + 1))
    return false;
  // Even where it may not run, its tiles then have constant subscripts.
  bool runs = follows(extent - 1);
  if (runs || loop.getKind() == nest::LoopKind::Serial)
    loop.getVariable().replaceAllUsesWith(loop.getLower());
  if (!runs)
    return false;
  moveAfter(loop, *loop.getBody());
  return true;
}

void Simplifier::simplify(Block &block) {
  for (Operation *op = block.empty() ? nullptr : &block.front(); op;) {
    auto branch = dyn_cast<scf::IfOp>(op);
    auto loop = dyn_cast<nest::ForOp>(op);
    // Later passes need this bound, and do not know the facts that imply it.
    if (loop && isWide(loop))
      loop.setMaxExtent(getMaxExtent(loop, indices));
    simplifyOperands(op);
    if ((branch && dissolve(branch)) || (loop && dissolve(loop))) {
      indices.discard(std::exchange(op, op->getNextNode()));
      continue;
    }
    if (loop) {
      simplify(*loop.getBody());
    } else if (isa<nest::ProduceOp, scf::WhileOp>(op)) {
      for (Region &region : op->getRegions())
        simplify(region.front());
    } else if (branch) {
      size_t numOuterFacts = facts.size();
      if (Expr condition = indices.readCondition(branch.getCondition()))
        llvm::append_range(facts, distribute(condition, ExprKind::Min));
      simplify(*branch.thenBlock());
      facts.truncate(numOuterFacts);
      if (branch.elseBlock())
        simplify(*branch.elseBlock());
    }
    op = op->getNextNode();
  }
}

namespace {
struct SimplifyIndicesPass final
    : weft::impl::SimplifyIndicesPassBase<SimplifyIndicesPass> {
  using Base::Base;

  void runOnOperation() override {
    auto simplify = [](FunctionOpInterface function) {
      Simplifier simplifier;
      simplifier.simplify(function.front());
      return simplifier.indices.finish(function);
    };
    if (failed(nest::forEachFunction(getOperation(), simplify)))
      signalPassFailure();
  }
};
} // namespace
