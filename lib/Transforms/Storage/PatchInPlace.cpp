//===- PatchInPlace.cpp - Changes a few points of a variable --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for y, x: %new[y, x] = %v[y, x]        for x: %old[%row, x] = %v[%row, x]
//   for x: %new[%row, x] = ...             for x: %v[%row, x] = ...
//   ... = %new[...]                   =>   ... = %v[...]
//   memref.copy %new, %v                   if the run has failed:
//                                            for x: %v[%row, x] = %old[%row, x]
//
//===----------------------------------------------------------------------===//

#include "Transforms/Storage/Passes.h"

#include "Analysis/IndexReader.h"
#include "Transforms/Utils/Storage.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::weft {
#define GEN_PASS_DEF_PATCHINPLACEPASS
#include "Transforms/Storage/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// Saving more of a variable's points is no better than copying it.
constexpr double maxPatchedShare = 0.25;

/// The ops that `value` is computed by, with those in their regions.
static SetVector<Operation *> findSources(Value value, Operation *scope) {
  SetVector<Operation *> sources;
  auto add = [&](Value operand) {
    Operation *op = operand.getDefiningOp();
    if (op && scope->isProperAncestor(op))
      op->walk([&](Operation *inner) { sources.insert(inner); });
  };
  add(value);
  size_t next = 0;
  while (next < sources.size())
    llvm::for_each(sources[next++]->getOperands(), add);
  return sources;
}

/// Erases all of `block` that `kept` does not need. Returns whether it has any
/// of those.
static bool keepOnly(Block &block, const DenseSet<Operation *> &kept) {
  bool hasKept = false;
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    bool isKept = kept.contains(&op);
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        isKept |= keepOnly(inner, kept);
    hasKept |= isKept;
    if (!isKept && op.use_empty() && !op.hasTrait<OpTrait::IsTerminator>())
      op.erase();
  }
  return hasKept;
}

namespace {
/// A *step* is an op in the function's own block.
class Patcher {
public:
  Patcher(memref::CopyOp commit, nest::AllocOp alloc)
      : commit(commit), alloc(alloc), variable(commit.getTarget()),
        body(*commit->getBlock()) {}

  void run();

private:
  Operation *getStep(Operation *op) { return body.findAncestorOpInBlock(*op); }
  bool isOldValue(Value value);
  bool matchStart();
  bool isSparse(memref::StoreOp store);
  void narrow(memref::StoreOp store) const;
  OwningOpRef<Operation *> copyPoints(Operation *step, Value from, Value to);
  bool dependsOnPatch(Operation *copy, Operation *first);

  memref::CopyOp commit;
  nest::AllocOp alloc;
  Value variable;
  Block &body;
  IndexReader indices;
  /// The store of the stage's own definition, and the read of the old value.
  memref::StoreOp start;
  memref::LoadOp old;
  /// Set if the definition stores another value under some condition.
  arith::SelectOp choice;
};
} // namespace

bool Patcher::isOldValue(Value value) {
  old = value.getDefiningOp<memref::LoadOp>();
  return old && old.getMemref() == variable && value.hasOneUse() &&
         indices.read(old.getIndices()) == indices.read(start.getIndices());
}

bool Patcher::matchStart() {
  Operation *step = findLifetime(alloc).first;
  auto uses = llvm::filter_to_vector(alloc->getUsers(), [&](Operation *user) {
    return getStep(user) == step;
  });
  start = uses.size() == 1 ? dyn_cast<memref::StoreOp>(uses.front()) : nullptr;
  if (!start || !variable.getDefiningOp()->isBeforeInBlock(step))
    return false;
  choice = start.getValue().getDefiningOp<arith::SelectOp>();
  if (choice ? !choice->hasOneUse() || (!isOldValue(choice.getFalseValue()) &&
                                        !isOldValue(choice.getTrueValue()))
             : !isOldValue(start.getValue()))
    return false;

  // Only a condition on whole rows saves any work.
  auto isLane = [](Value operand) {
    auto loop = dyn_cast<nest::ForOp>(operand.getParentBlock()->getParentOp());
    return loop && loop.getVariable() == operand &&
           loop.getKind() == nest::LoopKind::Vector;
  };
  if (choice && llvm::any_of(findSources(choice.getCondition(), step),
                             [&](Operation *op) {
                               return llvm::any_of(op->getOperands(), isLane);
                             }))
    return false;
  return llvm::all_of(variable.getUsers(), [&](Operation *user) {
    return user == old || user == commit ||
           getStep(user)->isBeforeInBlock(step);
  });
}

bool Patcher::isSparse(memref::StoreOp store) {
  double count = 1;
  for (nest::ForOp loop : nest::getEnclosingLoops(store))
    count *= double(getConstantUpperBound(indices.read(loop.getUpper()) -
                                          indices.read(loop.getLower()))
                        .value_or(plusInfinity));
  return count <= maxPatchedShare * double(alloc.getType().getNumElements());
}

