//===- ResolveNative.cpp - The target's vector lanes ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Schedule/Passes.h"

#include "Analysis/DerivedNodes.h"
#include "Dialect/Graph/Nodes.h"
#include "Support/Processor.h"
#include "Transforms/Utils/Graphs.h"

namespace mlir::weft {
#define GEN_PASS_DEF_RESOLVENATIVEPASS
#include "Transforms/Schedule/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static void resolveNative(graph::GraphOp graph, schedule::ScheduleOp schedule,
                          unsigned vectorBits) {
  // The widest load of a GPU thread.
  if (findGpuDirective(schedule))
    vectorBits = 128;
  graph::Nodes nodes(graph);
  auto derived = findDerivedNodes(graph, schedule);
  for (auto block : schedule.getOps<schedule::StageOp>()) {
    FlatSymbolRefAttr name = block.getStageAttr();
    for (size_t left = derived.size(); left && name && !nodes.lookup(name);
         --left)
      name = derived.lookup(name).origin;
    Operation *node = name ? nodes.lookup(name) : nullptr;
    if (auto update = dyn_cast_if_present<graph::UpdateOp>(node))
      node = nodes.lookup(update.getStageAttr());
    // weft-check-schedule reports a block that names anything else.
    bool hasType =
        node && (graph::Nodes::isStage(node) || graph::Nodes::isTensor(node));
    unsigned bits =
        hasType ? nodes.getResultTypes(node).front().getIntOrFloatBitWidth()
                : 8;
    int64_t lanes = std::max(1U, vectorBits / std::max(8U, bits));

    AttrTypeReplacer replacer;
    replacer.addReplacement([&](schedule::FactorAttr factor) {
      return schedule::FactorAttr::get(factor.getContext(),
                                       factor.resolve(lanes));
    });
    replacer.recursivelyReplaceElementsIn(block);
  }
}

namespace {
struct ResolveNativePass final
    : weft::impl::ResolveNativePassBase<ResolveNativePass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Processor> processor = Processor::of(getOperation());
    if (failed(processor) ||
        failed(forEachScheduledGraph(
            getOperation(),
            [&](graph::GraphOp graph, schedule::ScheduleOp schedule) {
              resolveNative(graph, schedule, processor->getVectorBits());
              return success();
            })))
      signalPassFailure();
  }
};
} // namespace
