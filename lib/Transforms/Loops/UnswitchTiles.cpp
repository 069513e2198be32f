//===- UnswitchTiles.cpp - Partial tiles without guards -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A test for each vector costs a product as much as its arithmetic does, and
// LLVM does not take so many out of a loop.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Loops/Passes.h"

#include "Transforms/Utils/IndexEmitter.h"
#include "Transforms/Utils/Invariance.h"
#include "Transforms/Utils/WideLoops.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

#include <cmath>
#include <map>
#include <random>

namespace mlir::weft {
#define GEN_PASS_DEF_UNSWITCHTILESPASS
#include "Transforms/Loops/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

using nest::LoopKind;

/// Each costs the time to compile a tile.
constexpr size_t maxShapes = 6;
constexpr size_t maxTileOps = 2000;

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

/// Which of some conditions hold.
using Shape = std::vector<bool>;

namespace {
/// Tries values of the symbols in some conditions.
class Sampler {
public:
  /// Only values count under which all of `facts` hold.
  Sampler(ArrayRef<Expr> conditions, ArrayRef<Expr> facts);

  /// How often each shape came up.
  std::map<Shape, size_t> counts;
  /// Whether no other shape can.
  bool isComplete = true;

private:
  double evaluate(Expr expr);
  std::pair<double, double> getRange(Expr symbol);
  void count();
  void sample(ArrayRef<Expr> symbols);
  void sampleAtRandom(ArrayRef<Expr> symbols);

