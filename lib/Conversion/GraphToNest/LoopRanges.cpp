//===- LoopRanges.cpp - From splits and fusions to loop bounds ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "LoopRanges.h"

using namespace mlir;
using namespace mlir::weft;

LoopRanges::LoopRanges(const LoopPlan &plan, const Box &space) {
  ExprContext &context = space.condition.getContext();
  Expr zero = context.getConstant(0);

  SmallVector<Expr> extents(plan.getVariables().size(), zero + 1);
  for (auto [extent, range] : llvm::zip(extents, space.dims))
    extent = range.getExtent();
  for (LoopPlan::Step step : plan.getSteps()) {
    if (step.isSplit()) {
      extents[step.outer] = ceilDiv(extents[step.whole], step.factor);
      extents[step.inner] = context.getConstant(step.factor);
    } else {
      extents[step.whole] =
          max(extents[step.outer], 0) * max(extents[step.inner], 0);
    }
  }

  // Each variable's distance from its start, from the loops back to the
  // definition's own variables.
  SmallVector<Expr> values(extents.size());
  for (const LoopPlan::Loop &loop : plan.getLoops()) {
    values[loop.variable] = offsets.emplace_back(
        context.createSymbol({}, {zero, extents[loop.variable] - 1}));
    starts.push_back(loop.variable < space.dims.size()
                         ? space.dims[loop.variable].min
                         : zero);
  }
  for (LoopPlan::Step step : llvm::reverse(plan.getSteps())) {
    if (!step.isSplit()) {
      Expr divisor = max(extents[step.inner], 1);
      values[step.outer] = floorDiv(values[step.whole], divisor);
      values[step.inner] = mod(values[step.whole], divisor);
      continue;
    }
    Expr extent = extents[step.whole], base = values[step.outer] * step.factor;
    if (step.tail == schedule::Tail::Shift) {
      // Only a region that is smaller than one tile still needs a guard.
      constraints.push_back(extent - 1 - values[step.inner]);
      base = min(base, max(extent - step.factor, 0));
    } else {
      constraints.push_back(extent - 1 - base - values[step.inner]);
    }
    values[step.whole] = base + values[step.inner];
  }
  for (auto [range, value] : llvm::zip(space.dims, values))
    coordinates.push_back(range.min + value);
}

SmallVector<Expr> LoopRanges::project(Expr constraint) const {
  ArrayRef<Expr> later = ArrayRef(offsets).drop_front(variables.size() + 1);
  Expr atBest = getRange(constraint, [&](Expr symbol) {
                  return llvm::is_contained(later, symbol)
                             ? std::optional(symbol.getBounds())
                             : std::nullopt;
                }).max;
  return distribute(atBest, ExprKind::Min);
}

/// If `condition` is `limit - c * offset` with `c > 0`, the largest offset for
/// which it holds.
static Expr solveForLast(Expr condition, Expr offset) {
  for (auto [atom, coefficient] : condition.getTerms())
    if (Expr limit = condition - atom * coefficient;
        atom == offset && coefficient < 0 && !limit.dependsOn(offset))
      return floorDiv(limit, -coefficient);
  return {};
}

Interval LoopRanges::getNextRange() const {
  Expr offset = offsets[variables.size()], start = starts[variables.size()];
  Expr last = offset.getBounds().max;
  for (Expr constraint : constraints)
    if (constraint.dependsOn(offset))
      for (Expr part : project(constraint))
        if (Expr limit = solveForLast(part, offset))
          last = min(last, limit);
  return {start, start + last};
}

Expr LoopRanges::enter(Expr variable) {
  Expr offset = offsets[variables.size()];
  Expr distance = variable - starts[variables.size()];
  ArrayRef<Expr> later = ArrayRef(offsets).drop_front(variables.size() + 1);

  Expr guard = variable.getContext().getTrue();
  for (Expr &constraint : constraints) {
    // A constraint on no loop at all is settled with the first.
    if (!constraint.dependsOn(offset) && !variables.empty())
      continue;
    Expr substituted = substitute(constraint, offset, distance);
    if (llvm::none_of(later,
                      [&](Expr other) { return substituted.dependsOn(other); }))
      guard = both(guard, substituted);
    constraint = substituted;
  }
  for (Expr &coordinate : coordinates)
    coordinate = substitute(coordinate, offset, distance);
  variables.push_back(variable);
  return guard;
}

Box LoopRanges::getRemainingBox(ExprContext &context) const {
  LoopRanges inner = *this;
  Box point = {{}, context.getTrue()};
  while (inner.variables.size() < offsets.size())
    point.condition =
        both(point.condition,
             inner.enter(context.createSymbol({}, inner.getNextRange())));
  for (Expr coordinate : inner.coordinates)
    point.dims.push_back({coordinate, coordinate});
  ArrayRef<Expr> symbols = inner.getVariables().drop_front(variables.size());
  return getRange(point, [&](Expr symbol) {
    return llvm::is_contained(symbols, symbol)
               ? std::optional(symbol.getBounds())
               : std::nullopt;
  });
}
