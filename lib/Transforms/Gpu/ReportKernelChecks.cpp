//===- ReportKernelChecks.cpp - Failures inside kernels -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Offload/OffloadOps.h"
#include "Transforms/Gpu/Passes.h"
#include "Transforms/Utils/GpuLoops.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::weft {
#define GEN_PASS_DEF_REPORTKERNELCHECKSPASS
#include "Transforms/Gpu/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// The first thread to fail raises the claim, and fills in the other slots. The
/// site counts from 1.
enum Slot : uint8_t { ClaimSlot, SiteSlot, FirstNumberSlot };

/// What a failed read gives could keep a loop from ever ending. Returns a flag
/// that each thread must clear when it fails, or null if there is no such loop.
static Value endLoopsOnFailure(nest::ForOp kernel) {
  ImplicitLocOpBuilder b(kernel.getLoc(), kernel);
  Value flag;
  kernel.walk([&](scf::WhileOp loop) {
    if (!flag) {
      flag = nest::AllocOp::create(
          b, MemRefType::get({}, b.getI1Type()), "kernel.healthy", ValueRange(),
          b.getAttr<nest::MemoryAttr>(nest::Memory::Registers));
      b.setInsertionPointToStart(kernel.getBody());
      memref::StoreOp::create(b, arith::ConstantIntOp::create(b, 1, 1), flag);
    }
    scf::ConditionOp test = loop.getConditionOp();
    b.setInsertionPoint(test);
    test.getConditionMutable().assign(arith::AndIOp::create(
        b, test.getCondition(), memref::LoadOp::create(b, flag)));
  });
  return flag;
}

static void reportChecks(nest::ForOp kernel) {
  // The copies that unrolling made of a check share a site.
  llvm::MapVector<std::pair<Location, Attribute>, SmallVector<nest::CheckOp>>
      sites;
  size_t maxNumbers = 0;
  kernel.walk([&](nest::CheckOp check) {
    sites[{check.getLoc(), check.getMessage()}].push_back(check);
    maxNumbers = std::max(maxNumbers, check.getNumbers().size());
  });
  if (sites.empty())
    return;

  ImplicitLocOpBuilder b(kernel.getLoc(), kernel);
  auto getSlot = [&](size_t slot) -> Value {
    return arith::ConstantIndexOp::create(b, int64_t(slot));
  };
  auto getInteger = [&](size_t value) -> Value {
    return arith::ConstantIntOp::create(b, int64_t(value), 64);
  };
  size_t numSlots = FirstNumberSlot + maxNumbers;
  auto record = nest::AllocOp::create(
      b, MemRefType::get(int64_t(numSlots), b.getI64Type()), "kernel.failure",
      ValueRange(), nest::MemoryAttr());
  offload::OffloadDialect::UncountedAttrHelper(b.getContext())
      .setAttr(record, b.getUnitAttr());
  for (size_t slot : llvm::seq(numSlots))
    memref::StoreOp::create(b, getInteger(0), record, getSlot(slot));

  b.setInsertionPointAfter(kernel);
  Value failedSite = memref::LoadOp::create(b, record, getSlot(SiteSlot));
  SmallVector<Value> numbers;
  for (size_t slot : llvm::seq<size_t>(FirstNumberSlot, numSlots))
    numbers.push_back(arith::IndexCastOp::create(
        b, b.getIndexType(), memref::LoadOp::create(b, record, getSlot(slot))));
  for (auto [position, site] : llvm::enumerate(sites)) {
    Value passed = arith::CmpIOp::create(b, arith::CmpIPredicate::ne,
                                         failedSite, getInteger(position + 1));
    auto verdict = cast<nest::CheckOp>(b.clone(*site.second.front()));
    verdict.getConditionMutable().set(passed);
    verdict.getNumbersMutable().assign(
        ValueRange(numbers).take_front(verdict.getNumbers().size()));
    verdict.setDeferred(false);
  }

  Value isHealthy = endLoopsOnFailure(kernel);
  for (auto [position, site] : llvm::enumerate(sites)) {
    for (nest::CheckOp check : site.second) {
      b.setInsertionPoint(check);
      b.setLoc(check.getLoc());
      Value fails = arith::XOrIOp::create(
          b, check.getCondition(), arith::ConstantIntOp::create(b, 1, 1));
      b.setInsertionPoint(scf::IfOp::create(b, fails).thenYield());
      if (isHealthy)
        memref::StoreOp::create(b, arith::ConstantIntOp::create(b, 0, 1),
                                isHealthy);
      Value isFirst = offload::ClaimOp::create(b, record);
      b.setInsertionPoint(scf::IfOp::create(b, isFirst).thenYield());
      SmallVector<Value> entries = {getInteger(position + 1)};
      for (Value number : check.getNumbers())
        entries.push_back(
            arith::IndexCastOp::create(b, b.getI64Type(), number));
      for (auto [offset, entry] : llvm::enumerate(entries))
        memref::StoreOp::create(b, entry, record, getSlot(SiteSlot + offset));
      check.erase();
    }
  }
}

namespace {
struct ReportKernelChecksPass final
    : weft::impl::ReportKernelChecksPassBase<ReportKernelChecksPass> {
  void runOnOperation() override {
    llvm::for_each(findGrids(getOperation()), reportChecks);
  }
};
} // namespace
