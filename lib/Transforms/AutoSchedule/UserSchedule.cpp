//===- UserSchedule.cpp - Scheduling around the directives of a user ------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "UserSchedule.h"

#include "Directives.h"
#include "InnerLoops.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::autoschedule;
using namespace mlir::weft::schedule;

using Constraint = Stage::Constraint;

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

void weft::autoschedule::constrainByUser(Pipeline &pipeline,
                                         ScheduleOp schedule) {
  Mentions mentions(schedule);
  // The stages whose values exist only inside one of the user's loops.
  DenseSet<const Stage *> confined;
  for (Stage *stage : llvm::reverse(pipeline.order)) {
    if (stage->isTensor())
      continue;
    bool readsConfined = false;
    for (const Definition *definition : stage->definitions) {
      stage->isMentioned |= mentions.blocks.contains(definition->name) ||
                            mentions.namedLoops.contains(definition->name);
      for (const Access &read : definition->reads)
        readsConfined |= confined.contains(read.source);
    }
    if (!stage->isMentioned && !readsConfined)
      continue;

    // The language's own defaults apply.
    StageOp block = mentions.blocks.lookup(stage->name);
    bool isStored = stage->hasUpdates() || stage->isRealized ||
                    has<ComputeRootOp, ComputeAtOp>(block) ||
                    (!block && stage->isMentioned);
    stage->constraint = isStored ? Constraint::Stored : Constraint::Inlined;
    if (isStored ? has<ComputeAtOp>(block) : readsConfined)
      confined.insert(stage);
  }
}

void weft::autoschedule::completeNamedStages(const Pipeline &pipeline,
                                             const Machine &machine,
                                             ScheduleOp user,
                                             ScheduleOp result) {
  // With fewer points, waking the threads costs more than they save.
  constexpr double minParallelPoints = 1 << 16;
  Mentions mentions(user);
  for (const Definition &definition : pipeline.definitions) {
    const Stage &stage = *definition.stage;
    if (stage.constraint != Constraint::Stored ||
        mentions.blocks.contains(definition.name))
      continue;
    Directives block(result, stage.loc, definition.name, definition.loopNames);
    if (!definition.isUpdate && !stage.isRealized && !stage.hasUpdates())
      block.add<ComputeRootOp>();

    auto named = mentions.namedLoops.lookup(definition.name);
    unsigned numPure = definition.getNumPure();
    if (machine.isGpu || numPure == 0 ||
        llvm::any_of(mentions.blocks, [](const auto &entry) {
          return has<ComputeWithOp>(entry.second);
        }))
      continue;
    // Nothing may be placed inside the vectors.
    ArrayRef<StringAttr> loops = definition.loopNames;
    if (llvm::none_of(loops.drop_front(numPure - 1), [&](StringAttr loop) {
          return llvm::is_contained(named, loop);
        }))
      block.vectorize(loops[numPure - 1],
                      chooseLanes(definition.getLength(numPure - 1),
                                  stage.narrowestBytes, machine));
    if (mentions.hasOnlyComputeLevels && numPure > 1 &&
        !has<ComputeAtOp>(mentions.blocks.lookup(stage.name)) &&
        countPoints(definition.loops) >= minParallelPoints)
      block.parallel(loops.front());
  }
}
