//===- ChooseRewrites.cpp - Picks the rewrites that pay -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/AutoSchedule/Passes.h"

#include "Analysis/ConstantNodes.h"
#include "Analysis/Convolutions.h"
#include "Analysis/DotProducts.h"
#include "Analysis/Norms.h"
#include "Analysis/Products.h"
#include "Analysis/Recurrences.h"
#include "Analysis/Windows.h"
#include "Directives.h"
#include "Estimates.h"
#include "Support/Processor.h"
#include "Transforms/Utils/Graphs.h"
#include "UserSchedule.h"

#include <cmath>

namespace mlir::weft {
#define GEN_PASS_DEF_CHOOSEREWRITESPASS
#include "Transforms/AutoSchedule/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// With fewer, the products are too short to fill a register tile.
static constexpr double minChannels = 16;
/// The cycles to bring a byte of a filter from memory, and to take a vector of
/// a tile through both stages of its transform.
static constexpr double filterByteCost = 0.15, transformCost = 6;
/// The cycles to transform, store and pack a weight in each run.
static constexpr double fedFilterCost = 1.5;
/// The new stages take longer to compile, and their filters more memory.
static constexpr double minGain = 1.25;

/// The cycles with tiles of `size` by `size`, or for 1, without any.
static double getCost(const Convolution &convolution, double size, double bytes,
                      double lanes, bool isConstant) {
  double tiles = 1, points = (size + 2) * (size + 2);
  for (const Convolution::Axis &axis : convolution.axes)
    tiles *= std::ceil(double(axis.extent) / size);
  double weights = points * convolution.numChannels * convolution.numOutputs;
  double cost = weights * (tiles / lanes / 2 + bytes * filterByteCost);
  if (size > 1)
    cost += tiles * points * transformCost *
            (convolution.numChannels + convolution.numOutputs) / lanes;
  if (size > 1 && !isConstant)
    cost += weights * fedFilterCost;
  return cost;
}

namespace {
class Chooser {
public:
  Chooser(const NodeGraph &graph, schedule::ScheduleOp schedule,
          const Processor &processor);

  void chooseFoldNorm(graph::UpdateOp update);
  /// Each says whether it has added its directive.
  bool chooseWinograd(graph::UpdateOp update);
  bool chooseDot(graph::UpdateOp update);
  bool chooseCascade(graph::UpdateOp update);
  bool chooseExpand(graph::UpdateOp update);
  bool chooseWavefront(graph::UpdateOp update);

private:
  template <typename Range>
  bool isFree(graph::UpdateOp update, const Range &suffixes) const;
  const TensorTable &getTensors();
  autoschedule::Spans getLoopSpans(graph::UpdateOp update);
  double countUses(graph::UpdateOp update, Value value);
  bool isConstant(graph::AtOp read) const {
    return constants.contains(graph.getNodes().lookup(read.getSourceAttr()));
  }
  SmallVector<std::array<Packing, 2>> listPackings() const;

