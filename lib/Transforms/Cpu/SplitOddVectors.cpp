//===- SplitOddVectors.cpp - Three vectors for 24 lanes -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Cpu/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::weft {
#define GEN_PASS_DEF_SPLITODDVECTORSPASS
#include "Transforms/Cpu/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// The type of the vector that `op` computes or moves, if it may be split.
static VectorType getWorkingType(Operation *op) {
  if (auto store = dyn_cast<vector::StoreOp>(op))
    return store.getNontemporal() ||
                   store.getValueToStore().getDefiningOp<vector::ShuffleOp>()
               ? nullptr
               : store.getVectorType();
  if (auto load = dyn_cast<vector::LoadOp>(op))
    return llvm::all_of(op->getUsers(), llvm::IsaPred<vector::ShuffleOp>)
               ? nullptr
               : load.getVectorType();
  if (op->getNumResults() == 1 && (isa<vector::BroadcastOp>(op) ||
                                   OpTrait::hasElementwiseMappableTraits(op)))
    return dyn_cast<VectorType>(op->getResult(0).getType());
  return nullptr;
}

static std::optional<SmallVector<int64_t>> getPieceShape(Operation *op) {
  constexpr int64_t minLanes = 4, maxPieces = 7;
  VectorType type = getWorkingType(op);
  if (!type || type.getRank() != 1)
    return std::nullopt;
  int64_t count = type.getNumElements(), lanes = count & -count;
  if (lanes == count || lanes < minLanes || count / lanes > maxPieces)
    return std::nullopt;
  return {{lanes}};
}

namespace {
struct SplitOddVectorsPass final
    : weft::impl::SplitOddVectorsPassBase<SplitOddVectorsPass> {
  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation()->walk([&](Operation *op) {
      if (getPieceShape(op))
        ops.push_back(op);
    });
    if (ops.empty())
      return markAllAnalysesPreserved();
    RewritePatternSet patterns(&getContext());
    vector::populateVectorUnrollPatterns(
        patterns,
        vector::UnrollVectorOptions().setNativeShapeFn(getPieceShape));
    GreedyRewriteConfig config;
    config.setStrictness(GreedyRewriteStrictness::ExistingAndNewOps);
    if (failed(applyOpPatternsGreedily(ops, std::move(patterns), config)))
      signalPassFailure();
  }
};
} // namespace
