//===- NarrowMasks.cpp - Tail masks without 64-bit lanes ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Cpu/Passes.h"

#include "Support/Processor.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::weft {
#define GEN_PASS_DEF_NARROWMASKSPASS
#include "Transforms/Cpu/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static void narrowMask(vector::CreateMaskOp op, bool hasMaskRegisters) {
  using namespace arith;
  VectorType type = op.getVectorType();
  if (type.getRank() != 1 || type.isScalable() ||
      getConstantIntValue(op.getOperand(0)))
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  int64_t lanes = type.getNumElements();
  Value count =
      MinSIOp::create(builder,
                      MaxSIOp::create(builder, op.getOperand(0),
                                      ConstantIndexOp::create(builder, 0)),
                      ConstantIndexOp::create(builder, lanes));

  // Where LLVM 22.1 widens eight such bits to mask a 16-byte register, it may
  // leave the upper ones set.
  Value mask;
  if (hasMaskRegisters && lanes >= 16 && lanes <= 32 &&
      llvm::isPowerOf2_64(lanes)) {
    Value one = ConstantIntOp::create(builder, 1, 64);
    Value bit = ShLIOp::create(
        builder, one, IndexCastOp::create(builder, one.getType(), count));
    Value bits = TruncIOp::create(builder, builder.getIntegerType(lanes),
                                  SubIOp::create(builder, bit, one));
    mask = LLVM::BitcastOp::create(builder, type, bits);
  } else {
    // Bytes fill a register from 64 lanes on; with fewer, data is wider too.
    IntegerType element = builder.getIntegerType(lanes == 64 ? 8 : 32);
    VectorType numbers = type.clone(element);
    auto sequence = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
      return APInt(element.getWidth(), lane);
    });
    Value positions =
        ConstantOp::create(builder, DenseElementsAttr::get(numbers, sequence));
    Value counts = vector::BroadcastOp::create(
        builder, numbers, IndexCastOp::create(builder, element, count));
    mask = CmpIOp::create(builder, CmpIPredicate::slt, positions, counts);
  }
  op.replaceAllUsesWith(mask);
  op.erase();
}

namespace {
struct NarrowMasksPass final
    : weft::impl::NarrowMasksPassBase<NarrowMasksPass> {
  void runOnOperation() override {
    FailureOr<Processor> processor = Processor::of(getOperation());
    if (failed(processor))
      return signalPassFailure();
    getOperation()->walk([&](vector::CreateMaskOp op) {
      narrowMask(op, processor->has("avx512bw"));
    });
  }
};
} // namespace
