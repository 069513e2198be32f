//===- MaskOddVectors.cpp - One access for six lanes ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Cpu/Passes.h"

#include "Support/Processor.h"
#include "Transforms/Utils/Shuffles.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::weft {
#define GEN_PASS_DEF_MASKODDVECTORSPASS
#include "Transforms/Cpu/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// The type of the masked access that should replace one of `type`, or null.
static VectorType getPaddedType(VectorType type, Value memref,
                                const Processor &processor) {
  // LLVM cannot keep a stack slot in registers once a mask touches it.
  constexpr int64_t maxSlotElements = 512;
  auto slot = memref.getDefiningOp<memref::AllocaOp>();
  if (type.getRank() != 1 || !type.getElementType().isIntOrFloat() ||
      (slot && slot.getType().hasStaticShape() &&
       slot.getType().getNumElements() <= maxSlotElements))
    return nullptr;
  unsigned bits = std::max(type.getElementTypeBitWidth(), 8U);
  auto lanes = int64_t(llvm::PowerOf2Ceil(type.getNumElements()));
  if (lanes == type.getNumElements() || !processor.has("avx512bw") ||
      lanes * bits > processor.getVectorBits())
    return nullptr;
  return VectorType::get(lanes, type.getElementType());
}

static Value createMask(ImplicitLocOpBuilder &builder, VectorType padded,
                        int64_t count) {
  SmallVector<bool> flags(count, true);
  flags.resize(padded.getNumElements());
  return arith::ConstantOp::create(builder, builder.getBoolVectorAttr(flags));
}

static void maskLoad(vector::LoadOp load, const Processor &processor) {
  int64_t count = load.getVectorType().getNumElements();
  VectorType padded =
      getPaddedType(load.getVectorType(), load.getBase(), processor);
  if (!padded)
    return;
  ImplicitLocOpBuilder builder(load.getLoc(), load);
  Value mask = createMask(builder, padded, count);
  Value values = vector::MaskedLoadOp::create(
      builder, padded, load.getBase(), load.getIndices(), mask,
      arith::ConstantOp::create(builder, builder.getZeroAttr(padded)));
  load.replaceAllUsesWith(slice(builder, values, 0, count));
  load.erase();
}

static void maskStore(vector::StoreOp store, const Processor &processor) {
  int64_t count = store.getVectorType().getNumElements();
  VectorType padded =
      getPaddedType(store.getVectorType(), store.getBase(), processor);
  if (!padded)
    return;
  ImplicitLocOpBuilder builder(store.getLoc(), store);
  auto sources = llvm::to_vector(llvm::seq(count));
  sources.resize(padded.getNumElements(), -1);
  Value mask = createMask(builder, padded, count);
  vector::MaskedStoreOp::create(
      builder, store.getBase(), store.getIndices(), mask,
      rearrange(builder, store.getValueToStore(), sources));
  store.erase();
}

namespace {
struct MaskOddVectorsPass final
    : weft::impl::MaskOddVectorsPassBase<MaskOddVectorsPass> {
  void runOnOperation() override {
    FailureOr<Processor> processor = Processor::of(getOperation());
    if (failed(processor))
      return signalPassFailure();
    getOperation()->walk([&](Operation *op) {
      if (auto load = dyn_cast<vector::LoadOp>(op))
        maskLoad(load, *processor);
      else if (auto store = dyn_cast<vector::StoreOp>(op))
        maskStore(store, *processor);
    });
  }
};
} // namespace
