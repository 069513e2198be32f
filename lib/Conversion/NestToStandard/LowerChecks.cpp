//===- LowerChecks.cpp - Failing without an early exit --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/NestToStandard/Passes.h"

#include "Transforms/EntryABI.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "llvm/Support/SaveAndRestore.h"

namespace mlir::weft {
#define GEN_PASS_DEF_LOWERCHECKSPASS
#include "Conversion/NestToStandard/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
/// What the ops after an op must do about the checks within it.
enum class Hazard { None, Deferred, Fatal };

/// For each kernel that may fail, the position of its first check among all.
using FirstSites = DenseMap<StringAttr, int64_t>;

class CheckLowering {
public:
  /// `sites` is null if failures are not reported in detail.
  CheckLowering(FunctionOpInterface function, SmallVectorImpl<Attribute> *sites,
                FirstSites &firstSites)
      : function(function), sites(sites), firstSites(firstSites),
        builder(function.getLoc(), function.getContext()) {}

  /// Kernels must come before their callers.
  void run();

private:
  void addArguments(nest::KernelOp kernel, MemRefType recordType);
  Value getNextSite();
  Hazard lower(nest::CallOp call);
  Hazard lowerWithin(Block &block);
  Hazard lower(Operation *&op);
  Operation *lower(nest::CheckOp check);
  void lowerTest(Operation *op);
  void checkForInterrupt(scf::WhileOp loop);
  void lowerRollback(Operation *branch);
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

  FunctionOpInterface function;
  SmallVectorImpl<Attribute> *sites;
  FirstSites &firstSites;
  ImplicitLocOpBuilder builder;
  /// The failure record, or without `sites`, just its first and last slot.
  Value record;
  /// A kernel counts its checks from an argument, so that its code does not
  /// depend on what else the module holds.
  Value firstSite;
  DenseSet<Operation *> rollbacks;
  /// The last slot is nonzero once some thread has failed. That thread fills in
  /// the others.
  int64_t claimSlot = sites ? WeftFailureWords - 1 : 1;
};
} // namespace

Value CheckLowering::getNextSite() {
  Value site = getInteger(int64_t(sites->size()) -
                          firstSites.lookup(function.getNameAttr()));
  return firstSite ? builder.createOrFold<arith::AddIOp>(firstSite, site)
                   : site;
}

Hazard CheckLowering::lower(nest::CallOp call) {
  auto first = firstSites.find(call.getKernelAttr().getAttr());
  if (first == firstSites.end())
    return Hazard::None;
  builder.setInsertionPoint(call);
  if (sites)
    call.getScalarsMutable().append(getInteger(first->second));
  call.getWritesMutable().append(record);
  return Hazard::Fatal;
}

