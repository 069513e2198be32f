//===- Placement.cpp - The tree of loops, and what is legal in it ---------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/SchedulePlan.h"

using namespace mlir;
using namespace mlir::weft;

using nest::LoopKind;

/// MLIR and LLVM recurse over nested regions.
constexpr unsigned maxLoopDepth = 128;

//===----------------------------------------------------------------------===//
// Levels
//===----------------------------------------------------------------------===//

const LoopPlan::Loop &Level::getLoop() const {
  return members.front()->loops.getLoops()[position];
}

bool Level::encloses(const Level *other) const {
  while (other->depth > depth)
    other = other->parent;
  return other == this;
}

std::string Level::getName() const {
  if (isRoot())
    return "root";
  DefinitionPlan *owner = members.front();
  std::string name;
  llvm::raw_string_ostream(name) << graph::Nodes::getRef(owner->op) << ' '
                                 << owner->loops.getName(getLoop());
  return name;
}

Level *DefinitionPlan::getInnermostLevel() const {
  return levels.empty() ? stage->compute.level : levels.back();
}

unsigned DefinitionPlan::getNumCommonLoops() const {
  unsigned count = levels.size();
  while (count > 0 && !levels[count - 1]->isNamed)
    --count;
  return count;
}

/// The innermost level around both; a null level stands for no use at all.
static Level *getCommonLevel(Level *lhs, Level *rhs) {
  while (lhs && rhs && !lhs->encloses(rhs))
    lhs = lhs->parent;
  return lhs ? lhs : rhs;
}

//===----------------------------------------------------------------------===//
// Fused groups
//===----------------------------------------------------------------------===//

LogicalResult SchedulePlan::resolveFusion(DefinitionPlan &definition) {
  schedule::ComputeWithOp op = definition.computeWith;
  FailureOr<DefinitionPlan *> found = resolve(op.getOtherAttr(), op);
  if (failed(found))
    return failure();
  DefinitionPlan &other = **found;
  if (other.stage->isInlined())
    return emitError(op.getLoc(), "'")
           << other.getName() << "' is inlined, so it has no loops to share "
           << "with '" << definition.getName() << "'";
  FailureOr<unsigned> last = other.loops.findLoop(op.getLoopAttr(), op);
  if (failed(last))
    return failure();

  ArrayRef<LoopPlan::Loop> own = definition.loops.getLoops();
  if (own.size() <= *last)
    return emitError(op.getLoc(), "'")
           << op.getLoop() << "' is loop number " << *last + 1 << " of '"
           << other.getName() << "', but '" << definition.getName()
           << "' has only " << own.size() << "; split it the same way";
  for (auto [mine, theirs] :
       llvm::zip(own.take_front(*last + 1), other.loops.getLoops())) {
    if (mine.kind == theirs.kind)
      continue;
    InFlightDiagnostic error =
        emitError(op.getLoc(), "shared loops must be of one kind, but '")
        << definition.loops.getName(mine) << "' of '" << definition.getName()
        << "' is " << stringifyLoopKind(mine.kind);
    error.attachNote(theirs.origin->getLoc())
        << "'" << other.loops.getName(theirs) << "' of '" << other.getName()
        << "' is " << stringifyLoopKind(theirs.kind);
    return error;
  }
  definition.fusedWith = &other;
  definition.numFusedLoops = *last + 1;
  return success();
}

LogicalResult SchedulePlan::buildGroups() {
  DenseMap<DefinitionPlan *, SmallVector<DefinitionPlan *>> followers;
  for (Operation &node : *getNodes().getGraph().getBody()) {
    DefinitionPlan *definition = lookup(&node);
    if (!definition || !definition->computeWith)
      continue;
    if (failed(resolveFusion(*definition)))
      return failure();
    followers[definition->fusedWith].push_back(definition);
  }

  for (DefinitionPlan &leader : definitions) {
    if (leader.fusedWith || leader.stage->isInlined())
      continue;
    FusedGroup &group = groups.emplace_back();
    for (SmallVector<DefinitionPlan *> pending = {&leader}; !pending.empty();) {
      DefinitionPlan *member = pending.pop_back_val();
      member->group = &group;
      group.members.push_back(member);
      for (unsigned position : llvm::seq(member->loops.getLoops().size())) {
        bool isShared = position < member->numFusedLoops;
        Level *level = isShared ? member->fusedWith->levels[position]
                                : &levels.emplace_back();
        level->position = position;
        level->isNamed |= isShared;
        level->members.push_back(member);
        member->levels.push_back(level);
      }
      llvm::append_range(pending, llvm::reverse(followers[member]));
    }
  }

  for (DefinitionPlan &definition : definitions)
    if (definition.fusedWith && !definition.group)
      return emitError(definition.computeWith.getLoc(),
                       "following 'compute_with' from '")
             << definition.getName()
             << "' leads into a cycle; one member of a group names no other";
  return success();
}

