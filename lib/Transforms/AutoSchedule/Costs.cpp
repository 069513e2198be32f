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

#include "InnerLoops.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft::autoschedule;

using Style = InnerLoops::Style;

static constexpr double loadCost = 0.5;
static constexpr double storeCost = 1;
static constexpr double shuffleCost = 0.7;
/// For each lane.
static constexpr double gatherCost = 2;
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

std::optional<unsigned>
weft::autoschedule::findInnermostLoop(const Definition &definition,
                                      const InnerLoops &inner) {
  if (inner.hasVectors() && !definition.isReduction(inner.vectorLoop))
    return inner.vectorLoop;
  for (unsigned loop : llvm::reverse(llvm::seq(definition.getNumPure())))
    if (!llvm::is_contained(inner.unrolled, loop))
      return loop;
  return std::nullopt;
}

bool LoopCosts::varies(ArrayRef<Subscript> point) const {
  return inner.hasVectors() &&
         llvm::any_of(point, [&](const Subscript &subscript) {
           return subscript.dependsOn(inner.vectorLoop) ||
                  (inner.channelLoop &&
                   subscript.dependsOn(*inner.channelLoop)) ||
                  (inner.style == Style::Transpose &&
                   subscript.dependsOn(*inner.rowLoop));
         });
}

double LoopCosts::getWorkCost(const Work &work, bool varies) const {
  if (!varies)
    return work.narrow + work.perLane;
  double lanes = inner.getLanes() * inner.getChannels();
  return std::max(work.narrow, work.bytes * lanes / machine.vectorBytes) +
         work.perLane * (machine.isGpu ? 0.25 : lanes);
}

double LoopCosts::getMovingCost(const Stage &source) const {
  if (!definition.accumulates() || definition.isContraction || machine.isGpu)
    return HUGE_VAL;
  // The results move back too, and both spoil the loops next to them.
  constexpr double pointCost = 16;
  return countPoints(source.region) * pointCost * inner.getLanes() /
         countPoints(definition.loops);
}

double LoopCosts::getStalls(const Work &work) const {
  if (inner.style != Style::Vector || machine.isGpu || work.narrow == 0)
    return 1;
  double registers =
      std::max(1.0, work.bytes / work.narrow * inner.getLanes() *
                        inner.getChannels() / machine.vectorBytes);
  // A core overlaps short iterations by itself.
  double waits = 0.8 * std::min(work.narrow / 25, 1.0) / registers;
  double values = std::sqrt(static_cast<double>(work.numOps)) * 0.8;
  double crowding = values * registers / machine.numRegisters;
  return 1 + waits + std::clamp(crowding - 0.5, 0.0, 1.0) * 0.15;
}

double weft::autoschedule::getStride(const Stage &stage, unsigned dimension,
                                     unsigned innermost) {
  double stride = 1;
  for (unsigned other : llvm::seq(stage.getRank()))
    if (dimension != innermost && (other > dimension || other == innermost))
      stride *= stage.staticDimensions.contains(other)
                    ? stage.region[other].getLength()
                    : HUGE_VAL;
  return stride;
}

/// How many pixels lie between two lanes, if each has its channels in a row.
std::optional<double> LoopCosts::getPixelStride(const Access &access,
                                                unsigned innermost) const {
  if (access.subscripts.size() < 2 || innermost + 1 != access.subscripts.size())
    return std::nullopt;
  const Subscript &channel = access.subscripts[innermost];
  Access pixels = {access.source, Point(llvm::drop_end(access.subscripts))};
  double stride =
      std::exchange(pixels.subscripts.back().slopes[inner.vectorLoop], 1);
  if (channel.slopes[*inner.channelLoop] != 1 ||
      channel.dependsOn(inner.vectorLoop) ||
      channel.irregular.contains(*inner.channelLoop) ||
      pixels.dependsOn(*inner.channelLoop) || stride < 1 ||
      stride > maxStride / 2 ||
      !isDense(pixels, inner.vectorLoop, innermost - 1) ||
      getStride(*access.source, innermost - 1, innermost) !=
          inner.getChannels())
    return std::nullopt;
  return stride;
}

/// The registers that one vector of `source` takes, without its channels.
double LoopCosts::countRegisters(const Stage &source) const {
  return std::ceil(inner.getLanes() * source.elementBytes /
                   machine.vectorBytes);
}

double LoopCosts::getVectorCost(const Access &access,
                                unsigned innermost) const {
  double channels = inner.getChannels();
  if (!inner.channelLoop)
    return getPlanarCost(access, innermost);
  double registers =
      std::ceil(inner.getLanes() * channels * access.source->elementBytes /
                machine.vectorBytes);
  if (std::optional<double> stride = getPixelStride(access, innermost))
    return registers * (*stride * loadCost + (*stride - 1) * shuffleCost) +
           channels * getEdgeCost(access);
  if (!access.dependsOn(inner.vectorLoop))
    return registers * loadCost;
  // Lookups do not know that channels share their pixel.
  bool isIrregular =
      llvm::any_of(access.subscripts, [&](const Subscript &subscript) {
        return subscript.irregular.contains(inner.vectorLoop);
      });
  double planes =
      isIrregular || access.dependsOn(*inner.channelLoop) ? channels : 1;
  return planes * getPlanarCost(access, innermost) * (isIrregular ? 3 : 1) +
         registers * shuffleCost * planes;
}

