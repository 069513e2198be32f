//===- ChooseWinograd.cpp - Where fewer products pay ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/ConstantNodes.h"
#include "Analysis/Convolutions.h"
#include "Support/Processor.h"
#include "Transforms/AutoSchedule/Passes.h"
#include "Transforms/Utils/Graphs.h"

#include <cmath>

namespace mlir::weft {
#define GEN_PASS_DEF_CHOOSEWINOGRADPASS
#include "Transforms/AutoSchedule/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// With fewer, the products are too short to fill a register tile.
static constexpr double minChannels = 16;
/// The cycles to bring a byte of a filter from memory, and to take a vector of
/// a tile through both stages of its transform.
static constexpr double filterByteCost = 0.15, transformCost = 6;
/// The new stages take longer to compile, and their filters more memory.
static constexpr double minGain = 1.25;

/// The cycles with tiles of `size` by `size`, or for 1, without any.
static double getCost(const Convolution &convolution, double size, double bytes,
                      double lanes) {
  double tiles = 1, points = (size + 2) * (size + 2);
  for (const Convolution::Axis &axis : convolution.axes)
    tiles *= std::ceil(double(axis.extent) / size);
  double weights = points * convolution.numChannels * convolution.numOutputs;
  double cost = weights * (tiles / lanes / 2 + bytes * filterByteCost);
  if (size > 1)
    cost += tiles * points * transformCost *
            (convolution.numChannels + convolution.numOutputs) / lanes;
  return cost;
}

static LogicalResult chooseWinograd(graph::GraphOp graph,
                                    schedule::ScheduleOp schedule,
                                    double vectorBytes) {
  if (schedule.getOps<schedule::AutoOp>().empty() ||
      graph.getOps<graph::UpdateOp>().empty())
    return success();
  std::optional<NodeGraph> dependencies = NodeGraph::create(graph);
  if (!dependencies)
    return failure();
  const graph::Nodes &nodes = dependencies->getNodes();
  DenseSet<Operation *> constants = findConstantNodes(*dependencies);
  DenseSet<StringRef> mentioned;
  schedule.walk([&](Operation *op) {
    op->getAttrDictionary().walk(
        [&](FlatSymbolRefAttr name) { mentioned.insert(name.getValue()); });
  });

  ConvolutionFinder finder(*dependencies);
  OpBuilder builder(*schedule.getOps<schedule::AutoOp>().begin());
  for (auto update : graph.getOps<graph::UpdateOp>()) {
    StringRef obstacle;
    std::optional<Convolution> found = finder.match(update, obstacle);
    if (!found || constants.contains(update) ||
        !constants.contains(nodes.lookup(found->filter.getSourceAttr())) ||
        std::min(found->numChannels, found->numOutputs) < minChannels ||
        mentioned.contains(update.getSymName()) ||
        mentioned.contains(update.getStage()) ||
        llvm::any_of(winogradSuffixes, [&](StringRef suffix) {
          std::string name = (update.getStage() + suffix).str();
          return nodes.lookup(name) || mentioned.contains(name);
        }))
      continue;
    double bytes = found->filter.getType(0).getIntOrFloatBitWidth() / 8.0;
    auto price = [&](double size) {
      return getCost(*found, size, bytes, vectorBytes / bytes);
    };
    int size = price(4) * 1.1 < price(2) ? 4 : 2;
    if (price(size) * minGain < price(1))
      schedule::WinogradOp::create(builder, update.getLoc(),
                                   update.getSymName(), size);
  }
  return success();
}

namespace {
struct ChooseWinogradPass final
    : weft::impl::ChooseWinogradPassBase<ChooseWinogradPass> {
  void runOnOperation() override {
    std::optional<Processor> processor = Processor::of(getOperation());
    if (!processor ||
        failed(forEachScheduledGraph(getOperation(), [&](auto... parts) {
          return chooseWinograd(parts..., processor->getVectorBits() / 8.0);
        })))
      signalPassFailure();
  }
};
} // namespace
