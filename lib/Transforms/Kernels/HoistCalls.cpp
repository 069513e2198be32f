//===- HoistCalls.cpp - Run invariant kernels once ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Kernels/Passes.h"

#include "Transforms/Utils/Buffers.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::weft {
#define GEN_PASS_DEF_HOISTCALLSPASS
#include "Transforms/Kernels/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
/// A *step* is an op in the loop's body: here a call, or a branch between
/// calls.
class Hoister {
public:
  Hoister(scf::WhileOp loop, const SymbolTable &symbols);

  void run();

private:
  bool isInvariant(Operation *op) const;
  bool isHarmless(Operation *step) const;

  scf::WhileOp loop;
  const SymbolTable &symbols;
  /// The ops in the loop that may write each buffer.
  DenseMap<Value, SmallVector<Operation *>> writers;
  /// The steps that do the same each time, and the storage that only they
  /// write.
  DenseSet<Operation *> invariant;
};
} // namespace

Hoister::Hoister(scf::WhileOp loop, const SymbolTable &symbols)
    : loop(loop), symbols(symbols) {
  loop.walk([&](Operation *op) {
    if (isMemoryEffectFree(op) || isa<memref::LoadOp>(op))
      return;
    auto call = dyn_cast<nest::CallOp>(op);
    for (Value operand : call ? call.getWrites() : op->getOperands())
      if (isa<MemRefType>(operand.getType()))
        writers[getBuffer(operand)].push_back(
            loop.getAfterBody()->findAncestorOpInBlock(*op));
  });
}

bool Hoister::isInvariant(Operation *op) const {
  if (isa<nest::AllocOp>(op) &&
      !llvm::all_of(writers.lookup(op->getResult(0)),
                    [&](Operation *step) { return invariant.contains(step); }))
    return false;
  auto isSteady = [&](Value value) {
    return invariant.contains(value.getDefiningOp()) ||
           (!loop->isAncestor(value.getParentBlock()->getParentOp()) &&
            !writers.contains(getBuffer(value)));
  };
  return !op->walk([&](Operation *inner) {
              bool fits = isa<nest::CallOp, scf::IfOp, scf::YieldOp>(inner) ||
                          (inner == op && isa<nest::AllocOp>(op));
              return WalkResult(success(
                  fits && llvm::all_of(inner->getOperands(), isSteady)));
            }).wasInterrupted();
}

/// Whether no check in the loop can be what makes `step` safe.
bool Hoister::isHarmless(Operation *step) const {
  auto call = dyn_cast<nest::CallOp>(step);
  return call && call.getScalars().empty() &&
         llvm::all_of(call->getOperandTypes(),
                      [](Type type) {
                        return cast<MemRefType>(type).hasStaticShape();
                      }) &&
         !symbols.lookup(call.getKernel())
              ->walk([](Operation *op) {
                return WalkResult(
                    failure(isa<nest::CheckOp, scf::WhileOp>(op)));
              })
              .wasInterrupted();
}

void Hoister::run() {
  Block &body = *loop.getAfterBody();
  for (Operation &op : body.without_terminator())
    if (op.getNumResults() == 0 || isa<nest::AllocOp>(op))
      invariant.insert(&op);
  for (bool hasChanged = true; std::exchange(hasChanged, false);)
    for (Operation &op : body)
      if (invariant.contains(&op) && !isInvariant(&op))
        hasChanged |= invariant.erase(&op);

  // What stays in the loop keeps those behind it there, which may need it.
  bool staysInOrder = false;
  for (Operation &op : llvm::make_early_inc_range(body)) {
    if (!invariant.contains(&op))
      continue;
    if (isa<nest::AllocOp>(op) || (!staysInOrder && isHarmless(&op))) {
      op.moveBefore(loop);
      continue;
    }
    staysInOrder = true;
    ImplicitLocOpBuilder builder(op.getLoc(), &op);
    Value isFirst =
        arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                              body.getArgument(0), loop.getInits().front());
    op.moveBefore(scf::IfOp::create(builder, isFirst).thenYield());
  }
}

namespace {
struct HoistCallsPass final : weft::impl::HoistCallsPassBase<HoistCallsPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto entry : getOperation().getOps<nest::EntryOp>())
      entry.walk([&](scf::WhileOp loop) {
        // The loops of a graph carry just a counter.
        if (loop.getInits().size() == 1 && loop.getNumResults() == 1 &&
            loop.getInits().front().getType().isIndex() &&
            loop.getResult(0).getType().isIndex())
          Hoister(loop, symbols).run();
      });
  }
};
} // namespace
