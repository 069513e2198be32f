//===- Costs.cpp - What inner loops cost ----------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The figures are those of recent x86 cores, rounded. Only their ratios matter.
//
//===----------------------------------------------------------------------===//

#include "Costs.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft::autoschedule;

using Style = InnerLoops::Style;

static constexpr double loadCost = 0.5;
static constexpr double storeCost = 1;
static constexpr double shuffleCost = 0.7;
/// For each lane.
static constexpr double gatherCost = 1.4;
/// From one term of a recurrence to the next, in registers or through memory.
static constexpr double registerLatency = 4, memoryLatency = 8;
/// The overheads of an iteration, of an innermost loop, and of a loop nest.
static constexpr double iterationCost = 0.5, rowCost = 10, nestCost = 15;
/// The longest stride, and the most rows, that shuffles and selects serve.
static constexpr double maxStride = 8, maxSelectedRows = 12;

/// Whether `subscript` is the same in all lanes, as `x floordiv 64` is.
static bool isSteady(const Subscript &subscript, unsigned loop, double lanes) {
  return !subscript.irregular.contains(loop) &&
         std::abs(subscript.slopes[loop]) * lanes <= 1;
}

bool weft::autoschedule::isDense(const Access &access, unsigned loop,
                                 unsigned innermost) {
  return !access.subscripts.empty() &&
         llvm::all_of(llvm::enumerate(access.subscripts), [&](auto entry) {
           const Subscript &subscript = entry.value();
           if (entry.index() != innermost)
             return isSteady(subscript, loop, /*lanes=*/16);
           return subscript.slopes[loop] == 1 &&
                  !subscript.irregular.contains(loop) &&
                  std::fmod(subscript.period, maxStride) == 0;
         });
}

bool LoopCosts::varies(ArrayRef<Subscript> point) const {
  return inner.hasVectors() &&
         llvm::any_of(point, [&](const Subscript &subscript) {
           return subscript.dependsOn(inner.vectorLoop) ||
                  (inner.style == Style::Transpose &&
                   subscript.dependsOn(*inner.rowLoop));
         });
}

double LoopCosts::getWorkCost(const Work &work, bool varies) const {
  if (!varies)
    return work.narrow + work.perLane;
  double lanes = inner.getLanes();
  return std::max(work.narrow, work.bytes * lanes / machine.vectorBytes) +
         work.perLane * (machine.isGpu ? 0.25 : lanes);
}

/// The distance between neighbours along `dimension`, if it is a constant.
static double getStride(const Stage &stage, unsigned dimension,
                        unsigned innermost) {
  double stride = 1;
  for (unsigned other : llvm::seq(stage.getRank()))
    if (dimension != innermost && (other > dimension || other == innermost))
      stride *= stage.staticDimensions.contains(other)
                    ? stage.region[other].getLength()
                    : HUGE_VAL;
  return stride;
}

double LoopCosts::getVectorCost(const Access &access, unsigned loop,
                                double lanes, unsigned innermost) const {
  const Stage &source = *access.source;
  double registers =
      std::ceil(lanes * source.elementBytes / machine.vectorBytes);
  // A warp's lookups mostly fall into a few cache lines.
  double gather = machine.isGpu ? 4 : lanes * gatherCost;

  double stride = 0, rows = 1, edges = 0;
  for (auto [dimension, subscript] : llvm::enumerate(access.subscripts)) {
    if (subscript.irregular.contains(loop)) {
      double span = std::min(subscript.offset.getLength(),
                             source.region[dimension].getLength());
      // A table in registers takes permutes, which come with masks.
      if (dimension == innermost)
        span = source.elementBytes < machine.minMaskedBytes
                   ? HUGE_VAL
                   : 1.5 * std::ceil(span * source.elementBytes /
                                     machine.vectorBytes);
      rows *= span;
    }
    if (isSteady(subscript, loop, lanes) || subscript.slopes[loop] == 0)
      continue;
    stride += std::abs(subscript.slopes[loop]) *
              getStride(source, dimension, innermost);
    if (std::fmod(subscript.period, maxStride) != 0)
      return gather;
    // The first and the last vector of a row go the slow way.
    if (subscript.isClamped && !machine.isGpu)
      edges = std::min(1.0, 2 * lanes / definition.getLength(loop));
  }

  // Each lane has a cache line of its own.
  if (stride > maxStride)
    return machine.isGpu ? lanes / 2 : gather * 1.5;
  if (rows > maxSelectedRows || (rows > 1 && stride != 0 && stride != 1))
    return gather;
  double cost = registers * loadCost * std::max(stride, 1.0);
  if (stride != 1 && stride != 0 && !machine.isGpu)
    cost += registers * shuffleCost * std::max(stride / 2, 1.0);
  if (rows > 1)
    cost = std::min(gather, rows * (cost + registers * shuffleCost));
  return cost + edges * gather * 2;
}

