//===- InnerLoops.cpp - The options for inner loops -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "InnerLoops.h"

#include "Costs.h"
#include "Tilings.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft::autoschedule;

using Style = InnerLoops::Style;

/// The most pure points, such as colors, and the most terms that are unrolled.
static constexpr double maxUnrolledPoints = 4, maxUnrolledTerms = 16;
/// The most cases, of which each copy keeps one.
static constexpr double maxUnrolledCases = 8;
/// The most ops that unrolling may make of a definition's own.
static constexpr double maxUnrolledOps = 600;
/// So many scalar recurrences side by side hide each other's latency.
static constexpr double scalarRows = 4, partialRows = 4;

double weft::autoschedule::chooseLanes(double length, double bytes,
                                       const Machine &machine) {
  if (machine.isGpu)
    return 32;
  double lanes = machine.vectorBytes / bytes;
  // Without masks, a row must fill a vector.
  double room = bytes >= machine.minMaskedBytes ? 2 * length - 1 : length;
  while (lanes > 2 && lanes > room)
    lanes /= 2;
  return lanes;
}

std::optional<unsigned>
weft::autoschedule::findCoreLoop(const Definition &update,
                                 const InnerLoops &inner) {
  constexpr double minTerms = 8;
  auto [first, second] = update.factorLoops;
  if (update.factorBytes == 0 ||
      ((first.contains(inner.vectorLoop) || second.contains(*inner.rowLoop)) &&
       (second.contains(inner.vectorLoop) || first.contains(*inner.rowLoop))))
    return std::nullopt;
  unsigned longest = update.findLongestReduction(update.getNumLoops());
  return update.getLength(longest) < minTerms ? std::nullopt
                                              : std::optional(longest);
}

namespace {
class Lister {
public:
  Lister(const Definition &definition, unsigned innermost,
         const Machine &machine)
      : definition(definition), stage(*definition.stage), innermost(innermost),
        machine(machine) {}

  void addScalar();
  void addVectors();
  void addInterleaved();
  void addPhases(unsigned vectorLoop);
  void addPixels();
  void addTransposes();
  void addRegisterTiles();
  void addPartialLanes();

  SmallVector<InnerLoops, 0> options;

private:
  InnerLoops &add(Style style, unsigned vectorLoop, double lanes);
  void unrollShortLoops(InnerLoops &inner) const;
  double getLanes(unsigned loop) const {
    return chooseLanes(definition.getLength(loop), stage.narrowestBytes,
                       machine);
  }

  const Definition &definition;
  const Stage &stage;
  unsigned innermost;
  const Machine &machine;
};
} // namespace

InnerLoops &Lister::add(Style style, unsigned vectorLoop, double lanes) {
  InnerLoops &inner = options.emplace_back();
  inner.style = style;
  inner.vectorLoop = vectorLoop;
  inner.factors.assign(definition.getNumLoops(), 1);
  if (inner.hasVectors())
    inner.factors[vectorLoop] = lanes;
  return inner;
}

void Lister::unrollShortLoops(InnerLoops &inner) const {
  auto ops = static_cast<double>(definition.work.numOps);
  auto unroll = [&](unsigned loop) {
    inner.unrolled.push_back(loop);
    inner.factors[loop] = definition.getLength(loop);
    ops *= definition.getLength(loop);
  };

  auto reductions =
      llvm::seq(definition.getNumPure(), definition.getNumLoops());
  if (definition.accumulates() && definition.countTerms() <= maxUnrolledTerms &&
      ops * definition.countTerms() <= maxUnrolledOps &&
      llvm::all_of(reductions, [&](unsigned loop) {
        return definition.staticLoops.contains(loop);
      }))
    llvm::for_each(reductions, unroll);

  double points = 1;
  if (std::optional<unsigned> loop = definition.caseLoop;
      loop && definition.staticLoops.contains(*loop) &&
      inner.factors[*loop] == 1 && definition.getLength(*loop) > 1 &&
      definition.getLength(*loop) <= maxUnrolledCases &&
      ops * definition.getLength(*loop) <= maxUnrolledOps) {
    points = maxUnrolledPoints;
    unroll(*loop);
  }
  for (unsigned loop : llvm::reverse(llvm::seq(definition.getNumPure()))) {
    double length = definition.getLength(loop);
    bool pays = definition.sharingLoops.contains(loop) ||
                definition.pureDimensions[loop] == innermost;
    if (pays && length > 1 && definition.staticLoops.contains(loop) &&
        inner.factors[loop] == 1 && points * length <= maxUnrolledPoints &&
        ops * length <= maxUnrolledOps) {
      points *= length;
      unroll(loop);
    }
  }
  llvm::sort(inner.unrolled);
}

