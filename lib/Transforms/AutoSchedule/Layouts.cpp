//===- Layouts.cpp - Channels last, across a network ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// All other decisions take a stage's last dimension for the one that vectors
// prefer. So a layout is chosen by permuting the scheduler's own picture of the
// stage, and the writer makes up the difference with `reorder` and
// `reorder_storage`. It spreads from each convolution along reads, in both
// directions, and stops at tensors: only there is data converted.
//
//===----------------------------------------------------------------------===//

#include "Pipeline.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft::autoschedule;

/// The old position of each dimension or loop.
using Order = SmallVector<unsigned, 6>;

/// Fewer channels are not worth a vector, or the innermost loop of a sum.
static constexpr double minChannels = 4;
/// The least share of the lanes that the channels must fill.
static constexpr double minFilledLanes = 0.7;

//===----------------------------------------------------------------------===//
// Permuting
//===----------------------------------------------------------------------===//

template <typename Range>
static void permute(Range &range, ArrayRef<unsigned> order) {
  Range old = range;
  for (auto [element, position] : llvm::zip_equal(range, order))
    element = old[position];
}

static void permute(LoopSet &set, ArrayRef<unsigned> order) {
  LoopSet old = std::exchange(set, {});
  for (auto [position, source] : llvm::enumerate(order))
    if (old.contains(source))
      set.insert(position);
}

static unsigned findPosition(ArrayRef<unsigned> order, unsigned old) {
  return llvm::find(order, old) - order.begin();
}

/// The numbers from `first` to `end`, with those of `last` behind the others.
static Order moveLast(unsigned first, unsigned end, LoopSet last) {
  Order order;
  for (bool isLast : {false, true})
    for (unsigned number : llvm::seq(first, end))
      if (last.contains(number) == isLast)
        order.push_back(number);
  return order;
}

/// `dimensions` is the new order of the stage.
static void permuteLoops(Definition &definition, ArrayRef<unsigned> dimensions,
                         LoopSet lastReductions) {
  Order order;
  for (unsigned dimension : dimensions)
    if (std::optional<unsigned> loop = definition.findLoop(dimension))
      order.push_back(*loop);
  for (unsigned &dimension : definition.pureDimensions)
    dimension = findPosition(dimensions, dimension);
  permute(definition.pureDimensions, order);
  llvm::append_range(order, moveLast(definition.getNumPure(),
                                     definition.getNumLoops(), lastReductions));
  permute(definition.loopNames, order);
  permute(definition.loops, order);
  permute(definition.staticLoops, order);
  permute(definition.sharingLoops, order);
  permute(definition.halvedLoops, order);
  permute(definition.parityLoops, order);
  for (LoopSet &loops : definition.factorLoops)
    permute(loops, order);
  if (definition.caseLoop)
    definition.caseLoop = findPosition(order, *definition.caseLoop);
  for (Access &access : llvm::concat<Access>(
           definition.reads, MutableArrayRef(definition.store))) {
    for (Subscript &subscript : access.subscripts) {
      permute(subscript.slopes, order);
      permute(subscript.irregular, order);
    }
  }
}

//===----------------------------------------------------------------------===//
// Choosing
//===----------------------------------------------------------------------===//

namespace {
class LayoutChooser {
public:
  LayoutChooser(Pipeline &pipeline, const Machine &machine);
  void run();

private:
  std::optional<unsigned> findFilterLoop(const Definition &update) const;
  void seed(const Definition &update, unsigned filterLoop);
  void offer(const Stage &stage, LoopSet dimensions);
  void offerToSources(const Definition &definition, LoopSet loops);
  void spread(const Stage &stage);
  void apply();

  Pipeline &pipeline;
  const Machine &machine;
  /// By stage.
  std::vector<SmallVector<const Definition *, 2>> readers;
  /// The dimensions that go last, and the reduction loops that do.
  DenseMap<const Stage *, LoopSet> channels;
  DenseMap<const Definition *, LoopSet> lastReductions;
  std::deque<const Stage *> pending;
};
} // namespace

LayoutChooser::LayoutChooser(Pipeline &pipeline, const Machine &machine)
    : pipeline(pipeline), machine(machine), readers(pipeline.stages.size()) {
  for (const Definition &definition : pipeline.definitions)
    for (const Access &read : definition.reads)
      if (auto &list = readers[read.source->index];
          list.empty() || list.back() != &definition)
        list.push_back(&definition);
}

static bool isFree(const Stage &stage) {
  return !stage.isTensor() && !stage.isRealized && !stage.isConstant &&
         stage.constraint == Stage::Constraint::None && stage.getRank() < 32;
}

/// The pure loop along which only constants change, if vectors along it beat
/// those along the last. They need no edges, and their operand is packed once.
std::optional<unsigned>
LayoutChooser::findFilterLoop(const Definition &update) const {
  if (!update.accumulates() || update.getNumPure() != update.stage->getRank() ||
      !isFree(*update.stage))
    return std::nullopt;
  LoopSet ofConstants, ofOthers;
  for (const Access &read : update.reads)
    if (read.source != update.stage)
      for (const Subscript &subscript : read.subscripts)
        (read.source->isConstant ? ofConstants : ofOthers) |=
            subscript.getLoops();

  std::optional<unsigned> best;
  size_t numSpatial = 0;
  // A warp can take several short rows.
  double lanes = machine.vectorBytes / update.stage->narrowestBytes /
                 (machine.isGpu ? 4 : 1);
  for (unsigned loop : llvm::seq(update.getNumPure())) {
    double length = update.getLength(loop);
    numSpatial += !ofConstants.contains(loop);
    if (ofConstants.contains(loop) && !ofOthers.contains(loop) &&
        length >= minFilledLanes * lanes * std::ceil(length / lanes) &&
        (!best || length >= update.getLength(*best)))
      best = loop;
  }
  // A plain product with long rows is as fast either way.
  if (best && numSpatial < 2 &&
      update.stage->region.back().getLength() >= 4 * lanes)
    return std::nullopt;
  return best;
}

