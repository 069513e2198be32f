//===- PinMaskedLoads.cpp - Keeping masked loads in place -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/ToLLVM/Passes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::weft {
#define GEN_PASS_DEF_PINMASKEDLOADSPASS
#include "Conversion/ToLLVM/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
struct PinMaskedLoadsPass final
    : weft::impl::PinMaskedLoadsPassBase<PinMaskedLoadsPass> {
  using Base::Base;

  void runOnOperation() override {
    getOperation()->walk([](Operation *op) {
      if (!isa<LLVM::MaskedLoadOp, LLVM::masked_gather, vector::MaskedLoadOp,
               vector::GatherOp>(op))
        return;
      OpBuilder builder(op->getBlock(), std::next(op->getIterator()));
      Value loaded = op->getResult(0);
      auto frozen = LLVM::FreezeOp::create(builder, op->getLoc(), loaded);
      loaded.replaceAllUsesExcept(frozen, frozen);
    });
  }
};
} // namespace
