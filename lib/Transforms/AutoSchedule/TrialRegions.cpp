//===- TrialRegions.cpp - What a group needs of a producer ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Trial.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft::autoschedule;

/// Whether some update of `stage` has no pure loop over `dimension`, and so
/// needs all of it.
static bool isNeededWhole(const Stage &stage, unsigned dimension) {
  return llvm::any_of(stage.definitions, [&](const Definition *definition) {
    return !definition->findLoop(dimension);
  });
}

Spans Trial::findRegion(const Stage &stage, ArrayRef<Use> uses, Level level,
                        bool isWorstCase) const {
  Spans region(stage.getRank(), {HUGE_VAL, -HUGE_VAL});
  for (const Use &use : uses) {
    const Spans &loops = places[use.slot].loops[llvm::to_underlying(level)];
    for (const Access &read : use.reads) {
      for (auto [hull, subscript] : llvm::zip_equal(region, read.subscripts)) {
        Span range = subscript.getSpan(loops);
        hull = {std::min(hull.min, range.min), std::max(hull.max, range.max)};
      }
    }
  }
  for (auto [dimension, range, whole] : llvm::enumerate(region, stage.region)) {
    range.max = range.min + std::ceil(range.max - range.min - 1e-6);
    if (range.getLength() >= whole.getLength() &&
        (!isWorstCase || stage.staticDimensions.contains(dimension)))
      range = whole;
  }
  return region;
}

void Trial::findMotion(const Stage &stage, ArrayRef<Use> uses,
                       Demand &demand) const {
  SmallVector<double, 6> &motion = demand.motion;
  for (const Use &use : uses) {
    ArrayRef<double> moves = places[use.slot].motion;
    if (moves.empty())
      return motion.clear();
    for (const Access &read : use.reads) {
      SmallVector<double, 6> own;
      for (const Subscript &subscript : read.subscripts) {
        double &distance = own.emplace_back(0);
        for (auto [slope, move] : llvm::zip_equal(subscript.slopes, moves))
          distance += slope * move;
        if (subscript.period && distance != 0)
          return motion.clear();
      }
      if (!motion.empty() && motion != own)
        return motion.clear();
      motion = own;
    }
  }
  for (auto [dimension, distance] : llvm::enumerate(motion))
    if (distance != 0 && isNeededWhole(stage, dimension))
      return motion.clear();
}

/// In a kernel, whose blocks must have a constant bound on their storage.
/// `motion` has an unrelated number there for each loop over blocks, so two
/// reads stay a constant distance apart just if they move alike.
bool Trial::isBounded(const Stage &stage, ArrayRef<Use> uses,
                      Demand &demand) const {
  findMotion(stage, uses, demand);
  if (demand.motion.empty())
    return false;
  for (const Use &use : uses)
    for (const Access &read : use.reads)
      for (auto [dimension, subscript] : llvm::enumerate(read.subscripts))
        if (!subscript.isAffine && !stage.staticDimensions.contains(dimension))
          return false;
  return true;
}

Trial::Demand Trial::findDemand(const Stage &stage, ArrayRef<Use> uses) const {
  Demand demand;
  // The update whose terms enclose a use.
  auto findHost = [&](const Use &use) -> std::optional<unsigned> {
    const Place &place = places[use.slot];
    if (place.level == Level::Term)
      return place.host;
    if ((*plan)[*use.reader].inner.reducesOutside)
      return use.slot;
    return std::nullopt;
  };
  auto isInSteps = [&](const Use &use) {
    return !places[use.slot].loops[llvm::to_underlying(Level::Step)].empty();
  };

  SmallVector<Level, numLevels> levels = {Level::Task};
  if (llvm::all_of(uses, isInSteps)) {
    levels.push_back(Level::Step);
    findMotion(stage, uses, demand);
  }
  if (std::optional<unsigned> host = findHost(uses.front());
      host && llvm::all_of(uses, [&](const Use &use) {
        return findHost(use) == host;
      })) {
    levels.push_back(Level::Term);
    demand.host = *host;
  }
  demand.deepest = levels.back();
  for (Level level : levels) {
    Spans &region = demand.regions[llvm::to_underlying(level)];
    // A kernel's storage must hold a whole block, however small the estimate.
    region = findRegion(stage, uses, level, plan->machine.isGpu);
    if (stage.hasUpdates())
      for (auto [dimension, range] : llvm::enumerate(region))
        if (isNeededWhole(stage, dimension))
          range = stage.region[dimension];
  }
  return demand;
}
