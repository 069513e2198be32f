//===- CheckStorage.cpp - Checking the compiler's own accesses ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Optimize/Passes.h"

#include "Transforms/Utils/Checks.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::weft {
#define GEN_PASS_DEF_CHECKSTORAGEPASS
#include "Transforms/Optimize/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static void checkAccess(Operation *access, Value memref, ValueRange position,
                        IndexEmitter &indices) {
  auto alloc = memref.getDefiningOp<nest::AllocOp>();
  if (!alloc || position.empty())
    return;
  // Plain arithmetic: the check must not rest on the algebra that it tests.
  ImplicitLocOpBuilder builder(access->getLoc(), access);
  Value isInside;
  auto dynamicExtents = alloc.getDynamicExtents().begin();
  for (auto [index, size] : llvm::zip(position, alloc.getType().getShape())) {
    Value extent = ShapedType::isDynamic(size)
                       ? *dynamicExtents++
                       : arith::ConstantIndexOp::create(builder, size);
    Value fits = arith::CmpIOp::create(builder, arith::CmpIPredicate::ult,
                                       index, extent);
    isInside = isInside ? arith::AndIOp::create(builder, isInside, fits) : fits;
  }
  Failure outside(Status::OutOfBounds, access->getLoc());
  outside << "internal error: this lies outside the storage of "
          << alloc.getStageAttr();
  outside.unless(builder, indices, isInside, /*deferred=*/true);
}

namespace {
struct CheckStoragePass final
    : weft::impl::CheckStoragePassBase<CheckStoragePass> {
  using Base::Base;

  void runOnOperation() override {
    IndexEmitter indices;
    getOperation().walk([&](Operation *op) {
      TypeSwitch<Operation *>(op)
          .Case([](nest::AllocOp alloc) {
            if (!alloc.getMemory())
              alloc.setMemory(nest::Memory::Heap);
          })
          .Case<memref::LoadOp, memref::StoreOp, nest::AccumulateOp>(
              [&](auto access) {
                checkAccess(op, access.getMemref(), access.getIndices(),
                            indices);
              });
    });
  }
};
} // namespace