  const NodeGraph &graph;
  const Processor &processor;
  OpBuilder builder;
  DenseSet<Operation *> constants;
  DenseSet<StringRef> mentioned;
  /// The stages that stay stored, and whose loops the user has left open.
  DenseSet<StringRef> onlyPlaced;
  NormFinder norms;
  ConvolutionFinder convolutions;
  std::optional<autoschedule::Estimates> estimates;
  std::optional<ValueRanges> ranges;
  bool hasRegions = false;
};
} // namespace

Chooser::Chooser(const NodeGraph &graph, schedule::ScheduleOp schedule,
                 const Processor &processor)
    : graph(graph), processor(processor),
      builder(*schedule.getOps<schedule::AutoOp>().begin()),
      constants(findConstantNodes(graph)), norms(graph), convolutions(graph) {
  schedule.walk([&](Operation *op) {
    op->getAttrDictionary().walk(
        [&](FlatSymbolRefAttr name) { mentioned.insert(name.getValue()); });
  });
  for (auto block : schedule.getOps<schedule::StageOp>())
    if (autoschedule::leavesLoopsOpen(block) &&
        llvm::any_of(
            block.getOps(),
            llvm::IsaPred<schedule::ComputeAtOp, schedule::ComputeRootOp>))
      onlyPlaced.insert(block.getStage());
}

/// Whether the user has left it, what it reads, and the new names alone.
template <typename Range>
bool Chooser::isFree(graph::UpdateOp update, const Range &suffixes) const {
  return !constants.contains(update) &&
         !mentioned.contains(update.getSymName()) &&
         !mentioned.contains(update.getStage()) &&
         llvm::none_of(graph::getReads(update),
                       [&](graph::AtOp read) {
                         return mentioned.contains(read.getSource());
                       }) &&
         llvm::none_of(suffixes, [&](StringRef suffix) {
           std::string name = (update.getStage() + suffix).str();
           return graph.getNodes().lookup(name) || mentioned.contains(name);
         });
}

const TensorTable &Chooser::getTensors() {
  if (!estimates)
    ranges.emplace(estimates.emplace(graph).getTensors());
  return estimates->getTensors();
}

autoschedule::Spans Chooser::getLoopSpans(graph::UpdateOp update) {
  if (!std::exchange(hasRegions, true))
    estimates->inferRegions(/*schedule=*/nullptr);
  return estimates->evaluate(estimates->getRegion(update)).first;
}

/// How many iterations of `update` likely share one `value`.
double Chooser::countUses(graph::UpdateOp update, Value value) {
  autoschedule::Spans loops = getLoopSpans(update);
  double uses = 1;
  llvm::SmallBitVector others = ~getLoops(value);
  for (unsigned loop : others.set_bits())
    uses *= loops[loop].getLength();
  return uses;
}

void Chooser::chooseFoldNorm(graph::UpdateOp update) {
  auto isMentioned = [&](OpOperand *step) {
    return llvm::any_of(step->getOwner()->getBlock()->getOps<graph::AtOp>(),
                        [&](graph::AtOp read) {
                          return mentioned.contains(read.getSource());
                        }) ||
           mentioned.contains(
               graph::Nodes::getName(step->getOwner()->getParentOp()));
  };
  StringRef obstacle;
  std::optional<Norm> norm = norms.match(update, obstacle);
  if (norm && isFree(update, normSuffixes) &&
      llvm::none_of(norm->steps, isMentioned))
    schedule::FoldNormOp::create(builder, update.getLoc(), update.getSymName());
}

bool Chooser::chooseWinograd(graph::UpdateOp update) {
  StringRef obstacle;
  std::optional<Convolution> found = convolutions.match(update, obstacle);
  if (!found || std::min(found->numChannels, found->numOutputs) < minChannels ||
      !isFree(update, winogradSuffixes))
    return false;
  double bytes = found->filter.getType(0).getIntOrFloatBitWidth() / 8.0;
  auto price = [&](double size) {
    return getCost(*found, size, bytes, processor.getVectorBits() / 8.0 / bytes,
                   isConstant(found->filter));
  };
  int size = price(4) * 1.1 < price(2) ? 4 : 2;
  return price(size) * minGain < price(1) &&
         schedule::WinogradOp::create(builder, update.getLoc(),
                                      update.getSymName(), size);
}

/// Those that the processor has an instruction for, the narrowest first.
SmallVector<std::array<Packing, 2>> Chooser::listPackings() const {
  SmallVector<std::array<Packing, 2>> packings;
  for (unsigned bits : {8, 16})
    for (bool isLeftSigned : {false, true})
      for (bool isRightSigned : {true, false})
        if (processor.hasDotProduct(bits, isLeftSigned + isRightSigned))
          packings.push_back({{{bits, isLeftSigned}, {bits, isRightSigned}}});
  return packings;
}

bool Chooser::chooseDot(graph::UpdateOp update) {
  // Packing a factor costs about as much as this many products with it.
  constexpr double minUses = 8;
  if (!update.getStore().getValues().front().getType().isInteger(32) ||
      !findFactors(update) || !isFree(update, dotSuffixes))
    return false;
  StringRef obstacle;
  const TensorTable &tensors = getTensors();
  std::optional<NarrowSum> sum =
      NarrowSum::match(update, tensors, *ranges, obstacle);
  if (!sum || sum->extent < 3)
    return false;
  for (const NarrowSum::Factor &factor : sum->factors)
    if (countUses(update, factor.value) < minUses && !isConstant(factor.read))
      return false;

  // Each shifted factor takes a pass over the other one.
  std::optional<std::array<Packing, 2>> best;
  unsigned leastCost = UINT_MAX;
  for (std::array<Packing, 2> packings : listPackings()) {
    std::optional<int64_t> left = sum->factors[0].findShift(packings[0]),
                           right = sum->factors[1].findShift(packings[1]);
    unsigned cost = packings[0].bits + (left != 0) + (right != 0);
    if (left && right && cost < leastCost)
      std::tie(best, leastCost) = std::pair(packings, cost);
  }
  auto getType = [&](Packing packing) {
    return packing.isSigned ? builder.getIntegerType(packing.bits)
                            : builder.getIntegerType(packing.bits, false);
  };
  return best &&
         schedule::DotOp::create(builder, update.getLoc(), update.getSymName(),
                                 getType(best->front()), getType(best->back()));
}

bool Chooser::chooseCascade(graph::UpdateOp update) {
  StringRef obstacle;
  std::optional<Window> window = Window::match(update, getTensors(), obstacle);
  std::optional<Cascade> cascade =
      window ? Cascade::match(*window, getTensors(), obstacle) : std::nullopt;
  return cascade && cascade->countAccesses() < window->countTerms() &&
         isFree(update, cascade->getSuffixes()) &&
         schedule::CascadeOp::create(builder, update.getLoc(),
                                     update.getSymName());
}

/// A reduction over two operands that are each shared, by other points than the
/// other one, keeps its register tiles.
bool Chooser::chooseExpand(graph::UpdateOp update) {
  constexpr double maxTerms = 32, maxOps = 320, minShared = 4;
  StringRef obstacle;
  std::optional<Window> window = Window::match(update, getTensors(), obstacle);
  if (!window || window->countTerms() > maxTerms ||
      window->countOps() > maxOps || constants.contains(update) ||
      mentioned.contains(update.getSymName()) ||
      (mentioned.contains(update.getStage()) &&
       !onlyPlaced.contains(update.getStage())))
    return false;
  SmallVector<llvm::SmallBitVector> operands;
  for (auto read : update.getBody()->getOps<graph::AtOp>()) {
    if (countUses(update, read.getResult(0)) < minShared)
      continue;
    operands.push_back(getLoops(read.getResult(0)));
    operands.back().resize(update.getNumPureVariables());
  }
  for (const llvm::SmallBitVector &one : operands)
    for (const llvm::SmallBitVector &other : operands)
      if (one.test(other) && other.test(one))
        return false;
  return schedule::ExpandOp::create(builder, update.getLoc(),
                                    update.getSymName());
}

bool Chooser::chooseWavefront(graph::UpdateOp update) {
  constexpr double minLength = 32, minParallelPoints = 1 << 18;
  // A diagonal shares its lanes out only if each task is worth a meeting.
  constexpr double taskLanes = 16384;
  const SmallVector<int64_t> tiles = {4, 256};
  StringRef obstacle;
  auto match = [&](ArrayRef<int64_t> sizes) {
    return Recurrence::match(update, graph, getTensors(), sizes, obstacle);
  };
  std::optional<Recurrence> found = match({});
  if (!found || !isFree(update, found->getSuffixes()) ||
      llvm::any_of(graph.getNodes().getUpdates(
                       graph.getNodes().lookup(update.getStageAttr())),
                   [&](graph::UpdateOp other) {
                     return mentioned.contains(other.getSymName());
                   }))
    return false;
  autoschedule::Spans loops = getLoopSpans(update);
  ArrayRef<autoschedule::Span> axes = ArrayRef(loops).take_back(2);
  bool folds = found->numFronts != 0;
  // Without a front, pure loops and whole rows make better vectors.
  bool hasRows = llvm::none_of(found->reads, [](const Recurrence::Read &read) {
    return read.distances[0] == 0 && read.distances[1] != 0;
  });
  if (std::min(axes[0].getLength(), axes[1].getLength()) < minLength ||
      (!folds && (hasRows || !match(tiles) ||
                  autoschedule::countPoints(ArrayRef(loops).take_front(
                      update.getNumPureVariables())) > 1)))
    return false;

  Location loc = update.getLoc();
  schedule::WavefrontOp::create(builder, loc, update.getSymName(),
                                folds ? nullptr
                                      : builder.getDenseI64ArrayAttr(tiles));
  auto schedule = cast<schedule::ScheduleOp>(builder.getBlock()->getParentOp());
  auto name = [&](const Twine &text) { return builder.getStringAttr(text); };
  if (folds)
    autoschedule::Directives(schedule, loc, name(update.getStage() + "_start"),
                             {})
        .add<schedule::ComputeInlineOp>();
  autoschedule::Directives block(
      schedule, loc, update.getSymNameAttr(),
      llvm::to_vector(update.getLoopNames().getAsRange<StringAttr>()),
      {name("lane"), name("diagonal")});
  if (!folds) {
    if (autoschedule::countPoints(axes) >= minParallelPoints)
      block.parallel(name("block"));
    block.vectorize(name("lane"));
    return true;
  }
  if (update.getNumPureVariables() > 0)
    block.parallel(cast<StringAttr>(update.getLoopNames()[0]));
  else if (axes[found->laneAxis].getLength() >= 2 * taskLanes)
    block.add<schedule::ParallelOp>(
        name("lane"),
        schedule::FactorAttr::get(builder.getContext(), int64_t(taskLanes)),
        nullptr);
  Type type = update.getStore().getValues().front().getType();
  block.vectorize(name("lane"), double(processor.getVectorBits()) /
                                    std::max(type.getIntOrFloatBitWidth(), 8U));
  return true;
}

static LogicalResult chooseRewrites(graph::GraphOp graph,
                                    schedule::ScheduleOp schedule,
                                    const Processor &processor) {
  if (schedule.getOps<schedule::AutoOp>().empty() ||
      graph.getOps<graph::UpdateOp>().empty())
    return success();
  std::optional<NodeGraph> dependencies = NodeGraph::create(graph);
  if (!dependencies)
    return failure();
  Chooser chooser(*dependencies, schedule, processor);
  // Winograd's tiles would make what a window needs depend on the processor.
  bool hasWindows =
      llvm::any_of(graph.getOps<graph::EntryOp>(), graph::takesWindows);
  for (auto update : graph.getOps<graph::UpdateOp>()) {
    if (graph::hasEffects(update) ||
        graph::hasEffects(
            dependencies->getNodes().lookup(update.getStageAttr())))
      continue;
    chooser.chooseFoldNorm(update);
    if ((hasWindows || !chooser.chooseWinograd(update)) &&
        !chooser.chooseDot(update) && !chooser.chooseCascade(update) &&
        !chooser.chooseWavefront(update))
      chooser.chooseExpand(update);
  }
  return success();
}

namespace {
struct ChooseRewritesPass final
    : weft::impl::ChooseRewritesPassBase<ChooseRewritesPass> {
  void runOnOperation() override {
    std::optional<Processor> processor = Processor::of(getOperation());
    if (!processor ||
        failed(forEachScheduledGraph(getOperation(), [&](auto... parts) {
          return chooseRewrites(parts..., *processor);
        })))
      signalPassFailure();
  }
};
} // namespace
