//===- FinishBodies.cpp - Decisions about whole bodies --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Costs.h"
#include "InnerLoops.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft::autoschedule;

using Style = InnerLoops::Style;
using Topic = Question::Topic;

/// The most ops in a consumer that is unrolled along with a register tile.
static constexpr size_t maxHostOps = 96;
/// On a CPU, guests are on the stack, which is limited.
static constexpr size_t maxGuests = 256;

static double priceIteration(const Plan &plan, const Definition &definition,
                             const InnerLoops &inner) {
  const Body &body = plan[definition];
  LoopCosts costs(definition, inner, plan.machine);
  double loads = 0;
  for (const auto &[source, reads] : body.reads)
    for (const Access &read : reads)
      loads += costs.getLoadCost(read, plan[*source].innermost);
  return costs.getIterationCost(costs.getWorkCost(body.varying, true) *
                                        costs.getStalls(body.varying) +
                                    costs.getWorkCost(body.uniform, false),
                                loads, plan[*definition.stage].innermost);
}

static double priceAtRoot(const Plan &plan, const Definition &definition,
                          const InnerLoops &inner) {
  return LoopCosts(definition, inner, plan.machine)
      .getCost(definition.loops, priceIteration(plan, definition, inner));
}

/// Whether each term has a slice of `read` to itself.
static bool hasSliceForEachTerm(const Definition &update, const Access &read) {
  return llvm::any_of(read.subscripts, [&](const Subscript &subscript) {
    std::optional<unsigned> loop = subscript.getUnitLoop();
    return loop && update.isReduction(*loop);
  });
}

/// A sum is best kept in a register, unless its terms are whole rows: those are
/// then read in order, or computed just in time.
static void chooseReductionOrder(Plan &plan, const Definition &update) {
  Body &body = plan[update];
  InnerLoops &inner = body.inner;
  if (inner.style != Style::Vector || inner.rowLoop || !update.accumulates() ||
      plan.machine.isGpu ||
      llvm::is_contained(inner.unrolled, update.getNumPure()))
    return;

  double rowBytes = 0;
  for (const auto &[source, reads] : body.reads)
    for (const Access &read : reads)
      if (read.dependsOn(inner.vectorLoop) && hasSliceForEachTerm(update, read))
        rowBytes = std::max(rowBytes, update.getLength(inner.vectorLoop) *
                                          source->elementBytes);
  bool hasLongRows = rowBytes > 4 * plan.machine.vectorBytes &&
                     rowBytes * update.countTerms() > plan.machine.firstCache;
  double cost = priceAtRoot(plan, update, inner);
  inner.reducesOutside =
      plan.choices.choose({Topic::ReductionOrder, update.index},
                          {cost, cost * (hasLongRows ? 0.8 : 1.2)});
}

/// A stencil in the cache waits for its loads, which rows side by side share.
static void chooseRows(Plan &plan, const Definition &definition) {
  constexpr double rows = 4, minLength = 256, minSaving = 0.25;
  constexpr size_t maxOps = 48;
  Body &body = plan[definition];
  InnerLoops &inner = body.inner;
  if (!definition.stage->isInLoop || definition.stage->hasUpdates() ||
      plan.machine.isGpu || inner.style != Style::Vector ||
      inner.vectorLoop == 0 || inner.rowLoop || inner.channelLoop ||
      !inner.unrolled.empty() || !inner.phased.empty() ||
      body.varying.numOps > maxOps)
    return;
  unsigned loop = inner.vectorLoop - 1;
  auto isAbove = [&](const Access &upper, const Access &lower) {
    return llvm::equal(upper.subscripts, lower.subscripts,
                       [&](const Subscript &a, const Subscript &b) {
                         return a.slopes == b.slopes &&
                                a.offset.min + a.slopes[loop] == b.offset.min;
                       });
  };
  double loads = 0, shared = 0;
  for (const auto &[source, reads] : body.reads) {
    if (!source->isTensor())
      return;
    loads += double(reads.size());
    for (const Access &read : reads)
      shared += llvm::any_of(reads, [&](const Access &other) {
        return &other != &read && isAbove(other, read);
      });
  }
  if (shared * (rows - 1) / rows < minSaving * loads ||
      definition.getLength(inner.vectorLoop) < minLength ||
      definition.getLength(loop) < 8 * rows)
    return;
  inner.rowLoop = loop;
  inner.factors[loop] = rows;
}

/// Several registers at a time fill those of a narrower type, and hide
/// latencies and the loop's own cost. Too many of a wider type spill.
static void chooseWidth(Plan &plan, const Definition &definition) {
  Body &body = plan[definition];
  // A wider vector of a copy could straddle its blocks.
  if (body.inner.style != Style::Vector || body.inner.rowLoop ||
      plan.machine.isGpu || definition.stage->blockedDimension)
    return;
  unsigned loop = body.inner.vectorLoop;
  double lanes = body.inner.getLanes();
  SmallVector<InnerLoops, 5> options;
  SmallVector<double> costs;
  for (double times : {1.0, 2.0, 4.0, 0.5, 0.25}) {
    if (times > 1 ? lanes * times > std::min(definition.getLength(loop), 128.0)
                  : times < 1 && (lanes * times < 8 || std::fmod(lanes, 4)))
      continue;
    InnerLoops &other = options.emplace_back(body.inner);
    other.factors[loop] *= times;
    // More code, and longer edges and tails.
    costs.push_back(priceAtRoot(plan, definition, other) *
                    (1 + std::max(times - 1, 0.0) * 0.06));
  }
  body.inner = options[plan.choices.choose(
      {Topic::VectorWidth, definition.index}, costs)];
}

