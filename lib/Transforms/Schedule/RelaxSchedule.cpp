//===- RelaxSchedule.cpp - Fitting a schedule to fewer stages -------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Schedule/Passes.h"

#include "Analysis/SchedulePlan.h"
#include "Support/Diagnostics.h"
#include "Transforms/Utils/Graphs.h"

namespace mlir::weft {
#define GEN_PASS_DEF_RELAXSCHEDULEPASS
#include "Transforms/Schedule/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static LogicalResult eraseUnneededStages(graph::GraphOp graph) {
  FailureOr<NodeGraph> dependencies = NodeGraph::create(graph);
  if (failed(dependencies))
    return failure();
  DenseSet<Operation *> needed;
  SmallVector<Operation *> unneeded;
  for (Operation *node : llvm::reverse(dependencies->getOrder())) {
    if (isa<graph::DefinitionOpInterface>(node) && !needed.contains(node))
      unneeded.push_back(node);
    else
      for (const Dependency &edge : dependencies->getDependencies(node))
        needed.insert(edge.node);
  }
  for (Operation *node : unneeded)
    node->erase();
  return success();
}

/// The placement that is illegal now, or null.
static Operation *findCulprit(graph::GraphOp graph,
                              schedule::ScheduleOp schedule) {
  ThreadDiagnosticHandler silence(graph.getContext());
  Operation *culprit = nullptr;
  return succeeded(SchedulePlan::create(graph, schedule, &culprit)) ? nullptr
                                                                    : culprit;
}

static void relax(Operation *culprit) {
  using namespace schedule;
  if (auto block = dyn_cast<StageOp>(culprit)) {
    emitRemark(block.getLoc(), "nothing reads '")
        << block.getStage() << "' in this run, so its directives lapse";
    return block.erase();
  }

  auto block = cast<StageOp>(culprit->getParentOp());
  bool movesToRoot = isa<ComputeAtOp>(culprit);
  emitRemark(culprit->getLoc(), "without the stages that this run omits, '")
      << culprit->getName().stripDialect() << "' of '" << block.getStage()
      << (movesToRoot ? "' becomes root" : "' lapses");
  if (movesToRoot) {
    OpBuilder builder(culprit);
    ComputeRootOp::create(builder, culprit->getLoc());
    // At root, the stage outgrows what was said of its storage.
    for (Operation &op : llvm::make_early_inc_range(*block.getBody()))
      if (isa<StoreAtOp, HoistStorageOp, FoldStorageOp, StoreInOp>(op))
        relax(&op);
  }
  culprit->erase();
}

/// Threads and registers need a kernel, which a stage leaves when it, or a
/// stage that it is computed in, moves to root.
static void relaxStrayThreads(graph::GraphOp graph,
                              schedule::ScheduleOp schedule) {
  using namespace schedule;
  if (!findGpuDirective(schedule))
    return;
  graph::Nodes nodes(graph);
  DenseMap<Attribute, StageOp> blocks;
  for (StageOp block : schedule.getOps<StageOp>())
    blocks[block.getStageAttr()] = block;
  auto isInKernel = [&](FlatSymbolRefAttr name) {
    DenseSet<Attribute> seen;
    while (seen.insert(name).second) {
      StageOp block = blocks.lookup(name);
      if (block && llvm::any_of(block.getOps(),
                                llvm::IsaPred<GpuBlocksOp, GpuSingleBlockOp>))
        return true;
      if (auto update = nodes.lookup<graph::UpdateOp>(name))
        block = blocks.lookup(update.getStageAttr());
      if (block && !block.getOps<ComputeAtOp>().empty())
        name = (*block.getOps<ComputeAtOp>().begin()).getConsumerAttr();
    }
    return false;
  };
  schedule.walk([&](Operation *op) {
    auto memory = dyn_cast<StoreInOp>(op);
    if ((isa<GpuThreadsOp, TensorCoresOp>(op) ||
         (memory && memory.getMemory() == Memory::Registers)) &&
        !isInKernel(cast<StageOp>(op->getParentOp()).getStageAttr()))
      relax(op);
  });
}

static LogicalResult relaxSchedule(graph::GraphOp graph,
                                   schedule::ScheduleOp schedule) {
  if (failed(eraseUnneededStages(graph)))
    return failure();
  while (Operation *culprit = findCulprit(graph, schedule))
    relax(culprit);
  relaxStrayThreads(graph, schedule);
  return success();
}

namespace {
struct RelaxSchedulePass final
    : weft::impl::RelaxSchedulePassBase<RelaxSchedulePass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(forEachScheduledGraph(getOperation(), relaxSchedule)))
      signalPassFailure();
  }
};
} // namespace
