//===- Trial.cpp - The cost of a group under one tiling -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Trial.h"

#include "Costs.h"
#include "Tilings.h"

#include <cmath>
#include <numeric>

using namespace mlir;
using namespace mlir::weft::autoschedule;

using Style = InnerLoops::Style;

static constexpr auto atTask = llvm::to_underlying(Level::Task);
static constexpr auto atStep = llvm::to_underlying(Level::Step);
static constexpr auto atTerm = llvm::to_underlying(Level::Term);

/// The cycles to wake the threads and wait for them, and to start a task.
static constexpr double forkCost = 6000, taskCost = 60;
/// The share of a task that the last thread to finish is late by.
static constexpr double lateness = 0.3;
static constexpr double handoverByteCost = 0.15;
/// The cycles to work out a region within a loop.
static constexpr double regionCost = 15;
/// A run of bytes in memory costs as if it were this much longer, as the
/// prefetcher takes a while to notice it.
static constexpr double runBytes = 384, warpRunBytes = 32;
/// Storage this large comes fresh from the system, at this cost for each byte.
static constexpr double minFreshBytes = 1 << 20, freshByteCost = 0.04;
/// What a register tile waits for in each term, if its vectors lie that far
/// apart.
static constexpr double minStridedPitch = 1024, stridedTermCost = 1.5;
/// A cache picks its set by the address within a page.
static constexpr int64_t pageBytes = 4096;
static constexpr double lineBytes = 64;
/// Of 48 KiB, leaving room for padding.
static constexpr double maxSharedBytes = 36 << 10;

static double getAllocationCost(double bytes) {
  return bytes >= minFreshBytes ? bytes * freshByteCost : 0;
}

/// Partial tasks count as fractions, which must not hide partial iterations.
static double getRepeatedCost(const Plan &plan, const Definition &definition,
                              ArrayRef<Span> loops, double count) {
  const Body &body = plan[definition];
  LoopCosts costs(definition, body.inner, plan.machine);
  return std::max(count * costs.getCost(loops, body.cost),
                  costs.countIterations(definition.loops) * body.cost);
}

/// `pure`, which are loops of `definition`, as loops of `other`.
static Spans translate(ArrayRef<Span> pure, const Definition &definition,
                       const Definition &other) {
  if (&definition == &other)
    return Spans(pure);
  Spans loops = other.loops;
  for (auto [loop, dimension] : llvm::enumerate(other.pureDimensions))
    loops[loop] = pure[dimension];
  return loops;
}

/// What comes with `definition` wherever it goes: its guest, and the reads of a
/// packed operand. Priced any later, they could not keep it out of a group.
double Trial::getRetinueCost(const Definition &definition,
                             const Place &place) const {
  const Spans &own = place.loops[llvm::to_underlying(place.level)];
  const Stage *guest = (*plan)[definition].guest;
  double cost = 0;
  if (guest)
    for (const Definition *part : guest->definitions)
      cost += getRepeatedCost(*plan, *part, translate(own, definition, *part),
                              place.count);

  const Definition &update = guest ? *guest->definitions.back() : definition;
  for (const Access &read : update.reads) {
    if (!read.source->isPacked())
      continue;
    Spans loops = translate(own, definition, update);
    double inTask =
        read.countBytes(translate(place.loops[atTask], definition, update));
    double again = place.count * read.countBytes(loops) - wholeTasks * inTask;
    const Machine &machine = plan->machine;
    cost += wholeTasks * inTask *
                machine.getBufferByteCost(
                    std::max(read.source->countBytes(), machine.secondCache)) +
            std::max(again, 0.0) * machine.getByteCost(2 * inTask) +
            place.count *
                LoopCosts(update, (*plan)[update].inner, machine)
                    .countIterations(loops) *
                chooseSweep(*plan, update, loops).cost;
  }
  return cost;
}

