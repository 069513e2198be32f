//===- WidenBooleans.cpp - Access vectors of i1 as bytes ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/ToLLVM/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::weft {
#define GEN_PASS_DEF_WIDENBOOLEANSPASS
#include "Conversion/ToLLVM/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// `contents` is the operand that is stored, or that fills disabled lanes.
static void widen(OpOperand &base, OpOperand *contents) {
  auto type = cast<MemRefType>(base.get().getType());
  if (!type.getElementType().isInteger(1))
    return;
  Operation *op = base.getOwner();
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  auto toBytes = [&](Value value) {
    return cast<ShapedType>(value.getType()).clone(builder.getI8Type());
  };
  base.set(UnrealizedConversionCastOp::create(builder, toBytes(base.get()),
                                              base.get())
               .getResult(0));
  if (contents)
    contents->set(arith::ExtUIOp::create(builder, toBytes(contents->get()),
                                         contents->get()));
  builder.setInsertionPointAfter(op);
  for (Value result : op->getResults()) {
    Type booleans = result.getType();
    result.setType(toBytes(result));
    auto narrow = arith::TruncIOp::create(builder, booleans, result);
    result.replaceAllUsesExcept(narrow, narrow);
  }
}

namespace {
struct WidenBooleansPass final
    : weft::impl::WidenBooleansPassBase<WidenBooleansPass> {
  void runOnOperation() override {
    getOperation()->walk([](Operation *op) {
      TypeSwitch<Operation *>(op)
          .Case([](vector::LoadOp load) {
            widen(load.getBaseMutable(), nullptr);
          })
          .Case<vector::MaskedLoadOp, vector::GatherOp>([](auto load) {
            widen(load.getBaseMutable(), &load.getPassThruMutable());
          })
          .Case<vector::StoreOp, vector::MaskedStoreOp, vector::ScatterOp>(
              [](auto store) {
                widen(store.getBaseMutable(), &store.getValueToStoreMutable());
              });
    });
  }
};
} // namespace
