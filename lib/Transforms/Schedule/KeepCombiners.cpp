//===- KeepCombiners.cpp - Keeps reductions from folding ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Graph/Nodes.h"
#include "Dialect/Schedule/ScheduleOps.h"
#include "Transforms/Schedule/Passes.h"
#include "Transforms/Utils/Graphs.h"

namespace mlir::weft {
#define GEN_PASS_DEF_KEEPCOMBINERSPASS
#include "Transforms/Schedule/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static void hideNewValues(graph::UpdateOp update) {
  DenseSet<Value> stored;
  for (graph::AtOp read : update.getSelfReads())
    stored.insert_range(read.getValues());
  DenseMap<Value, Value> hidden;
  for (Operation &op : update.getBody()->without_terminator()) {
    auto isStored = [&](Value value) { return stored.contains(value); };
    if (isa<graph::AtOp>(op) || llvm::none_of(op.getOperands(), isStored))
      continue;
    stored.insert_range(op.getResults());
    OpBuilder builder(&op);
    for (OpOperand &operand : op.getOpOperands()) {
      Value value = operand.get();
      if (isStored(value) || value.getDefiningOp<graph::OpaqueOp>())
        continue;
      Value &opaque = hidden[value];
      if (!opaque)
        opaque = graph::OpaqueOp::create(builder, op.getLoc(), value);
      operand.set(opaque);
    }
  }
  // A search may store what it compares.
  for (OpOperand &operand : update.getStore().getValuesMutable())
    operand.set(hidden.lookup_or(operand.get(), operand.get()));
}

static LogicalResult keepCombiners(graph::GraphOp graph,
                                   schedule::ScheduleOp schedule) {
  graph::Nodes nodes(graph);
  schedule.walk([&](Operation *directive) {
    auto cores = dyn_cast<schedule::TensorCoresOp>(directive);
    if (isa<schedule::AtomicOp, schedule::RFactorOp>(directive) ||
        (cores && cores.getLoops().size() == 3))
      if (auto update = nodes.lookup<graph::UpdateOp>(
              directive->getParentOfType<schedule::StageOp>().getStageAttr()))
        hideNewValues(update);
  });
  return success();
}

namespace {
struct KeepCombinersPass final
    : weft::impl::KeepCombinersPassBase<KeepCombinersPass> {
  void runOnOperation() override {
    if (failed(forEachScheduledGraph(getOperation(), keepCombiners)))
      signalPassFailure();
  }
};
} // namespace