  ArrayRef<Expr> conditions, facts;
  DenseMap<Expr, double> values;
  size_t stepsLeft = 1 << 20;
  bool hasOpenExtent = false;
};
} // namespace

Sampler::Sampler(ArrayRef<Expr> conditions, ArrayRef<Expr> facts)
    : conditions(conditions), facts(facts) {
  SetVector<Expr> symbols;
  for (Expr expr : llvm::concat<const Expr>(conditions, facts))
    symbols.insert_range(expr.getSymbols());
  for (size_t next = 0; next < symbols.size(); ++next)
    for (Expr end :
         {symbols[next].getBounds().min, symbols[next].getBounds().max})
      if (end)
        symbols.insert_range(end.getSymbols());
  SmallVector<Expr> ordered(symbols.getArrayRef());
  llvm::sort(ordered,
             [](Expr lhs, Expr rhs) { return lhs.getRank() < rhs.getRank(); });
  sample(ordered);
  if (!hasOpenExtent)
    return;
  counts.clear();
  sampleAtRandom(ordered);
}

double Sampler::evaluate(Expr expr) {
  stepsLeft -= stepsLeft > 0;
  auto get = [&](size_t position) {
    return evaluate(expr.getOperands()[position]);
  };
  double value = 0;
  switch (expr.getKind()) {
  case ExprKind::Symbol:
    return values.at(expr);
  case ExprKind::Constant:
  case ExprKind::Sum:
    value = double(expr.getOffset());
    for (auto [atom, coefficient] : expr.getTerms())
      value += double(coefficient) * evaluate(atom);
    break;
  case ExprKind::Min:
  case ExprKind::Max:
    value = get(0);
    for (Expr operand : expr.getOperands().drop_front())
      value = expr.is(ExprKind::Min) ? std::min(value, evaluate(operand))
                                     : std::max(value, evaluate(operand));
    break;
  case ExprKind::FloorDiv:
  case ExprKind::Mod: {
    double dividend = get(0), divisor = std::max(get(1), 1.0);
    value = std::floor(dividend / divisor);
    if (expr.is(ExprKind::Mod))
      value = dividend - value * divisor;
    break;
  }
  case ExprKind::Product:
    value = get(0) * get(1);
    break;
  case ExprKind::Select:
    return get(get(0) >= 0 ? 1 : 2);
  case ExprKind::Overflow:
    value = HUGE_VAL;
    break;
  }
  // Larger numbers might have been rounded.
  constexpr double maxExact = int64_t(1) << 26;
  isComplete &= std::abs(value) <= maxExact;
  return value;
}

/// An end beyond this stands for an extent that only the run knows.
constexpr double maxKnownEnd = 1 << 24;

std::pair<double, double> Sampler::getRange(Expr symbol) {
  Interval bounds = symbol.getBounds();
  return {bounds.min ? evaluate(bounds.min) : -HUGE_VAL,
          bounds.max ? evaluate(bounds.max) : HUGE_VAL};
}

void Sampler::count() {
  if (llvm::any_of(facts, [&](Expr fact) { return evaluate(fact) < 0; }))
    return;
  Shape shape;
  for (Expr condition : conditions)
    shape.push_back(evaluate(condition) >= 0);
  ++counts[shape];
}

/// There are too many combinations to try in order. What has no lower bound is
/// often the number of a task, and so is 0 half of the time.
void Sampler::sampleAtRandom(ArrayRef<Expr> symbols) {
  constexpr int numSamples = 2000;
  constexpr double longest = 4096;
  std::minstd_rand random; // NOLINT(bugprone-random-generator-seed)
  auto draw = [&](Expr symbol) {
    auto [first, last] = getRange(symbol);
    double share = double(random()) / (double(std::minstd_rand::max()) + 1);
    if (last - first < maxKnownEnd)
      values[symbol] = first + std::floor(share * (last - first + 1));
    else if (first < -maxKnownEnd)
      values[symbol] =
          std::min(last, std::floor(std::pow(longest, 2 * share - 1)));
    else
      values[symbol] = first + std::floor(std::pow(longest, share)) - 1;
    return first <= last;
  };
  for (int sample = 0; sample < numSamples; ++sample)
    if (llvm::all_of(symbols, draw))
      count();
}

void Sampler::sample(ArrayRef<Expr> symbols) {
  if (stepsLeft == 0) {
    isComplete = false;
    return;
  }
  --stepsLeft;
  if (symbols.empty())
    return count();

  // Tails are at the end of a loop.
  constexpr double maxCount = 1024, someCount = 48;
  auto [first, last] = getRange(symbols.front());
  if (!(last - first < maxCount)) {
    isComplete = false;
    hasOpenExtent |= !(last < maxKnownEnd);
    first = last - someCount;
  }
  if (hasOpenExtent)
    return;
  for (int step = 0; step <= last - first && (stepsLeft > 0 || isComplete);
       ++step) {
    values[symbols.front()] = first + step;
    sample(symbols.drop_front());
  }
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

namespace {
/// A guard, or the condition that a vector loop has all its lanes.
struct Test {
  Operation *op;
  Expr condition;
  int64_t lanes = 0;
};

class Unswitcher {
public:
  /// Takes the innermost serial loop around a tile.
  void unswitch(nest::ForOp loop);

  IndexEmitter indices;

private:
  SmallVector<Test> findTests(nest::ForOp loop);
  SmallVector<Expr> findFacts(nest::ForOp loop);
};
} // namespace

/// Returns nothing unless `loop` only updates a tile, whose shape it keeps.
SmallVector<Test> Unswitcher::findTests(nest::ForOp loop) {
  SmallVector<Test> tests;
  Expr variable = indices.read(loop.getVariable());
  size_t numOps = 0, numStores = 0;
  auto visit = [&](Operation *op) {
    if (auto branch = dyn_cast<scf::IfOp>(op)) {
      tests.push_back({op, indices.readCondition(branch.getCondition())});
      return !branch.elseBlock() && tests.back().condition;
    }
    if (auto lanes = dyn_cast<nest::ForOp>(op)) {
      std::optional<int64_t> full = getMaxExtent(lanes, indices);
      if (lanes.getKind() != LoopKind::Vector || full.value_or(0) < 1)
        return false;
      Expr extent =
          indices.read(lanes.getUpper()) - indices.read(lanes.getLower());
      tests.push_back({op, extent - *full, *full});
      return true;
    }
    auto store = dyn_cast<memref::StoreOp>(op);
    numStores += bool(store);
    return !store ||
           llvm::none_of(indices.read(store.getIndices()),
                         [&](Expr index) { return index.dependsOn(variable); });
  };
  WalkResult walk = loop.getBody()->walk([&](Operation *op) {
    return ++numOps <= maxTileOps && visit(op) ? WalkResult::advance()
                                               : WalkResult::interrupt();
  });
  if (walk.wasInterrupted() || numStores == 0)
    return {};
  llvm::erase_if(tests, [&](const Test &test) {
    return holds(test.condition) || test.condition.getSize() > maxVaryingSize ||
           variesWithin(loop, test.condition);
  });
  return tests;
}

/// What holds wherever the body of `loop` runs.
SmallVector<Expr> Unswitcher::findFacts(nest::ForOp loop) {
  SmallVector<Expr> facts;
  for (Operation *op = &loop.getBody()->front(); !isa<nest::KernelOp>(op);
       op = op->getParentOp()) {
    Expr fact;
    if (auto outer = dyn_cast<nest::ForOp>(op->getParentOp()))
      fact =
          indices.read(outer.getUpper()) - indices.read(outer.getLower()) - 1;
    if (auto branch = dyn_cast<scf::IfOp>(op->getParentOp())) {
      fact = indices.readCondition(branch.getCondition());
      if (fact && op->getBlock() == branch.elseBlock())
        fact = negate(fact);
    }
    if (fact && fact.getSize() <= maxVaryingSize && !holds(fact))
      facts.push_back(fact);
  }
  return facts;
}

/// Rewrites the copy of the op that `test` is about.
static void settle(const Test &test, bool holds, Operation *copy,
                   RewriterBase &rewriter) {
  if (auto branch = dyn_cast<scf::IfOp>(copy)) {
    if (holds) {
      rewriter.eraseOp(branch.thenYield());
      rewriter.inlineBlockBefore(branch.thenBlock(), branch);
    }
    return rewriter.eraseOp(branch);
  }
  auto lanes = cast<nest::ForOp>(copy);
  if (!holds)
    return;
  rewriter.setInsertionPoint(lanes);
  lanes.getUpperMutable().assign(affine::AffineApplyOp::create(
      rewriter, lanes.getLoc(), rewriter.getAffineDimExpr(0) + test.lanes,
      lanes.getLower()));
}

void Unswitcher::unswitch(nest::ForOp loop) {
  SmallVector<Test> tests = findTests(loop);
  if (tests.empty())
    return;
  SmallVector<Expr> facts = findFacts(loop);
  // The other reduction loops go along, so that the sums stay where they are.
  while (auto outer = dyn_cast<nest::ForOp>(loop->getParentOp())) {
    if (outer.getKind() != LoopKind::Serial ||
        llvm::any_of(tests,
                     [&](const Test &test) {
                       return variesWithin(outer, test.condition);
                     }) ||
        llvm::any_of(*outer.getBody(), [&](Operation &op) {
          return &op != loop &&
                 (op.getNumRegions() || !isMemoryEffectFree(&op));
        }))
      break;
    loop = outer;
  }

  SetVector<Expr> conditions;
  for (const Test &test : tests)
    conditions.insert(test.condition);
  Sampler sampler(conditions.getArrayRef(), facts);
  SmallVector<std::pair<Shape, size_t>, 0> shapes(sampler.counts.begin(),
                                                  sampler.counts.end());
  llvm::sort(shapes, [](const auto &lhs, const auto &rhs) {
    return std::tie(lhs.second, lhs.first) > std::tie(rhs.second, rhs.first);
  });
  bool isComplete = sampler.isComplete && shapes.size() <= maxShapes;
  if (shapes.empty())
    return;

  IRRewriter rewriter(loop);
  Location loc = loop.getLoc();
  indices.forgetValues();
  for (const auto &[shape, count] : ArrayRef(shapes).take_front(maxShapes)) {
    DenseMap<Expr, bool> answers;
    Expr applies = indices.getContext().getTrue();
    for (auto [condition, holds] : llvm::zip_equal(conditions, shape)) {
      answers[condition] = holds;
      applies = both(applies, holds ? condition : negate(condition));
    }
    rewriter.setInsertionPoint(loop);
    if (!isComplete || &shape != &shapes.back().first) {
      auto branch = scf::IfOp::create(
          rewriter, loc, indices.emitCondition(rewriter, loc, applies),
          /*withElseRegion=*/true);
      loop->moveBefore(branch.elseYield());
      rewriter.setInsertionPoint(branch.thenYield());
    }
    IRMapping mapping;
    rewriter.clone(*loop, mapping);
    // Inner ops come first.
    for (const Test &test : tests)
      settle(test, answers.at(test.condition), mapping.lookup(test.op),
             rewriter);
  }
  if (isComplete)
    indices.discard(loop);
}

namespace {
struct UnswitchTilesPass final
    : weft::impl::UnswitchTilesPassBase<UnswitchTilesPass> {
  void runOnOperation() override {
    SetVector<nest::ForOp> loops;
    getOperation().walk([&](nest::ForOp lanes) {
      auto loop = lanes->getParentOfType<nest::ForOp>();
      if (lanes.getKind() == LoopKind::Vector && loop &&
          loop.getKind() == LoopKind::Serial &&
          llvm::none_of(nest::getEnclosingLoops(loop), isWide))
        loops.insert(loop);
    });
    Unswitcher unswitcher;
    for (nest::ForOp loop : loops)
      unswitcher.unswitch(loop);
    if (failed(unswitcher.indices.finish(getOperation())))
      signalPassFailure();
  }
};
} // namespace
