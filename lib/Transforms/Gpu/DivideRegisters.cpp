//===- DivideRegisters.cpp - A block's storage in its threads -------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A subscript `step * thread + rest` belongs to that thread alone if `rest`
// stays in the first `step` positions of each period of `step * threads`. The
// thread's own copy then needs only those positions.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Gpu/Passes.h"
#include "Transforms/Utils/GpuLoops.h"
#include "Transforms/Utils/IndexEmitter.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::weft {
#define GEN_PASS_DEF_DIVIDEREGISTERSPASS
#include "Transforms/Gpu/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
/// How one thread loop moves through the storage.
struct Share {
  int64_t step, dim, idStride, idCount;

  auto tie() const { return std::tie(step, dim, idStride, idCount); }
  bool operator==(const Share &other) const { return tie() == other.tie(); }
};

struct Access {
  /// By falling step.
  SmallVector<Share> shares;
  /// Within the thread's own copy.
  SmallVector<Expr> subscripts;
};
} // namespace

static MutableOperandRange getSubscripts(Operation *access) {
  return llvm::TypeSwitch<Operation *, MutableOperandRange>(access)
      .Case<memref::LoadOp, memref::StoreOp, nest::AccumulateOp>(
          [](auto op) { return op.getIndicesMutable(); })
      .Default([](Operation *op) { return MutableOperandRange(op, 0, 0); });
}

/// Returns nothing unless different threads provably touch different points.
static std::optional<Access> divide(Operation *op, IndexReader &indices) {
  SmallVector<nest::ForOp> loops = getEnclosingThreads(op);
  if (loops.empty())
    return std::nullopt;
  Access access = {{},
                   indices.read(ValueRange(OperandRange(getSubscripts(op))))};
  SmallVector<std::pair<Share, Expr>> ids;
  for (nest::ForOp loop : loops) {
    if (loop.getIdCount() == 1)
      continue;
    Expr variable = indices.read(loop.getVariable());
    size_t before = ids.size();
    for (auto [dim, subscript] : llvm::enumerate(access.subscripts))
      for (auto [atom, step] : subscript.getTerms())
        if (atom == variable && step > 0 && step <= maxSharedBytes)
          ids.push_back({{step, int64_t(dim), int64_t(loop.getIdStride()),
                          int64_t(loop.getIdCount())},
                         variable});
    if (ids.size() != before + 1)
      return std::nullopt;
  }
  llvm::sort(ids,
             [](auto &a, auto &b) { return a.first.tie() > b.first.tie(); });

  for (auto [share, variable] : ids) {
    Expr &subscript = access.subscripts[share.dim];
    Expr rest = subscript - (variable - variable.getBounds().min) * share.step;
    int64_t period = share.step * share.idCount;
    Expr within = mod(rest, period);
    if (!holds(-within + (share.step - 1)))
      return std::nullopt;
    subscript = floorDiv(rest, period) * share.step + within;
    access.shares.push_back(share);
  }
  for (auto [share, variable] : ids)
    for (Expr subscript : access.subscripts)
      if (subscript.dependsOn(variable))
        return std::nullopt;
  return access;
}

static LogicalResult divideRegisters(nest::AllocOp alloc,
                                     IndexEmitter &indices) {
  SmallVector<std::pair<Operation *, Access>, 0> accesses;
  SmallVector<Operation *> users;
  alloc->getBlock()->walk([&](Operation *op) {
    if (llvm::is_contained(op->getOperands(), alloc.getResult()))
      users.push_back(op);
  });
  for (Operation *user : users) {
    std::optional<Access> access = divide(user, indices);
    if (access && (accesses.empty() ||
                   access->shares == accesses.front().second.shares)) {
      accesses.emplace_back(user, std::move(*access));
      continue;
    }
    InFlightDiagnostic error =
        emitError(alloc.getLoc(), "'")
        << alloc.getStage()
        << "' cannot be in registers, since two threads may touch one point; "
           "split it, its updates and its consumers alike, and give them the "
           "same thread loops";
    error.attachNote(user->getLoc())
        << (access ? "this access divides the points among the threads "
                     "differently from another"
                   : "this access does not keep to points of the thread's own");
    return error;
  }
  if (accesses.empty())
    return success();

  for (auto &[op, access] : accesses) {
    OpBuilder builder(op);
    getSubscripts(op).assign(
        indices.emit(builder, op->getLoc(), access.subscripts));
  }
  SmallVector<int64_t> shape(alloc.getType().getShape());
  for (Share share : accesses.front().second.shares)
    shape[share.dim] =
        llvm::divideCeilSigned(shape[share.dim], share.step * share.idCount) *
        share.step;
  alloc.getResult().setType(
      MemRefType::get(shape, alloc.getType().getElementType()));
  return success();
}

namespace {
struct DivideRegistersPass final
    : weft::impl::DivideRegistersPassBase<DivideRegistersPass> {
  void runOnOperation() override {
    SmallVector<nest::AllocOp> allocs;
    // weft-place-kernel-storage reports a size that is not static.
    getOperation().walk([&](nest::AllocOp alloc) {
      if (alloc.getMemory() == nest::Memory::Registers &&
          alloc.getType().hasStaticShape() && nest::getEnclosingGrid(alloc) &&
          getEnclosingThreads(alloc).empty())
        allocs.push_back(alloc);
    });
    if (allocs.empty())
      return markAllAnalysesPreserved();
    IndexEmitter indices;
    for (nest::AllocOp alloc : allocs)
      if (failed(divideRegisters(alloc, indices)))
        return signalPassFailure();
    if (failed(indices.finish(getOperation())))
      signalPassFailure();
  }
};
} // namespace
