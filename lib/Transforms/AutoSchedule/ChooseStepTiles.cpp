//===- ChooseStepTiles.cpp - Decide on tiling in time ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/AutoSchedule/Passes.h"

#include "Analysis/StepReach.h"
#include "Estimates.h"
#include "Support/Processor.h"
#include "Transforms/AutoSchedule/Machine.h"
#include "Transforms/Utils/Buffers.h"
#include "Transforms/Utils/Graphs.h"

namespace mlir::weft {
#define GEN_PASS_DEF_CHOOSESTEPTILESPASS
#include "Transforms/AutoSchedule/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

using namespace mlir::weft::autoschedule;

/// Beyond this many steps, little traffic is left to save.
constexpr int64_t maxSteps = 64;
/// What a core should have to do between two meetings of the threads.
constexpr double minTaskBytes = 256 << 10;

namespace {
/// The tensors of a loop, taken together.
struct Footprint {
  SmallVector<double> extents;
  /// What all of them hold at one point.
  double bytes = 0;
  /// How many of them a step computes.
  double numRealizes = 0;
};

struct Tiling {
  int64_t steps = 1;
  SmallVector<int64_t> sizes;
  /// How often each step brings a point from memory.
  double traffic = 1;
};
} // namespace

static Footprint measure(Estimates &estimates, graph::LoopOp loop) {
  Footprint footprint;
  for (Operation *node : estimates.getScopes().getNodes(loop)) {
    if (!isa<graph::RealizeOp, graph::CarryOp>(node))
      continue;
    Spans region = estimates.evaluate(estimates.getRegion(node)).first;
    if (footprint.extents.empty())
      footprint.extents =
          llvm::map_to_vector(region, std::mem_fn(&Span::getLength));
    footprint.numRealizes += isa<graph::RealizeOp>(node);
    footprint.bytes += double(getElementBytes(
        estimates.getTensors().getNodes().getResultTypes(node).front()));
  }
  return footprint;
}

/// The best square tiles in the first `rank` dimensions.
static Tiling findTiling(const Footprint &footprint, ArrayRef<int64_t> reach,
                         size_t rank, const Machine &machine) {
  // Other programs share the cache, and conflicts start well before it is full.
  double room = machine.lastCache * 3 / 8;
  double rowBytes = footprint.bytes;
  for (double extent : llvm::drop_begin(footprint.extents, rank))
    rowBytes *= extent;
  Tiling best;
  for (int64_t steps = 2; steps <= maxSteps; steps *= 2) {
    for (int64_t size = 1; size < int64_t(footprint.extents[rank - 1]);
         size *= 2) {
      double tile = rowBytes, swept = rowBytes, traffic = 1 / double(steps);
      for (auto [dim, distance] : llvm::enumerate(reach.take_front(rank))) {
        double lean = double(steps * distance) * footprint.numRealizes;
        tile *= double(size);
        swept *= double(size) + lean;
        // Only along the last tiled dimension does a tile find its neighbour.
        if (dim + 1 < rank)
          traffic *= 1 + lean / double(size);
      }
      if (swept <= room && tile >= minTaskBytes * machine.cores &&
          traffic <= best.traffic)
        best = {steps, SmallVector<int64_t>(rank, size), traffic};
    }
  }
  return best;
}

static LogicalResult chooseStepTiles(graph::GraphOp graph,
                                     schedule::ScheduleOp schedule,
                                     const Machine &machine) {
  auto requests = schedule.getOps<schedule::AutoOp>();
  if (requests.empty() || graph.getOps<graph::LoopOp>().empty())
    return success();
  std::optional<NodeGraph> dependencies = NodeGraph::create(graph);
  if (!dependencies)
    return failure();
  const graph::Nodes &nodes = dependencies->getNodes();
  DenseSet<Operation *> named;
  for (auto directive : schedule.getOps<schedule::TileStepsOp>())
    if (Operation *node = nodes.lookup(directive.getLoopAttr()))
      named.insert(findNamedLoop(nodes, node));

  Estimates estimates(*dependencies);
  OpBuilder builder(*requests.begin());
  for (auto loop : graph.getOps<graph::LoopOp>()) {
    Footprint footprint = measure(estimates, loop);
    double bytes = footprint.bytes;
    for (double extent : footprint.extents)
      bytes *= extent;
    if (named.contains(loop) || bytes < machine.lastCache / 2)
      continue;
    StringRef obstacle;
    SmallVector<int64_t> reach =
        findStepReach(estimates.getScopes(), loop,
                      std::min<size_t>(footprint.extents.size(), 3), obstacle);
    Tiling best;
    for (size_t rank : llvm::seq<size_t>(1, reach.size() + 1))
      if (Tiling tiling = findTiling(footprint, reach, rank, machine);
          tiling.traffic < best.traffic * 0.6 && best.traffic > 0.125)
        best = tiling;
    if (best.steps > 1)
      schedule::TileStepsOp::create(builder, loop.getLoc(), loop.getSymName(),
                                    best.steps,
                                    builder.getDenseI64ArrayAttr(best.sizes));
  }
  return success();
}

namespace {
struct ChooseStepTilesPass final
    : weft::impl::ChooseStepTilesPassBase<ChooseStepTilesPass> {
  using Base::Base;

  void runOnOperation() override {
    std::optional<Processor> processor = Processor::of(getOperation());
    if (!processor)
      return signalPassFailure();
    Machine machine = Machine::describe(*processor, cores);
    if (failed(forEachScheduledGraph(getOperation(), [&](auto... parts) {
          return chooseStepTiles(parts..., machine);
        })))
      signalPassFailure();
  }
};
} // namespace