//===----------------------------------------------------------------------===//
// Compute and storage levels
//===----------------------------------------------------------------------===//

LogicalResult SchedulePlan::resolveLevel(StagePlan::Placement &placement,
                                         Level *fallback) {
  auto resolveNamed = [&](auto op) -> LogicalResult {
    FailureOr<DefinitionPlan *> owner = resolve(op.getConsumerAttr(), op);
    if (failed(owner))
      return failure();
    if ((*owner)->stage->isInlined())
      return emitError(op.getLoc(), "'")
             << op.getConsumer() << "' is inlined, so it has no loops; name "
             << "one of its consumers, or place it too";
    FailureOr<unsigned> loop = (*owner)->loops.findLoop(op.getLoopAttr(), op);
    if (failed(loop))
      return failure();
    placement.level = (*owner)->levels[*loop];
    placement.level->isNamed = true;
    return success();
  };
  Operation *op = placement.directive;
  if (auto at = dyn_cast_if_present<schedule::ComputeAtOp>(op))
    return resolveNamed(at);
  if (auto at = dyn_cast_if_present<schedule::StoreAtOp>(op))
    return resolveNamed(at);
  if (auto at = dyn_cast_if_present<schedule::HoistStorageOp>(op))
    return resolveNamed(at);
  placement.level = op ? &levels.front() : fallback;
  return success();
}

LogicalResult SchedulePlan::connectLevels() {
  for (FusedGroup &group : groups) {
    for (DefinitionPlan *member : group.members) {
      Level *outer = member->stage->compute.level;
      if (DefinitionPlan *other = member->fusedWith;
          other && other->stage->compute.level != outer)
        return blame(member->computeWith)
               << "fused stages must have one compute level, but '"
               << member->getName() << "' is computed at " << outer->getName()
               << " and '" << other->getName() << "' at "
               << other->stage->compute.level->getName();
      for (Level *level : member->levels)
        level->parent = std::exchange(outer, level);
    }
  }

  for (Level &level : llvm::drop_begin(levels)) {
    for (Level *outer = &level; !outer->isRoot(); outer = outer->parent) {
      StagePlan &stage = *level.members.front()->stage;
      if (outer->parent == &level)
        return blame(stage.compute.directive)
               << "'" << stage.getName()
               << "' would be computed inside its own "
               << "loops; 'compute_at' names a loop of a consumer";
      if (++level.depth > maxLoopDepth)
        break;
    }
  }
  for (Level &level : levels)
    if (level.depth > maxLoopDepth)
      return emitError(level.members.front()->op.getLoc(), "'")
             << level.members.front()->getName() << "' lies inside more than "
             << maxLoopDepth << " loops; compute it further out";
  return success();
}

LogicalResult SchedulePlan::reportMissedUse(StagePlan &stage, Level *uses) {
  InFlightDiagnostic error = blame(stage.compute.directive)
                             << "'" << stage.getName() << "' is computed at "
                             << stage.compute.level->getName()
                             << ", which does not enclose all its uses";
  // Inlined stages pass the use on to their own consumers.
  DenseSet<Operation *> carriers = {stage.op};
  auto findUse = [&](DefinitionPlan *consumer) -> Operation * {
    for (const Dependency &edge : graph.getDependencies(consumer->op))
      if (edge.kind == Dependency::Kind::Data && carriers.contains(edge.node))
        return edge.user;
    return nullptr;
  };
  for (Operation *node : graph.getOrder()) {
    DefinitionPlan *consumer = lookup(node);
    Operation *use = consumer ? findUse(consumer) : nullptr;
    if (use && consumer->stage->isInlined()) {
      carriers.insert(node);
    } else if (use &&
               !stage.compute.level->encloses(consumer->getInnermostLevel())) {
      error.attachNote(use->getLoc())
          << "'" << consumer->getName() << "' needs it outside that loop";
      break;
    }
  }

  SmallVector<std::string> legal;
  for (Level *level = uses; !level->isRoot(); level = level->parent)
    if (!level->members.front()->loops.getName(level->getLoop()).contains('.'))
      legal.push_back("compute_at " + level->getName());
  legal.push_back("compute_root");
  error.attachNote(stage.op.getLoc())
      << "the legal levels for '" << stage.getName()
      << "' are: " << llvm::join(llvm::reverse(legal), ", ");
  return error;
}

