//===- LoopLegality.cpp - Whether loops may run as scheduled --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/LoopLegality.h"

#include "Analysis/NarrowProduct.h"

using namespace mlir;
using namespace mlir::weft;

using nest::LoopKind;

bool weft::mayCollide(const LoopPlan &loops, const LoopPlan::Loop &loop,
                      const UpdateTraits &traits) {
  return loops.getVariable(loop).reductions.test(traits.independent);
}

static LogicalResult verifyAtomic(const DefinitionPlan &update,
                                  const UpdateTraits &traits) {
  Location loc = update.atomic->getLoc();
  if (!traits.isCommutative()) {
    InFlightDiagnostic error =
        emitError(loc, "'atomic' lets '")
        << update.getName()
        << "' run in any order, so it must be associative and commutative";
    traits.attachObstacle(error);
    return error;
  }
  if (update.streams)
    return emitError(loc, "an atomic update reads what it stores, so it cannot "
                          "also 'stream'");
  return success();
}

static LogicalResult verifyProduct(const DefinitionPlan &update,
                                   const graph::Nodes &nodes,
                                   const UpdateTraits &traits) {
  ArrayRef<LoopPlan::Loop> loops = update.loops.getLoops();
  if (llvm::count_if(loops, [](const LoopPlan::Loop &loop) {
        return loop.kind == LoopKind::Cores;
      }) != 3)
    return success();
  StringRef obstacle;
  if (NarrowProduct::match(cast<graph::UpdateOp>(*update.op), nodes, traits,
                           obstacle))
    return success();
  InFlightDiagnostic error = emitError(loops.back().origin->getLoc())
                             << "tensor cores cannot compute '"
                             << update.getName() << "': " << obstacle;
  if (!traits.isCommutative())
    traits.attachObstacle(error);
  return error;
}

static LogicalResult verifyUpdate(const DefinitionPlan &update,
                                  const LoopPlan &loops,
                                  const UpdateTraits &traits) {
  if (auto swap = loops.getReductionSwap(); swap && !traits.isCommutative()) {
    InFlightDiagnostic error =
        emitError(swap->directive->getLoc(), "this moves the reduction loop '")
        << swap->nowOuter.getValue() << "' outside '"
        << swap->nowInner.getValue() << "', but '" << update.getName()
        << "' is not associative and commutative; keep them in their order";
    traits.attachObstacle(error);
    return error;
  }

  for (const LoopPlan::Loop &loop : loops.getLoops()) {
    if (update.atomic || !mayCollide(loops, loop, traits) ||
        loop.kind == LoopKind::Cores ||
        (!isThreaded(loop.kind) && loop.kind != LoopKind::Vector))
      continue;
    InFlightDiagnostic error =
        emitError(loop.origin->getLoc(), "the iterations of '")
        << loops.getName(loop).split('.').first
        << "' may touch the same point of '" << update.stage->getName()
        << "', so a " << stringifyLoopKind(loop.kind) << " loop would race; "
        << (traits.isCommutative() ? "use 'rfactor' or 'atomic'"
            : traits.reduction     ? "use 'rfactor'"
                                   : "use a pure loop instead");
    if (!traits.reduction)
      traits.attachObstacle(error);
    return error;
  }
  return success();
}

static LogicalResult verifyNesting(const DefinitionPlan &definition,
                                   const LoopPlan &loops) {
  const LoopPlan::Loop *vector = nullptr;
  for (Level *level = definition.stage->compute.level; !level->isRoot();
       level = level->parent)
    if (level->getLoop().kind == LoopKind::Vector)
      vector = &level->getLoop();
  for (const LoopPlan::Loop &loop : loops.getLoops()) {
    if (loop.kind == LoopKind::Vector)
      vector = &loop;
    if (loop.kind != LoopKind::Parallel || !vector)
      continue;
    InFlightDiagnostic error =
        emitError(loop.origin->getLoc(), "the parallel loop '")
        << loops.getName(loop) << "' of '" << definition.getName()
        << "' lies inside a vector loop; move it outside";
    error.attachNote(vector->origin->getLoc()) << "this is the vector loop";
    return error;
  }
  return success();
}

static LogicalResult
verifySpecialization(const DefinitionPlan &definition,
                     DefinitionPlan::Specialization specialization,
                     const TensorTable &tensors) {
  Location loc = specialization.directive.getLoc();
  for (auto condition : specialization.directive.getConditions()
                            .getAsRange<schedule::ConditionAttr>())
    if (failed(tensors.evaluate(condition.getLhs(), condition.getRhs(), loc)))
      return failure();

  ArrayRef<LoopPlan::Loop> own = specialization.loops.getLoops();
  unsigned numCommon = definition.getNumCommonLoops();
  for (auto [position, loop] :
       llvm::enumerate(definition.loops.getLoops().take_front(numCommon)))
    if (position >= own.size() || own[position].variable != loop.variable ||
        own[position].kind != loop.kind)
      return emitError(loc, "this specialization changes the loop '")
             << definition.loops.getName(loop)
             << "', but other directives rely "
             << "on the loops down to "
             << definition.levels[numCommon - 1]->getName()
             << "; change only those inside it";
  return success();
}

/// A function cannot be called in lanes. Nor can a GPU call one.
static LogicalResult verifyCalls(const DefinitionPlan &definition,
                                 const LoopPlan &own) {
  if (!graph::getExtern(definition.op))
    return success();
  SmallVector<LoopPlan::Loop> loops(own.getLoops());
  for (const Level *level = definition.stage->compute.level; !level->isRoot();
       level = level->parent)
    loops.push_back(level->getLoop());
  for (const LoopPlan::Loop &loop : loops)
    if (loop.kind == nest::LoopKind::Vector || isOnGpu(loop.kind))
      return emitError(loop.origin->getLoc(), "the extern stage '")
             << definition.getName() << "' cannot be computed in a "
             << stringifyLoopKind(loop.kind) << " loop";
  return success();
}

LogicalResult weft::verifyLoops(const SchedulePlan &plan,
                                const TensorTable &tensors) {
  for (const DefinitionPlan &definition : plan.getDefinitions()) {
    schedule::StageOp block = definition.block;
    if (!block || definition.stage->isInlined())
      continue;
    for (auto bound : block.getOps<schedule::BoundOp>())
      if (failed(tensors.evaluate(bound.getLower(), bound.getUpper(),
                                  bound.getLoc())))
        return failure();

    SmallVector<const LoopPlan *> variants = {&definition.loops};
    for (const auto &specialization : definition.specializations) {
      if (failed(verifySpecialization(definition, specialization, tensors)))
        return failure();
      variants.push_back(&specialization.loops);
    }

    std::optional<UpdateTraits> traits;
    if (auto update = dyn_cast<graph::UpdateOp>(*definition.op))
      traits.emplace(update, tensors);
    if (definition.atomic && failed(verifyAtomic(definition, *traits)))
      return failure();
    if (traits && failed(verifyProduct(definition, plan.getNodes(), *traits)))
      return failure();
    for (const LoopPlan *loops : variants)
      if (failed(verifyNesting(definition, *loops)) ||
          failed(verifyCalls(definition, *loops)) ||
          (traits && failed(verifyUpdate(definition, *loops, *traits))))
        return failure();
  }
  return success();
}
