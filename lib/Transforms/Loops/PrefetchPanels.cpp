//===- PrefetchPanels.cpp - Weights arrive while others are used ----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The first register tile to use a panel of weights would wait for memory, and
// the others would leave memory idle. The processor's own prefetcher looks only
// a little ahead.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Loops/Passes.h"

#include "Transforms/Utils/IndexEmitter.h"
#include "Transforms/Utils/Invariance.h"
#include "Transforms/Utils/Storage.h"
#include "Transforms/Utils/WideLoops.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::weft {
#define GEN_PASS_DEF_PREFETCHPANELSPASS
#include "Transforms/Loops/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

using nest::LoopKind;

/// A smaller buffer costs little to wait for, and a larger panel would push the
/// current one out of the cache.
constexpr double minBufferBytes = 64 << 10, maxPanelBytes = 512 << 10;
constexpr int64_t maxPasses = 1 << 16;

static int64_t getSlope(Expr expr, Expr variable) {
  for (auto [atom, coefficient] : expr.getTerms())
    if (atom == variable)
      return coefficient;
  return 0;
}

static void prefetchNextPanel(memref::LoadOp load, IndexEmitter &indices) {
  MemRefType type = load.getMemRefType();
  SmallVector<nest::ForOp> loops = nest::getEnclosingLoops(load);
  if (loops.size() < 2 || loops.back().getKind() != LoopKind::Vector ||
      loops.end()[-2].getKind() != LoopKind::Unrolled ||
      !type.hasStaticShape() || !type.getLayout().isIdentity() ||
      getBytes(type.getShape(), type.getElementType()) < minBufferBytes)
    return;
  Expr offset = indices.getConstant(0);
  for (auto [index, stride] : llvm::zip(indices.read(load.getIndices()),
                                        computeStrides(type.getShape())))
    offset = offset + index * stride;
  if (getSlope(offset, indices.read(loops.back().getVariable())) != 1)
    return;

  // From the inside out: the tile, the loops through the panel, and its passes.
  nest::ForOp innermost;
  Expr progress = indices.getConstant(0);
  int64_t width = 0, steps = 1, passes = 1;
  for (nest::ForOp loop : llvm::reverse(loops)) {
    Expr variable = indices.read(loop.getVariable());
    Expr first = indices.read(loop.getLower());
    int64_t slope = getSlope(offset, variable);
    if (innermost || !isWide(loop)) {
      int64_t count = getMaxExtent(loop, indices).value_or(0);
      if (!innermost)
        std::tie(innermost, width) = std::pair(loop, slope);
      bool isPass = !offset.dependsOn(variable);
      if (loop.getKind() != LoopKind::Serial || width < 1 || count < 1 ||
          count > maxPasses / (isPass ? passes : steps) ||
          (!isPass && (passes > 1 || slope != width * steps)))
        break;
      progress = progress + (variable - first) * (steps * passes);
      (isPass ? passes : steps) *= count;
    }
    offset = substitute(offset, variable, first);
  }
  int64_t elementBytes = getElementBytes(type.getElementType());
  if (passes < 2 ||
      double(width) * double(steps * elementBytes) > maxPanelBytes ||
      variesWithin(innermost, offset))
    return;

  // A prefetch may lie beyond its row, or beyond the buffer.
  SmallVector<Expr> position(type.getRank(), indices.getConstant(0));
  position.back() =
      offset + width * steps + progress * llvm::divideCeilSigned(width, passes);
  auto builder = OpBuilder::atBlockBegin(innermost.getBody());
  indices.forgetValues();
  memref::PrefetchOp::create(builder, load.getLoc(), load.getMemref(),
                             indices.emit(builder, load.getLoc(), position),
                             /*isWrite=*/false, /*localityHint=*/2,
                             /*isDataCache=*/true);
}

namespace {
struct PrefetchPanelsPass final
    : weft::impl::PrefetchPanelsPassBase<PrefetchPanelsPass> {
  void runOnOperation() override {
    nest::KernelOp kernel = getOperation();
    SmallVector<memref::LoadOp> loads;
    for (BlockArgument buffer : kernel.getArguments()) {
      if (kernel.isWritten(buffer.getArgNumber()) || !buffer.hasOneUse())
        continue;
      if (auto load = dyn_cast<memref::LoadOp>(*buffer.user_begin()))
        loads.push_back(load);
    }
    IndexEmitter indices;
    for (memref::LoadOp load : loads)
      prefetchNextPanel(load, indices);
    if (failed(indices.finish(kernel)))
      signalPassFailure();
  }
};
} // namespace
