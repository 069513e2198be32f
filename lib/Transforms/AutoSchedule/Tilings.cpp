//===- Tilings.cpp - The options for outer loops --------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tilings.h"

#include "Costs.h"

#include <cmath>
#include <set>

using namespace mlir;
using namespace mlir::weft::autoschedule;

using Style = InnerLoops::Style;

/// Strips run along one of this many loops, counted from the inside.
static constexpr size_t maxStripLoops = 3;
/// Less work is not worth cutting up, unless its producers are larger.
static constexpr double minTiledCycles = 2000;

static double roundUp(double value, double multiple) {
  return std::ceil(value / multiple) * multiple;
}

std::optional<unsigned>
weft::autoschedule::findSharedReduction(const Definition &anchor,
                                        const Tiling &tiling) {
  for (unsigned loop : llvm::seq(anchor.getNumPure(), anchor.getNumLoops()))
    if (tiling.sizes[loop] < anchor.getLength(loop))
      return loop;
  return std::nullopt;
}

std::optional<unsigned>
weft::autoschedule::findWarpLoop(const Definition &definition,
                                 const InnerLoops &inner) {
  if (inner.hasVectors() && !definition.isReduction(inner.vectorLoop))
    return inner.vectorLoop;
  if (definition.getNumPure() == 0)
    return std::nullopt;
  return definition.getNumPure() - 1;
}

bool weft::autoschedule::unrollsInThreads(const Plan &plan,
                                          const Definition &anchor,
                                          const Tiling &tiling) {
  const Body &body = plan[anchor];
  double numOps = body.countOps(), points = 1 / blockThreads;
  if (body.guest)
    for (const Definition *definition : body.guest->definitions)
      numOps += plan[*definition].countOps();
  for (unsigned loop : llvm::seq(anchor.getNumPure()))
    if (!llvm::is_contained(body.inner.unrolled, loop))
      points *= tiling.sizes[loop];
  return points <= 1 || points * numOps <= maxThreadOps;
}

namespace {
class Lister {
public:
  Lister(const Plan &plan, const Definition &anchor);

  void addAlong(unsigned rowLoop, bool keepsOuterLoops);
  void addWithoutRows();
  void addSharedReductions();
  void addBlocks(const std::optional<Split> &split);

  /// The pure loops that can be cut, apart from the one along the vectors.
  SmallVector<unsigned> outerLoops;
  std::vector<Tiling> tilings;

private:
  void add(Tiling tiling);
  void resize(Tiling &tiling, std::optional<unsigned> loop, double size) const;
  double countTasks(const Tiling &tiling) const;
  void addStrips(const Tiling &base, unsigned rowLoop);
  void addTiles(const Tiling &base, std::optional<unsigned> rowLoop);

  const Definition &anchor;
  const InnerLoops &inner;
  const Machine &machine;
  std::optional<unsigned> columnLoop;
  /// Whether anything could be computed in its loops.
  bool hasProducers;
  Tiling whole;
  std::set<std::pair<SmallVector<double, 6>, double>> seen;
};
} // namespace

Lister::Lister(const Plan &plan, const Definition &anchor)
    : anchor(anchor), inner(plan[anchor].inner), machine(plan.machine),
      hasProducers(llvm::any_of(plan[anchor].reads, [](const auto &entry) {
        return !entry.first->isTensor();
      })) {
  if (machine.isGpu ||
      (inner.hasVectors() && !anchor.isReduction(inner.vectorLoop)))
    columnLoop = findWarpLoop(anchor, inner);
  else if (!anchor.isUpdate)
    columnLoop = findInnermostLoop(anchor, inner);
  for (unsigned loop : llvm::seq(anchor.getNumPure()))
    if (loop != columnLoop && loop != inner.channelLoop &&
        anchor.getLength(loop) > 1 && !llvm::is_contained(inner.unrolled, loop))
      outerLoops.push_back(loop);
  for (Span range : anchor.loops)
    whole.sizes.push_back(range.getLength());
  if (!machine.isGpu)
    add(whole);
}

void Lister::add(Tiling tiling) {
  double step = tiling.stepLoop ? tiling.stepSize * 64 + *tiling.stepLoop : 0;
  if (seen.insert({tiling.sizes, step}).second)
    tilings.push_back(std::move(tiling));
}

/// Rounds `size` up to whole iterations.
void Lister::resize(Tiling &tiling, std::optional<unsigned> loop,
                    double size) const {
  // Directives take no larger factor.
  constexpr double maxSize = 1 << 24;
  if (loop)
    tiling.sizes[*loop] =
        size >= anchor.getLength(*loop)
            ? anchor.getLength(*loop)
            : std::min(roundUp(std::min(size, maxSize), inner.factors[*loop]),
                       anchor.getLength(*loop));
}

double Lister::countTasks(const Tiling &tiling) const {
  double tasks = 1;
  for (auto [loop, size] : llvm::enumerate(tiling.sizes))
    tasks *= std::ceil(anchor.getLength(loop) / size);
  return tasks;
}

