//===- ChooseTails.cpp - Default tails for the target ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Schedule/Passes.h"

#include "Dialect/Graph/Nodes.h"
#include "Support/Processor.h"
#include "Transforms/Utils/Graphs.h"

namespace mlir::weft {
#define GEN_PASS_DEF_CHOOSETAILSPASS
#include "Transforms/Schedule/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// An inlined read may bring any of the graph's types into a loop.
static unsigned getNarrowestBits(const graph::Nodes &nodes) {
  unsigned bits = 64;
  for (Operation &node : nodes.getGraph().getOps())
    if (graph::Nodes::isStage(&node) || graph::Nodes::isTensor(&node))
      for (Type type : nodes.getResultTypes(&node))
        bits = std::min(bits, type.getIntOrFloatBitWidth());
  return bits;
}

static void chooseTails(graph::GraphOp graph, schedule::ScheduleOp schedule,
                        const Processor &processor) {
  graph::Nodes nodes(graph);
  // A shifted vector would lose its alignment, which a GPU needs.
  if (findGpuDirective(schedule) || processor.canMask(getNarrowestBits(nodes)))
    return;

  // Shifting these would make other stages compute points twice.
  DenseSet<Attribute> fused;
  DenseSet<std::pair<Attribute, Attribute>> levels;
  schedule.walk([&](Operation *op) {
    if (auto with = dyn_cast<schedule::ComputeWithOp>(op)) {
      fused.insert(with.getOtherAttr());
      fused.insert(op->getParentOfType<schedule::StageOp>().getStageAttr());
    } else if (auto at = dyn_cast<schedule::ComputeAtOp>(op)) {
      levels.insert({at.getConsumerAttr(), at.getLoopAttr()});
    }
  });
  for (auto block : schedule.getOps<schedule::StageOp>()) {
    FlatSymbolRefAttr name = block.getStageAttr();
    if (!nodes.lookup<graph::StageOp>(name) || fused.contains(name))
      continue;
    block.walk([&](schedule::VectorizeOp op) {
      if (op.getFactor() && !op.getTail() &&
          !levels.contains({name, op.getLoopAttr()}))
        op.setTail(schedule::Tail::Shift);
    });
  }
}

namespace {
struct ChooseTailsPass final
    : weft::impl::ChooseTailsPassBase<ChooseTailsPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Processor> processor = Processor::of(getOperation());
    if (failed(processor) ||
        failed(forEachScheduledGraph(
            getOperation(),
            [&](graph::GraphOp graph, schedule::ScheduleOp schedule) {
              chooseTails(graph, schedule, *processor);
              return success();
            })))
      signalPassFailure();
  }
};
} // namespace
