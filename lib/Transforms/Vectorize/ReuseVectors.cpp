//===- ReuseVectors.cpp - Compute overlapping vectors once ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for x = 0 to n step 8              last = f(-1), moved up by 6 lanes
//     out[x] = f(x - 1) + f(x)   =>    for x = 0 to n step 8
//            + f(x + 1)                  next = f(x + 1)
//                                        out[x] = shuffle(last, next) + ...
//                                        last = next
//
// No element is loaded that the loop did not load before.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Vectorize/Passes.h"

#include "ShiftedVectors.h"
#include "Support/Processor.h"
#include "Transforms/Utils/Shuffles.h"
#include "Transforms/Utils/Storage.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::weft {
#define GEN_PASS_DEF_REUSEVECTORSPASS
#include "Transforms/Vectorize/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
class VectorReuser {
public:
  VectorReuser(Block &block, const Processor &processor)
      : block(block), processor(processor), vectors(block, indices),
        freeRegisters(processor.getTriple().isX86() &&
                              processor.getVectorBits() < 512
                          ? 8
                          : 16) {}

  void run();

private:
  void reuse(const ShiftedVectors::Family &family);
  unsigned getShuffleCost(VectorType type) const;
  bool isLive(Value value);
  Value carry(Value furthest, Value nearest, int64_t nearestLane);

  Block &block;
  const Processor &processor;
  IndexReader indices;
  ShiftedVectors vectors;
  /// For vectors that are kept between iterations.
  int64_t freeRegisters;
  DenseSet<Value> dead;
};
} // namespace

/// Moves what `value` needs, and itself, in front of `position`.
static void moveUp(Value value, Operation *position) {
  Operation *op = value.getDefiningOp();
  if (!op || op->getBlock() != position->getBlock() ||
      op->isBeforeInBlock(position))
    return;
  for (Value operand : op->getOperands())
    moveUp(operand, position);
  op->moveBefore(position);
}

/// Repeats the ops of `block` that lead to `value`.
static Value recompute(OpBuilder &builder, Value value, Block &block,
                       IRMapping &mapping) {
  if (value.getParentBlock() != &block || mapping.contains(value))
    return mapping.lookupOrDefault(value);
  for (Value operand : value.getDefiningOp()->getOperands())
    recompute(builder, operand, block, mapping);
  builder.clone(*value.getDefiningOp(), mapping);
  return mapping.lookup(value);
}

/// In ops, as `Family::cost` counts them.
unsigned VectorReuser::getShuffleCost(VectorType type) const {
  bool isOneInstruction = processor.getVectorBits() == 128 ||
                          (processor.getVectorBits() == 512 &&
                           (getElementBytes(type.getElementType()) > 1 ||
                            processor.has("avx512vbmi")));
  return isOneInstruction ? 1 : 2;
}

/// Users come in later families, which have been settled.
bool VectorReuser::isLive(Value value) {
  if (llvm::all_of(value.getUsers(), [&](Operation *user) {
        return user->getNumResults() == 1 && dead.contains(user->getResult(0));
      }))
    dead.insert(value);
  return !dead.contains(value);
}

/// Returns what `furthest` was in the previous iteration. The first iteration
/// gets the lanes from `nearestLane` on out of `nearest`, and needs no others.
Value VectorReuser::carry(Value furthest, Value nearest, int64_t nearestLane) {
  auto loop = cast<nest::ForOp>(block.getParentOp());
  auto type = cast<VectorType>(furthest.getType());
  auto builder = ImplicitLocOpBuilder::atBlockBegin(furthest.getLoc(),
                                                    &getStackScope(loop));
  Value slot = memref::AllocaOp::create(
      builder, MemRefType::get(type.getShape(), type.getElementType()));
  Value zero = arith::ConstantIndexOp::create(builder, 0);

  builder.setInsertionPoint(loop);
  Value runs = arith::CmpIOp::create(builder, arith::CmpIPredicate::slt,
                                     loop.getLower(), loop.getUpper());
  builder.setInsertionPoint(scf::IfOp::create(builder, runs).thenYield());
  IRMapping mapping;
  mapping.map(loop.getVariable(), loop.getLower());
  auto sources =
      llvm::map_to_vector(llvm::seq(type.getNumElements()), [&](int64_t lane) {
        return std::max<int64_t>(lane - nearestLane, -1);
      });
  Value first =
      rearrange(builder, recompute(builder, nearest, block, mapping), sources);
  vector::StoreOp::create(builder, first, slot, zero);

  builder.setInsertionPointToEnd(&block);
  vector::StoreOp::create(builder, furthest, slot, zero);
  builder.setInsertionPointToStart(&block);
  return vector::LoadOp::create(builder, type, slot, zero);
}