/// For one task to read or write `region` of a buffer at root.
double Trial::getTransferCost(const Stage &stage, ArrayRef<Span> region) const {
  if (region.empty())
    return 0;
  unsigned innermost = (*plan)[stage].innermost;
  double run = region[innermost].getLength();
  bool isWhole = region[innermost] == stage.region[innermost];
  for (unsigned dimension : llvm::reverse(llvm::seq(stage.getRank()))) {
    if (dimension == innermost || !isWhole)
      continue;
    run *= region[dimension].getLength();
    isWhole = region[dimension] == stage.region[dimension];
  }
  double slack = plan->machine.isGpu ? warpRunBytes : runBytes;
  return countPoints(region) * (stage.elementBytes + slack / run) *
         plan->machine.getBufferByteCost(stage.countBytes());
}

double Trial::getHandoverCost(const Stage &stage) const {
  double bytes = stage.countBytes();
  if (plan->machine.isGpu || stage.isConstant ||
      bytes > plan->machine.secondCache)
    return 0;
  return bytes * (handoverByteCost - plan->machine.getBufferByteCost(bytes));
}

/// For the register tiles among `uses` to come back to their vectors. Rows that
/// are a power of two apart, by their `pitch`, crowd into a few cache sets.
double Trial::getRereadCost(const Stage &stage, ArrayRef<Use> uses,
                            double pitch) const {
  double cost = 0;
  for (const Use &use : uses) {
    const InnerLoops &inner = (*plan)[*use.reader].inner;
    if (inner.style != Style::RegisterTile || !use.reader->isUpdate ||
        !use.reads.front().dependsOn(inner.vectorLoop) || plan->machine.isGpu)
      continue;
    const Place &place = places[use.slot];
    const Spans &loops = place.loops[llvm::to_underlying(place.level)];
    double iterations =
        place.count *
        LoopCosts(*use.reader, inner, plan->machine).countIterations(loops);
    Spans region = findRegion(stage, use, place.level);
    double row = region[(*plan)[stage].innermost].getLength();
    double room = row * stage.elementBytes;
    if (room < pitch)
      room = std::max(room, static_cast<double>(std::gcd(
                                static_cast<int64_t>(pitch), pageBytes)));
    double bytes = countPoints(region) / row * room;
    // The anchor's own reduction goes in blocks if it must.
    if (use.slot == 0)
      bytes = std::min(bytes, plan->machine.secondCache / 2 * room /
                                  (row * stage.elementBytes));
    cost += iterations * inner.getLanes() * stage.elementBytes *
            plan->machine.getByteCost(bytes) / 2;
    // No prefetcher follows a narrow column down long rows.
    if (pitch > minStridedPitch && bytes > plan->machine.firstCache)
      cost += iterations * stridedTermCost;
  }
  return cost;
}

/// For the rows of `uses` that run down the columns of `stage`: each point
/// takes a cache line, which should still be there for the next row.
double Trial::getColumnCost(const Stage &stage, ArrayRef<Use> uses) const {
  double cost = 0;
  for (const Use &use : uses) {
    const InnerLoops &inner = (*plan)[*use.reader].inner;
    std::optional<unsigned> loop = findInnermostLoop(*use.reader, inner);
    if (!loop || use.reader->isUpdate || inner.rowLoop || plan->machine.isGpu)
      continue;
    const Place &place = places[use.slot];
    const Spans &loops = place.loops[llvm::to_underlying(place.level)];
    for (const Access &read : use.reads)
      for (auto [dimension, subscript] : llvm::enumerate(read.subscripts))
        if (std::abs(subscript.slopes[*loop]) >= 1 &&
            getStride(stage, dimension, (*plan)[stage].innermost) *
                    stage.elementBytes >=
                lineBytes)
          cost += place.count * inner.getLanes() * lineBytes *
                  LoopCosts(*use.reader, inner, plan->machine)
                      .countIterations(loops) *
                  plan->machine.getByteCost(2 * lineBytes *
                                            loops[*loop].getLength());
  }
  return cost;
}

double Trial::Place::countTerms() const {
  return count * countPoints(loops[llvm::to_underlying(level)]) /
         countPoints(loops[atTerm]);
}

