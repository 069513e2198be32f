//===- UserSchedule.cpp - Scheduling around the directives of a user ------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "UserSchedule.h"

#include "Analysis/LoopPlan.h"
#include "Directives.h"
#include "InnerLoops.h"
#include "llvm/ADT/TypeSwitch.h"

#include <map>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::autoschedule;
using namespace mlir::weft::schedule;

using Constraint = Stage::Constraint;
using UserLevel = Stage::UserLevel;

namespace {
/// What a schedule says, by the names of stages and updates.
struct Mentions {
  explicit Mentions(ScheduleOp schedule);

  DenseMap<StringAttr, StageOp> blocks;
  /// The loops that other blocks name. A prefetched stage has an empty list.
  DenseMap<StringAttr, SmallVector<StringAttr>> namedLoops;
  /// Whether all that is placed in a loop is stored there too, so that any loop
  /// around it may be parallel, and no loops are shared.
  bool hasOnlyComputeLevels = true;
};
} // namespace

Mentions::Mentions(ScheduleOp schedule) {
  schedule.walk([&](Operation *directive) {
    TypeSwitch<Operation *>(directive)
        .Case([&](StageOp op) { blocks[op.getStageAttr().getAttr()] = op; })
        .Case<ComputeAtOp, StoreAtOp, HoistStorageOp>([&](auto op) {
          namedLoops[op.getConsumerAttr().getAttr()].push_back(
              op.getLoopAttr());
        })
        .Case([&](ComputeWithOp op) {
          namedLoops[op.getOtherAttr().getAttr()].push_back(op.getLoopAttr());
        })
        .Case([&](PrefetchOp op) { namedLoops[op.getSourceAttr().getAttr()]; });
    hasOnlyComputeLevels &=
        !isa<StoreAtOp, StoreRootOp, HoistStorageOp, ComputeWithOp, ParallelOp>(
            directive);
  });
}

template <typename... OpTs>
static bool has(StageOp block) {
  return block && llvm::any_of(block.getOps(), llvm::IsaPred<OpTs...>);
}

bool weft::autoschedule::leavesLoopsOpen(StageOp block) {
  return llvm::all_of(
      block.getOps(),
      llvm::IsaPred<ComputeRootOp, ComputeAtOp, StoreRootOp, StoreAtOp,
                    HoistStorageOp, StoreInOp, FoldStorageOp, BoundOp>);
}

static FailureOr<UserLevel> findLevel(ComputeAtOp directive,
                                      const Definition &consumer,
                                      const graph::Nodes &nodes,
                                      StageOp consumerBlock) {
  LoopPlan plan(nodes.lookup<graph::DefinitionOpInterface>(consumer.name));
  if (consumerBlock)
    for (Operation &op : consumerBlock.getOps())
      if (LoopPlan::isLoopDirective(&op) && failed(plan.apply(&op)))
        return failure();
  FailureOr<unsigned> depth = plan.findLoop(directive.getLoopAttr(), directive);
  if (failed(depth))
    return failure();
  auto isVector = [](const LoopPlan::Loop &loop) {
    return loop.kind == nest::LoopKind::Vector;
  };
  const std::optional<UserLevel> &outer = consumer.stage->userLevel;
  bool isRoomy =
      *depth + 1 < plan.getLoops().size() && (!outer || outer->isRoomy) &&
      llvm::none_of(plan.getLoops().take_front(*depth + 1), isVector);
  return UserLevel{&consumer, directive.getLoopAttr(), *depth, isRoomy};
}

/// Notes the level of each stage that has a `compute_at`.
static LogicalResult findLevels(Pipeline &pipeline, const graph::Nodes &nodes,
                                const Mentions &mentions) {
  DenseMap<StringAttr, const Definition *> consumers;
  for (Stage *stage : pipeline.order) {
    for (const Definition *definition : stage->definitions)
      consumers[definition->name] = definition;
    StageOp block = mentions.blocks.lookup(stage->name);
    if (!has<ComputeAtOp>(block))
      continue;
    ComputeAtOp last = llvm::to_vector(block.getOps<ComputeAtOp>()).back();
    // The schedule's judge reports a level that is no consumer's.
    const Definition *consumer =
        consumers.lookup(last.getConsumerAttr().getAttr());
    if (!consumer)
      continue;
    stage->userLevel = findLevel(last, *consumer, nodes,
                                 mentions.blocks.lookup(consumer->name));
    if (!stage->userLevel)
      return failure();
  }
  return success();
}

