//===- Bodies.cpp - Inlining, layouts and inner loops ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// When a stage's turn comes, the bodies that read it are known, down to the
// distinct points that they read. So inlining can be priced exactly against
// storing, with the loads that the copies share. The stage's own producers are
// taken to be stored; they get their turn next.
//
//===----------------------------------------------------------------------===//

#include "Costs.h"
#include "InnerLoops.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft::autoschedule;

using Topic = Question::Topic;

/// Larger bodies take long to compile, and spill their registers.
static constexpr size_t maxBodyOps = 1200;
/// But one that is large as written may grow in proportion.
static constexpr size_t maxBodyGrowth = 4;
/// Each clamp or division copies the subscript that it is applied to, and keeps
/// apart reads that only differ at the edges.
static constexpr unsigned maxNesting = 3;
/// A kernel has room for only so many arguments.
static constexpr size_t maxKernelSources = 16;
/// What storing costs beyond the stores: once, and for each byte.
static constexpr double storedStageCost = 60, storedByteCost = 0.03;
/// On a GPU, where it also takes a launch, in which all cores idle.
static constexpr double launchCost = 100000;
/// For each vector of sums that is stored twice and loaded twice.
static constexpr double unhostedCost = 4;
/// What was kept from the first run comes from memory.
static constexpr double keptByteCost = 0.1;
/// Work on constants counts as if there were this many runs.
static constexpr double numRuns = 1000;
/// Another layout than the written one probably suits the producers less.
static constexpr double oddLayoutFactor = 1.3;

namespace {
/// A stage's loops and their cost, under one layout.
struct Layout {
  unsigned innermost;
  /// For each definition.
  SmallVector<SmallVector<InnerLoops, 0>, 2> options;
  SmallVector<SmallVector<double>, 2> costs;
  double cost = 0;
};

class BodyPlanner {
public:
  explicit BodyPlanner(Plan &plan)
      : plan(plan), hashes(plan.pipeline.definitions.size()) {}

  void decide(const Stage &stage);

private:
  SmallVector<Access, 0> listNewReads(const Definition &reader,
                                      const Definition &added,
                                      ArrayRef<Point> points) const;
  void expand(const Definition &reader, const Definition &added,
              ArrayRef<Point> points);
  SmallVector<Point, 0> getPoints(const Definition &reader, const Stage &stage);

  double getLikelyLoadCost(const LoopCosts &costs, const Access &read) const;
  double priceInlining(const Stage &stage);
  double priceLoops(const Definition &definition, const InnerLoops &inner,
                    unsigned innermost) const;
  Layout priceLayout(const Stage &stage, unsigned innermost);
  void store(const Stage &stage, const Layout &layout);

  Plan &plan;
  /// For each body, the reads that it has or had.
  std::vector<DenseSet<size_t>> hashes;
};
} // namespace

//===----------------------------------------------------------------------===//
// Expanding bodies
//===----------------------------------------------------------------------===//

static size_t getHash(const Access &access) {
  llvm::hash_code hash = llvm::hash_value(access.source);
  for (const Subscript &subscript : access.subscripts)
    hash = llvm::hash_combine(hash, subscript.getHash());
  // DenseSet reserves the largest values.
  return size_t(hash) >> 1;
}

/// Leaves clamped just the subscripts that may run past the edge of their
/// source.
static void findEdges(Access &read, const Definition &reader) {
  for (auto [subscript, extent] :
       llvm::zip_equal(read.subscripts, read.source->region)) {
    Span span = subscript.getSpan(reader.loops);
    subscript.isClamped = (subscript.isClamped || read.isGuarded) &&
                          (span.min < extent.min || span.max > extent.max);
  }
}

/// What `reader` would read anew if it computed `added` at `points`.
SmallVector<Access, 0> BodyPlanner::listNewReads(const Definition &reader,
                                                 const Definition &added,
                                                 ArrayRef<Point> points) const {
  SmallVector<Access, 0> reads;
  DenseSet<size_t> seen;
  for (const Point &point : points) {
    for (const Access &read : added.reads) {
      if (read.source == added.stage)
        continue;
      Access moved = {read.source, {}, read.isGuarded};
      for (const Subscript &subscript : read.subscripts)
        moved.subscripts.push_back(subscript.at(point, reader.getNumLoops()));
      findEdges(moved, reader);
      size_t hash = getHash(moved);
      if (!hashes[reader.index].contains(hash) && seen.insert(hash).second)
        reads.push_back(std::move(moved));
    }
  }
  plan.effort += points.size() * added.reads.size() / 4;
  return reads;
}

