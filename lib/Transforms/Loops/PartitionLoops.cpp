//===- PartitionLoops.cpp - Splitting off a loop's steady state -----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for i = 0 to ceil(n / 8)          for i = 0 to 1: the same body
//     vector j = 0 to                 for i = 1 to n / 8:
//         min(8, n - 8 * i)     =>      vector j = 0 to 8
//       a[max(8 * i + j - 1, 0)]          a[8 * i + j - 1]
//                                     for i = n / 8 to ...: the same body
//
// This pass only chooses the ranges, so no choice can change a result.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Loops/Passes.h"

#include "Dialect/Graph/Nodes.h"
#include "Transforms/Utils/IndexEmitter.h"
#include "Transforms/Utils/WideLoops.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::weft {
#define GEN_PASS_DEF_PARTITIONLOOPSPASS
#include "Transforms/Loops/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

using nest::LoopKind;

/// The threads of a GPU block count as lanes.
static bool hasLanes(nest::ForOp loop) {
  return loop.getKind() == LoopKind::Vector ||
         loop.getKind() == LoopKind::Threads;
}

/// Whether `loop` only runs over a small tile, and so has no steady state to
/// speak of.
static bool isShort(nest::ForOp loop, IndexReader &indices) {
  constexpr int64_t maxShortExtent = 8;
  Expr extent = indices.read(loop.getVariable()).getBounds().getExtent();
  return holds(-extent + maxShortExtent);
}

/// Whether `expr` has a value that an op computes within `loop`.
static bool hasUnknownFrom(nest::ForOp loop, Expr expr) {
  return llvm::any_of(expr.getSymbols(), [&](Expr symbol) {
    Operation *op = symbol.getValue().getDefiningOp();
    return op && loop->isAncestor(op);
  });
}

/// The loop of which `symbol` is the variable, if any.
static nest::ForOp getLoopOf(Expr symbol) {
  auto variable = dyn_cast<BlockArgument>(symbol.getValue());
  return variable ? dyn_cast<nest::ForOp>(variable.getOwner()->getParentOp())
                  : nullptr;
}

/// Whether `condition` is about a long loop, such as one over the rows of a
/// pad.
static bool failsSeldom(Expr condition) {
  constexpr int64_t maxFewRows = 32;
  return llvm::any_of(condition.getSymbols(), [](Expr symbol) {
    return getLoopOf(symbol) &&
           !holds(-symbol.getBounds().getExtent() + maxFewRows);
  });
}

static bool variesByLane(Expr expr) {
  return llvm::any_of(expr.getSymbols(), [](Expr symbol) {
    nest::ForOp loop = getLoopOf(symbol);
    return loop && hasLanes(loop);
  });
}

/// Adds conditions, each linear in `variable`, that together imply `condition`.
/// The divisors that were cleared so far have multiplied it by `scale`.
static bool linearize(Expr condition, Expr variable, SmallVector<Expr> &parts,
                      int64_t scale = 1) {
  // This many times a coordinate cannot overflow.
  constexpr int64_t maxScale = (int64_t(1) << 60) / maxTensorExtent;
  if (condition.is(ExprKind::Overflow))
    return false;
  for (auto [atom, coefficient] : condition.getTerms()) {
    if (atom == variable || !atom.dependsOn(variable))
      continue;
    ArrayRef<Expr> operands = atom.getOperands();
    Expr rest = condition - atom * coefficient;
    if (atom.is(ExprKind::FloorDiv) && operands[1].getConstant()) {
      int64_t divisor = operands[1].getOffset();
      if (divisor > maxScale / scale)
        return false;
      // For a coefficient of 1 or -1 this loses nothing.
      Expr slack = rest.getContext().getConstant(
          coefficient > 0     ? (1 - coefficient) * (divisor - 1)
          : coefficient == -1 ? divisor - 1
                              : 0);
      return linearize(rest * divisor + operands[0] * coefficient + slack,
                       variable, parts, scale * divisor);
    }
    if (!atom.is(ExprKind::Min) && !atom.is(ExprKind::Max))
      return false;
    auto linearizeCase = [&, factor = coefficient](Expr operand) {
      return linearize(rest + operand * factor, variable, parts, scale);
    };
    if (atom.is(ExprKind::Min) == (coefficient > 0))
      return llvm::all_of(operands, linearizeCase);
    // One case is enough, and the one that moves is the steady state's.
    return linearizeCase(*llvm::find_if(
        operands, [&](Expr operand) { return operand.dependsOn(variable); }));
  }
  parts.push_back(condition);
  return parts.size() <= 16 && !holds(negate(condition));
}

namespace {
class Partitioner {
public:
  void partitionWithin(Block &block);