LogicalResult weft::autoschedule::constrainByUser(Pipeline &pipeline,
                                                  const graph::Nodes &nodes,
                                                  ScheduleOp schedule,
                                                  bool isGpu) {
  Mentions mentions(schedule);
  if (failed(findLevels(pipeline, nodes, mentions)))
    return failure();
  DenseSet<Operation *> nearExterns = graph::findExternsAndInputs(nodes);
  // A producer's loops lie within those of its consumers.
  DenseMap<const Stage *, size_t> ranks;
  for (auto [rank, stage] : llvm::enumerate(pipeline.order))
    ranks[stage] = rank;
  auto getKey = [&](const UserLevel &level) {
    return std::tuple(ranks.at(level.consumer->stage), level.consumer->index,
                      level.depth);
  };

  // For each stage, the loops outside of which its values do not exist.
  DenseMap<const Stage *, std::map<decltype(getKey({})), UserLevel>> confines;
  for (Stage *stage : llvm::reverse(pipeline.order)) {
    if (stage->isTensor())
      continue;
    decltype(confines)::mapped_type levels;
    bool staysApart = nearExterns.contains(nodes.lookup(stage->name));
    for (const Definition *definition : stage->definitions) {
      staysApart |= isGpu && definition->prints;
      stage->isMentioned |= mentions.blocks.contains(definition->name) ||
                            mentions.namedLoops.contains(definition->name);
      for (const Access &read : definition->reads)
        for (const auto &entry : confines[read.source])
          if (entry.second.consumer->stage != stage)
            levels.insert(entry);
    }
    stage->isMentioned |= staysApart;
    if (!stage->isMentioned && levels.empty())
      continue;

    // The language's own defaults apply.
    StageOp block = mentions.blocks.lookup(stage->name);
    bool isPlaced = stage->isRealized || has<ComputeRootOp, ComputeAtOp>(block);
    bool isStored = isPlaced || staysApart || stage->hasUpdates() ||
                    (!block && stage->isMentioned);
    stage->constraint = isStored ? Constraint::Stored : Constraint::Inlined;
    if (stage->userLevel)
      levels.emplace(getKey(*stage->userLevel), *stage->userLevel);
    else if (isStored && !isPlaced && !levels.empty())
      stage->userLevel = levels.rbegin()->second;
    confines[stage] = std::move(levels);
  }
  return success();
}

static void completeLoops(Directives &block, const Definition &definition,
                          const Machine &machine, const Mentions &mentions) {
  // With fewer points, waking the threads costs more than they save.
  constexpr double minParallelPoints = 1 << 16;
  const Stage &stage = *definition.stage;
  unsigned numPure = definition.getNumPure();
  if (numPure == 0 || definition.isExtern)
    return;
  // Nothing may be placed inside the vectors.
  auto named = mentions.namedLoops.lookup(definition.name);
  ArrayRef<StringAttr> loops = definition.loopNames;
  if ((!stage.userLevel || stage.userLevel->isRoomy) &&
      llvm::none_of(loops.drop_front(numPure - 1), [&](StringAttr loop) {
        return llvm::is_contained(named, loop);
      }))
    block.vectorize(loops[numPure - 1],
                    chooseLanes(definition.getLength(numPure - 1),
                                stage.narrowestBytes, machine));
  if (mentions.hasOnlyComputeLevels && numPure > 1 && !stage.userLevel &&
      countPoints(definition.loops) >= minParallelPoints)
    block.parallel(loops.front());
}

void weft::autoschedule::completeNamedStages(const Pipeline &pipeline,
                                             const Machine &machine,
                                             ScheduleOp user,
                                             ScheduleOp result) {
  Mentions mentions(user), written(result);
  bool mayChangeLoops =
      !machine.isGpu && llvm::none_of(mentions.blocks, [](const auto &entry) {
        return has<ComputeWithOp>(entry.second);
      });
  for (const Definition &definition : pipeline.definitions) {
    const Stage &stage = *definition.stage;
    StageOp derived = mentions.blocks.lookup(definition.name),
            own = written.blocks.lookup(definition.name);
    if (stage.constraint != Constraint::Stored || (derived && !own))
      continue;
    Directives block = own ? Directives(own, definition.loopNames)
                           : Directives(result, stage.loc, definition.name,
                                        definition.loopNames);
    if (!definition.isUpdate && !has<ComputeRootOp, ComputeAtOp>(own)) {
      if (stage.userLevel)
        block.computeAt(stage.userLevel->consumer->name, stage.userLevel->loop);
      else if (!stage.isRealized && !stage.hasUpdates())
        block.add<ComputeRootOp>();
    }
    if (mayChangeLoops && (!own || leavesLoopsOpen(own)))
      completeLoops(block, definition, machine, mentions);
  }
}
