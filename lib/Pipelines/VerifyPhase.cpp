//===- VerifyPhase.cpp - What holds between two phases --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Graph/GraphOps.h"
#include "Dialect/Offload/OffloadOps.h"
#include "Dialect/Schedule/ScheduleOps.h"
#include "Pipelines/Passes.h"
#include "Pipelines/Phases.h"
#include "Support/Suggestions.h"
#include "Transforms/Utils/Buffers.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::weft {
#define GEN_PASS_DEF_VERIFYPHASEPASS
#include "Pipelines/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
/// The phase that may create an op, and the one that must remove it.
struct Span {
  Phase from, until;
};
} // namespace

static Span getSpan(nest::ForOp loop) {
  if (loop.getKind() == nest::LoopKind::Cores)
    return {Phase::Loops, Phase::Storage};
  // An entry has loops from the start, which copy tensors.
  if (isOnGpu(loop.getKind()))
    return {Phase::Entries, Phase::Launches};
  if (loop.getKind() == nest::LoopKind::Vector ||
      loop.getKind() == nest::LoopKind::Unrolled)
    return {Phase::Entries, Phase::Vectors};
  return {Phase::Entries, Phase::Standard};
}

/// Nothing for an op of upstream's.
static std::optional<Span> getSpan(Operation *op) {
  using namespace nest;
  if (isa<graph::ComputeOp, graph::ResultOp, graph::PadOp, graph::ReadOp,
          graph::AssignOp, graph::AssignAddOp, graph::AssignSubOp,
          graph::CallOp, graph::IterateOp, graph::GradientOp,
          graph::StopGradientOp, graph::RandomOp>(op))
    return Span{Phase::Graph, Phase::Graph};
  if (isa<graph::EntryOp, graph::RequireOp, graph::LoopOp, graph::CarryOp,
          graph::RepeatOp, graph::FinalOp>(op))
    return Span{Phase::Graph, Phase::Entries};
  if (isa<graph::OpaqueOp>(op))
    return Span{Phase::Graph, Phase::Vectors};
  if (isa_and_present<graph::GraphDialect, schedule::ScheduleDialect>(
          op->getDialect()))
    return Span{Phase::Graph, Phase::Loops};
  if (isa<PipelineOp, TensorOp, LimitOp, FlopsOp>(op))
    return Span{Phase::Entries, Phase::Loops};
  if (isa<RegionOp, AssumeOp, StorageOp, LoadOp, StoreOp, PrefetchOp>(op))
    return Span{Phase::Loops, Phase::Storage};
  if (isa<PrintOp, ExternOp>(op))
    return Span{Phase::Loops, Phase::Standard};
  if (isa<ProduceOp>(op))
    return Span{Phase::Loops, Phase::Kernels};
  if (isa<KernelOp, CallOp>(op))
    return Span{Phase::Kernels, Phase::Standard};
  if (auto loop = dyn_cast<ForOp>(op))
    return getSpan(loop);
  if (isa_and_present<NestDialect>(op->getDialect()))
    return Span{Phase::Entries, Phase::Standard};
  if (isa_and_present<offload::OffloadDialect>(op->getDialect()))
    return Span{Phase::Launches, Phase::LLVM};
  return std::nullopt;
}

static LogicalResult verifyRoles(nest::EntryOp entry) {
  for (BlockArgument argument : entry.getArguments())
    if (!nest::getRole(argument))
      return emitError(entry.getLoc(), "argument ")
             << argument.getArgNumber() << " of this entry has no 'nest.role'";
  return success();
}

static LogicalResult verifyEffects(nest::KernelOp kernel) {
  WalkResult walk = kernel.front().walk([&](Operation *op) -> WalkResult {
    for (Value operand : op->getOperands()) {
      if (!isa<MemRefType>(operand.getType()) || isa<memref::PrefetchOp>(op))
        continue;
      auto argument = dyn_cast<BlockArgument>(getBuffer(operand));
      if (argument && argument.getOwner() == &kernel.front() &&
          !kernel.isWritten(argument.getArgNumber()) &&
          hasEffect<MemoryEffects::Write>(op, operand))
        return emitError(op->getLoc(), "this writes argument ")
               << argument.getArgNumber()
               << " of its kernel, which is not 'nest.written'";
    }
    return WalkResult::advance();
  });
  return failure(walk.wasInterrupted());
}

static LogicalResult verifyAfter(Phase phase, Operation *op) {
  if (std::optional<Span> span = getSpan(op);
      span && (phase < span->from || phase >= span->until)) {
    bool isEarly = phase < span->from;
    return emitError(op->getLoc())
           << "'" << op->getName() << "' cannot be left after the phase '"
           << phaseNames[size_t(phase)] << "': " << (isEarly ? "only " : "")
           << "the phase '"
           << phaseNames[size_t(isEarly ? span->from : span->until)]
           << (isEarly ? "' creates it" : "' removes it");
  }
  if (auto entry = dyn_cast<nest::EntryOp>(op))
    return verifyRoles(entry);
  if (auto kernel = dyn_cast<nest::KernelOp>(op))
    return verifyEffects(kernel);
  return success();
}

namespace {
struct VerifyPhasePass final
    : weft::impl::VerifyPhasePassBase<VerifyPhasePass> {
  using Base::Base;
  void runOnOperation() override {
    markAllAnalysesPreserved();
    const auto *name = llvm::find(phaseNames, phase.getValue());
    if (name == std::end(phaseNames)) {
      InFlightDiagnostic error = emitError(getOperation().getLoc())
                                 << "no phase named '" << phase << "'";
      suggestNames(error, phase, llvm::to_vector_of<StringRef>(phaseNames),
                   "phases");
      return signalPassFailure();
    }
    if (failed(verify(getOperation())))
      return signalPassFailure();
    WalkResult walk =
        getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
          return WalkResult(verifyAfter(Phase(name - phaseNames), op));
        });
    if (walk.wasInterrupted())
      signalPassFailure();
  }
};

struct VerifyGraphs final : PassInstrumentation {
  void runAfterPass(Pass *pass, Operation *op) override {
    auto module = dyn_cast<ModuleOp>(op);
    if (module && !module.getOps<graph::GraphOp>().empty() &&
        failed(verify(module)))
      signalPassFailure(pass);
  }
};
} // namespace

void weft::verifyByPhase(PassManager &pm) {
  pm.enableVerifier(false);
  pm.addInstrumentation(std::make_unique<VerifyGraphs>());
}
