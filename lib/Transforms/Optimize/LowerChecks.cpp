//===- LowerChecks.cpp - Failing without an early exit --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Optimize/Passes.h"

#include "Transforms/EntryABI.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

namespace mlir::weft {
#define GEN_PASS_DEF_LOWERCHECKSPASS
#include "Transforms/Optimize/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
/// What the ops after an op must do about the checks within it.
enum class Hazard { None, Deferred, Fatal };

class CheckLowering {
public:
  /// `sites` is null if failures are not reported in detail.
  CheckLowering(func::FuncOp function, SmallVectorImpl<Attribute> *sites)
      : function(function), sites(sites),
        builder(function.getLoc(), function.getContext()) {}

  LogicalResult run();

private:
  Hazard lowerWithin(Block &block);
  Hazard lower(Operation *&op);
  Operation *lower(nest::CheckOp check);
  scf::IfOp guard(Operation *op, Value isHealthy, scf::IfOp open);

  Value getSlot(int64_t slot) {
    return arith::ConstantIndexOp::create(builder, slot);
  }
  Value getInteger(int64_t value) {
    return arith::ConstantIntOp::create(builder, value, 64);
  }
  Value isZero(Value value) {
    return arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, value,
                                 getInteger(0));
  }

  func::FuncOp function;
  SmallVectorImpl<Attribute> *sites;
  ImplicitLocOpBuilder builder;
  /// The failure record, or without `sites`, just its first and last slot.
  Value record;
  /// The last slot is nonzero once some thread has failed. That thread fills in
  /// the others.
  int64_t claimSlot = sites ? failureRecordSlots - 1 : 1;
};
} // namespace

Operation *CheckLowering::lower(nest::CheckOp check) {
  builder.setInsertionPoint(check);
  builder.setLoc(check.getLoc());
  Value always = arith::ConstantOp::create(builder, builder.getBoolAttr(true));
  auto onFailure = scf::IfOp::create(
      builder, arith::XOrIOp::create(builder, check.getCondition(), always));
  builder.setInsertionPoint(onFailure.thenYield());
  Value status = getInteger(check.getStatus());
  Value earlier = memref::AtomicRMWOp::create(
      builder, arith::AtomicRMWKind::maxs, status, record, getSlot(claimSlot));
  builder.setInsertionPoint(
      scf::IfOp::create(builder, isZero(earlier)).thenYield());
  SmallVector<Value> entries = {status};
  if (sites) {
    entries.push_back(getInteger(int64_t(sites->size())));
    for (Value number :
         check.getNumbers().take_front(claimSlot - failureFirstValueSlot))
      entries.push_back(
          arith::IndexCastOp::create(builder, builder.getI64Type(), number));
    sites->push_back(nest::FailureAttr::get(
        builder.getContext(), int32_t(check.getStatus()), check.getLoc(),
        check.getMessage(), cast_if_present<NameLoc>(check.getNoteAttr())));
  }
  for (auto [slot, entry] : llvm::enumerate(entries))
    memref::StoreOp::create(builder, entry, record, getSlot(int64_t(slot)));
  check.erase();
  return onFailure;
}

/// Lowers the checks in `op`, which is replaced if it is one.
Hazard CheckLowering::lower(Operation *&op) {
  if (auto check = dyn_cast<nest::CheckOp>(op)) {
    Hazard hazard = check.getDeferred() ? Hazard::Deferred : Hazard::Fatal;
    op = lower(check);
    return hazard;
  }
  Hazard hazard = Hazard::None;
  for (Region &region : op->getRegions())
    for (Block &block : region)
      hazard = std::max(hazard, lowerWithin(block));
  return hazard;
}