void Lister::addScalar() {
  InnerLoops &inner = add(Style::Scalar, 0, 1);
  if (machine.isGpu)
    return;
  if (definition.getNumLoops() == definition.getNumPure())
    return stage.isPacked() ? void() : unrollShortLoops(inner);
  for (unsigned loop : llvm::seq(definition.getNumPure()))
    if (definition.getLength(loop) >= scalarRows)
      inner.rowLoop = loop;
  if (static_cast<double>(definition.work.numOps) * scalarRows > maxUnrolledOps)
    inner.rowLoop.reset();
  if (inner.rowLoop)
    inner.factors[*inner.rowLoop] = scalarRows;
}

void Lister::addVectors() {
  for (unsigned loop : llvm::reverse(llvm::seq(definition.getNumLoops()))) {
    bool isLegal =
        !definition.isReduction(loop) ||
        (definition.endsIndependently && !machine.isGpu &&
         !definition.accumulates() && loop + 1 == definition.getNumLoops());
    if (!isLegal || definition.getLength(loop) < 2)
      continue;
    // Surplus lanes would spread the pixels of its sources.
    double lanes = getLanes(loop);
    if (!machine.isGpu && definition.staticLoops.contains(loop) &&
        definition.getLength(loop) <= maxUnrolledPoints)
      lanes = std::min(lanes, definition.getLength(loop));
    InnerLoops &inner = add(Style::Vector, loop, lanes);
    unrollShortLoops(inner);
    inner.reducesOutside = definition.getNumLoops() > definition.getNumPure() &&
                           !definition.accumulates() &&
                           !definition.isReduction(loop) && !machine.isGpu;
    addPhases(loop);
  }
}

/// A sum whose terms are whole pixels, wherever each lies. Several rows hide
/// the latency, and share their subscripts.
void Lister::addPixels() {
  std::optional<unsigned> loop = definition.findLoop(innermost);
  if (!definition.accumulates() || !loop || machine.isGpu ||
      !definition.staticLoops.contains(*loop) ||
      definition.getLength(*loop) < 2 ||
      definition.getLength(*loop) > maxUnrolledPoints ||
      static_cast<double>(definition.work.numOps) * scalarRows > maxUnrolledOps)
    return;
  for (unsigned rowLoop : llvm::seq(definition.getNumPure())) {
    if (rowLoop == loop || definition.getLength(rowLoop) < scalarRows)
      continue;
    InnerLoops &inner = add(Style::Vector, *loop, definition.getLength(*loop));
    inner.rowLoop = rowLoop;
    inner.factors[rowLoop] = scalarRows;
  }
}

/// Adds the last option again, with the loops that it halves unrolled by 2.
void Lister::addPhases(unsigned vectorLoop) {
  if (definition.isUpdate || machine.isGpu)
    return;
  InnerLoops inner = options.back();
  auto ops = static_cast<double>(definition.work.numOps);
  for (unsigned loop : inner.unrolled)
    ops *= inner.factors[loop];
  for (unsigned loop : llvm::reverse(llvm::seq(definition.getNumLoops()))) {
    // Elsewhere, a region may start at an odd point.
    if (!definition.halvedLoops.contains(loop) ||
        (loop != vectorLoop && !stage.isRealized) ||
        definition.getLength(loop) < 4 * inner.factors[loop] ||
        ops > maxUnrolledOps)
      continue;
    inner.phased.insert(loop);
    inner.factors[loop] *= 2;
    ops *= 2;
    options.push_back(inner);
  }
}