/// For an update that reduces outside. Each term loads and stores its sums.
static void addTerms(Trial::Place &place, const Definition &update,
                     Trial::Load &load) {
  Spans &term = place.loops[atTerm] =
      place.loops[llvm::to_underlying(place.level)];
  for (Span &span : llvm::drop_begin(term, update.getNumPure()))
    span.max = span.min;
  double bytes = countPoints(term) * update.stage->elementBytes;
  load.bytes[atTerm] += bytes;
  load.traffic[atTerm] += 2 * place.countTerms() * bytes;
}

Trial::Trial(const Plan &plan, const Definition &anchor, Tiling chosen)
    : plan(&plan), tiling(std::move(chosen)) {
  const Body &body = plan[anchor];
  const Stage &stage = *anchor.stage;
  Place &own = places.emplace_back();
  own.motion.resize(anchor.getNumLoops());
  bool isBounded = true;
  for (auto [loop, size, whole] : llvm::enumerate(tiling.sizes, anchor.loops)) {
    double count = whole.getLength() / size;
    tasks *= std::ceil(count);
    wholeTasks *= plan.machine.isGpu ? std::ceil(count) : count;
    // Off the diagonal, so that transposed reads do not coincide.
    double start = whole.min + size * std::floor((count - 1) / (2.0 + loop));
    start = std::max(start, whole.min);
    own.loops[atTask].push_back({start, start + size - 1});
    if (plan.machine.isGpu && !anchor.isReduction(loop) &&
        !llvm::is_contained(body.inner.unrolled, loop))
      own.motion[loop] = std::exp(loop);
    isBounded &= !anchor.isReduction(loop) || anchor.staticLoops.contains(loop);
  }
  if (plan.machine.isGpu && !isBounded)
    own.motion.clear();

  if (std::optional<unsigned> loop = tiling.stepLoop) {
    steps = tiling.sizes[*loop] / tiling.stepSize;
    own.level = Level::Step;
    own.motion[*loop] = tiling.stepSize;
    own.loops[atStep] = own.loops[atTask];
    Span &range = own.loops[atStep][*loop];
    range.max = range.min + tiling.stepSize - 1;
  }
  own.count = wholeTasks * steps;
  const Spans &loops = own.loops[llvm::to_underlying(own.level)];
  if (body.inner.reducesOutside)
    addTerms(own, anchor, load);

  Use store = {&anchor, 0, 1, {anchor.store}};
  Spans region = findRegion(stage, store, Level::Task);
  load.cycles = getRepeatedCost(plan, anchor, loops, own.count) +
                getRetinueCost(anchor, own) + tasks * taskCost +
                wholeTasks * getTransferCost(stage, region);
  if (!anchor.isUpdate && !stage.isRealized && !plan.machine.isGpu)
    load.cycles += getAllocationCost(stage.countBytes());
  // A loop has no vectors, and what is hoisted out of it crowds the registers.
  if (plan.machine.isGpu && body.inner.style != Style::RegisterTile &&
      !unrollsInThreads(plan, anchor, tiling))
    load.cycles *= 1.5;
  load.handover = getHandoverCost(stage);
  // Partial results are set up and merged.
  if (findSharedReduction(anchor, tiling))
    serialCycles = 500 + tasks * countPoints(stage.region) *
                             (anchor.accumulates() ? 2 : 3);
}

double Trial::getCycles(const Load &load, bool isParallel) const {
  const Machine &machine = plan->machine;
  if (isParallel ? tasks < 2 && !machine.isGpu : machine.isGpu)
    return HUGE_VAL;
  double cycles = load.cycles, workingSet = 0;
  for (size_t level : llvm::reverse(llvm::seq(numLevels))) {
    workingSet += load.bytes[level];
    cycles += load.traffic[level] * machine.getByteCost(workingSet);
  }
  if (!isParallel)
    return serialCycles + cycles;
  cycles += load.handover;
  double rounds = std::min(std::ceil(tasks / machine.cores),
                           (wholeTasks - 1) / machine.cores + 1);
  return serialCycles + forkCost + cycles / wholeTasks * (rounds + lateness);
}

