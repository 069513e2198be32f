//===- UpdateInPlace.cpp - Compute new values in the state ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   %new = nest.alloc
//   for x: %new[x] = %v[x] - %step[x]         ... = %v[0]
//   ... = %v[0]                          =>   nest.check ...
//   nest.check ...                            for x: %v[x] = %v[x] - %step[x]
//   memref.copy %new, %v
//
// It judges the loops as they are, and so needs to know nothing of schedules.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Storage/Passes.h"

#include "Analysis/IndexReader.h"
#include "Transforms/Utils/Storage.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::weft {
#define GEN_PASS_DEF_UPDATEINPLACEPASS
#include "Transforms/Storage/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

//===----------------------------------------------------------------------===//
// Loops that read what they overwrite
//===----------------------------------------------------------------------===//

/// Whether `store` provably never comes back to a point.
static bool visitsPointsOnce(memref::StoreOp store, IndexReader &indices) {
  SmallVector<Expr> point = indices.read(store.getIndices());
  return llvm::all_of(nest::getEnclosingLoops(store), [&](nest::ForOp loop) {
    return isAtMost(indices.read(loop.getUpper()),
                    indices.read(loop.getLower()) + 1) ||
           llvm::any_of(point, [&](Expr subscript) {
             return ascendsWith(subscript, subscript, loop, indices);
           });
  });
}

/// Whether each of `reads` is of the point that `write` is about to store for
/// the only time.
static bool readsJustAhead(ArrayRef<Operation *> reads, Operation *write) {
  auto store = dyn_cast<memref::StoreOp>(write);
  if (!store)
    return false;
  IndexReader indices;
  auto isJustAhead = [&](Operation *read) {
    auto load = dyn_cast<memref::LoadOp>(read);
    Operation *sibling = store->getBlock()->findAncestorOpInBlock(*read);
    return load && sibling && sibling->isBeforeInBlock(store) &&
           indices.read(load.getIndices()) == indices.read(store.getIndices());
  };
  return llvm::all_of(reads, isJustAhead) && visitsPointsOnce(store, indices);
}

//===----------------------------------------------------------------------===//
// The order of a function's ops
//===----------------------------------------------------------------------===//

static bool isRead(Operation *user) {
  return isa<memref::LoadOp, memref::PrefetchOp>(user);
}

namespace {
/// A *step* is an op in the function's own block.
class InPlaceUpdater {
public:
  explicit InPlaceUpdater(Block &body);

  void run();

private:
  Operation *getStep(Operation *op) { return body.findAncestorOpInBlock(*op); }
  Operation *findLastFailure(nest::AllocOp ignored);
  bool canDelay(Operation *step, Operation *position, Value written);
  void tryToRemove(memref::CopyOp copy);

  Block &body;
  /// The steps that may fail or be interrupted, in order. Storage is allocated
  /// at its first use, so those come with the allocation that is to blame.
  std::vector<std::pair<Operation *, Operation *>> failures;
};
} // namespace

InPlaceUpdater::InPlaceUpdater(Block &body) : body(body) {
  body.walk([&](Operation *op) {
    auto alloc = dyn_cast<nest::AllocOp>(op);
    // Unless the schedule asks for the stack, even small storage comes from the
    // heap once the stack is full.
    if (alloc && alloc.getMemory() == nest::Memory::Stack)
      return;
    if (Operation *first = alloc ? findLifetime(alloc).first : nullptr)
      failures.emplace_back(getStep(first), alloc);
    else if (isa<nest::CheckOp, scf::WhileOp>(op))
      failures.emplace_back(getStep(op), nullptr);
  });
  llvm::sort(failures, [](auto lhs, auto rhs) {
    return lhs.first->isBeforeInBlock(rhs.first);
  });
}

Operation *InPlaceUpdater::findLastFailure(nest::AllocOp ignored) {
  for (auto [step, alloc] : llvm::reverse(failures))
    if (alloc != ignored)
      return step;
  return nullptr;
}

/// Whether `step`, which fills `written`, can move to just after `position`.
bool InPlaceUpdater::canDelay(Operation *step, Operation *position,
                              Value written) {
  auto isPassed = [&](Operation *user) {
    Operation *other = getStep(user);
    return step->isBeforeInBlock(other) && !position->isBeforeInBlock(other);
  };
  if (step->getNumResults() != 0 || llvm::any_of(written.getUsers(), isPassed))
    return false;
  WalkResult conflict = step->walk([&](Operation *op) {
    if (isa<nest::CheckOp, scf::WhileOp>(op))
      return WalkResult::interrupt();
    for (Value operand : op->getOperands()) {
      if (!isa<MemRefType>(operand.getType()) || operand == written ||
          (operand.getDefiningOp<nest::AllocOp>() &&
           step->isAncestor(operand.getDefiningOp())))
        continue;
      if (!isRead(op) || llvm::any_of(operand.getUsers(), [&](Operation *user) {
            return !isRead(user) && isPassed(user);
          }))
        return WalkResult::interrupt();
    }
    return WalkResult::advance();
  });
  return !conflict.wasInterrupted();
}

void InPlaceUpdater::tryToRemove(memref::CopyOp copy) {
  auto alloc = copy.getSource().getDefiningOp<nest::AllocOp>();
  Value variable = copy.getTarget();
  if (!alloc || alloc.getType() != variable.getType())
    return;
  Operation *producer = findLifetime(alloc).first;
  if (!variable.getDefiningOp()->isBeforeInBlock(producer))
    return;

  // The last step that must not find the variable changed.
  Operation *barrier = findLastFailure(alloc);
  SmallVector<Operation *> ownReads;
  for (Operation *user : variable.getUsers()) {
    Operation *step = getStep(user);
    if (step == producer)
      ownReads.push_back(user);
    else if (user != copy && (!barrier || barrier->isBeforeInBlock(step)))
      barrier = step;
  }

  auto ownUses =
      llvm::filter_to_vector(alloc->getUsers(), [&](Operation *user) {
        return getStep(user) == producer;
      });
  if (!ownReads.empty() &&
      (ownUses.size() != 1 || !readsJustAhead(ownReads, ownUses.front())))
    return;
  if (barrier && !barrier->isBeforeInBlock(producer)) {
    if (barrier == producer || !canDelay(producer, barrier, alloc))
      return;
    producer->moveAfter(barrier);
  }

  llvm::erase_if(failures,
                 [&](auto failure) { return failure.second == alloc; });
  copy.erase();
  alloc.replaceAllUsesWith(variable);
  alloc.erase();
}

void InPlaceUpdater::run() {
  SmallVector<std::pair<Operation *, memref::CopyOp>> commits;
  for (auto copy : body.getOps<memref::CopyOp>())
    if (auto alloc = copy.getSource().getDefiningOp<nest::AllocOp>();
        alloc && copy.getTarget().getDefiningOp<nest::VariableOp>())
      commits.emplace_back(findLifetime(alloc).first, copy);

  // From the back, since each success removes an allocation that could fail.
  llvm::sort(commits, [](auto lhs, auto rhs) {
    return rhs.first->isBeforeInBlock(lhs.first);
  });
  for (memref::CopyOp copy : llvm::make_second_range(commits))
    tryToRemove(copy);
}

namespace {
struct UpdateInPlacePass final
    : weft::impl::UpdateInPlacePassBase<UpdateInPlacePass> {
  using Base::Base;

  void runOnOperation() override {
    nest::EntryOp function = getOperation();
    if (!function.getOps<memref::CopyOp>().empty())
      InPlaceUpdater(function.front()).run();
  }
};
} // namespace