/// Makes `start`, or a clone of it, skip the points that keep their value.
void Patcher::narrow(memref::StoreOp store) const {
  auto select = store.getValue().getDefiningOp<arith::SelectOp>();
  bool keepsIfTrue = old->use_begin()->getOperandNumber() == 1;
  ImplicitLocOpBuilder builder(store.getLoc(), store);
  Value changes = select.getCondition();
  if (keepsIfTrue)
    changes = arith::XOrIOp::create(
        builder, changes, arith::ConstantIntOp::create(builder, 1, 1));
  store->moveBefore(scf::IfOp::create(builder, changes).thenYield());
  store.getValueMutable().assign(select.getOperand(keepsIfTrue ? 2 : 1));
  Operation *unused = select.getOperand(keepsIfTrue ? 1 : 2).getDefiningOp();
  select.erase();
  unused->erase();
}

/// Loops that copy just the points that `step` stores. They are in no block.
OwningOpRef<Operation *> Patcher::copyPoints(Operation *step, Value from,
                                             Value to) {
  IRMapping mapping;
  OwningOpRef<Operation *> copy = step->clone(mapping);
  if (step->isAncestor(start))
    narrow(cast<memref::StoreOp>(mapping.lookup(start.getOperation())));
  DenseSet<Operation *> stores;
  copy->walk([&](memref::StoreOp store) {
    if (store.getMemref() != alloc)
      return;
    OpBuilder builder(store);
    store.getValueMutable().assign(memref::LoadOp::create(
        builder, store.getLoc(), from, store.getIndices()));
    store.getMemrefMutable().assign(to);
    store.setNontemporal(false);
    stores.insert(store);
  });
  for (Region &region : copy->getRegions())
    for (Block &block : region)
      keepOnly(block, stores);
  return copy;
}

/// Whether the points of `copy` are known only after `first` has begun.
bool Patcher::dependsOnPatch(Operation *copy, Operation *first) {
  auto isLate = [&](Operation *op) {
    Operation *step = getStep(op);
    return step && !step->isBeforeInBlock(first);
  };
  auto visit = [&](Operation *op) {
    for (Value operand : op->getOperands()) {
      if (operand == variable || (operand == alloc && isa<memref::StoreOp>(op)))
        continue;
      Operation *source = operand.getDefiningOp();
      if (source && (isa<MemRefType>(operand.getType())
                         ? copy->isAncestor(source) || isLate(source)
                         : isLate(source)))
        return WalkResult::interrupt();
      if (isa<MemRefType>(operand.getType()) &&
          llvm::any_of(operand.getUsers(), [&](Operation *user) {
            return !isa<memref::LoadOp>(user) && isLate(user);
          }))
        return WalkResult::interrupt();
    }
    return WalkResult::advance();
  };
  return copy->walk(visit).wasInterrupted();
}

void Patcher::run() {
  if (!matchStart())
    return;
  SmallVector<Operation *> steps;
  for (Operation *user : alloc->getUsers()) {
    auto store = dyn_cast<memref::StoreOp>(user);
    if (user == commit || isa<memref::LoadOp, memref::PrefetchOp>(user) ||
        (user == start && !choice))
      continue;
    if (!store || (store != start && !isSparse(store)))
      return;
    if (!llvm::is_contained(steps, getStep(store)))
      steps.push_back(getStep(store));
  }
  llvm::sort(steps, [](Operation *lhs, Operation *rhs) {
    return lhs->isBeforeInBlock(rhs);
  });
  if (steps.empty())
    return;

  // The storage of the new value now keeps the old points.
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(alloc->getUses()));
  SmallVector<OwningOpRef<Operation *>> saves;
  for (Operation *step : steps) {
    saves.push_back(copyPoints(step, variable, alloc));
    if (dependsOnPatch(*saves.back(), steps.front()))
      return;
  }
  ImplicitLocOpBuilder builder(commit.getLoc(), steps.front());
  for (OwningOpRef<Operation *> &save : saves)
    builder.insert(save.release());
  Value savepoint = nest::SavepointOp::create(builder, builder.getI1Type());
  builder.setInsertionPointToEnd(&body);
  Value hasFailed =
      nest::FailedSinceOp::create(builder, builder.getI1Type(), savepoint);
  builder.setInsertionPoint(scf::IfOp::create(builder, hasFailed).thenYield());
  for (Operation *step : steps)
    builder.insert(copyPoints(step, alloc, variable).release());

  for (OpOperand *use : uses)
    use->set(variable);
  commit.erase();
  if (choice)
    return narrow(start);
  Operation *step = getStep(start);
  start.erase();
  old.erase();
  if (!step->walk([](memref::StoreOp) { return WalkResult::interrupt(); })
           .wasInterrupted())
    step->erase();
}

namespace {
struct PatchInPlacePass final
    : weft::impl::PatchInPlacePassBase<PatchInPlacePass> {
  void runOnOperation() override {
    for (auto copy : llvm::to_vector(getOperation().getOps<memref::CopyOp>())) {
      auto alloc = copy.getSource().getDefiningOp<nest::AllocOp>();
      if (alloc && copy.getTarget().getDefiningOp<nest::VariableOp>() &&
          alloc.getType() == copy.getTarget().getType())
        Patcher(copy, alloc).run();
    }
  }
};
} // namespace
