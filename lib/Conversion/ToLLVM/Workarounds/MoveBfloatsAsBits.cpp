//===- MoveBfloatsAsBits.cpp - Keeps bf16 away from the code generator ----===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/ToLLVM/Passes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::weft {
#define GEN_PASS_DEF_MOVEBFLOATSASBITSPASS
#include "Conversion/ToLLVM/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;

/// Whether `op` works on `i16` just as it does on `bf16`.
static bool onlyMovesBits(Operation *op) {
  using namespace LLVM;
  return isa<BitcastOp, BrOp, CondBrOp, ConstantOp, ExtractElementOp,
             InsertElementOp, LoadOp, masked_gather, masked_scatter,
             MaskedLoadOp, MaskedStoreOp, PoisonOp, SelectOp, ShuffleVectorOp,
             StoreOp, UndefOp, ZeroOp>(op);
}

static Type getBitsType(Type floats) {
  Type bits = IntegerType::get(floats.getContext(), 16);
  auto vectorType = dyn_cast<VectorType>(floats);
  return vectorType ? vectorType.clone(bits) : bits;
}

static Attribute getBits(Attribute floats) {
  Type bits = IntegerType::get(floats.getContext(), 16);
  if (auto scalar = dyn_cast<FloatAttr>(floats))
    return IntegerAttr::get(bits, scalar.getValue().bitcastToAPInt());
  auto elements = dyn_cast<DenseElementsAttr>(floats);
  return elements ? elements.bitcast(bits) : floats;
}

/// Gives `value` the type that its producer wants, and casts it for the users
/// that want the other.
static void retype(Value value) {
  Type floats = value.getType(), bits = getBitsType(floats);
  Operation *producer = value.getDefiningOp();
  bool becomesBits = producer ? onlyMovesBits(producer)
                              : !value.getParentBlock()->isEntryBlock();
  if (becomesBits)
    value.setType(bits);
  if (auto constant = value.getDefiningOp<LLVM::ConstantOp>())
    constant.setValueAttr(getBits(constant.getValue()));

  auto needsCast = [&](OpOperand &use) {
    return onlyMovesBits(use.getOwner()) != becomesBits;
  };
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(
      llvm::make_filter_range(value.getUses(), needsCast)));
  if (uses.empty())
    return;
  OpBuilder builder(value.getContext());
  builder.setInsertionPointAfterValue(value);
  Value cast = LLVM::BitcastOp::create(builder, value.getLoc(),
                                       becomesBits ? floats : bits, value);
  for (OpOperand *use : uses)
    use->set(cast);
}

namespace {
struct MoveBfloatsAsBitsPass final
    : weft::impl::MoveBfloatsAsBitsPassBase<MoveBfloatsAsBitsPass> {
  void runOnOperation() override {
    SmallVector<Value> values;
    auto collect = [&](ValueRange range) {
      llvm::copy_if(range, std::back_inserter(values), [](Value value) {
        return getElementTypeOrSelf(value).isBF16();
      });
    };
    getOperation()->walk([&](Block *block) {
      collect(block->getArguments());
      for (Operation &op : *block) {
        collect(op.getResults());
        // SROA would bring the slot's type back.
        auto slot = dyn_cast<LLVM::AllocaOp>(op);
        if (slot && slot.getElemType().isBF16())
          slot.setElemType(getBitsType(slot.getElemType()));
      }
    });
    llvm::for_each(values, retype);
  }
};
} // namespace
