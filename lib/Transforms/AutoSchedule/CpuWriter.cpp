//===- CpuWriter.cpp - Directives for threads and vectors -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A loop `y` is cut into `yo` over tasks, `ys` over steps, `yt` over register
// tiles, and `y`.
//
//===----------------------------------------------------------------------===//

#include "Costs.h"
#include "Tilings.h"
#include "Writer.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::autoschedule;

using Style = InnerLoops::Style;
using Names = SmallVector<StringAttr>;

/// How many terms one pass over a row of sums takes, if each has few ops.
static constexpr double jammedTerms = 8;
static constexpr size_t maxJammedOps = 24;

namespace {
/// The loops of one block while they are being arranged.
struct Nest {
  Directives &block;
  const Definition &definition;
  const InnerLoops &inner;
  /// For each of the definition's loops what is left of it, or null.
  Names rest;
  /// The loops that have their place, outermost first.
  Names order = {};
  /// The dimensions of the stage that the block's update revises, in the
  /// scheduler's order and in the graph's.
  Names dimensions = {}, writtenDimensions = {};
  /// Directives that must follow the `reorder`.
  SmallVector<std::function<void()>> marks = {};

  void place(unsigned loop) {
    if (rest[loop])
      order.push_back(std::exchange(rest[loop], {}));
  }
  /// The dimensions of partial results along `added`, in the graph's order.
  Names getWrittenPartial(StringAttr added) const {
    Names all = {added};
    llvm::append_range(all, writtenDimensions);
    return all;
  }
  void placeReductions() {
    for (unsigned loop :
         llvm::seq<unsigned>(definition.getNumPure(), rest.size()))
      place(loop);
  }
};

class CpuWriter final : public Writer {
public:
  using Writer::Writer;

private:
  void writeLoops(Directives &block, const Definition &definition) override;
  void writeSharedReduction(Nest &nest, const Group &group, unsigned loop);
  void writeNest(Nest &nest, const Group *group);
  void writePacking(Directives &block, const Definition &copy);
  size_t cutIntoTasks(Nest &nest, const Group &group);
  void cutIntoBlocks(Nest &nest, const Group &group);
  Directives::Tail chooseTail(const Definition &definition, double lanes) const;
  void placeOuterPureLoops(Nest &nest);
  void arrangeVectors(Nest &nest);
  const Definition *findPanelsOutside(const Definition &definition) const;
  void arrangeTile(Nest &nest);
  void writePartialLanes(Nest &nest, const Partial &partial,
                         StringAttr channels);
};
} // namespace

//===----------------------------------------------------------------------===//
// Outer loops
//===----------------------------------------------------------------------===//

/// Places the loops over tasks, and returns how many of them threads share.
size_t CpuWriter::cutIntoTasks(Nest &nest, const Group &group) {
  const Definition &anchor = nest.definition;
  auto loops = llvm::to_vector(llvm::seq(anchor.getNumPure()));
  // A panel of vectors stays in the cache while the rows pass by.
  if (unsigned loop = nest.inner.vectorLoop;
      nest.inner.hasVectors() && !anchor.isReduction(loop)) {
    llvm::erase(loops, loop);
    loops.insert(nest.inner.style == Style::RegisterTile ? loops.begin()
                                                         : loops.end(),
                 loop);
  }

  size_t numShared = nest.order.size();
  double tasks = 1;
  for (unsigned loop : loops) {
    double size = group.tiling.sizes[loop];
    if (size >= anchor.getLength(loop))
      continue;
    if (size == 1)
      nest.place(loop);
    else
      nest.order.push_back(nest.block.split(nest.rest[loop], "o", size));
    // Serial loops are easier to partition.
    if (tasks < 8 * plan.machine.cores)
      numShared = nest.order.size();
    tasks *= std::ceil(anchor.getLength(loop) / size);
  }
  return group.isParallel ? numShared : 0;
}