void VectorReuser::reuse(const ShiftedVectors::Family &family) {
  std::map<int64_t, SmallVector<Value, 1>> byShift;
  for (Value member : family.members)
    if (isLive(member))
      byShift[vectors.lookup(member)->shift].push_back(member);
  auto type = cast<VectorType>(family.members.front().getType());
  // LLVM would carry a vector of another length as scalars.
  if (byShift.size() < 2 || type.getElementType().isInteger(1) ||
      !llvm::isPowerOf2_64(type.getNumElements()) ||
      family.cost <= getShuffleCost(type))
    return;

  int64_t lanes = type.getNumElements();
  int64_t registers =
      llvm::divideCeilSigned(lanes * getElementBytes(type.getElementType()) * 8,
                             processor.getVectorBits());
  auto [nearest, nearestValues] = *byShift.begin();
  auto [furthest, furthestValues] = *byShift.rbegin();
  int64_t previous = furthest - family.step;
  // All threads of a kernel would share the slot.
  bool mayCarry = family.step != 0 && previous <= nearest &&
                  registers <= freeRegisters &&
                  !nest::getEnclosingGrid(&block.front());

  // From the furthest down, each vector that stays reaches as far as it can.
  int64_t upper = furthest;
  while (upper > nearest) {
    auto reached = byShift.lower_bound(upper - lanes);
    if (reached->first == upper) {
      upper = std::prev(reached)->first;
      continue;
    }
    Value high = byShift[upper].front(), low = reached->second.front();
    int64_t lower = reached->first;
    if (mayCarry && previous >= upper - lanes) {
      low = carry(furthestValues.front(), nearestValues.front(),
                  nearest - previous);
      lower = previous;
      freeRegisters -= registers;
    }

    for (auto &[shift, values] :
         llvm::make_range(reached, byShift.find(upper))) {
      if (values.front() == low)
        continue;
      // Members are in the block's order, unless they moved up.
      Operation *position = values.front().getDefiningOp();
      for (Value value : values)
        if (value.getDefiningOp()->isBeforeInBlock(position))
          position = value.getDefiningOp();
      moveUp(low, position);
      moveUp(high, position);
      SmallVector<int64_t> picks;
      for (int64_t element : llvm::seq(shift, shift + lanes))
        picks.push_back(element < upper ? element - lower
                                        : element - upper + lanes);
      OpBuilder builder(position);
      Value shuffle = vector::ShuffleOp::create(builder, position->getLoc(),
                                                low, high, picks);
      for (Value value : values) {
        value.replaceAllUsesWith(shuffle);
        dead.insert(value);
      }
    }
    upper = lower;
  }
}

void VectorReuser::run() {
  // The largest expressions first, as they make their parts needless.
  for (const ShiftedVectors::Family &family :
       llvm::reverse(vectors.getFamilies()))
    reuse(family);
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
    if (op.getNumRegions() == 0 && isOpTriviallyDead(&op))
      op.erase();
}

namespace {
struct ReuseVectorsPass final
    : weft::impl::ReuseVectorsPassBase<ReuseVectorsPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Processor> processor = Processor::of(getOperation());
    if (failed(processor))
      return signalPassFailure();
    for (Block *block : findStencilBlocks(getOperation()))
      VectorReuser(*block, *processor).run();
  }
};
} // namespace