/// Vectors along the long axis of interleaved data, as it lies in memory.
void Lister::addInterleaved() {
  if (stage.getRank() < 2 || innermost != getLastDimension(stage) ||
      machine.isGpu)
    return;
  std::optional<unsigned> channels = definition.findLoop(innermost),
                          loop = definition.findLoop(innermost - 1);
  // Each lane would compute all cases.
  if (!channels || !loop || channels == definition.caseLoop ||
      !definition.staticLoops.contains(*channels) ||
      definition.getLength(*channels) < 2 ||
      definition.getLength(*channels) > maxUnrolledPoints ||
      definition.getLength(*loop) < 2)
    return;
  double count = definition.getLength(*channels);
  InnerLoops &inner =
      add(Style::Vector, *loop,
          std::max(2.0, getLanes(*loop) / (count == 3 ? 1 : count)));
  inner.channelLoop = channels;
  inner.factors[*channels] = count;
  unrollShortLoops(inner);
  inner.reducesOutside = definition.getNumLoops() > definition.getNumPure() &&
                         !definition.accumulates();
}

void Lister::addTransposes() {
  if (definition.isUpdate || stage.getRank() < 2 || machine.isGpu)
    return;
  double lanes = std::min(getLanes(innermost), 16.0);
  for (unsigned loop : llvm::seq(stage.getRank())) {
    if (loop == innermost || lanes < 4 || definition.getLength(loop) < lanes ||
        llvm::none_of(
            definition.reads,
            [&](const Access &read) {
              return isDense(read, loop, getLastDimension(*read.source)) &&
                     read.dependsOn(innermost);
            }))
      continue;
    InnerLoops &inner = add(Style::Transpose, innermost, lanes);
    inner.rowLoop = loop;
    inner.factors[loop] = lanes;
  }
}

void Lister::addRegisterTiles() {
  if (!definition.isContraction || innermost != getLastDimension(stage))
    return;
  unsigned vectorLoop = *definition.findLoop(innermost);
  double lanes = getLanes(vectorLoop);
  for (unsigned rowLoop : llvm::reverse(llvm::seq(definition.getNumPure()))) {
    double height = definition.getLength(rowLoop);
    if (height < 2 || llvm::none_of(
                          definition.reads,
                          [&](const Access &read) {
                            return read.dependsOn(vectorLoop) &&
                                   !read.dependsOn(rowLoop);
                          }))
      continue;
    // The tiling of a kernel decides what each thread gets.
    if (machine.isGpu) {
      InnerLoops &inner = add(Style::RegisterTile, vectorLoop, lanes);
      inner.rowLoop = rowLoop;
      inner.factors[rowLoop] = std::min(height, 8.0);
      continue;
    }
    for (double vectors : {1, 2, 3, 4}) {
      if ((vectors - 1) * lanes >= definition.getLength(vectorLoop))
        break;
      // Each shared vector takes a register, and so does one scalar.
      double most = std::min(
          {std::floor((machine.numRegisters - 1) / vectors) - 1, height, 14.0});
      for (double fewer : {0, 1, 2, 4}) {
        if (most - fewer < 2)
          break;
        InnerLoops &inner =
            add(Style::RegisterTile, vectorLoop, vectors * lanes);
        inner.rowLoop = rowLoop;
        inner.factors[rowLoop] = most - fewer;
      }
    }
  }
  if (!options.empty() || machine.isGpu)
    return;
  // With one row, only its vectors hide the latency.
  for (double vectors : {1, 2, 4, 8})
    if ((vectors - 1) * lanes < definition.getLength(vectorLoop))
      add(Style::RegisterTile, vectorLoop, vectors * lanes).rowLoop =
          definition.findLoop(innermost - 1);
}

