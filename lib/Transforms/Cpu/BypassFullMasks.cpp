//===- BypassFullMasks.cpp - Plain stores where a mask is full ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Cpu/Passes.h"

#include "Support/Processor.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

namespace mlir::weft {
#define GEN_PASS_DEF_BYPASSFULLMASKSPASS
#include "Transforms/Cpu/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static void bypass(vector::MaskedStoreOp store) {
  ImplicitLocOpBuilder builder(store.getLoc(), store);
  Value isFull = vector::ReductionOp::create(
      builder, vector::CombiningKind::AND, store.getMask());
  auto branch = scf::IfOp::create(builder, isFull, /*withElseRegion=*/true);
  builder.setInsertionPoint(branch.thenYield());
  vector::StoreOp::create(builder, store.getValueToStore(), store.getBase(),
                          store.getIndices());
  store->moveBefore(branch.elseYield());
}

namespace {
struct BypassFullMasksPass final
    : weft::impl::BypassFullMasksPassBase<BypassFullMasksPass> {
  void runOnOperation() override {
    FailureOr<Processor> processor = Processor::of(getOperation());
    if (failed(processor))
      return signalPassFailure();
    if (!processor->has("avx") || processor->has("avx512f"))
      return;
    getOperation()->walk([](vector::MaskedStoreOp store) {
      if (store.getMaskVectorType().getRank() == 1 &&
          !matchPattern(store.getMask(), m_Constant()))
        bypass(store);
    });
  }
};
} // namespace
