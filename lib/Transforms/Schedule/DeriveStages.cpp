//===- DeriveStages.cpp - Applying clone and cache ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Schedule/Passes.h"

#include "Analysis/NodeGraph.h"
#include "Transforms/Schedule/DerivedStages.h"
#include "Transforms/Utils/Graphs.h"

namespace mlir::weft {
#define GEN_PASS_DEF_DERIVESTAGESPASS
#include "Transforms/Schedule/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

LogicalResult weft::verifyUnusedName(const graph::Nodes &nodes,
                                     FlatSymbolRefAttr name,
                                     Operation *directive) {
  Operation *holder = nodes.lookup(name);
  if (!holder)
    return success();
  InFlightDiagnostic error = emitError(directive->getLoc(), "the name '")
                             << name.getValue() << "' is taken";
  error.attachNote(holder->getLoc()) << "by this node";
  return error;
}

/// Makes `consumer` read `derived` in place of `source`, which it returns.
template <typename OpT>
static FailureOr<Operation *>
redirectReads(const graph::Nodes &nodes, graph::DefinitionOpInterface consumer,
              OpT directive) {
  Location loc = directive.getLoc();
  StringRef name = directive.getSource();
  FailureOr<Operation *> source = nodes.resolve(name, loc);
  if (failed(source) ||
      failed(verifyUnusedName(nodes, directive.getDerivedAttr(), directive)))
    return failure();
  if (auto update = dyn_cast<graph::UpdateOp>(*consumer);
      update && update.getStage() == name)
    return emitError(loc, "an update must read its own stage '")
           << name << "' itself, not a copy";

  bool isRead = false;
  for (graph::AtOp read : graph::getReads(consumer)) {
    if (read.getSource() != name)
      continue;
    if (read.getFill() || read.getChecked()) {
      InFlightDiagnostic error =
          emitError(loc, "a copy of '")
          << name << "' would have to hold points outside it; "
          << (read.getFill() ? "cache the pad instead" : "clamp the subscript");
      error.attachNote(read.getLoc()) << "this read may lie outside";
      return error;
    }
    read.setSourceAttr(directive.getDerivedAttr());
    isRead = true;
  }
  if (isRead)
    return source;
  return emitError(loc, "'")
         << consumer.getSymNameAttr().getValue() << "' does not read '" << name
         << "'; put this in the block of a stage or update that does";
}

static LogicalResult applyClone(graph::Nodes &nodes,
                                graph::DefinitionOpInterface consumer,
                                schedule::CloneOp directive) {
  FailureOr<Operation *> source = redirectReads(nodes, consumer, directive);
  if (failed(source))
    return failure();
  if (!isa<graph::StageOp>(*source))
    return emitError(directive.getLoc(), "'")
           << directive.getSource()
           << "' is a tensor, which cannot be recomputed; use 'cache'";

  OpBuilder builder(consumer);
  auto stage = cast<graph::StageOp>((*source)->clone());
  stage.setSymName(directive.getDerived());
  nodes.insert(builder.insert(stage));
  for (graph::UpdateOp original : llvm::to_vector(nodes.getUpdates(*source))) {
    FlatSymbolRefAttr name =
        directive.getDerivedUpdateAttr(original.getSymName());
    if (failed(verifyUnusedName(nodes, name, directive)))
      return failure();
    graph::UpdateOp update = original.clone();
    for (graph::AtOp read : update.getSelfReads())
      read.setSourceAttr(directive.getDerivedAttr());
    update.setStageAttr(directive.getDerivedAttr());
    update.setSymNameAttr(name.getAttr());
    nodes.insert(builder.insert(update));
  }
  return success();
}

static LogicalResult applyCache(graph::Nodes &nodes,
                                graph::DefinitionOpInterface consumer,
                                schedule::CacheOp directive) {
  FailureOr<Operation *> source = redirectReads(nodes, consumer, directive);
  if (failed(source))
    return failure();
  Location loc = directive.getLoc();
  if (directive.getLoopNames().size() != nodes.getRank(*source))
    return emitError(loc, "'")
           << directive.getSource() << "' has " << nodes.getRank(*source)
           << " dimensions, but this names " << directive.getLoopNames().size();

  OpBuilder builder(consumer);
  SmallVector<Type> types = nodes.getResultTypes(*source);
  auto stage = graph::StageOp::create(builder, loc, directive.getDerived(),
                                      directive.getLoopNames(), types);
  builder.setInsertionPointToEnd(stage.getBody());
  auto read =
      graph::AtOp::create(builder, loc, types, directive.getSourceAttr(),
                          stage.getBody()->getArguments());
  graph::YieldOp::create(builder, loc, read.getValues());
  nodes.insert(stage);
  return success();
}

LogicalResult weft::deriveStages(graph::GraphOp graph,
                                 schedule::ScheduleOp schedule) {
  FailureOr<NodeGraph> dependencies = NodeGraph::create(graph);
  if (failed(dependencies))
    return failure();
  DenseMap<StringAttr, schedule::StageOp> blocks;
  for (auto block : schedule.getOps<schedule::StageOp>())
    blocks[block.getStageAttr().getAttr()] = block;

  // Consumers go first, so that a clone copies its source as it was written.
  SmallVector<Operation *> pending(dependencies->getOrder());
  graph::Nodes nodes(graph);
  while (!pending.empty()) {
    auto consumer =
        dyn_cast<graph::DefinitionOpInterface>(pending.pop_back_val());
    schedule::StageOp block =
        consumer ? blocks.lookup(consumer.getSymNameAttr()) : nullptr;
    if (!block)
      continue;
    for (Operation &op : llvm::make_early_inc_range(*block.getBody())) {
      LogicalResult applied = success();
      FlatSymbolRefAttr derived;
      if (auto clone = dyn_cast<schedule::CloneOp>(op)) {
        applied = applyClone(nodes, consumer, clone);
        derived = clone.getDerivedAttr();
      } else if (auto cache = dyn_cast<schedule::CacheOp>(op)) {
        applied = applyCache(nodes, consumer, cache);
        derived = cache.getDerivedAttr();
      } else if (auto factor = dyn_cast<schedule::RFactorOp>(op)) {
        auto update = dyn_cast<graph::UpdateOp>(*consumer);
        if (!update)
          return emitError(op.getLoc(), "'rfactor' applies to updates, and '")
                 << block.getStage() << "' is a stage";
        FlatSymbolRefAttr name = factor.getDerivedUpdateAttr();
        schedule::StageOp &partial = blocks[name.getAttr()];
        OpBuilder builder(block);
        if (!partial)
          partial = schedule::StageOp::create(builder, op.getLoc(), name);
        applied = applyRFactor(nodes, update, factor, partial);
        derived = factor.getDerivedAttr();
      } else {
        continue;
      }
      if (failed(applied))
        return failure();
      op.erase();
      pending.push_back(nodes.lookup(derived));
      llvm::append_range(pending, nodes.getUpdates(pending.back()));
    }
  }
  return success();
}

namespace {
struct DeriveStagesPass final
    : weft::impl::DeriveStagesPassBase<DeriveStagesPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(forEachScheduledGraph(getOperation(), deriveStages)))
      signalPassFailure();
  }
};
} // namespace