void Lister::addPartialLanes() {
  if (!definition.accumulates() || !definition.isCommutative)
    return;
  unsigned loop = definition.getNumLoops() - 1;
  if (machine.isGpu) {
    // Enough lanes to fill the device, where each has a few terms. They lie
    // along the last loop, and along one more if that is too short.
    constexpr double maxThreads = 1 << 16, minTerms = 4;
    double room = std::min(maxThreads / countPoints(stage.region),
                           definition.countTerms() / minTerms);
    // A second kernel costs more than one block takes for so few.
    if (definition.countTerms() <= blockThreads * blockThreads)
      room = std::min(room, blockThreads);
    double lanes = 1;
    while (lanes < definition.getLength(loop) &&
           lanes * 2 <= std::max(room, getLanes(loop)))
      lanes *= 2;
    unsigned longest = definition.findLongestReduction(loop);
    double rows = 1;
    while (longest != loop &&
           rows * 2 <= std::min(room / lanes, definition.getLength(longest)))
      rows *= 2;
    if (lanes * 2 * rows > definition.countTerms() ||
        lanes * rows < getLanes(loop))
      return;
    InnerLoops &inner = add(Style::PartialLanes, loop, lanes);
    if (rows > 1) {
      inner.rowLoop = longest;
      inner.factors[longest] = rows;
    }
    return;
  }
  // Each lane takes all channels of its pixel.
  if (loop > definition.getNumPure() && definition.staticLoops.contains(loop) &&
      definition.getLength(loop) <= maxUnrolledPoints) {
    for (double vectors : {1, 2, 4}) {
      double lanes = vectors * getLanes(loop - 1);
      if (lanes * 2 > definition.getLength(loop - 1))
        break;
      InnerLoops &inner = add(Style::PartialLanes, loop - 1, lanes);
      inner.unrolled = {loop};
      inner.factors[loop] = definition.getLength(loop);
    }
  }
  for (double vectors : {1, 2, 4})
    if (vectors * getLanes(loop) * 2 <= definition.getLength(loop))
      add(Style::PartialLanes, loop, vectors * getLanes(loop));

  // Several rows share an operand, and wait for memory at the same time.
  for (unsigned rowLoop : llvm::seq(definition.getNumPure())) {
    if (definition.getLength(rowLoop) < partialRows ||
        !definition.sharingLoops.contains(rowLoop) ||
        static_cast<double>(definition.work.numOps) > maxUnrolledTerms)
      continue;
    for (double vectors : {1, 2}) {
      if (vectors * getLanes(loop) * 2 > definition.getLength(loop))
        break;
      InnerLoops &inner =
          add(Style::PartialLanes, loop, vectors * getLanes(loop));
      inner.rowLoop = rowLoop;
      inner.factors[rowLoop] = partialRows;
    }
  }
}

SmallVector<InnerLoops, 0>
weft::autoschedule::listInnerLoops(const Definition &definition,
                                   unsigned innermost, const Machine &machine) {
  Lister lister(definition, innermost, machine);
  lister.addRegisterTiles();
  if (!lister.options.empty())
    return std::move(lister.options);
  lister.addScalar();
  // It runs once, so the time to compile it counts for more.
  if (definition.stage->isPacked())
    return std::move(lister.options);
  lister.addVectors();
  lister.addInterleaved();
  lister.addPixels();
  lister.addTransposes();
  lister.addPartialLanes();
  return std::move(lister.options);
}

SmallVector<Point, 0>
weft::autoschedule::listUnrolledPoints(const Definition &definition,
                                       const InnerLoops &inner) {
  unsigned numLoops = definition.getNumLoops();
  SmallVector<Point, 0> points(1);
  for (unsigned loop : llvm::seq(numLoops))
    points.front().push_back(Subscript::getLoop(numLoops, loop));
  for (unsigned loop : inner.unrolled) {
    SmallVector<Point, 0> copies;
    for (Point &point : points) {
      for (int step : llvm::seq(static_cast<int>(inner.factors[loop]))) {
        point[loop] =
            Subscript::getConstant(numLoops, definition.loops[loop].min + step);
        copies.push_back(point);
      }
    }
    points = std::move(copies);
  }
  for (unsigned loop : llvm::seq(numLoops)) {
    if (!inner.phased.contains(loop))
      continue;
    for (size_t number : llvm::seq(points.size())) {
      points[number][loop].even.insert(loop);
      Point odd = points[number];
      odd[loop].offset = {1, 1};
      points.push_back(std::move(odd));
    }
  }
  return points;
}