void LayoutChooser::seed(const Definition &update, unsigned filterLoop) {
  LoopSet ofFilter, ofWindow, dimensions;
  for (const Access &read : update.reads)
    if (read.source->isConstant && read.dependsOn(filterLoop))
      for (const Subscript &subscript : read.subscripts)
        ofFilter |= subscript.getLoops();
  // Groups stay next to their channels.
  for (auto [loop, dimension] : llvm::enumerate(update.pureDimensions))
    if (loop == filterLoop || (ofFilter.contains(loop) && loop < filterLoop &&
                               filterLoop + 1 < update.getNumPure()))
      dimensions.insert(dimension);
  offer(*update.stage, dimensions);

  for (const Access &read : update.reads)
    for (const Subscript &subscript : read.subscripts)
      if (!ofFilter.contains(subscript.getLoops()))
        ofWindow |= subscript.getLoops();
  auto reductions = llvm::seq(update.getNumPure(), update.getNumLoops());
  if (!update.isCommutative || llvm::none_of(reductions, [&](unsigned loop) {
        return ofWindow.contains(loop) && update.getLength(loop) > 1;
      }))
    return;
  for (unsigned loop : reductions)
    if (!ofWindow.contains(loop) && update.getLength(loop) >= minChannels)
      lastReductions[&update].insert(loop);
}

void LayoutChooser::offer(const Stage &stage, LoopSet dimensions) {
  double length = 1;
  for (auto [dimension, span] : llvm::enumerate(stage.region))
    if (dimensions.contains(dimension))
      length *= span.getLength();
  if (length >= minChannels && isFree(stage) &&
      channels.try_emplace(&stage, dimensions).second)
    pending.push_back(&stage);
}

/// Offers each source the dimensions that only `loops` move along.
void LayoutChooser::offerToSources(const Definition &definition,
                                   LoopSet loops) {
  for (const Access &read : definition.reads) {
    LoopSet dimensions;
    for (auto [dimension, subscript] : llvm::enumerate(read.subscripts))
      if (subscript.hasSlopes() && loops.contains(subscript.getLoops()))
        dimensions.insert(dimension);
    offer(*read.source, dimensions);
  }
}

void LayoutChooser::spread(const Stage &stage) {
  LoopSet dimensions = channels.at(&stage);
  for (const Definition *definition : stage.definitions) {
    LoopSet loops;
    for (auto [loop, dimension] : llvm::enumerate(definition->pureDimensions))
      if (dimensions.contains(dimension))
        loops.insert(loop);
    // The channels that a convolution sums over are its filter's too.
    for (const Access &read : definition->reads)
      if (read.source->isConstant)
        for (unsigned loop :
             llvm::seq(definition->getNumPure(), definition->getNumLoops()))
          if (read.dependsOn(loop))
            loops.insert(loop);
    offerToSources(*definition, loops);
  }

  for (const Definition *reader : readers[stage.index]) {
    LoopSet loops, own;
    for (const Access &read : reader->reads)
      for (auto [dimension, subscript] : llvm::enumerate(read.subscripts))
        if (read.source == &stage && dimensions.contains(dimension))
          loops |= subscript.getLoops();
    for (auto [loop, dimension] : llvm::enumerate(reader->pureDimensions))
      if (loops.contains(loop))
        own.insert(dimension);
    offer(*reader->stage, own);
  }
}

void LayoutChooser::apply() {
  std::vector<Order> orders;
  for (const Stage &stage : pipeline.stages)
    orders.push_back(moveLast(0, stage.getRank(), channels.lookup(&stage)));
  for (Definition &definition : pipeline.definitions) {
    for (Access &access : llvm::concat<Access>(
             definition.reads, MutableArrayRef(definition.store)))
      if (channels.contains(access.source))
        permute(access.subscripts, orders[access.source->index]);
    if (channels.contains(definition.stage))
      permuteLoops(definition, orders[definition.stage->index],
                   lastReductions.lookup(&definition));
  }
  for (Stage &stage : pipeline.stages) {
    if (!channels.contains(&stage))
      continue;
    permute(stage.region, orders[stage.index]);
    permute(stage.staticDimensions, orders[stage.index]);
  }
}

/// Whether each of two operands serves several points, unlike in a pooling or a
/// depthwise convolution.
static bool hasSharedOperands(const Definition &update) {
  return update.accumulates() &&
         llvm::count_if(update.reads, [&](const Access &read) {
           return llvm::any_of(
               llvm::seq(update.getNumPure()), [&](unsigned loop) {
                 return update.getLength(loop) > 1 && !read.dependsOn(loop);
               });
         }) >= 2;
}

void LayoutChooser::run() {
  SmallVector<const Stage *> settled;
  for (const Definition &definition : pipeline.definitions) {
    std::optional<unsigned> loop = findFilterLoop(definition);
    if (loop)
      seed(definition, *loop);
    // Other sums of products have their own needs.
    else if (hasSharedOperands(definition))
      settled.push_back(definition.stage);
  }
  if (pending.empty())
    return;
  for (const Stage *stage : settled)
    channels.try_emplace(stage);
  for (; !pending.empty(); pending.pop_front())
    spread(*pending.front());
  apply();
}

void weft::autoschedule::chooseLayouts(Pipeline &pipeline,
                                       const Machine &machine) {
  if (machine.preparesConstants)
    LayoutChooser(pipeline, machine).run();
}