void BodyPlanner::expand(const Definition &reader, const Definition &added,
                         ArrayRef<Point> points) {
  Body &body = plan[reader];
  LoopCosts costs(reader, body.inner, plan.machine);
  for (const Point &point : points)
    (costs.varies(point) ? body.varying : body.uniform) += added.getWork(point);
  for (Access &read : listNewReads(reader, added, points)) {
    hashes[reader.index].insert(getHash(read));
    SmallVector<Access, 0> &known = body.reads[read.source];
    if (known.empty())
      plan[*read.source].readers.push_back(&reader);
    known.push_back(std::move(read));
  }
}

SmallVector<Point, 0> BodyPlanner::getPoints(const Definition &reader,
                                             const Stage &stage) {
  SmallVector<Point, 0> points;
  for (const Access &read : plan[reader].reads[&stage])
    points.push_back(read.subscripts);
  return points;
}

//===----------------------------------------------------------------------===//
// Prices
//===----------------------------------------------------------------------===//

static double getWeight(const Stage &stage) {
  return stage.isConstant ? 1 / numRuns : 1;
}

/// A copy or a stage of constants gets the layout that suits its reader. Others
/// mostly keep their own, unless each point serves so many terms that it pays
/// to move it.
double BodyPlanner::getLikelyLoadCost(const LoopCosts &costs,
                                      const Access &read) const {
  const Stage &source = *read.source;
  double cost = costs.getLoadCost(read, getLastDimension(source));
  if (source.isTensor())
    return cost;
  double moving =
      source.copied || source.isConstant ? 0 : costs.getMovingCost(source);
  for (unsigned dimension : llvm::seq(moving < cost ? source.getRank() : 0))
    cost = std::min(cost, moving + costs.getLoadCost(read, dimension));
  return cost;
}

double BodyPlanner::priceInlining(const Stage &stage) {
  if (stage.hasUpdates() || stage.isRealized || stage.copied ||
      stage.constraint == Stage::Constraint::Stored)
    return HUGE_VAL;

  const Definition &definition = *stage.definitions.front();
  double total = 0;
  // The contraction would then be stored instead, after a pass for its start.
  if (stage.isEpilogue)
    total = stage.countBytes() *
                (storedByteCost + unhostedCost / plan.machine.vectorBytes) +
            (plan.machine.isGpu ? 2 * launchCost : 0);
  for (const Definition *reader : plan[stage].readers) {
    const Body &body = plan[*reader];
    SmallVector<Point, 0> points = getPoints(*reader, stage);
    // A stage of one op takes the place of the read of it.
    size_t numOps = body.varying.numOps + body.uniform.numOps +
                    points.size() * definition.work.numOps;
    if (definition.work.numOps > 1 &&
        static_cast<double>(numOps) * body.inner.getRows() >
            static_cast<double>(
                std::max(maxBodyOps, maxBodyGrowth * reader->work.numOps)))
      return HUGE_VAL;
    if (plan.machine.isGpu && body.reads.size() >= maxKernelSources &&
        definition.reads.size() > 1)
      return HUGE_VAL;

    LoopCosts costs(*reader, body.inner, plan.machine);
    double cost = 0;
    for (const Point &point : points)
      cost += costs.getWorkCost(definition.getWork(point), costs.varies(point));
    for (const Access &read : listNewReads(*reader, definition, points)) {
      if (llvm::any_of(read.subscripts, [](const Subscript &subscript) {
            return subscript.nesting > maxNesting;
          }))
        return HUGE_VAL;
      cost += getLikelyLoadCost(costs, read);
    }
    total += cost * body.inner.getRows() *
             costs.countIterations(reader->loops) * getWeight(*reader->stage);
  }
  return total;
}

