//===- AdjustAccesses.cpp - Negative strides, and booleans as bytes -------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/ToLLVM/Passes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::weft {
#define GEN_PASS_DEF_ADJUSTACCESSESPASS
#include "Conversion/ToLLVM/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;

static bool holdsBooleans(Value value) {
  return getElementTypeOrSelf(value).isInteger(1);
}

static Type getByteType(Type booleans) {
  Type byte = IntegerType::get(booleans.getContext(), 8);
  auto vectorType = dyn_cast<VectorType>(booleans);
  return vectorType ? vectorType.clone(byte) : byte;
}

/// Extends an operand that stands for the contents of memory.
static void widenOperand(RewriterBase &rewriter, OpOperand &operand) {
  if (!holdsBooleans(operand.get()))
    return;
  Operation *op = operand.getOwner();
  Type type = getByteType(operand.get().getType());
  rewriter.setInsertionPoint(op);
  Value bytes =
      LLVM::ZExtOp::create(rewriter, op->getLoc(), type, operand.get());
  rewriter.modifyOpInPlace(op, [&] { operand.set(bytes); });
}

static void widenLoad(RewriterBase &rewriter, Operation *load) {
  Value result = load->getResult(0);
  if (!holdsBooleans(result))
    return;
  // Masked loads and gathers end in the values of the disabled lanes.
  constexpr unsigned passThrough = 2;
  if (load->getNumOperands() > passThrough)
    widenOperand(rewriter, load->getOpOperand(passThrough));

  Type booleans = result.getType();
  rewriter.modifyOpInPlace(load,
                           [&] { result.setType(getByteType(booleans)); });
  rewriter.setInsertionPointAfter(load);
  auto narrow =
      LLVM::TruncOp::create(rewriter, load->getLoc(), booleans, result);
  rewriter.replaceAllUsesExcept(result, narrow, narrow);
}

namespace {
struct AdjustAccessesPass final
    : weft::impl::AdjustAccessesPassBase<AdjustAccessesPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation()->walk([&](Operation *op) {
      TypeSwitch<Operation *>(op)
          .Case([](LLVM::GEPOp address) {
            address.setNoWrapFlags(bitEnumClear(address.getNoWrapFlags(),
                                                LLVM::GEPNoWrapFlags::nuw));
          })
          .Case<LLVM::AddOp, LLVM::MulOp>([](auto arithmetic) {
            arithmetic.setOverflowFlags(
                bitEnumClear(arithmetic.getOverflowFlags(),
                             LLVM::IntegerOverflowFlags::nuw));
          })
          .Case<LLVM::LoadOp, LLVM::MaskedLoadOp, LLVM::masked_gather>(
              [&](Operation *load) { widenLoad(rewriter, load); })
          .Case<LLVM::StoreOp, LLVM::MaskedStoreOp, LLVM::masked_scatter>(
              [&](auto store) {
                widenOperand(rewriter, store.getValueMutable());
              });
    });
  }
};
} // namespace