/// Puts part of a long reduction around the register tiles, which then find
/// their vectors in the cache.
void CpuWriter::cutIntoBlocks(Nest &nest, const Group &group) {
  const Definition &update = nest.definition;
  if (nest.inner.style != Style::RegisterTile || !update.isUpdate)
    return;
  unsigned first = update.getNumPure();
  double width = findPanelsOutside(update)
                     ? nest.inner.getLanes()
                     : group.tiling.sizes[nest.inner.vectorLoop];
  double bytes = width * update.stage->elementBytes;
  for (double size : ArrayRef(group.tiling.sizes).drop_front(first))
    bytes *= size;
  if (bytes <= plan.machine.secondCache / 2)
    return;
  double size = std::floor(group.tiling.sizes[first] *
                           plan.machine.secondCache / 2 / bytes);
  // Each block loads and stores its tiles.
  constexpr double minTerms = 128;
  size = std::max(size, std::ceil(minTerms * update.getLength(first) /
                                  update.countTerms()));
  if (size == 1)
    nest.place(first);
  else if (size < group.tiling.sizes[first])
    nest.order.push_back(nest.block.split(nest.rest[first], "b", size));
  else
    return;
  if (!group.tiling.stepLoop)
    blockSites[&update] = {nest.block.getName(), nest.order.back()};
}

/// Each task reduces its share of `loop` into a partial result.
void CpuWriter::writeSharedReduction(Nest &nest, const Group &group,
                                     unsigned loop) {
  const Definition &update = nest.definition;
  Directives &merge = nest.block;
  merge.reorder(nest.rest);
  StringAttr shares =
      merge.split(nest.rest[loop], "o", group.tiling.sizes[loop]);
  Partial partial = factor(merge, shares, "part", nest.dimensions);

  unsigned innermost = plan[*update.stage].innermost;
  double lanes = plan.machine.vectorBytes / update.stage->narrowestBytes;
  bool hasVectors = !nest.dimensions.empty() &&
                    update.stage->region[innermost].getLength() * 2 >= lanes;
  if (std::optional<unsigned> pure = update.findLoop(innermost);
      pure && hasVectors)
    merge.vectorize(nest.rest[*pure], lanes);
  {
    Directives block(schedule, update.stage->loc, partial.stage,
                     nest.getWrittenPartial(partial.dimension));
    if (!nest.dimensions.empty())
      block.storeInnermost(partial.stageLoops, innermost + 1);
    block.reorder(partial.stageLoops);
    if (hasVectors)
      block.vectorize(nest.dimensions[innermost], lanes);
    // Each thread then mostly finds its part in its own cache.
    if (group.isParallel &&
        update.stage->countBytes() >= plan.machine.firstCache / 4)
      block.parallel(partial.dimension);
  }

  Directives block(schedule, update.stage->loc, partial.update,
                   partial.updateLoops, partial.stageLoops);
  Nest shared = {block,
                 update,
                 nest.inner,
                 nest.rest,
                 {partial.dimension},
                 partial.stageLoops,
                 nest.getWrittenPartial(partial.dimension)};
  writeNest(shared, &group);
}

//===----------------------------------------------------------------------===//
// Inner loops
//===----------------------------------------------------------------------===//

/// Weft's own storage can have room for surplus lanes, which makes its rows
/// longer. A tensor needs a mask, or else a vector that is moved back.
Directives::Tail CpuWriter::chooseTail(const Definition &definition,
                                       double lanes) const {
  const Stage &stage = *definition.stage;
  const Body &body = plan[definition];
  unsigned loop = body.inner.vectorLoop;
  double length = definition.getLength(loop);
  std::optional<unsigned> dimension;
  if (plan[stage].kind == Placement::Kind::Member &&
      !definition.isReduction(loop))
    dimension = definition.pureDimensions[loop];
  if (definition.staticLoops.contains(loop) && std::fmod(length, lanes) == 0 &&
      (!dimension || plan[stage].window[*dimension].getLength() == length))
    return schedule::Tail::Guard;

  double narrowest = stage.isRealized ? stage.narrowestBytes : HUGE_VAL;
  for (const auto &[source, reads] : body.reads)
    if (source->isTensor() || source->isRealized)
      for (const Access &read : reads)
        if (read.dependsOn(body.inner.vectorLoop))
          narrowest = std::min(narrowest, source->narrowestBytes);
  if (narrowest < plan.machine.minMaskedBytes && !definition.isUpdate &&
      body.inner.style != Style::RegisterTile)
    return schedule::Tail::Shift;
  return schedule::Tail::RoundUp;
}

