//===- Splits.cpp - Share a sum among the threads of a block --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A small result leaves most of a GPU idle, and each thread waits for one load
// after the other. So several threads take turns at the terms of a few points,
// and their sums meet in shared memory.
//
//===----------------------------------------------------------------------===//

#include "InnerLoops.h"
#include "Tilings.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::autoschedule;

using Style = InnerLoops::Style;

/// So many threads keep a device's memory busy.
static constexpr double enoughThreads = 1 << 15;
/// With so many points, tiles that are staged in shared memory fill a device.
static constexpr double minStagedPoints = 400000;
/// A thread's sums, of which a block holds all in shared memory.
static constexpr double maxOwnBytes = 128;
static constexpr double minLanes = 4, maxLanes = 32, minTermsInLane = 4;

static double floorToPowerOf2(double value) {
  return std::exp2(std::floor(std::log2(std::max(value, 1.0))));
}

static Split makeSplit(const Definition &update, unsigned loop, double lanes) {
  SmallVector<double, 6> ones(update.stage->getRank(), 1);
  return {loop, lanes, ones, ones};
}

/// The lanes lie side by side in a warp. If a block has too few, they take a
/// kernel of their own, and these are the lanes of the second.
static Split splitAlongWarp(const Plan &plan, const Definition &update) {
  const InnerLoops &inner = plan[update].inner;
  double lanes = inner.getLanes() * inner.getRows();
  Split split = makeSplit(
      update, inner.vectorLoop,
      lanes <= blockThreads ? lanes : std::min(lanes / 8, blockThreads));
  for (unsigned loop : llvm::reverse(llvm::seq(update.getNumPure()))) {
    if (update.getLength(loop) == 1)
      continue;
    split.block[update.pureDimensions[loop]] = floorToPowerOf2(
        std::min({blockThreads / split.lanes, update.getLength(loop),
                  countPoints(update.stage->region) / plan.machine.cores}));
    break;
  }
  return split;
}

/// A warp runs along the columns, and each thread has a few rows of a vector.
static Split splitAcrossWarps(const Plan &plan, const Definition &update,
                              unsigned loop, double mostLanes) {
  const InnerLoops &inner = plan[update].inner;
  const Stage &stage = *update.stage;
  Split split = makeSplit(update, loop, minLanes);
  double room = maxOwnBytes / stage.elementBytes;
  for (unsigned unrolled : inner.unrolled)
    room /= split.own[update.pureDimensions[unrolled]] =
        update.getLength(unrolled);
  unsigned column = update.pureDimensions[inner.vectorLoop];
  double length = update.getLength(inner.vectorLoop), single = 1;
  double &width = split.own[column];
  double &rows =
      inner.rowLoop ? split.own[update.pureDimensions[*inner.rowLoop]] : single;
  width = floorToPowerOf2(std::min(
      {threadVectorBytes / stage.elementBytes, 4.0, room, length / 7}));
  rows = floorToPowerOf2(std::min(room / width, 2 * inner.getRows() - 1));

  auto countThreads = [&] {
    return countPoints(stage.region) * split.lanes /
           llvm::product_of(split.own);
  };
  // No block is much wider than the rows.
  while (split.lanes * 2 <= mostLanes &&
         (countThreads() < enoughThreads ||
          blockThreads / split.lanes * width >= 2 * length))
    split.lanes *= 2;
  while (countThreads() < plan.machine.cores * blockThreads * 0.8 &&
         width * rows > 1)
    (rows > width ? rows : width) /= 2;
  split.block = split.own;
  split.block[column] *= blockThreads / split.lanes;
  return split;
}

void weft::autoschedule::chooseSplit(Plan &plan, const Definition &update) {
  Body &body = plan[update];
  const InnerLoops &inner = body.inner;
  if (update.getNumPure() > 0 && !update.hasPlainBounds)
    return;
  if (inner.style == Style::PartialLanes) {
    body.split = splitAlongWarp(plan, update);
    return;
  }
  bool isTile = inner.style == Style::RegisterTile;
  double points = 1;
  for (unsigned loop : inner.unrolled)
    points *= update.isReduction(loop) ? HUGE_VAL : update.getLength(loop);
  if (!update.accumulates() || !update.isCommutative || !inner.hasVectors() ||
      points * update.stage->elementBytes > maxOwnBytes ||
      (isTile && findCoreLoop(update, inner)))
    return;
  unsigned loop = update.findLongestReduction(update.getNumLoops());
  double mostLanes = std::min(
      {maxLanes, update.getLength(loop), update.countTerms() / minTermsInLane});
  if (mostLanes < minLanes)
    return;
  // What counts is the share of the device that would idle, or the extra work.
  double fill = countPoints(update.stage->region) /
                (isTile ? minStagedPoints : enoughThreads);
  double cycles = countPoints(update.loops) / inner.getLanes();
  if (plan.choices.choose({Question::Topic::ReductionOrder, update.index},
                          {cycles / std::min(fill, 1.0), cycles * 1.1}))
    body.split = splitAcrossWarps(plan, update, loop, mostLanes);
}
