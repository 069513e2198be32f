//===- Windows.cpp - Reductions over a static window ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/Windows.h"

#include "Analysis/IndexReader.h"
#include "Analysis/Products.h"
#include "Support/Diagnostics.h"

using namespace mlir;
using namespace mlir::weft;

double Window::countTerms() const {
  double terms = 1;
  for (int64_t width : widths)
    terms *= double(width);
  return terms;
}

double Window::countOps() const {
  graph::UpdateOp op = update;
  return countTerms() * double(op.getBody()->getOperations().size());
}

std::optional<Window> Window::match(graph::UpdateOp update,
                                    const TensorTable &tensors,
                                    StringRef &obstacle) {
  auto refuse = [&](StringRef why) {
    obstacle = why;
    return std::nullopt;
  };
  const graph::Nodes &nodes = tensors.getNodes();
  Operation *stage = nodes.lookup(update.getStageAttr());
  if (nodes.getUpdates(stage).size() != 1)
    return refuse("its stage has other updates");
  if (update.getNumPureVariables() != nodes.getRank(stage) ||
      update.getStore().getCondition())
    return refuse("it must store to each point, without an 'if'");
  if (graph::hasLoops(update))
    return refuse("its body has a loop");

  Window window = {update, {}, {}};
  ThreadDiagnosticHandler silence(update.getContext());
  for (auto [lower, upper] :
       llvm::zip_equal(update.getLowerBounds(), update.getUpperBounds())) {
    std::optional<Interval> range =
        tensors.evaluate(lower, upper, update.getLoc());
    int64_t width = range ? range->getExtent().getConstant().value_or(0) : 0;
    if (width < 1 || width > maxTensorExtent || !range->min.getConstant() ||
        std::abs(range->min.getOffset()) > maxTensorExtent)
      return refuse("its reduction loops must be static, and not be empty");
    window.starts.push_back(range->min.getOffset());
    window.widths.push_back(width);
  }
  return window;
}

/// Whether the terms depend on the two variables only through their sum.
static bool occurOnlyAdded(graph::UpdateOp update, Value pure, Value reduced,
                           ExprContext &context) {
  for (Operation *user :
       llvm::concat<Operation *>(llvm::to_vector(pure.getUsers()),
                                 llvm::to_vector(reduced.getUsers()))) {
    auto read = dyn_cast<graph::AtOp>(user);
    if (isa<graph::StoreOp>(user) ||
        (read && read.getSourceAttr() == update.getStageAttr()) ||
        (isa<arith::AddIOp>(user) &&
         llvm::is_contained(user->getOperands(), pure) &&
         llvm::is_contained(user->getOperands(), reduced)))
      continue;
    if (!read)
      return false;
    Expr one = context.createSymbol({}), other = context.createSymbol({});
    SmallVector<Expr> apart, joined;
    for (Value index : read.getIndices()) {
      apart.push_back(index == pure      ? one
                      : index == reduced ? other
                                         : context.createSymbol({}));
      joined.push_back(index == pure      ? one + other
                       : index == reduced ? context.getConstant(0)
                                          : apart.back());
    }
    for (AffineExpr subscript : read.getMap().getResults())
      if (Expr expr = fromAffine(context, subscript, apart);
          !expr || expr.is(ExprKind::Overflow) ||
          expr != fromAffine(context, subscript, joined))
        return false;
  }
  return true;
}

/// Each new level joins this many windows of the level before.
constexpr int64_t radix = 4;
/// What storing a level costs, in loads.
constexpr size_t levelCost = 2;

/// The steps that reduce `width` points with `numLevels` of ever wider windows.
/// Where a term may count twice, the widest ones just overlap.
static SmallVector<Cascade::Step, 0> listSteps(unsigned first, unsigned loop,
                                               int64_t start, int64_t width,
                                               unsigned numLevels,
                                               bool mayOverlap) {
  SmallVector<Cascade::Step, 0> steps(numLevels + 1, {loop, {}});
  int64_t span = 1;
  for (unsigned level : llvm::seq(numLevels)) {
    for (int64_t tap : llvm::seq(radix))
      steps[level].taps.emplace_back(first + level, tap * span);
    span *= radix;
  }
  unsigned source = first + numLevels;
  for (int64_t done = 0; done < width; done += span) {
    for (; !mayOverlap && done + span > width; span /= radix)
      --source;
    steps.back().taps.emplace_back(source,
                                   start + std::min(done, width - span));
  }
  return steps;
}

static double countAccesses(ArrayRef<Cascade::Step> steps) {
  size_t count = 0;
  for (const Cascade::Step &step : steps)
    count += step.taps.size() + levelCost;
  return double(count);
}

double Cascade::countAccesses() const { return ::countAccesses(steps); }

SmallVector<std::string> Cascade::getSuffixes() const {
  return llvm::map_to_vector(llvm::seq(steps.size() + 1), [](size_t number) {
    return "_" + std::to_string(number);
  });
}

std::optional<Cascade> Cascade::match(const Window &window,
                                      const TensorTable &tensors,
                                      StringRef &obstacle) {
  graph::UpdateOp update = window.update;
  UpdateTraits traits(update, tensors);
  if (!traits.isCommutative() || traits.reduction->combiners.size() != 1 ||
      traits.reduction->combiners.front().subtracts) {
    obstacle = "it must be associative and commutative, with one value";
    return std::nullopt;
  }
  if (hasUnusedReads(update)) {
    obstacle = "it has a read whose value it does not use";
    return std::nullopt;
  }
  Cascade cascade = {update, traits.reduction->combiners.front(), {}};
  bool mayOverlap = !isa<arith::AddFOp, arith::AddIOp, arith::MulFOp,
                         arith::MulIOp, arith::XOrIOp>(cascade.combiner.op);

  ValueRange variables = update.getBody()->getArguments();
  auto pureLoops = llvm::seq<unsigned>(update.getNumPureVariables());
  for (auto [position, start, width] :
       llvm::enumerate(window.starts, window.widths)) {
    Value reduced = variables[pureLoops.size() + position];
    auto loop = llvm::find_if(pureLoops, [&](unsigned pure) {
      return occurOnlyAdded(update, variables[pure], reduced,
                            tensors.getContext());
    });
    if (loop == pureLoops.end()) {
      obstacle = "each reduction loop must occur only added to one pure loop, "
                 "and that one only so";
      return std::nullopt;
    }
    // The widest level, or the one before.
    auto deepest = unsigned(llvm::Log2_64(width) / llvm::Log2_64(radix));
    auto list = [&, start = start, width = width](unsigned numLevels) {
      return listSteps(cascade.steps.size(), *loop, start, width, numLevels,
                       mayOverlap);
    };
    SmallVector<Step, 0> steps = list(deepest);
    if (deepest > 0 &&
        ::countAccesses(list(deepest - 1)) <= ::countAccesses(steps))
      steps = list(deepest - 1);
    llvm::append_range(cascade.steps, steps);
  }
  return cascade;
}