/// Places the pure loops that no iteration reaches along.
void CpuWriter::placeOuterPureLoops(Nest &nest) {
  for (unsigned loop : llvm::seq(nest.definition.getNumPure()))
    if (nest.inner.factors[loop] == 1 && loop != nest.inner.rowLoop)
      nest.place(loop);
}

static void markUnrolled(Nest &nest) {
  for (unsigned loop : nest.inner.unrolled)
    nest.marks.push_back([&nest, loop, name = nest.rest[loop]] {
      nest.block.unroll(name, nest.inner.factors[loop]);
    });
}

/// One vector at a time, with short loops unrolled inside it.
void CpuWriter::arrangeVectors(Nest &nest) {
  const Definition &definition = nest.definition;
  const InnerLoops &inner = nest.inner;
  Directives &block = nest.block;
  StringAttr jammed;
  if (inner.reducesOutside) {
    termSites[&definition] = {block.getName(), nest.rest.back()};
    // A sum is then loaded and stored once for several terms.
    if (definition.accumulates() && !plan[definition].hasMembersInTerms &&
        definition.loops.back().getLength() >= 2 * jammedTerms &&
        plan[definition].varying.numOps <= maxJammedOps) {
      jammed = nest.rest.back();
      nest.rest.back() = block.split(jammed, "j", jammedTerms);
      nest.marks.push_back([=, &block] { block.unroll(jammed); });
    }
    nest.placeReductions();
  }
  placeOuterPureLoops(nest);

  // The other phased loops go around the row, and their phases inside it.
  Names inside;
  for (unsigned loop : llvm::seq(definition.getNumPure())) {
    if (!inner.phased.contains(loop) || loop == inner.vectorLoop)
      continue;
    inside.push_back(block.splitInner(nest.rest[loop], "p", 2));
    nest.place(loop);
  }

  StringAttr vector = nest.rest[inner.vectorLoop], phase;
  double width = inner.factors[inner.vectorLoop];
  Directives::Tail tail = chooseTail(definition, width);
  if (inner.phased.contains(inner.vectorLoop) ||
      (definition.accumulates() && (!inner.reducesOutside || jammed))) {
    nest.order.push_back(block.split(vector, "t", width, tail));
    nest.marks.push_back([=, &block] { block.vectorize(vector); });
  } else {
    nest.marks.push_back([=, &block] { block.vectorize(vector, width, tail); });
  }
  if (inner.phased.contains(inner.vectorLoop))
    phase = block.splitInner(vector, "p", 2);
  for (StringAttr loop :
       llvm::concat<StringAttr>(inside, MutableArrayRef(phase)))
    if (loop)
      nest.marks.push_back([=, &block] { block.unroll(loop); });
  markUnrolled(nest);
  if (std::optional<unsigned> loop = inner.channelLoop)
    nest.marks.push_back([&, name = nest.rest[*loop]] {
      block.vectorize(name, inner.getChannels());
    });

  nest.placeReductions();
  if (jammed)
    nest.order.push_back(jammed);
  nest.place(inner.vectorLoop);
  llvm::append_range(nest.order, inside);
  // Stores in the order of memory become one.
  for (unsigned loop : inner.unrolled)
    if (definition.findLoop(plan[*definition.stage].innermost) != loop)
      nest.place(loop);
  if (phase)
    nest.order.push_back(phase);
}

/// The update whose tiles `definition` runs over, if its panels go outside.
const Definition *
CpuWriter::findPanelsOutside(const Definition &definition) const {
  const Stage *guest = plan[definition].guest;
  const Definition &update = guest ? *guest->definitions.back() : definition;
  const Placement &placement = plan[*definition.stage];
  if (!hasPackedOperand(update) || placement.kind == Placement::Kind::Guest ||
      plan[update].inner.style != Style::RegisterTile)
    return nullptr;
  Spans loops = update.loops;
  for (auto [loop, dimension] : llvm::enumerate(update.pureDimensions)) {
    if (placement.kind == Placement::Kind::Member) {
      loops[loop] = placement.window[dimension];
      continue;
    }
    const Tiling &tiling = plan.groups.at(definition.index).tiling;
    unsigned own = *definition.findLoop(dimension);
    loops[loop] = {
        0, (own == tiling.stepLoop ? tiling.stepSize : tiling.sizes[own]) - 1};
  }
  return chooseSweep(plan, update, loops).panelsOutside ? &update : nullptr;
}