/// Each term of a reduction comes back to its part of `stage`.
void Trial::addTermLoad(Load &load, const Stage &stage,
                        ArrayRef<Use> uses) const {
  SmallVector<Use, 2> inTerms;
  double count = 0;
  for (const Use &use : uses) {
    const Place &place = places[use.slot];
    if (place.loops[atTerm].empty())
      continue;
    inTerms.push_back(use);
    count = std::max(count, place.countTerms());
  }
  if (inTerms.empty())
    return;
  double bytes =
      countPoints(findRegion(stage, inTerms, Level::Term)) * stage.elementBytes;
  load.bytes[atTerm] += bytes;
  load.traffic[atTerm] += count * bytes;
}

Trial::Change Trial::tryInput(const Stage &stage, ArrayRef<Use> uses) const {
  Change change = {load, {}};
  if (stage.isPacked())
    return change;
  Spans region = findRegion(stage, uses, Level::Task);
  double transfer = getTransferCost(stage, region);
  // Lookups touch no more than they read.
  double touched = 0;
  for (const Use &use : uses)
    touched += countPoints(places[use.slot].loops[atTask]) *
               static_cast<double>(use.numReads);
  transfer *= std::min(1.0, 16 * touched / countPoints(region));
  change.load.cycles += wholeTasks * transfer + getColumnCost(stage, uses);
  change.load.handover += getHandoverCost(stage);
  addTermLoad(change.load, stage, uses);

  if (llvm::all_of(uses, [&](const Use &use) {
        return !places[use.slot].loops[atStep].empty();
      }))
    change.load.bytes[atStep] += std::min(
        countPoints(findRegion(stage, uses, Level::Step)) * stage.elementBytes,
        plan->machine.secondCache / 4);
  if (stage.getRank() > 0)
    change.load.cycles +=
        getRereadCost(stage, uses,
                      stage.region[(*plan)[stage].innermost].getLength() *
                          stage.elementBytes);
  return change;
}

/// Adds `definition`, which runs `count` times over its region at `level`.
void Trial::place(Change &change, const Definition &definition,
                  const Demand &demand, Level level, double count) const {
  const Body &body = (*plan)[definition];
  Place &place = change.places.emplace_back();
  place.level = level;
  place.host = demand.host;
  place.count = count;
  for (auto [outer, region] : llvm::enumerate(demand.regions)) {
    if (outer > llvm::to_underlying(level) ||
        (outer != atTask && region.empty()))
      continue;
    place.loops[outer] = definition.loops;
    for (auto [loop, dimension] : llvm::enumerate(definition.pureDimensions))
      place.loops[outer][loop] = region[dimension];
  }
  if (!demand.motion.empty()) {
    place.motion.resize(definition.getNumLoops());
    for (auto [loop, dimension] : llvm::enumerate(definition.pureDimensions))
      place.motion[loop] = demand.motion[dimension];
  }

  const Spans &loops = place.loops[llvm::to_underlying(level)];
  change.load.cycles += count * regionCost +
                        getRepeatedCost(*plan, definition, loops, count) +
                        getRetinueCost(definition, place);
  if (body.inner.reducesOutside && level != Level::Term)
    addTerms(place, definition, change.load);
}

/// Whether `region` of `stage` starts and ends where the blocks of its packed
/// operands do.
static bool fitsBlocks(const Plan &plan, const Stage &stage,
                       ArrayRef<Span> region) {
  const Stage *guest = plan[*stage.definitions.front()].guest;
  const Definition &update = *(guest ? *guest : stage).definitions.back();
  if (!hasPackedOperand(update))
    return true;
  double lanes = plan[update].inner.getLanes();
  return region.back() == stage.region.back() ||
         (std::fmod(region.back().min - stage.region.back().min, lanes) == 0 &&
          std::fmod(region.back().getLength(), lanes) == 0);
}

