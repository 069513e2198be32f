//===- ScalarizeRegisters.cpp - Registers hold scalars --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Nest/NestOps.h"
#include "Transforms/Gpu/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::weft {
#define GEN_PASS_DEF_SCALARIZEREGISTERSPASS
#include "Transforms/Gpu/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

template <typename OpT>
static SmallVector<Value> getSubscripts(ImplicitLocOpBuilder &b, OpT access,
                                        int64_t lane) {
  SmallVector<Value> subscripts(access.getIndices());
  subscripts.back() = b.createOrFold<arith::AddIOp>(
      subscripts.back(), arith::ConstantIndexOp::create(b, lane));
  return subscripts;
}

static void scalarize(vector::LoadOp load) {
  ImplicitLocOpBuilder b(load.getLoc(), load);
  SmallVector<Value> elements;
  for (int64_t lane : llvm::seq(load.getVectorType().getNumElements()))
    elements.push_back(memref::LoadOp::create(b, load.getBase(),
                                              getSubscripts(b, load, lane)));
  load->replaceAllUsesWith(
      vector::FromElementsOp::create(b, load.getVectorType(), elements));
  load.erase();
}

static void scalarize(vector::StoreOp store) {
  ImplicitLocOpBuilder b(store.getLoc(), store);
  auto elements = vector::ToElementsOp::create(b, store.getValueToStore());
  for (auto [lane, element] : llvm::enumerate(elements.getResults()))
    memref::StoreOp::create(b, element, store.getBase(),
                            getSubscripts(b, store, int64_t(lane)));
  store.erase();
}

namespace {
struct ScalarizeRegistersPass final
    : weft::impl::ScalarizeRegistersPassBase<ScalarizeRegistersPass> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      llvm::TypeSwitch<Operation *>(op).Case<vector::LoadOp, vector::StoreOp>(
          [](auto access) {
            auto alloc =
                access.getBase().template getDefiningOp<nest::AllocOp>();
            if (alloc && alloc.getMemory() == nest::Memory::Registers &&
                !access.getIndices().empty() &&
                access.getVectorType().getRank() == 1)
              scalarize(access);
          });
    });
  }
};
} // namespace
