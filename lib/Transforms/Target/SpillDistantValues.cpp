//===- SpillDistantValues.cpp - Long-lived values in memory ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Target/Passes.h"

#include "CodeSize.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::weft {
#define GEN_PASS_DEF_SPILLDISTANTVALUESPASS
#include "Transforms/Target/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
class Spiller {
public:
  Spiller(func::FuncOp function, size_t distance, size_t maxValues);

  void spillWithin(Operation *op);

private:
  /// Where an op's code starts and ends within the function's.
  struct Span {
    size_t start, end;
  };

  bool isLarge(Operation *op) const {
    return spans.at(op).end - spans.at(op).start > distance;
  }
  bool isDistant(OpOperand &use) const;
  bool shouldSpill(Value value) const;
  void spill(Value value, Value array, int64_t position);

  size_t distance, maxValues;
  /// Has only the ops that were there at first.
  DenseMap<Operation *, Span> spans;
};
} // namespace

Spiller::Spiller(func::FuncOp function, size_t distance, size_t maxValues)
    : distance(distance), maxValues(maxValues) {
  size_t position = 0;
  function.walk([&](Operation *op, const WalkStage &stage) {
    if (stage.isBeforeAllRegions())
      spans[op].start = std::exchange(position, position + getOwnSize(op));
    spans[op].end = position;
  });
}

/// A value that is used in a large op lives through all of it.
bool Spiller::isDistant(OpOperand &use) const {
  Operation *source = use.get().getDefiningOp();
  Operation *user = source->getBlock()->findAncestorOpInBlock(*use.getOwner());
  return spans.contains(user) &&
         spans.at(user).end - spans.at(source).end > distance;
}

bool Spiller::shouldSpill(Value value) const {
  Operation *source = value.getDefiningOp();
  if (source->hasTrait<OpTrait::ConstantLike>() ||
      !BaseMemRefType::isValidElementType(value.getType()))
    return false;
  return llvm::any_of(value.getUses(), [&](OpOperand &use) {
    if (!isDistant(use))
      return false;
    // Outside of large loops, a stack slot can move to the part that uses it.
    for (Operation *parent = use.getOwner()->getParentOp();
         isa<memref::AllocaOp>(source) && parent != source->getParentOp();
         parent = parent->getParentOp())
      if (!isa<scf::IfOp>(parent) && isLarge(parent))
        return true;
    return !isa<memref::AllocaOp>(source);
  });
}

void Spiller::spill(Value value, Value array, int64_t position) {
  ImplicitLocOpBuilder builder(value.getLoc(), value.getContext());
  DenseMap<Operation *, Value> loads;
  for (OpOperand &use : llvm::make_early_inc_range(value.getUses())) {
    if (!isDistant(use))
      continue;
    // The load stays out of inner loops, and of regions that may not hold one.
    Operation *user = use.getOwner();
    while (user->getBlock() != value.getParentBlock() &&
           (!isLarge(user->getParentOp()) ||
            !isa<scf::ForOp, scf::IfOp, scf::ParallelOp>(user->getParentOp())))
      user = user->getParentOp();
    Value &load = loads[user];
    if (!load) {
      builder.setInsertionPoint(user);
      Value index = arith::ConstantIndexOp::create(builder, position);
      load = memref::LoadOp::create(builder, array, index);
    }
    use.set(load);
  }
  builder.setInsertionPointAfterValue(value);
  Value index = arith::ConstantIndexOp::create(builder, position);
  memref::StoreOp::create(builder, value, array, index);
}

void Spiller::spillWithin(Operation *op) {
  if (!isa<func::FuncOp, scf::ForOp, scf::IfOp, scf::ParallelOp>(op) ||
      !isLarge(op))
    return;
  // Each thread has its own arrays, and a serial loop reuses them.
  Operation *scope = op;
  while (!isa<func::FuncOp, scf::ParallelOp>(scope))
    scope = scope->getParentOp();

  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      llvm::MapVector<Type, SmallVector<Value>> byType;
      size_t count = 0;
      for (Operation &inner : block) {
        if (!spans.contains(&inner))
          continue;
        spillWithin(&inner);
        for (Value result : inner.getResults()) {
          if (shouldSpill(result)) {
            byType[result.getType()].push_back(result);
            ++count;
          }
        }
      }
      if (count <= maxValues)
        continue;
      for (auto &[type, values] : byType) {
        auto builder = OpBuilder::atBlockBegin(&scope->getRegion(0).front());
        Value array = memref::AllocaOp::create(
            builder, op->getLoc(),
            MemRefType::get(int64_t(values.size()), type));
        for (auto [position, value] : llvm::enumerate(values))
          spill(value, array, int64_t(position));
      }
    }
  }
}

namespace {
struct SpillDistantValuesPass final
    : weft::impl::SpillDistantValuesPassBase<SpillDistantValuesPass> {
  using Base::Base;

  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (function.getBody().hasOneBlock() && getSize(function) > maxSize)
        Spiller(function, distance, maxValues).spillWithin(function);
  }
};
} // namespace