/// What the first and the last vector of a row add to each, as they go the slow
/// way: past a clamp, or lane by lane for want of masks.
double LoopCosts::getEdgeCost(const Access &access) const {
  if (machine.isGpu)
    return 0;
  double lanes = inner.getLanes();
  bool hasMasks = access.source->narrowestBytes >= machine.minMaskedBytes;
  double edges = llvm::any_of(access.subscripts,
                              [&](const Subscript &subscript) {
                                return subscript.isClamped &&
                                       subscript.slopes[inner.vectorLoop] != 0;
                              })
                     ? (hasMasks && !definition.isUpdate ? 1 : 6)
                     : 0;
  if (definition.isUpdate && access.source->isTensor() && !hasMasks &&
      std::fmod(definition.getLength(inner.vectorLoop), lanes) != 0)
    ++edges;
  return std::min(2.0, edges * inner.factors[inner.vectorLoop] /
                           definition.getLength(inner.vectorLoop)) *
         lanes * gatherCost;
}

double LoopCosts::getPlanarCost(const Access &access,
                                unsigned innermost) const {
  const Stage &source = *access.source;
  unsigned loop = inner.vectorLoop;
  double lanes = inner.getLanes();
  double registers = countRegisters(source);
  // A warp's lookups mostly fall into a few cache lines.
  double gather = machine.isGpu ? 4 : lanes * gatherCost;
  // Narrow lanes are moved one by one, and slowly between a register's halves.
  double narrowness = source.narrowestBytes < machine.minMaskedBytes ? 1.3 : 1;
  gather *= narrowness;

  double stride = 0, rows = 1, choices = 0;
  for (auto [dimension, subscript] : llvm::enumerate(access.subscripts)) {
    // A remainder such as `x mod 2` only picks among neighbours.
    if (subscript.irregular.contains(loop) && subscript.slopes[loop] != 0 &&
        (subscript.offset.getLength() <= 3 || !subscript.isLookup)) {
      choices = !inner.phased.contains(loop);
    } else if (subscript.irregular.contains(loop)) {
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
    stride += std::abs(subscript.slopes[loop]) * inner.getPhases(loop) *
              getStride(source, dimension, innermost);
    if (std::fmod(subscript.period, maxStride) != 0)
      return gather;
  }

  // Each lane has a cache line of its own.
  if (stride > (machine.isGpu ? maxStride : 2 * maxStride))
    return machine.isGpu ? lanes / 2 : gather * 1.5;
  if (rows > maxSelectedRows || (rows > 1 && stride != 0 && stride != 1))
    return gather;
  double cost = registers * loadCost * std::max(stride, 1.0);
  if (stride != 1 && stride != 0 && !machine.isGpu)
    cost += registers * shuffleCost * narrowness * std::max(stride / 2, 1.0);
  if (rows > 1)
    cost = std::min(gather, rows * (cost + registers * shuffleCost));
  return cost + choices * registers * shuffleCost + getEdgeCost(access);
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
  double cost = test + getVectorCost(read, innermost);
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

  for (unsigned loop : llvm::seq(definition.getNumLoops()))
    copies *= inner.getPhases(loop);

  // The stage's own points: stored, and for an update also loaded.
  double own = storeCost;
  if (varies(definition.store.subscripts)) {
    own = getVectorCost(definition.store, innermost) * storeCost / loadCost;
  }
  double latency = 0;
  if (definition.getNumLoops() > definition.getNumPure()) {
    own *= 1 + loadCost / storeCost;
    bool isRolled =
        !llvm::is_contained(inner.unrolled, definition.getNumPure());
    if (!inner.reducesOutside && isRolled && !machine.isGpu)
      latency = definition.accumulates() ? registerLatency : memoryLatency;
    // The sum stays in a register.
    // Not so channels that are pulled apart.
    bool isApart = inner.hasVectors() && !inner.channelLoop && !machine.isGpu &&
                   !definition.isReduction(inner.vectorLoop) &&
                   definition.pureDimensions[inner.vectorLoop] != innermost;
    if (!inner.reducesOutside && isRolled && definition.accumulates() &&
        !isApart)
      own /= definition.countTerms();
    if (definition.endsIndependently)
      latency = 0;
  }

  double rows = inner.getRows();
  if (inner.style == Style::RegisterTile) {
    // An instruction does 2,048 products of halves in the time of about 128
    // floats.
    if (findCoreLoop(definition, inner))
      return rows * (loadCost * definition.factorBytes / 32 + own);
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
  // Scalar accesses have more ports, unless they wait for each other.
  double accesses =
      (loads + own * copies) *
      (inner.hasVectors() || definition.isUpdate || machine.isGpu ? 1 : 0.6);
  return std::max(rows * (work + accesses) + iterationCost, latency);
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