/// A few long strips for each core, down which windows can slide.
void Lister::addStrips(const Tiling &base, unsigned rowLoop) {
  bool slides = hasProducers && inner.style != Style::RegisterTile;
  for (double columns : {1, 2, 4}) {
    Tiling strip = base;
    if (columns > 1 && (!slides || !columnLoop ||
                        anchor.getLength(*columnLoop) < 128 * columns))
      break;
    if (columns > 1)
      resize(strip, columnLoop,
             roundUp(anchor.getLength(*columnLoop) / columns, 64));
    double tasks = countTasks(strip);
    for (double tasksPerCore : {0, 1, 2, 4, 8, 16}) {
      double rows =
          anchor.getLength(rowLoop) /
          std::max(1.0, std::ceil(tasksPerCore * machine.cores / tasks));
      // Resampled producers line up with even numbers.
      resize(strip, rowLoop, rows > 32 && slides ? roundUp(rows, 8) : rows);
      strip.stepLoop.reset();
      add(strip);
      strip.stepLoop = rowLoop;
      for (double step : {1, 2, 4, 8}) {
        strip.stepSize = step * inner.factors[rowLoop];
        // Register tiles gain too: an operand is packed once for many steps.
        if ((slides || (hasProducers && step >= 4)) &&
            strip.stepSize * 2 <= strip.sizes[rowLoop])
          add(strip);
      }
    }
  }
}

/// Small tiles, whose producers fit a cache whole.
void Lister::addTiles(const Tiling &base, std::optional<unsigned> rowLoop) {
  for (double width : {HUGE_VAL, 4096.0, 256.0, 128.0, 64.0, 32.0, 1.0}) {
    Tiling tile = base;
    resize(tile, columnLoop, width);
    if (inner.style == Style::RegisterTile && rowLoop) {
      // A panel of the vectors' operand, against a share of the other.
      for (double tasksPerCore : {2, 4, 8}) {
        resize(tile, rowLoop, HUGE_VAL);
        resize(tile, rowLoop,
               anchor.getLength(*rowLoop) /
                   std::ceil(tasksPerCore * machine.cores / countTasks(tile)));
        add(tile);
      }
    }
    for (double height : {HUGE_VAL, 64.0, 32.0, 16.0, 8.0, 4.0, 1.0}) {
      resize(tile, rowLoop, height);
      add(tile);
    }
  }
}

void Lister::addAlong(unsigned rowLoop, bool keepsOuterLoops) {
  Tiling base = whole;
  for (unsigned loop : outerLoops)
    if (loop < rowLoop && !keepsOuterLoops)
      resize(base, loop, 1);
  addStrips(base, rowLoop);
  addTiles(base, rowLoop);
}

void Lister::addWithoutRows() {
  if (!columnLoop)
    return;
  addTiles(whole, std::nullopt);
  for (double tasksPerCore : {2, 8}) {
    Tiling share = whole;
    resize(
        share, columnLoop,
        roundUp(anchor.getLength(*columnLoop) / (tasksPerCore * machine.cores),
                64));
    add(share);
  }
}

/// Each task gets a partial result of its own.
void Lister::addSharedReductions() {
  if (!anchor.isCommutative || anchor.endsIndependently || machine.cores < 2)
    return;
  for (unsigned loop : llvm::seq(anchor.getNumPure(), anchor.getNumLoops())) {
    double length = anchor.getLength(loop);
    if (length < 2 * machine.cores * inner.factors[loop])
      continue;
    for (double tasksPerCore : {1, 2, 4, 8}) {
      Tiling shared = whole;
      resize(shared, loop, length / (tasksPerCore * machine.cores));
      add(shared);
    }
    return;
  }
}

/// The blocks of a kernel, which fill up from the warp's loop outwards.
void Lister::addBlocks(const std::optional<Split> &split) {
  Tiling unit = whole;
  for (unsigned loop : outerLoops)
    unit.sizes[loop] = 1;
  if (split)
    for (auto [loop, dimension] : llvm::enumerate(anchor.pureDimensions))
      unit.sizes[loop] = split->block[dimension];
  if (split || !columnLoop)
    return add(unit);

  if (inner.style == Style::RegisterTile) {
    for (double height : {16, 32, 64, 128}) {
      for (double width : {16, 32, 64, 128}) {
        unit.sizes[*inner.rowLoop] = height;
        unit.sizes[*columnLoop] = width;
        add(unit);
      }
    }
    return;
  }
  for (double points : {256, 1024, 2048, 4096}) {
    for (double width : {32, 64, 128, 256, 1024}) {
      Tiling block = unit;
      double room = points;
      auto fill = [&](unsigned loop, double most) {
        double size = std::exp2(std::ceil(std::log2(anchor.getLength(loop))));
        room /= block.sizes[loop] = std::min({size, most, room});
      };
      fill(*columnLoop, width);
      for (unsigned loop : llvm::reverse(ArrayRef(outerLoops).take_back(2)))
        fill(loop, room);
      add(block);
    }
  }
}

static bool isTiny(const Plan &plan, const Definition &anchor) {
  const Body &body = plan[anchor];
  return !body.guest &&
         LoopCosts(anchor, body.inner, plan.machine)
                 .getCost(anchor.loops, body.cost) < minTiledCycles &&
         llvm::all_of(
             body.reads,
             [&](const auto &entry) {
               return entry.first->countBytes() < plan.machine.firstCache &&
                      !entry.first->hasUpdates();
             });
}

std::vector<Tiling> weft::autoschedule::listTilings(const Plan &plan,
                                                    const Definition &anchor) {
  Lister lister(plan, anchor);
  if (plan.machine.isGpu) {
    const Stage *guest = plan[anchor].guest;
    lister.addBlocks(plan[guest ? *guest->definitions.back() : anchor].split);
  } else if (!isTiny(plan, anchor)) {
    for (unsigned loop : ArrayRef(lister.outerLoops).take_back(maxStripLoops)) {
      lister.addAlong(loop, /*keepsOuterLoops=*/false);
      if (loop != lister.outerLoops.front())
        lister.addAlong(loop, /*keepsOuterLoops=*/true);
    }
    if (lister.outerLoops.empty())
      lister.addWithoutRows();
    lister.addSharedReductions();
  }
  return std::move(lister.tilings);
}