double BodyPlanner::priceLoops(const Definition &definition,
                               const InnerLoops &inner,
                               unsigned innermost) const {
  LoopCosts costs(definition, inner, plan.machine);
  SmallVector<Point, 0> points = listUnrolledPoints(definition, inner);
  double work =
      static_cast<double>(points.size()) *
      costs.getWorkCost(definition.getWork(points.front()), inner.hasVectors());
  double loads = 0;
  for (const Access &read : listNewReads(definition, definition, points))
    loads += getLikelyLoadCost(costs, read);
  // Phases pay mostly in the producers, which are not inlined yet.
  return costs.getCost(definition.loops,
                       costs.getIterationCost(work, loads, innermost)) *
         (inner.phased.empty() ? 1 : 0.8);
}

Layout BodyPlanner::priceLayout(const Stage &stage, unsigned innermost) {
  Layout layout = {
      innermost,
      {},
      {},
      (plan.machine.isGpu && !stage.isConstant ? launchCost : storedStageCost) +
          stage.countBytes() *
              (stage.isConstant ? keptByteCost : storedByteCost)};
  for (const Definition *definition : stage.definitions) {
    SmallVector<double> &costs = layout.costs.emplace_back();
    for (const InnerLoops &inner : layout.options.emplace_back(
             listInnerLoops(*definition, innermost, plan.machine)))
      costs.push_back(priceLoops(*definition, inner, innermost));
    layout.cost += *llvm::min_element(costs) * getWeight(stage);
  }
  for (const Definition *reader : plan[stage].readers) {
    Body &body = plan[*reader];
    LoopCosts costs(*reader, body.inner, plan.machine);
    double iterations = body.inner.getRows() *
                        costs.countIterations(reader->loops) *
                        getWeight(*reader->stage);
    for (const Access &read : body.reads[&stage])
      layout.cost += iterations * costs.getLoadCost(read, innermost);
  }
  return layout;
}

//===----------------------------------------------------------------------===//
// Decisions
//===----------------------------------------------------------------------===//

void BodyPlanner::store(const Stage &stage, const Layout &layout) {
  plan[stage].kind = Placement::Kind::Root;
  plan[stage].innermost = layout.innermost;
  for (auto [definition, options, costs] :
       llvm::zip_equal(stage.definitions, layout.options, layout.costs)) {
    Body &body = plan[*definition];
    body.inner = options[plan.choices.choose(
        {Topic::InnerLoops, definition->index}, costs)];
    expand(*definition, *definition,
           listUnrolledPoints(*definition, body.inner));
  }
}

void BodyPlanner::decide(const Stage &stage) {
  Placement &placement = plan[stage];
  placement.innermost = getLastDimension(stage);
  if (stage.isTensor()) {
    placement.kind = Placement::Kind::Root;
    return;
  }

  if (stage.isPacked())
    return store(stage, priceLayout(stage, *stage.blockedDimension));

  double inlining = priceInlining(stage);
  if (stage.constraint != Stage::Constraint::Inlined) {
    SmallVector<Layout, 2> layouts = {priceLayout(stage, placement.innermost)};
    if (!stage.isRealized && stage.constraint == Stage::Constraint::None &&
        !stage.definitions.back()->isContraction)
      for (unsigned dimension : llvm::seq(placement.innermost))
        if (stage.region[dimension].getLength() >= 4)
          layouts.emplace_back(priceLayout(stage, dimension)).cost *=
              stage.isConstant ? 1 : oddLayoutFactor;
    auto costs = llvm::map_to_vector(layouts, std::mem_fn(&Layout::cost));
    if (plan.choices.choose({Topic::Inlining, stage.index},
                            {inlining, *llvm::min_element(costs)}))
      return store(
          stage,
          layouts[plan.choices.choose({Topic::Layout, stage.index}, costs)]);
  }

  for (const Definition *reader : std::exchange(placement.readers, {})) {
    SmallVector<Point, 0> points = getPoints(*reader, stage);
    plan[*reader].reads.erase(&stage);
    // The user's directives can inline more than is worth following.
    if (std::isinf(inlining))
      points.truncate(1);
    expand(*reader, *stage.definitions.front(), points);
  }
}

void weft::autoschedule::planBodies(Plan &plan) {
  BodyPlanner planner(plan);
  for (const Stage *stage : plan.pipeline.order)
    planner.decide(*stage);
}