/// Puts `op` under a branch, `open` if it can. Returns the branch that the next
/// op may join.
scf::IfOp CheckLowering::guard(Operation *op, Value isHealthy, scf::IfOp open) {
  builder.setInsertionPoint(op);
  if (op->use_empty()) {
    // The ops in between have no effects, and `op` may use their results.
    if (open)
      open->moveBefore(op);
    else
      open = scf::IfOp::create(builder, isHealthy);
    op->moveBefore(open.thenYield());
    return open;
  }

  auto branch = scf::IfOp::create(builder, op->getResultTypes(), isHealthy,
                                  /*withElseRegion=*/true);
  op->replaceAllUsesWith(branch);
  op->moveBefore(branch.thenBlock(), branch.thenBlock()->end());
  builder.setInsertionPointAfter(op);
  scf::YieldOp::create(builder, op->getResults());
  builder.setInsertionPointToEnd(branch.elseBlock());
  scf::YieldOp::create(
      builder,
      llvm::map_to_vector(op->getResultTypes(), [&](Type type) -> Value {
        if (isa<MemRefType>(type))
          return ub::PoisonOp::create(builder, type);
        return arith::ConstantOp::create(builder, builder.getZeroAttr(type));
      }));
  return nullptr;
}

Hazard CheckLowering::lowerWithin(Block &block) {
  // After a deferred failure, the function still must not write its variables.
  Hazard stopsBlock =
      &block == &function.front() ? Hazard::Deferred : Hazard::Fatal;
  Hazard worst = Hazard::None;
  Value isHealthy;
  scf::IfOp open;
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block))) {
    Hazard hazard = lower(op);
    if (op->hasTrait<OpTrait::IsTerminator>() || isMemoryEffectFree(op))
      continue;
    // Storage is allocated and freed either way, and so nothing leaks.
    if (isa<memref::AllocOp, memref::AllocaOp, memref::DeallocOp>(op)) {
      open = nullptr;
      continue;
    }
    if (worst >= stopsBlock) {
      builder.setInsertionPoint(op);
      builder.setLoc(op->getLoc());
      if (!isHealthy)
        isHealthy =
            isZero(memref::LoadOp::create(builder, record, getSlot(claimSlot)));
      open = guard(op, isHealthy, open);
    }
    if (hazard >= stopsBlock) {
      isHealthy = nullptr;
      open = nullptr;
    }
    worst = std::max(worst, hazard);
  }
  return worst;
}

LogicalResult CheckLowering::run() {
  auto exit = function.getBody().hasOneBlock()
                  ? dyn_cast<func::ReturnOp>(function.front().getTerminator())
                  : nullptr;
  if (!exit || !llvm::equal(function.getResultTypes(),
                            ArrayRef<Type>(builder.getI32Type())))
    return emitError(function.getLoc(), "a function with checks must be one "
                                        "block that returns an i32 status");
  Operation *start = &function.front().front();
  auto type = MemRefType::get(claimSlot + 1, builder.getI64Type());
  builder.setInsertionPoint(start);
  if (sites) {
    unsigned position =
        function.getNumArguments() - function->hasAttr(countersAttrName);
    if (failed(function.insertArgument(position, type, {}, function.getLoc())))
      return failure();
    record = function.getArgument(position);
  } else {
    record = memref::AllocaOp::create(builder, type);
    Value zero = getInteger(0);
    for (int64_t slot : {failureStatusSlot, claimSlot})
      memref::StoreOp::create(builder, zero, record, getSlot(slot));
  }

  lowerWithin(function.front());
  builder.setInsertionPoint(exit);
  builder.setLoc(function.getLoc());
  Value status =
      memref::LoadOp::create(builder, record, getSlot(failureStatusSlot));
  exit->setOperand(
      0, arith::TruncIOp::create(builder, builder.getI32Type(), status));
  return success();
}

namespace {
struct LowerChecksPass final
    : weft::impl::LowerChecksPassBase<LowerChecksPass> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<Attribute> sites;
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      bool isEntry = function->removeAttr(entryAttrName) ||
                     function->removeAttr(shapesAttrName);
      WalkResult findCheck =
          function.walk([](nest::CheckOp) { return WalkResult::interrupt(); });
      if ((findCheck.wasInterrupted() || (isEntry && reportFailures)) &&
          failed(
              CheckLowering(function, reportFailures ? &sites : nullptr).run()))
        return signalPassFailure();
    }
    if (reportFailures)
      getOperation()->setAttr(failuresAttrName,
                              ArrayAttr::get(&getContext(), sites));
  }
};
} // namespace