std::optional<Trial::Change> Trial::tryLevel(const Stage &stage,
                                             ArrayRef<Use> uses, Demand demand,
                                             Level level) const {
  size_t index = llvm::to_underlying(level);
  Spans &region = demand.regions[index];
  if (region.empty() || !fitsBlocks(*plan, stage, region) ||
      (level == Level::Task && tasks < 2 && !plan->machine.isGpu))
    return std::nullopt;

  double window = countPoints(region) * stage.elementBytes;
  double bytes = window, count = wholeTasks;
  bool slides = false;
  if (level == Level::Term) {
    count = places[demand.host].countTerms();
  } else if (level == Level::Step) {
    count *= steps;
    auto moves = [](double distance) { return distance != 0; };
    if (llvm::count_if(demand.motion, moves) == 1) {
      // The window slides, and only its leading edge is computed.
      size_t along =
          llvm::find_if(demand.motion, moves) - demand.motion.begin();
      double length = region[along].getLength();
      double edge = std::ceil(std::abs(demand.motion[along]));
      // A ring along the vectors would be long, and split them.
      slides = edge < length && along != (*plan)[stage].innermost;
      if (slides) {
        region[along].min = region[along].max - edge + 1;
        count = wholeTasks * demand.regions[atTask][along].getLength() / edge;
        bytes *= std::exp2(std::ceil(std::log2(length))) / length;
      }
    }
  }

  Change change = {load, {}};
  for (const Definition *definition : stage.definitions)
    place(change, *definition, demand, level, count);
  change.places.front().slides = slides;
  change.load.cycles += getRereadCost(stage, uses, /*pitch=*/0) +
                        getAllocationCost(bytes) * plan->machine.cores;
  change.load.bytes[index] += bytes;
  change.load.traffic[index] +=
      count * (window + countPoints(region) * stage.elementBytes *
                            static_cast<double>(stage.definitions.size()));
  // Each step reads again what its window shares with the one before.
  if (level == Level::Task && !demand.regions[atStep].empty())
    change.load.traffic[atTask] +=
        count *
        std::max(0.0, steps * countPoints(demand.regions[atStep]) *
                              stage.elementBytes -
                          window) /
        2;
  if (level != Level::Term)
    addTermLoad(change.load, stage, uses);
  if (plan->machine.isGpu && change.load.bytes[atTask] > maxSharedBytes)
    return std::nullopt;
  return change;
}

std::optional<Trial::Change> Trial::tryMember(const Stage &stage,
                                              ArrayRef<Use> uses) const {
  Demand demand = findDemand(stage, uses);
  if (plan->machine.isGpu && !isBounded(stage, uses, demand))
    return std::nullopt;
  std::optional<Change> best;
  for (Level level : {Level::Task, Level::Step, Level::Term}) {
    std::optional<Change> change = tryLevel(stage, uses, demand, level);
    // A deeper level leaves more options to producers, and suits larger sizes.
    constexpr double bonus = 1.03;
    if (change &&
        (!best || getCycles(change->load) < getCycles(best->load) * bonus))
      best = std::move(change);
  }
  return best;
}

Trial::Change Trial::tryPassing(const Stage &stage, ArrayRef<Use> uses) const {
  const Place &reader = places[uses.front().slot];
  Demand demand = findDemand(stage, uses);
  Change change = {load, {}};
  for (const Definition *definition : stage.definitions)
    place(change, *definition, demand, reader.level, reader.count);
  change.load = load;
  if (stage.copied) {
    const Stage &source =
        *(*plan)[*stage.definitions.front()].reads.front().first;
    change.load.cycles +=
        getRereadCost(stage, uses,
                      source.region[(*plan)[source].innermost].getLength() *
                          source.elementBytes);
  }
  return change;
}

void Trial::apply(Change change) {
  load = change.load;
  llvm::append_range(
      places, llvm::make_range(std::make_move_iterator(change.places.begin()),
                               std::make_move_iterator(change.places.end())));
}
