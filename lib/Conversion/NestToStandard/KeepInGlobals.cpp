//===- KeepInGlobals.cpp - Prepared constants for hosts -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/NestToStandard/Passes.h"

#include "Dialect/Nest/NestOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::weft {
#define GEN_PASS_DEF_KEEPINGLOBALSPASS
#include "Conversion/NestToStandard/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
/// The second byte of the block. The first says whether it has been filled.
enum State : uint8_t { Free, Claimed, Published };
} // namespace

static void replace(memref::AllocOp alloc, SymbolTable &symbols) {
  ImplicitLocOpBuilder b(alloc.getLoc(), alloc.getContext());
  MemRefType type = alloc.getType();
  auto global = memref::GlobalOp::create(
      b, "weft.prepared", b.getStringAttr("private"), type,
      b.getZeroAttr(
          RankedTensorType::get(type.getShape(), type.getElementType())),
      /*constant=*/false, alloc.getAlignmentAttr());
  b.setInsertionPoint(alloc);
  Value block = memref::GetGlobalOp::create(b, type, symbols.insert(global));
  Value first = arith::ConstantIndexOp::create(b, 0),
        second = arith::ConstantIndexOp::create(b, 1);
  auto get = [&](State state) -> Value {
    return arith::ConstantIntOp::create(b, state, 8);
  };
  auto is = [&](Value value, State state) -> Value {
    return arith::CmpIOp::create(b, arith::CmpIPredicate::eq, value,
                                 get(state));
  };

  auto wait = scf::WhileOp::create(
      b, b.getI8Type(), ValueRange(),
      [&](OpBuilder &, Location, ValueRange) {
        Value seen = memref::AtomicRMWOp::create(b, arith::AtomicRMWKind::maxu,
                                                 get(Claimed), block, second);
        scf::ConditionOp::create(b, is(seen, Claimed), seen);
      },
      [&](OpBuilder &, Location, ValueRange) { scf::YieldOp::create(b); });
  for (Operation *user : llvm::make_early_inc_range(alloc->getUsers())) {
    if (!isa<memref::DeallocOp>(user))
      continue;
    b.setInsertionPoint(user);
    b.setInsertionPoint(
        scf::IfOp::create(b, is(wait.getResult(0), Free)).thenYield());
    // A call that failed early leaves the work to the next.
    Value isEmpty = is(memref::LoadOp::create(b, block, first), Free);
    Value free = get(Free);
    memref::AtomicRMWOp::create(
        b, arith::AtomicRMWKind::assign,
        arith::SelectOp::create(b, isEmpty, free, get(Published)), block,
        second);
    user->erase();
  }
  alloc.replaceAllUsesWith(block);
  alloc.erase();
}

namespace {
struct KeepInGlobalsPass final
    : weft::impl::KeepInGlobalsPassBase<KeepInGlobalsPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    nest::NestDialect::LastingAttrHelper lasting(&getContext());
    SmallVector<memref::AllocOp> allocs;
    getOperation().walk([&](memref::AllocOp alloc) {
      if (lasting.isAttrPresent(alloc))
        allocs.push_back(alloc);
    });
    for (memref::AllocOp alloc : allocs)
      replace(alloc, symbols);
  }
};
} // namespace