Operation *CheckLowering::lower(nest::CheckOp check) {
  builder.setInsertionPoint(check);
  builder.setLoc(check.getLoc());
  Value always = arith::ConstantOp::create(builder, builder.getBoolAttr(true));
  auto onFailure = scf::IfOp::create(
      builder, arith::XOrIOp::create(builder, check.getCondition(), always));
  builder.setInsertionPoint(onFailure.thenYield());
  Value status = getInteger(check.getStatus());
  if (check->getBlock() == &function.front()) {
    // No other thread runs, and an earlier failure skips this check.
    memref::StoreOp::create(builder, status, record, getSlot(claimSlot));
  } else {
    Value earlier =
        memref::AtomicRMWOp::create(builder, arith::AtomicRMWKind::maxs, status,
                                    record, getSlot(claimSlot));
    builder.setInsertionPoint(
        scf::IfOp::create(builder, isZero(earlier)).thenYield());
  }

  SmallVector<Value> entries = {status};
  if (sites) {
    entries.push_back(getNextSite());
    for (Value number : check.getNumbers().take_front(WeftFailureInterrupt -
                                                      WeftFailureNumbers))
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

static bool isHostLoop(Operation *op) {
  return isa<scf::WhileOp>(op) && !op->getParentOfType<gpu::LaunchOp>();
}

void CheckLowering::checkForInterrupt(scf::WhileOp loop) {
  builder.setInsertionPoint(loop);
  builder.setLoc(loop.getLoc());
  // Without a flag, the slot that would have its address stands in, as 0.
  Value given =
      memref::LoadOp::create(builder, record, getSlot(WeftFailureInterrupt));
  Value slot = arith::AddIOp::create(
      builder,
      arith::IndexCastOp::create(
          builder, builder.getI64Type(),
          memref::ExtractAlignedPointerAsIndexOp::create(builder, record)),
      getInteger(WeftFailureInterrupt * sizeof(int64_t)));
  Value address = LLVM::IntToPtrOp::create(
      builder, builder.getType<LLVM::LLVMPointerType>(),
      arith::SelectOp::create(builder, isZero(given), slot, given).getResult());

  builder.setInsertionPoint(loop.getConditionOp());
  auto flag =
      LLVM::LoadOp::create(builder, builder.getI32Type(), address,
                           /*alignment=*/sizeof(int32_t), /*isVolatile=*/true);
  nest::CheckOp::create(
      builder,
      arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, flag,
                            arith::ConstantIntOp::create(builder, 0, 32)),
      WEFT_INTERRUPTED, builder.getStrArrayAttr({"this loop was interrupted"}),
      ValueRange(), /*deferred=*/true, /*note=*/nullptr);
}

/// Lowers the checks in `op`, which is replaced if it is one.
Hazard CheckLowering::lower(Operation *&op) {
  if (auto check = dyn_cast<nest::CheckOp>(op)) {
    Hazard hazard = check.getDeferred() ? Hazard::Deferred : Hazard::Fatal;
    op = lower(check);
    return hazard;
  }
  if (auto call = dyn_cast<nest::CallOp>(op))
    return lower(call);
  auto loop = isHostLoop(op) ? cast<scf::WhileOp>(op) : nullptr;
  if (loop && sites)
    checkForInterrupt(loop);
  Hazard hazard = Hazard::None;
  for (Region &region : op->getRegions())
    for (Block &block : region)
      hazard = std::max(hazard, lowerWithin(block));
  // What a failed read gives could keep a loop from ever ending.
  if (loop) {
    scf::ConditionOp test = loop.getConditionOp();
    builder.setInsertionPoint(test);
    test.getConditionMutable().assign(arith::AndIOp::create(
        builder, test.getCondition(),
        isZero(memref::LoadOp::create(builder, record, getSlot(claimSlot)))));
  }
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

/// Replaces a `nest.savepoint` or a `nest.failed_since`.
void CheckLowering::lowerTest(Operation *op) {
  builder.setInsertionPoint(op);
  Value result =
      isZero(memref::LoadOp::create(builder, record, getSlot(claimSlot)));
  if (auto test = dyn_cast<nest::FailedSinceOp>(op)) {
    result = arith::CmpIOp::create(builder, arith::CmpIPredicate::ugt,
                                   test.getSavepoint(), result);
    rollbacks.insert_range(op->getUsers());
  }
  op->getResult(0).replaceAllUsesWith(result);
  op->erase();
}

/// Its own checks, which only test the compiler, must not see the failure.
void CheckLowering::lowerRollback(Operation *branch) {
  builder.setInsertionPointToStart(&function.front());
  llvm::SaveAndRestore<Value> fresh(
      record,
      memref::AllocaOp::create(builder, cast<MemRefType>(record.getType())));
  memref::StoreOp::create(builder, getInteger(0), record, getSlot(claimSlot));
  lower(branch);
}

Hazard CheckLowering::lowerWithin(Block &block) {
  // After a deferred failure, the function still must not write its variables.
  Hazard stopsBlock =
      &block == &function.front() ? Hazard::Deferred : Hazard::Fatal;
  Hazard worst = Hazard::None;
  Value isHealthy;
  scf::IfOp open;
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block))) {
    if (isa<nest::SavepointOp, nest::FailedSinceOp>(op)) {
      lowerTest(op);
      open = nullptr;
      continue;
    }
    if (rollbacks.contains(op)) {
      lowerRollback(op);
      continue;
    }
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

void CheckLowering::addArguments(nest::KernelOp kernel, MemRefType recordType) {
  firstSites[kernel.getSymNameAttr()] = sites ? int64_t(sites->size()) : 0;
  auto insert = [&](unsigned position, Type type, DictionaryAttr attrs) {
    // A `FunctionType` can take any argument, so this cannot fail.
    std::ignore = kernel.insertArgument(position, type, attrs, kernel.getLoc());
    return kernel.getArgument(position);
  };
  ArrayRef<Type> types = kernel.getArgumentTypes();
  if (sites)
    firstSite =
        insert(llvm::find_if(types, llvm::IsaPred<MemRefType>) - types.begin(),
               builder.getI64Type(), nullptr);
  record = insert(kernel.getNumArguments(), recordType,
                  builder.getDictionaryAttr(builder.getNamedAttr(
                      nest::NestDialect::WrittenAttrHelper::getNameStr(),
                      builder.getUnitAttr())));
}

void CheckLowering::run() {
  WalkResult findFailure = function.walk([&](Operation *op) {
    auto call = dyn_cast<nest::CallOp>(op);
    return isa<nest::CheckOp, nest::SavepointOp, nest::FailedSinceOp>(op) ||
                   (sites && isHostLoop(op)) ||
                   (call && firstSites.contains(call.getKernelAttr().getAttr()))
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  auto entry = dyn_cast<nest::EntryOp>(*function);
  if (!findFailure.wasInterrupted() && !(entry && sites))
    return;
  auto type = MemRefType::get(claimSlot + 1, builder.getI64Type());
  if (entry)
    record = entry.appendArgument(type, nest::Role::Failures);
  else
    addArguments(cast<nest::KernelOp>(*function), type);
  lowerWithin(function.front());
}

namespace {
struct LowerChecksPass final
    : weft::impl::LowerChecksPassBase<LowerChecksPass> {
  using Base::Base;
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SmallVector<Attribute> sites;
    FirstSites firstSites;
    auto lower = [&](FunctionOpInterface function) {
      CheckLowering(function, reportFailures ? &sites : nullptr, firstSites)
          .run();
    };
    llvm::for_each(module.getOps<nest::KernelOp>(), lower);
    llvm::for_each(module.getOps<nest::EntryOp>(), lower);
    if (reportFailures)
      nest::NestDialect::FailuresAttrHelper(&getContext())
          .setAttr(module, ArrayAttr::get(&getContext(), sites));
  }
};
} // namespace
