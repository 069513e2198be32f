//===- GpuLegality.cpp - Rules for mapping onto a GPU ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/GpuLegality.h"

using namespace mlir;
using namespace mlir::weft;
using nest::LoopKind;
using Loop = LoopPlan::Loop;

namespace {
/// The innermost loop of each kind around some place, or null.
struct Surroundings {
  explicit Surroundings(const Level *level) {
    for (; !level->isRoot(); level = level->parent)
      loops.try_emplace(level->getLoop().kind, &level->getLoop());
  }
  const Loop *find(LoopKind kind) const { return loops.lookup(kind); }

  llvm::SmallDenseMap<LoopKind, const Loop *> loops;
};
} // namespace

/// The loops of `tensor_cores` become the code of a whole block.
static LogicalResult verifyTile(const DefinitionPlan &definition,
                                const LoopPlan &plan) {
  ArrayRef<Loop> tile = plan.getLoops().drop_until(
      [](const Loop &loop) { return loop.kind == LoopKind::Cores; });
  if (tile.empty())
    return success();
  auto directive = cast<schedule::TensorCoresOp>(tile.front().origin);
  auto refuse = [&](const Twine &problem) {
    return emitError(directive.getLoc(),
                     "the loops that 'tensor_cores' names in '")
           << definition.getName() << "' " << problem;
  };
  if (!llvm::equal(tile, directive.getLoops(),
                   [&](const Loop &loop, Attribute name) {
                     return plan.getVariable(loop).name == name;
                   }))
    return refuse("must be its innermost, in this order");
  for (auto [position, loop] : llvm::enumerate(tile))
    if (plan.getVariable(loop).isReduction() != (position == 2))
      return refuse(
          "must be two pure loops, and for a product a reduction loop");
  if (definition.getNumCommonLoops() + tile.size() > plan.getLoops().size())
    return refuse("cannot be shared with another stage, or hold one");
  if (definition.atomic)
    return refuse("cannot be atomic; use 'rfactor'");
  return success();
}

static LogicalResult verifyNest(const DefinitionPlan &definition,
                                const LoopPlan &plan) {
  Surroundings around(definition.stage->compute.level);
  if (failed(verifyTile(definition, plan)))
    return failure();
  unsigned numAdjacent = 0;
  const Loop *previous = nullptr;
  for (const Loop &loop : plan.getLoops()) {
    auto report = [&](const Twine &problem, const Loop *other) {
      InFlightDiagnostic error = emitError(loop.origin->getLoc(), "the ")
                                 << stringifyLoopKind(loop.kind) << " loop '"
                                 << plan.getName(loop) << "' of '"
                                 << definition.getName() << "' " << problem;
      if (other)
        error.attachNote(other->origin->getLoc())
            << "the " << stringifyLoopKind(other->kind)
            << " loop around it is here";
      return error;
    };
    numAdjacent = previous && previous->kind == loop.kind ? numAdjacent + 1 : 1;
    if (const Loop *blocks = around.find(LoopKind::Blocks);
        blocks && loop.kind == LoopKind::Parallel)
      return report("lies inside a kernel; use 'gpu_threads'", blocks);
    if (isOnGpu(loop.kind)) {
      for (LoopKind kind : {LoopKind::Parallel, LoopKind::Vector})
        if (const Loop *outer = around.find(kind))
          return report("lies inside a " + stringifyLoopKind(kind) +
                            " loop; move that inside, or make it serial",
                        outer);
      if (const Loop *outer = around.find(LoopKind::Threads);
          outer && loop.kind == LoopKind::Cores)
        return report("lies inside a gpu_threads loop, but needs a whole block",
                      outer);
      if (loop.kind != LoopKind::Blocks && !around.find(LoopKind::Blocks))
        return report(
            "is in no block; threads must lie inside a 'gpu_blocks' loop, of "
            "this stage or of a consumer that it is computed at",
            nullptr);
      if (const Loop *outer = around.find(loop.kind); outer && numAdjacent == 1)
        return report("lies inside another, but not directly; the loops of a "
                      "kernel's grid must be adjacent loops of one stage, and "
                      "so must those of a block's threads",
                      outer);
      if (numAdjacent > 3)
        return report("is the fourth of its kind, and a GPU has 3 dimensions; "
                      "'fuse' two of them",
                      nullptr);
    }
    around.loops[loop.kind] = previous = &loop;
  }
  return success();
}

/// Nothing can run between two loops of a grid, or of a block's threads.
static LogicalResult verifyLevel(const Level *level, Operation *directive) {
  if (!directive || level->isRoot() || !isOnGpu(level->getLoop().kind))
    return success();
  for (DefinitionPlan *member : level->members) {
    ArrayRef<Loop> inner = member->loops.getLoops()
                               .drop_front(level->position + 1)
                               .take_while([&](const Loop &loop) {
                                 return loop.kind == level->getLoop().kind;
                               });
    if (!inner.empty())
      return emitError(directive->getLoc())
             << level->getName() << " lies between two "
             << stringifyLoopKind(inner.back().kind)
             << " loops, where nothing can run; name the innermost, '"
             << member->loops.getName(inner.back()) << "' of '"
             << member->getName() << "'";
  }
  return success();
}

static LogicalResult verifyMemory(const StagePlan &stage) {
  if (!stage.memory)
    return success();
  Surroundings around(stage.hoist.level);
  bool isInKernel = around.find(LoopKind::Blocks);
  if (isInKernel == (stage.memory == nest::Memory::Registers))
    return success();
  schedule::StageOp block = stage.definitions.front()->block;
  InFlightDiagnostic error =
      emitError((*block.getOps<schedule::StoreInOp>().begin()).getLoc())
      << "'" << stage.getName() << "' is stored ";
  if (isInKernel)
    return error << "inside a kernel, which has no "
                 << stringifyMemory(*stage.memory)
                 << "; leave this out, or write 'store_in registers'";
  return error << "outside any kernel, so it cannot be in registers; use "
                  "'store_in stack'";
}

LogicalResult weft::verifyGpuMapping(const SchedulePlan &plan) {
  for (const DefinitionPlan &definition : plan.getDefinitions()) {
    schedule::StageOp block = definition.block;
    if (!block || definition.stage->isInlined())
      continue;
    if (failed(verifyNest(definition, definition.loops)))
      return failure();
    for (const auto &specialization : definition.specializations)
      if (failed(verifyNest(definition, specialization.loops)))
        return failure();
    if (definition.fusedWith &&
        failed(verifyLevel(definition.levels[definition.numFusedLoops - 1],
                           definition.computeWith)))
      return failure();
    if (!Surroundings(definition.getInnermostLevel()).find(LoopKind::Blocks))
      continue;
    for (Operation &directive : block.getOps())
      if (isa<schedule::PrefetchOp, schedule::StreamOp>(directive))
        return emitError(directive.getLoc(), "'")
               << directive.getName().stripDialect()
               << "' is for the CPU's caches, but '" << definition.getName()
               << "' runs in a kernel";
  }
  for (const StagePlan &stage : plan.getStages()) {
    if (stage.isInlined())
      continue;
    for (StagePlan::Placement placement :
         {stage.compute, stage.store, stage.hoist})
      if (failed(verifyLevel(placement.level, placement.directive)))
        return failure();
    if (failed(verifyMemory(stage)))
      return failure();
  }
  return success();
}