  IndexEmitter indices;

private:
  void findWishes(nest::ForOp loop);
  void wishUnclamped(nest::ForOp loop, Operation *access,
                     ValueRange subscripts);
  void wish(nest::ForOp loop, Operation *source, Expr condition,
            bool mayBeInvariant);
  Block *splitRange(nest::ForOp loop);
  Block *splitBody(nest::ForOp loop);

  /// What the steady state of the current loop should satisfy.
  SetVector<Expr> wishes;
};
} // namespace

/// Records `condition` if `loop` is the one to settle it: the innermost loop
/// that it depends on, other than vector, unrolled and short ones.
void Partitioner::wish(nest::ForOp loop, Operation *source, Expr condition,
                       bool mayBeInvariant) {
  Expr variable = indices.read(loop.getVariable());
  bool isElsewhere = false;
  condition =
      getRange(condition, [&](Expr symbol) -> std::optional<Interval> {
        Operation *owner = symbol.getValue().getParentBlock()->getParentOp();
        if (symbol == variable || !loop->isAncestor(owner))
          return std::nullopt;
        nest::ForOp inner = getLoopOf(symbol);
        Interval range = symbol.getBounds();
        if (!inner || !isWide(inner))
          isElsewhere |=
              !inner || !isShort(inner, indices) || isShort(loop, indices);
        // In the steady state, a wide loop is full, and so is one that only the
        // end of this loop cuts short.
        if (inner && (isWide(inner) ||
                      (!isElsewhere && range.getExtent().dependsOn(variable))))
          if (auto full = getMaxExtent(inner, indices))
            range.max = range.min + (*full - 1);
        return range;
      }).min;
  if (isElsewhere || !condition || holds(condition))
    return;
  if (!condition.dependsOn(variable) &&
      (!mayBeInvariant ||
       !llvm::all_of(nest::getEnclosingLoops(source, loop.getBody()), isWide)))
    return;
  SmallVector<Expr> parts;
  if (linearize(condition, variable, parts))
    for (Expr part : parts)
      if (!holds(part))
        wishes.insert(part);
}

/// Wishes that each clamp lets through its operand that varies by lane, and
/// that each selection takes a side that the algebra knows.
void Partitioner::wishUnclamped(nest::ForOp loop, Operation *access,
                                ValueRange subscripts) {
  for (Expr subscript : indices.read(subscripts)) {
    rewrite(subscript, [&](Expr, Expr part) {
      if (part.is(ExprKind::Select)) {
        ArrayRef<Expr> operands = part.getOperands();
        bool takesFirst = hasUnknownFrom(loop, operands[2]);
        if (takesFirst == hasUnknownFrom(loop, operands[1]) ||
            !variesByLane(operands[0]))
          return part;
        wish(loop, access, takesFirst ? operands[0] : negate(operands[0]),
             false);
        return operands[takesFirst ? 1 : 2];
      }
      bool isMin = part.is(ExprKind::Min);
      if (!isMin && !part.is(ExprKind::Max))
        return part;
      SmallVector<Expr> varying =
          llvm::filter_to_vector(part.getOperands(), variesByLane);
      // A shifted tail clamps the start of all lanes: it is the operand that
      // does not move with the loop.
      if (varying.empty() && variesByLane(subscript) &&
          llvm::all_of(nest::getEnclosingLoops(access, loop.getBody()), isWide))
        varying.assign(part.getOperands().begin(), part.getOperands().end());
      if (varying.size() > 1)
        llvm::erase_if(varying, [&](Expr operand) {
          return !operand.dependsOn(indices.read(loop.getVariable()));
        });
      if (varying.size() != 1)
        return part;
      for (Expr other : part.getOperands())
        wish(loop, access, isMin ? other - varying[0] : varying[0] - other,
             false);
      return varying[0];
    });
  }
}

void Partitioner::findWishes(nest::ForOp loop) {
  wishes.clear();
  // A guard matters around or inside a wide loop, with no other loop involved.
  auto isInnermostGuard = [&](scf::IfOp branch) {
    SmallVector<nest::ForOp> loops =
        nest::getEnclosingLoops(branch, loop.getBody());
    branch.walk([&](nest::ForOp inner) { loops.push_back(inner); });
    return !loops.empty() && llvm::all_of(loops, isWide);
  };
  loop.getBody()->walk([&](Operation *op) {
    if (auto inner = dyn_cast<nest::ForOp>(op); inner && isWide(inner)) {
      Expr extent = indices.read(inner.getVariable()).getBounds().getExtent();
      if (std::optional<int64_t> full = getMaxExtent(inner, indices))
        wish(loop, op, extent - *full, /*mayBeInvariant=*/true);
    } else if (auto load = dyn_cast<memref::LoadOp>(op)) {
      wishUnclamped(loop, op, load.getIndices());
    } else if (op->hasAttr(graph::likelyAttrName)) {
      if (Expr condition = indices.readCondition(op->getOperand(0)))
        for (Expr part : distribute(condition, ExprKind::Min))
          if (variesByLane(part))
            wish(loop, op, part, /*mayBeInvariant=*/false);
    } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
      Expr condition = indices.readCondition(branch.getCondition());
      if (condition && (variesByLane(condition) || isInnermostGuard(branch)))
        for (Expr part : distribute(condition, ExprKind::Min))
          wish(loop, op, part,
               branch.getNumResults() != 0 && failsSeldom(part));
    }
  });
}