double LoopCosts::getLoadCost(const Access &read, unsigned innermost) const {
  bool isClamped =
      llvm::any_of(read.subscripts, [](const Subscript &subscript) {
        return subscript.isClamped;
      });
  // Partitioning removes most tests, except in the loops around a reduction.
  double test = 0;
  if (isClamped)
    test = definition.isUpdate || machine.isGpu ? 1 : 0.05;
  if (!varies(read.subscripts))
    return test + (inner.hasVectors() && !definition.isUpdate ? 0.1 : loadCost);

  double lanes = inner.getLanes();
  if (inner.style == Style::Transpose) {
    if (isDense(read, *inner.rowLoop, innermost))
      return test + loadCost + shuffleCost * std::log2(lanes);
    if (!read.dependsOn(inner.vectorLoop))
      return test + loadCost;
    // A gather for each point of the square can keep LLVM busy for minutes.
    if (!isDense(read, inner.vectorLoop, innermost))
      return 100 * lanes;
  }
  double cost = test + getVectorCost(read, inner.vectorLoop, lanes, innermost);
  if (inner.style == Style::PartialLanes && inner.rowLoop &&
      !read.dependsOn(*inner.rowLoop))
    cost /= inner.getRows();
  return cost;
}

double LoopCosts::getIterationCost(double work, double loads,
                                   unsigned innermost) const {
  double copies = 1;
  for (unsigned loop : inner.unrolled)
    copies *= definition.isReduction(loop) ? 1 : inner.factors[loop];

  // The stage's own points: stored, and for an update also loaded.
  double own = storeCost;
  if (varies(definition.store.subscripts)) {
    own = getVectorCost(definition.store, inner.vectorLoop, inner.getLanes(),
                        innermost) *
          storeCost / loadCost;
  }
  double latency = 0;
  if (definition.getNumLoops() > definition.getNumPure()) {
    own *= 1 + loadCost / storeCost;
    bool isRolled =
        !llvm::is_contained(inner.unrolled, definition.getNumPure());
    if (!inner.reducesOutside && isRolled && !machine.isGpu)
      latency = definition.accumulates() ? registerLatency : memoryLatency;
    // The sum stays in a register.
    if (!inner.reducesOutside && isRolled && definition.accumulates())
      own /= definition.countTerms();
    if (definition.endsIndependently)
      latency = 0;
  }

  double rows = inner.getRows();
  if (inner.style == Style::RegisterTile) {
    // The rows share their vectors, and loads run beside the arithmetic.
    double vectors =
        std::ceil(inner.getLanes() * definition.stage->elementBytes /
                  machine.vectorBytes);
    double arithmetic = std::max(rows * vectors * loadCost, rows * work * 0.7);
    return std::max(
               {arithmetic, latency * 1.2, (rows + vectors) * loadCost * 1.2}) +
           // The vectors stream in from further out than the rows do.
           rows * 0.1 + vectors * 0.3 +
           std::max(0.0, loads - (1 + vectors) * loadCost) + rows * own;
  }
  return std::max(rows * (work + loads + own * copies) + iterationCost,
                  latency);
}

double LoopCosts::countIterations(ArrayRef<Span> loops) const {
  double iterations = 1;
  for (auto [loop, range, factor] : llvm::enumerate(loops, inner.factors)) {
    double count = range.getLength() / factor;
    // A partial tile skips its surplus rows, but it saves less than that.
    bool skips = loop == inner.rowLoop && inner.style != Style::Transpose;
    iterations *= skips ? (count + std::ceil(count)) / 2 : std::ceil(count);
  }
  return std::min(iterations, 1e18);
}

double LoopCosts::getCost(ArrayRef<Span> loops, double iterationCost) const {
  double iterations = countIterations(loops);
  if (loops.empty() || machine.isGpu)
    return iterations * iterationCost;

  unsigned last = loops.size() - 1;
  if (inner.hasVectors() &&
      (!definition.isReduction(last) || inner.reducesOutside ||
       llvm::is_contained(inner.unrolled, last)))
    last = inner.vectorLoop;
  double trips = std::ceil(loops[last].getLength() / inner.factors[last]);
  // LLVM unrolls a short loop.
  double start = definition.staticLoops.contains(last)
                     ? std::min(trips, rowCost)
                     : rowCost;
  double cost = nestCost + iterations * (start / trips + iterationCost);

  ArrayRef<Span> pure = loops.take_front(definition.getNumPure());
  if (inner.style == Style::PartialLanes)
    cost += countPoints(pure) * (nestCost + 2 * inner.getLanes());
  return cost;
}

Sweep weft::autoschedule::chooseSweep(const Plan &plan,
                                      const Definition &update, Spans loops) {
  const InnerLoops &inner = plan[update].inner;
  const Access &packed = *llvm::find_if(
      update.reads, [](const Access &read) { return read.source->isPacked(); });
  // Batches share nothing.
  for (unsigned loop : llvm::seq(update.getNumPure()))
    if (loop != inner.vectorLoop && packed.dependsOn(loop))
      loops[loop].max = loops[loop].min;
  double panels = packed.countBytes(loops), rows = 0;
  for (const Access &read : update.reads)
    if (!read.dependsOn(inner.vectorLoop))
      rows += read.countBytes(loops);

  const Machine &machine = plan.machine;
  double vectorBytes = inner.getLanes() * packed.source->elementBytes;
  double rowBytes = inner.getRows() * packed.source->elementBytes;
  double terms = update.countTerms();
  double inside = vectorBytes * machine.getByteCost(panels + terms * rowBytes);
  double outside =
      vectorBytes * machine.getByteCost(terms * (vectorBytes + rowBytes)) +
      rowBytes * machine.getByteCost(rows + terms * vectorBytes) +
      // The results are no longer stored in order.
      inner.getRows() * rowCost / terms;
  return {outside < inside, std::min(outside, inside) / 2};
}