/// Several rows at a time: of scalars, of a transposed square, or of vectors.
void CpuWriter::arrangeTile(Nest &nest) {
  const Definition &definition = nest.definition;
  const InnerLoops &inner = nest.inner;
  Directives &block = nest.block;
  const Stage &stage = *definition.stage;

  // A guest has just one tile.
  bool isGuest = plan[stage].kind == Placement::Kind::Guest;
  StringAttr rows = nest.rest[*inner.rowLoop];
  StringAttr vectors =
      inner.hasVectors() ? nest.rest[inner.vectorLoop] : nullptr;
  Directives::Tail tail;
  if (inner.style == Style::Transpose)
    tail = schedule::Tail::Shift;
  const Definition *update = findPanelsOutside(definition);
  if (update) {
    for (auto [loop, dimension] : llvm::enumerate(update->pureDimensions))
      for (const Access &read : update->reads)
        if (read.source->isPacked() && read.dependsOn(loop) &&
            loop != plan[*update].inner.vectorLoop &&
            loop != plan[*update].inner.rowLoop)
          nest.place(*definition.findLoop(dimension));
    nest.order.push_back(block.split(vectors, "t", inner.getLanes(), tail));
  }
  placeOuterPureLoops(nest);
  if (!isGuest) {
    nest.order.push_back(block.split(rows, "t", inner.getRows(), tail));
    if (vectors && !update)
      nest.order.push_back(block.split(vectors, "t", inner.getLanes(), tail));
    tileSites[&definition] = {block.getName(), nest.order.back()};
  }
  nest.placeReductions();
  nest.place(*inner.rowLoop);
  if (vectors)
    nest.place(inner.vectorLoop);

  nest.marks.push_back([=, &block, &definition, &stage, &inner] {
    if (inner.style == Style::Transpose) {
      block.vectorize(rows);
      return block.vectorize(vectors);
    }
    // Deep in a group, the compiler may lose sight of a guest's extents.
    bool isBounded = !isGuest || plan[*plan[stage].host->stage].kind ==
                                     Placement::Kind::Root;
    block.unroll(rows, isBounded ? 0 : inner.getRows());
    if (!vectors)
      return;
    // Without masks on the sums, LLVM can keep them in registers.
    double lanes = std::min(inner.getLanes(),
                            plan.machine.vectorBytes / stage.narrowestBytes);
    block.vectorize(vectors, lanes, chooseTail(definition, lanes));
    block.unroll(vectors, isBounded ? 0 : std::ceil(inner.getLanes() / lanes));
  });
}

