//===- PruneSchedule.cpp - A schedule for part of a graph -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Graph/PruneSchedule.h"

#include "Analysis/DerivedNodes.h"
#include "Dialect/Graph/Nodes.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::schedule;

namespace {
class SchedulePruner {
public:
  /// Erases the blocks of the stages that do not remain.
  SchedulePruner(ScheduleOp schedule, graph::GraphOp graph,
                 ArrayRef<Attribute> remaining);

  void pruneDirectives(StageOp block);
  void pruneOrder(OrderOp order);

private:
  FlatSymbolRefAttr findPrunedName(Operation *directive) const;
  bool mayRunInParallel(StageOp block) const;

  /// The nodes that remain, and the stages that their blocks derive.
  SetVector<Attribute> live;
  DenseMap<Attribute, StageOp> blocks;
};
} // namespace

template <typename OpT>
static OpT findDirective(StageOp block) {
  auto directives = block.getOps<OpT>();
  return directives.empty() ? OpT() : *directives.begin();
}

SchedulePruner::SchedulePruner(ScheduleOp schedule, graph::GraphOp graph,
                               ArrayRef<Attribute> remaining)
    : live(llvm::from_range, remaining) {
  for (StageOp block : schedule.getOps<StageOp>())
    blocks[block.getStageAttr()] = block;

  DenseMap<Attribute, SmallVector<Attribute>> byOwner;
  for (auto [name, node] : findDerivedNodes(graph, schedule))
    byOwner[node.owner].push_back(name);
  for (size_t next = 0; next < live.size(); ++next)
    live.insert_range(byOwner.lookup(live[next]));

  for (StageOp block : llvm::make_early_inc_range(schedule.getOps<StageOp>()))
    if (!live.contains(block.getStageAttr())) {
      blocks.erase(block.getStageAttr());
      block.erase();
    }
}

FlatSymbolRefAttr SchedulePruner::findPrunedName(Operation *directive) const {
  FlatSymbolRefAttr pruned;
  directive->getAttrDictionary().walk([&](FlatSymbolRefAttr name) {
    if (!pruned && !live.contains(name))
      pruned = name;
  });
  return pruned;
}

/// Whether a loop that is not serial may enclose the stage's compute level.
bool SchedulePruner::mayRunInParallel(StageOp block) const {
  DenseSet<StageOp> seen;
  while (auto level = findDirective<ComputeAtOp>(block)) {
    block = blocks.lookup(level.getConsumerAttr());
    if (!block || !seen.insert(block).second)
      return false;
    if (llvm::any_of(block.getOps(),
                     llvm::IsaPred<ParallelOp, GpuBlocksOp, GpuSingleBlockOp,
                                   GpuThreadsOp>))
      return true;
  }
  return false;
}

void SchedulePruner::pruneDirectives(StageOp block) {
  // A stage that moves to root outgrows what was said of its storage.
  auto level = findDirective<ComputeAtOp>(block);
  FlatSymbolRefAttr prunedLevel = level ? findPrunedName(level) : nullptr;

  for (Operation &directive : llvm::make_early_inc_range(block.getOps())) {
    FlatSymbolRefAttr pruned = findPrunedName(&directive);
    if (!pruned &&
        isa<StoreAtOp, HoistStorageOp, FoldStorageOp, StoreInOp>(directive))
      pruned = prunedLevel;
    if (!pruned)
      continue;

    OpBuilder builder(&directive);
    Location loc = directive.getLoc();
    StringRef outcome = "becomes root";
    if (isa<ComputeAtOp>(directive))
      ComputeRootOp::create(builder, loc);
    else if (isa<StoreAtOp>(directive) &&
             (prunedLevel || !mayRunInParallel(block)))
      StoreRootOp::create(builder, loc);
    else
      outcome = "lapses";
    emitRemark(loc) << "this run does not need '" << pruned.getValue()
                    << "', so '" << directive.getName().stripDialect()
                    << "' of '" << block.getStage() << "' " << outcome;
    directive.erase();
  }
}

void SchedulePruner::pruneOrder(OrderOp order) {
  Builder builder(order);
  SmallVector<Attribute> groups;
  for (auto group : order.getGroups().getAsRange<ArrayAttr>()) {
    SmallVector<Attribute> members;
    for (auto member : group.getAsRange<FlatSymbolRefAttr>())
      if (live.contains(member))
        members.push_back(member);
    if (!members.empty())
      groups.push_back(builder.getArrayAttr(members));
  }
  order.setGroupsAttr(builder.getArrayAttr(groups));
}

/// A realized stage is at root without saying so. If its realization is pruned,
/// it has to say so, or it would be inlined and lose its loops.
static void keepRealizedStagesAtRoot(ScheduleOp schedule, graph::GraphOp whole,
                                     graph::GraphOp part) {
  DenseSet<Attribute> settled;
  for (auto realize : part.getOps<graph::RealizeOp>())
    settled.insert(realize.getStageAttr());
  DenseMap<Attribute, StageOp> blocks;
  for (StageOp block : schedule.getOps<StageOp>()) {
    blocks[block.getStageAttr()] = block;
    if (findDirective<ComputeRootOp>(block))
      settled.insert(block.getStageAttr());
  }

  graph::Nodes nodes(part);
  OpBuilder builder(schedule.getContext());
  for (auto realize : whole.getOps<graph::RealizeOp>()) {
    FlatSymbolRefAttr stage = realize.getStageAttr();
    if (!nodes.lookup(stage) || !settled.insert(stage).second)
      continue;
    builder.setInsertionPointToEnd(schedule.getBody());
    StageOp block = blocks.lookup(stage);
    if (!block)
      block = StageOp::create(builder, realize.getLoc(), stage);
    builder.setInsertionPointToStart(block.getBody());
    ComputeRootOp::create(builder, realize.getLoc());
  }
}

static bool isRewrite(Operation &op) {
  return isa<CascadeOp, DotOp, ExpandOp, FoldNormOp, TileStepsOp, WavefrontOp,
             WinogradOp>(op);
}

void weft::pruneSchedule(ScheduleOp schedule, graph::GraphOp graph,
                         ArrayRef<Attribute> live) {
  SchedulePruner pruner(schedule, graph, live);
  for (Operation &op : llvm::make_early_inc_range(schedule.getOps()))
    if (isRewrite(op) &&
        !llvm::is_contained(
            live, op.getAttr(isa<TileStepsOp>(op) ? "loop" : "update")))
      op.erase();
  for (StageOp block : schedule.getOps<StageOp>())
    pruner.pruneDirectives(block);
  for (OrderOp order : schedule.getOps<OrderOp>())
    pruner.pruneOrder(order);
}

void weft::pruneSchedule(ScheduleOp schedule, graph::GraphOp whole,
                         graph::GraphOp part) {
  schedule.setGraph(part.getSymName());
  // They have been applied by now.
  for (Operation &op : llvm::make_early_inc_range(schedule.getOps()))
    if (isRewrite(op))
      op.erase();
  SmallVector<Attribute> live;
  for (Operation &node : part.getOps())
    live.push_back(graph::Nodes::getRef(&node));
  pruneSchedule(schedule, part, live);
  keepRealizedStagesAtRoot(schedule, whole, part);
}