LogicalResult SchedulePlan::verifyComputeLevels() {
  // For each stage, the innermost level around all its uses.
  DenseMap<Operation *, Level *> uses;
  for (Operation *node : llvm::reverse(graph.getOrder())) {
    DefinitionPlan *definition = lookup(node);
    if (!definition)
      continue;
    StagePlan &stage = *definition->stage;
    Level *level = uses.lookup(stage.op);
    if (!stage.isInlined()) {
      if (!stage.realizes.empty() && !stage.compute.level->isRoot()) {
        InFlightDiagnostic error =
            blame(stage.compute.directive)
            << "'" << stage.getName()
            << "' is realized, so it is computed at root";
        error.attachNote(stage.realizes.front().getLoc())
            << "it is realized here; to compute it in a loop as well, 'clone' "
               "it";
        return error;
      }
      if (level && !stage.compute.level->encloses(level))
        return reportMissedUse(stage, level);
      level = definition->getInnermostLevel();
    }
    for (const Dependency &edge : graph.getDependencies(node))
      if (edge.kind == Dependency::Kind::Data)
        uses[edge.node] = getCommonLevel(uses.lookup(edge.node), level);
  }
  return success();
}

LogicalResult SchedulePlan::verifyStorageLevels(StagePlan &stage) {
  auto verify = [&](StagePlan::Placement outer, Level *inner, StringRef what,
                    bool allowsVectors) -> LogicalResult {
    if (!outer.level->encloses(inner))
      return blame(outer.directive)
             << outer.level->getName() << " does not enclose "
             << inner->getName() << ", where '" << stage.getName() << "' is "
             << what;
    for (Level *level = inner; level != outer.level; level = level->parent) {
      LoopKind kind = level->getLoop().kind;
      if (!isThreaded(kind) && (kind != LoopKind::Vector || allowsVectors))
        continue;
      InFlightDiagnostic error =
          blame(outer.directive)
          << "the iterations of the " << stringifyLoopKind(kind) << " loop "
          << level->getName() << " would race for the storage of '"
          << stage.getName() << "'; keep it at that loop or inside it";
      error.attachNote(level->getLoop().origin->getLoc())
          << "the loop became " << stringifyLoopKind(kind) << " here";
      return error;
    }
    return success();
  };
  if (failed(verify(stage.store, stage.compute.level, "computed", false)))
    return failure();
  return verify(stage.hoist, stage.store.level, "stored", true);
}

LogicalResult SchedulePlan::verifyPrefetches(DefinitionPlan &definition) {
  for (auto [op, loop] : definition.prefetches) {
    Level *level = definition.levels[loop];
    level->isNamed = true;
    Operation *node = getNodes().lookup(op.getSourceAttr());
    if (node && graph::Nodes::isTensor(node))
      continue;
    FailureOr<DefinitionPlan *> source = resolve(op.getSourceAttr(), op);
    if (failed(source))
      return failure();
    StagePlan &stage = *(*source)->stage;
    if (stage.isInlined() || stage.op != node ||
        !stage.store.level->encloses(level->parent))
      return blame(op) << "'" << op.getSource()
                       << "' cannot be prefetched, as it is neither a tensor "
                          "nor a stage that is stored outside "
                       << level->getName();
  }
  return success();
}

LogicalResult SchedulePlan::place() {
  if (failed(buildGroups()))
    return failure();
  for (StagePlan &stage : stages)
    if (!stage.isInlined() &&
        (failed(resolveLevel(stage.compute, &levels.front())) ||
         failed(resolveLevel(stage.store, stage.compute.level)) ||
         failed(resolveLevel(stage.hoist, stage.store.level))))
      return failure();
  if (failed(findRealizationOrder()) || failed(connectLevels()) ||
      failed(verifyComputeLevels()))
    return failure();
  for (StagePlan &stage : stages)
    if (!stage.isInlined() && failed(verifyStorageLevels(stage)))
      return failure();
  for (DefinitionPlan &definition : definitions)
    if (failed(verifyPrefetches(definition)))
      return failure();
  return success();
}
