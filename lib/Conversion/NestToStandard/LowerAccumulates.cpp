//===- LowerAccumulates.cpp - Read, combine and write ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/NestToStandard/Passes.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::weft {
#define GEN_PASS_DEF_LOWERACCUMULATESPASS
#include "Conversion/NestToStandard/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static Value combine(OpBuilder &builder, nest::AccumulateOp op, Value stored) {
  IRMapping mapping;
  mapping.map(op.getBody()->getArguments(), ValueRange{stored, op.getValue()});
  for (Operation &inner : op.getBody()->without_terminator())
    builder.clone(inner, mapping);
  return mapping.lookup(op.getBody()->getTerminator()->getOperand(0));
}

static void lower(nest::AccumulateOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Type type = op.getValue().getType();
  if (!op.getAtomic()) {
    Value stored =
        memref::LoadOp::create(builder, op.getMemref(), op.getIndices());
    memref::StoreOp::create(builder, combine(builder, op, stored),
                            op.getMemref(), op.getIndices());
  } else if (type.isInteger() && !type.isInteger(1)) {
    memref::AtomicRMWOp::create(builder, op.getKind(), op.getValue(),
                                op.getMemref(), op.getIndices());
  } else {
    // Only the body has the language's rounding and signed zeros.
    auto atomic = memref::GenericAtomicRMWOp::create(builder, op.getMemref(),
                                                     op.getIndices());
    builder.setInsertionPointToEnd(atomic.getBody());
    memref::AtomicYieldOp::create(
        builder, combine(builder, op, atomic.getCurrentValue()));
  }
  op.erase();
}

namespace {
struct LowerAccumulatesPass final
    : weft::impl::LowerAccumulatesPassBase<LowerAccumulatesPass> {
  using Base::Base;

  void runOnOperation() override { getOperation()->walk(lower); }
};
} // namespace
