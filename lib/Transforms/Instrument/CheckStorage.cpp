//===- CheckStorage.cpp - Checking the compiler's own accesses ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Instrument/Passes.h"

#include "Transforms/Utils/Checks.h"
#include "Transforms/Utils/Storage.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::weft {
#define GEN_PASS_DEF_CHECKSTORAGEPASS
#include "Transforms/Instrument/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static void checkAccess(Operation *access, Value memref, ValueRange position,
                        IndexEmitter &indices) {
  auto alloc = memref.getDefiningOp<nest::AllocOp>();
  if (position.empty() ||
      (!alloc && !isa<nest::KernelOp>(memref.getParentBlock()->getParentOp())))
    return;
  // Plain arithmetic: the check must not rest on the algebra that it tests.
  ImplicitLocOpBuilder builder(access->getLoc(), access);
  Value isInside;
  SmallVector<Value> extents;
  if (alloc)
    extents = getExtents(builder, alloc);
  else
    for (int64_t dim : llvm::seq(int64_t(position.size())))
      extents.push_back(builder.createOrFold<memref::DimOp>(memref, dim));
  for (auto [index, extent] : llvm::zip_equal(position, extents)) {
    Value fits = arith::CmpIOp::create(builder, arith::CmpIPredicate::ult,
                                       index, extent);
    isInside = isInside ? arith::AndIOp::create(builder, isInside, fits) : fits;
  }
  Failure outside(Status::OutOfBounds, access->getLoc());
  outside << "internal error: this lies outside ";
  if (alloc)
    outside << "the storage of " << alloc.getStageAttr();
  else
    outside << "its buffer";
  outside.unless(builder, indices, isInside, /*deferred=*/true);
}

static LogicalResult checkStorage(FunctionOpInterface function) {
  IndexEmitter indices;
  function.walk([&](Operation *op) {
    TypeSwitch<Operation *>(op)
        .Case([](nest::AllocOp alloc) {
          if (!alloc.getMemory())
            alloc.setMemory(nest::Memory::Heap);
        })
        .Case<memref::LoadOp, memref::StoreOp, nest::AccumulateOp>(
            [&](auto access) {
              checkAccess(op, access.getMemref(), access.getIndices(), indices);
            });
  });
  return success();
}

namespace {
struct CheckStoragePass final
    : weft::impl::CheckStoragePassBase<CheckStoragePass> {
  using Base::Base;

  void runOnOperation() override {
    std::ignore = nest::forEachFunction(getOperation(), checkStorage);
  }
};
} // namespace
