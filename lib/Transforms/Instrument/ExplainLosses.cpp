//===- ExplainLosses.cpp - What slows the inner loops ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Instrument/Passes.h"

#include "Analysis/IndexReader.h"
#include "Dialect/Nest/NestOps.h"
#include "Support/Processor.h"
#include "Transforms/Utils/Buffers.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "weft-c/Types.h"

namespace mlir::weft {
#define GEN_PASS_DEF_EXPLAINLOSSESPASS
#include "Transforms/Instrument/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static bool isConstant(Value value) {
  if (auto splat = value.getDefiningOp<vector::BroadcastOp>())
    value = splat.getSource();
  return matchPattern(value, m_Constant());
}

/// What `op` loses in each iteration and how to avoid that, or nothing.
static StringRef findLoss(Operation *op) {
  using namespace arith;
  if (auto check = dyn_cast<nest::CheckOp>(op);
      check && check.getStatus() == WEFT_OUT_OF_BOUNDS)
    return "checks this subscript at each read; clamp it to the tensor, or "
           "read a 'graph.pad'";
  if (op->getNumResults() != 1 || !isa<VectorType>(op->getResult(0).getType()))
    return "";
  if (isa<RemFOp>(op))
    return "calls the C library for each lane of this remainder; compute it "
           "with 'math.floor', or in a stage of its own with 'compute_root'";
  if (isa<DivSIOp, DivUIOp, RemSIOp, RemUIOp, FloorDivSIOp, CeilDivSIOp,
          CeilDivUIOp>(op) &&
      !isConstant(op->getOperand(1)))
    return "divides lane by lane here; make the divisor a constant, or divide "
           "floats";
  return "";
}

/// The registers that the vectors take which each iteration stores again.
static int64_t countSums(nest::ForOp loop, const Processor &processor) {
  IndexReader indices;
  Expr variable = indices.read(loop.getVariable());
  int64_t count = 0;
  for (auto store : loop.getBody()->getOps<vector::StoreOp>()) {
    VectorType type = store.getVectorType();
    if (llvm::none_of(indices.read(store.getIndices()),
                      [&](Expr index) { return index.dependsOn(variable); }))
      count += llvm::divideCeilSigned(
          type.getNumElements() * getElementBytes(type.getElementType()) * 8,
          int64_t(processor.getVectorBits()));
  }
  return count;
}

namespace {
struct ExplainLossesPass final
    : weft::impl::ExplainLossesPassBase<ExplainLossesPass> {
  void runOnOperation() override {
    markAllAnalysesPreserved();
    std::optional<Processor> processor = Processor::of(getOperation());
    if (!processor)
      return signalPassFailure();
    // Loops have copies for their edges and for strides.
    DenseSet<Location> explained;
    getOperation().walk([&](Operation *op) {
      SmallVector<nest::ForOp> loops = nest::getEnclosingLoops(op);
      llvm::erase_if(loops,
                     [](nest::ForOp loop) { return loop.getOwner().empty(); });
      if (StringRef loss = findLoss(op); !loops.empty() && !loss.empty() &&
                                         explained.insert(op->getLoc()).second)
        emitRemark(op->getLoc(), "'")
            << loops.back().getOwner() << "' " << loss;

      auto loop = dyn_cast<nest::ForOp>(op);
      int64_t sums = loop ? countSums(loop, *processor) : 0;
      if (sums >= processor->getNumVectorRegisters() &&
          explained.insert(op->getLoc()).second)
        emitRemark(op->getLoc(), "the loop '")
            << loop.getLoopName() << "' of '" << loop.getOwner()
            << "' spills: its sums take " << sums << " of "
            << processor->getNumVectorRegisters()
            << " registers; 'unroll' or 'vectorize' by less";
    });
  }
};
} // namespace
