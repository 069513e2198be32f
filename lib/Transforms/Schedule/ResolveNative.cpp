//===- ResolveNative.cpp - The target's vector lanes ----------------------===//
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
#define GEN_PASS_DEF_RESOLVENATIVEPASS
#include "Transforms/Schedule/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// For each stage that a directive derives, the node whose type it has.
static DenseMap<Attribute, FlatSymbolRefAttr>
findOrigins(schedule::ScheduleOp schedule) {
  DenseMap<Attribute, FlatSymbolRefAttr> origins;
  schedule.walk([&](Operation *op) {
    if (auto cache = dyn_cast<schedule::CacheOp>(op)) {
      origins[cache.getDerivedAttr()] = cache.getSourceAttr();
    } else if (auto clone = dyn_cast<schedule::CloneOp>(op)) {
      origins[clone.getDerivedAttr()] = clone.getSourceAttr();
    } else if (auto factor = dyn_cast<schedule::RFactorOp>(op)) {
      origins[factor.getDerivedAttr()] =
          origins[factor.getDerivedUpdateAttr()] =
              factor->getParentOfType<schedule::StageOp>().getStageAttr();
    }
  });
  schedule.walk([&](schedule::CloneOp clone) {
    for (auto block : schedule.getOps<schedule::StageOp>())
      if (block.getStage().starts_with((clone.getDerived() + "_").str()))
        origins.try_emplace(block.getStageAttr(), clone.getSourceAttr());
  });
  return origins;
}

static void resolveNative(graph::GraphOp graph, schedule::ScheduleOp schedule,
                          unsigned vectorBits) {
  // The widest load of a GPU thread.
  if (findGpuDirective(schedule))
    vectorBits = 128;
  graph::Nodes nodes(graph);
  DenseMap<Attribute, FlatSymbolRefAttr> origins = findOrigins(schedule);
  for (auto block : schedule.getOps<schedule::StageOp>()) {
    FlatSymbolRefAttr name = block.getStageAttr();
    for (size_t left = origins.size(); left && name && !nodes.lookup(name);
         --left)
      name = origins.lookup(name);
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