/// The blocks of the partial results in the lanes, of which `nest` is the
/// merge. `channels` is a loop to unroll inside the lanes, or null.
void CpuWriter::writePartialLanes(Nest &nest, const Partial &partial,
                                  StringAttr channels) {
  Location loc = nest.definition.stage->loc;
  StringAttr rows = nest.inner.rowLoop
                        ? nest.definition.loopNames[*nest.inner.rowLoop]
                        : nullptr;
  {
    Directives block(schedule, loc, partial.stage,
                     nest.getWrittenPartial(partial.dimension));
    if (ArrayRef<StringAttr> outer =
            nest.block.getLoops().drop_back(rows ? 2 : 1);
        !outer.empty())
      block.computeAt(nest.block.getName(), outer.back());
    block.storeInnermost(partial.stageLoops, 0);
    Names order(llvm::drop_begin(partial.stageLoops));
    order.push_back(partial.dimension);
    block.reorder(order);
    block.vectorize(partial.dimension);
  }
  Directives block(schedule, loc, partial.update, partial.updateLoops);
  if (rows) {
    block.split(rows, "t", nest.inner.getRows());
    Names order(block.getLoops());
    llvm::erase(order, rows);
    order.insert(std::prev(order.end()), rows);
    block.reorder(order);
    block.unroll(rows);
  }
  block.vectorize(partial.dimension);
  if (channels)
    block.unroll(channels);
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

/// Fills the blocks of a constant one after the other.
void CpuWriter::writePacking(Directives &block, const Definition &copy) {
  constexpr double minParallelPoints = 1 << 16;
  const Stage &stage = *copy.stage;
  Names order = getReadingOrder(stage);
  StringAttr lanes = copy.loopNames[*stage.blockedDimension];
  double width = plan[*stage.copyReader].inner.getLanes();
  StringAttr blocks = *llvm::find(order, lanes) =
      block.split(lanes, "o", width);
  order.push_back(lanes);
  block.reorder(order);
  if (countPoints(stage.region) >= minParallelPoints)
    block.parallel(
        block.fuse(ArrayRef(order).take_front(llvm::find(order, blocks) -
                                              order.begin() + 1),
                   "task"));
}

void CpuWriter::writeNest(Nest &nest, const Group *group) {
  const Definition &definition = nest.definition;
  const InnerLoops &inner = nest.inner;
  Directives &block = nest.block;
  writeCopies(nest.block, nest.definition);

  std::optional<Partial> lanes;
  StringAttr merged, channels;
  if (inner.style == Style::PartialLanes) {
    if (nest.order.empty())
      block.reorder(nest.rest);
    channels = inner.unrolled.empty() ? nullptr : nest.rest.back();
    merged =
        block.splitInner(nest.rest[inner.vectorLoop], "l", inner.getLanes());
    lanes = factor(block, merged, "lane", nest.dimensions);
    for (StringAttr &loop :
         llvm::drop_begin(nest.rest, definition.getNumPure()))
      block.forget(std::exchange(loop, {}));
  }

  size_t numShared = group ? cutIntoTasks(nest, *group) : 0;
  size_t numTaskLoops = nest.order.size();
  if (group) {
    if (std::optional<unsigned> loop = group->tiling.stepLoop) {
      if (group->tiling.stepSize == 1)
        nest.place(*loop);
      else
        nest.order.push_back(
            block.split(nest.rest[*loop], "s", group->tiling.stepSize));
      stepSites[&definition] = {block.getName(), nest.order.back()};
    }
    cutIntoBlocks(nest, *group);
  }

  if (inner.rowLoop && merged) {
    placeOuterPureLoops(nest);
    nest.order.push_back(
        block.split(nest.rest[*inner.rowLoop], "t", inner.getRows()));
  } else if (inner.rowLoop)
    arrangeTile(nest);
  else if (inner.style == Style::Vector)
    arrangeVectors(nest);
  else if (!merged && !inner.unrolled.empty()) {
    placeOuterPureLoops(nest);
    markUnrolled(nest);
  }
  for (unsigned loop : llvm::seq<unsigned>(nest.rest.size()))
    nest.place(loop);
  if (merged)
    nest.order.push_back(merged);
  block.reorder(nest.order);
  for (const std::function<void()> &mark : nest.marks)
    mark();
  if (merged)
    block.unroll(merged);

  if (numShared > 0) {
    StringAttr &shared = nest.order[numShared - 1];
    shared = block.fuse(ArrayRef(nest.order).take_front(numShared), "task");
    block.parallel(shared);
  }
  if (group)
    taskSites[&definition] = {
        block.getName(), numTaskLoops ? nest.order[numTaskLoops - 1] : nullptr};
  if (lanes)
    writePartialLanes(nest, *lanes, channels);
}

void CpuWriter::writeLoops(Directives &block, const Definition &definition) {
  const Stage &stage = *definition.stage;
  if (stage.isPacked())
    return writePacking(block, definition);
  Nest nest = {block, definition, plan[definition].inner, definition.loopNames};
  nest.dimensions = stage.definitions.front()->loopNames;
  nest.writtenDimensions = stage.definitions.front()->writtenLoops;
  auto found = plan.groups.find(definition.index);
  const Group *group = found == plan.groups.end() ? nullptr : &found->second;
  if (std::optional<unsigned> loop =
          group ? findSharedReduction(definition, group->tiling) : std::nullopt)
    return writeSharedReduction(nest, *group, *loop);

  writeNest(nest, group);
  if (const Stage *sibling = plan[stage].sibling)
    block.computeWith(
        sibling->name,
        sibling->definitions.front()->loopNames[nest.inner.vectorLoop]);
}

std::unique_ptr<Writer> weft::autoschedule::createCpuWriter(
    const Plan &plan, schedule::ScheduleOp schedule, UniqueNames &names) {
  return std::make_unique<CpuWriter>(plan, schedule, names);
}