/// Returns the body of the steady state.
Block *Partitioner::splitRange(nest::ForOp loop) {
  Expr variable = indices.read(loop.getVariable());
  Expr lower = indices.read(loop.getLower()),
       upper = indices.read(loop.getUpper());
  Expr start = lower, end = upper, applies = indices.getContext().getTrue();
  for (Expr condition : wishes) {
    Expr rest = substitute(condition, variable, indices.getConstant(0));
    int64_t slope = 0;
    for (auto [atom, coefficient] : condition.getTerms())
      slope += atom == variable ? coefficient : 0;
    if (slope > 0)
      start = max(start, ceilDiv(-rest, slope));
    else if (slope < 0)
      end = min(end, floorDiv(rest, -slope) + 1);
    else
      applies = both(applies, condition);
  }
  if (isAtMost(end, start))
    return nullptr;

  // Everything is emitted before the first copy, so that all three can use it.
  OpBuilder builder(loop);
  Location loc = loop.getLoc();
  Expr resume = select(applies, max(start, end), start);
  SmallVector<Value> ends =
      indices.emit(builder, loc, {min(start, upper), start, end, resume});
  Value flag = indices.emitCondition(builder, loc, applies);
  auto copy = [&](Value from, Value to) {
    builder.clone(*loop)->setOperands({from, to});
  };
  if (start != lower)
    copy(loop.getLower(), ends[0]);
  if (!holds(applies)) {
    auto branch = scf::IfOp::create(builder, loc, flag);
    loop->moveBefore(branch.thenYield());
    builder.setInsertionPointAfter(branch);
  } else {
    builder.setInsertionPointAfter(loop);
  }
  if (!isAtMost(upper, resume))
    copy(ends[3], loop.getUpper());
  loop->setOperands({ends[1], ends[2]});
  return loop.getBody();
}

/// Three parallel loops would make the threads meet three times.
Block *Partitioner::splitBody(nest::ForOp loop) {
  Expr isSteady = indices.getContext().getTrue();
  for (Expr condition : wishes)
    isSteady = both(isSteady, condition);
  SmallVector<Operation *> ops =
      llvm::to_vector(llvm::make_pointer_range(*loop.getBody()));

  auto builder = OpBuilder::atBlockBegin(loop.getBody());
  Value flag = indices.emitCondition(builder, loop.getLoc(), isSteady);
  auto branch =
      scf::IfOp::create(builder, loop.getLoc(), flag, /*withElseRegion=*/true);
  builder.setInsertionPoint(branch.elseYield());
  IRMapping mapping;
  for (Operation *op : ops) {
    builder.clone(*op, mapping);
    op->moveBefore(branch.thenYield());
  }
  return branch.thenBlock();
}

void Partitioner::partitionWithin(Block &block) {
  // Beyond this, compile time matters more than a few masks.
  constexpr size_t maxCopiedOps = 10000;
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block))) {
    Block *steady = nullptr;
    if (auto loop = dyn_cast<nest::ForOp>(op); loop && !isWide(loop)) {
      findWishes(loop);
      size_t size = 0;
      loop.walk([&](Operation *) { ++size; });
      if (!wishes.empty() && size <= maxCopiedOps)
        steady =
            isThreaded(loop.getKind()) ? splitBody(loop) : splitRange(loop);
    }
    if (steady) {
      partitionWithin(*steady);
      continue;
    }
    for (Region &region : op->getRegions())
      for (Block &inner : region)
        partitionWithin(inner);
  }
}

namespace {
struct PartitionLoopsPass final
    : weft::impl::PartitionLoopsPassBase<PartitionLoopsPass> {
  using Base::Base;

  void runOnOperation() override {
    Partitioner partitioner;
    partitioner.partitionWithin(getOperation().front());
    if (failed(partitioner.indices.finish(getOperation())))
      signalPassFailure();
  }
};
} // namespace