/// Whether each thread of a GPU can hold some sums of `update`.
static bool fitsThreads(const Plan &plan, const Definition &update) {
  const Stage &stage = *update.stage;
  return plan.machine.isGpu && update.accumulates() && !update.prints &&
         llvm::all_of(llvm::seq(stage.getRank()), [&](unsigned dimension) {
           return update.findLoop(dimension) ||
                  (stage.staticDimensions.contains(dimension) &&
                   stage.region[dimension].getLength() == 1);
         });
}

/// The reader in whose loops the tiles of `stage` can stay in registers: the
/// only one, if it reads each point at its own coordinates.
static const Definition *findHost(const Plan &plan, const Stage &stage) {
  if (stage.definitions.size() != 2 || stage.isRealized ||
      stage.constraint != Stage::Constraint::None ||
      plan[stage].readers.size() != 1)
    return nullptr;
  const Definition &update = *stage.definitions.back();
  const InnerLoops &tile = plan[update].inner;
  const Definition &host = *plan[stage].readers.front();
  const Body &body = plan[host];
  if ((tile.style != Style::RegisterTile && !fitsThreads(plan, update)) ||
      !host.hasPlainBounds || (plan.machine.isGpu && host.stage->isParameter) ||
      !update.hasPlainBounds || host.stage->hasUpdates() ||
      host.stage->constraint != Stage::Constraint::None || body.guest ||
      host.getNumLoops() != stage.getRank() || host.stage->isPacked() ||
      host.stage->isConstant != stage.isConstant ||
      plan[*host.stage].innermost != plan[stage].innermost ||
      !body.inner.unrolled.empty() || !body.inner.phased.empty() ||
      body.varying.numOps > maxHostOps ||
      plan[*stage.definitions.front()].varying.numOps > maxHostOps)
    return nullptr;

  // Operands of a longer sum would leave the cache between two tiles.
  if (!plan.machine.isGpu &&
      update.countTerms() * tile.getLanes() * stage.elementBytes >
          plan.machine.secondCache * (hasPackedOperand(update) ? 1 : 0.5))
    return nullptr;

  ArrayRef<Access> reads = body.reads.find(&stage)->second;
  for (auto [dimension, subscript] : llvm::enumerate(reads.front().subscripts))
    if (subscript.getUnitLoop() != dimension)
      return nullptr;
  return reads.size() == 1 ? &host : nullptr;
}

/// Gives `definition`, which is pure, the vectors and rows of `update`.
static void adoptTile(Plan &plan, const Definition &definition,
                      const Definition &update) {
  const InnerLoops &tile = plan[update].inner;
  if (!tile.hasVectors() || tile.style == Style::PartialLanes)
    return;
  InnerLoops &inner = plan[definition].inner = InnerLoops();
  inner.style = plan[update].split ? Style::Vector : tile.style;
  inner.vectorLoop = update.pureDimensions[tile.vectorLoop];
  inner.factors.assign(definition.getNumLoops(), 1);
  inner.factors[inner.vectorLoop] = tile.getLanes();
  if (inner.style != Style::RegisterTile)
    return;
  inner.rowLoop = update.pureDimensions[*tile.rowLoop];
  inner.factors[*inner.rowLoop] = tile.getRows();
}

void weft::autoschedule::finishBodies(Plan &plan) {
  size_t numGuests = 0;
  for (const Stage *stage : plan.pipeline.order) {
    Placement &placement = plan[*stage];
    if (placement.kind == Placement::Kind::Inlined)
      continue;
    for (const Definition *definition : stage->definitions) {
      chooseReductionOrder(plan, *definition);
      chooseRows(plan, *definition);
      chooseWidth(plan, *definition);
      if (plan.machine.isGpu && definition->isUpdate)
        chooseSplit(plan, *definition);
    }
    const Definition *host = findHost(plan, *stage);
    if (!host || (numGuests++ >= maxGuests && !plan.machine.isGpu))
      continue;
    placement.kind = Placement::Kind::Guest;
    placement.host = host;
    plan[*host].guest = stage;
    adoptTile(plan, *host, *stage->definitions.back());
    adoptTile(plan, *stage->definitions.front(), *stage->definitions.back());
  }

  for (const Definition &definition : plan.pipeline.definitions)
    if (plan[*definition.stage].kind != Placement::Kind::Inlined)
      plan[definition].cost =
          priceIteration(plan, definition, plan[definition].inner);
}
