//===- MergeLoads.cpp - Common subexpressions across stores ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Vectorize/Passes.h"

#include "Transforms/Utils/EquivalentOps.h"
#include "WrittenBuffers.h"

namespace mlir::weft {
#define GEN_PASS_DEF_MERGELOADSPASS
#include "Transforms/Vectorize/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static void mergeLoads(Block &block) {
  WrittenBuffers written(block);
  auto readsOnlyConstants = [&](Operation *op) {
    return hasSingleEffect<MemoryEffects::Read>(op) &&
           llvm::none_of(op->getOperands(), [&](Value operand) {
             return written.contains(operand);
           });
  };
  DenseSet<Operation *, EquivalentOps> seen;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (op.getNumRegions() != 0 || op.getNumResults() == 0 ||
        (!isMemoryEffectFree(&op) && !readsOnlyConstants(&op)))
      continue;
    if (auto [earlier, isNew] = seen.insert(&op); !isNew) {
      op.replaceAllUsesWith(*earlier);
      op.erase();
    }
  }
}

namespace {
struct MergeLoadsPass final : weft::impl::MergeLoadsPassBase<MergeLoadsPass> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk([](Block *block) {
      if (llvm::any_of(*block, [](Operation &op) {
            return isa<vector::LoadOp, vector::MaskedLoadOp, vector::GatherOp>(
                op);
          }))
        mergeLoads(*block);
    });
  }
};
} // namespace
