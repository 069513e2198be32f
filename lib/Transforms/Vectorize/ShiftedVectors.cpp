//===- ShiftedVectors.cpp - Vectors that lie a few elements apart ---------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ShiftedVectors.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::weft;

constexpr unsigned maxCost = 100;

/// Keeps sums and differences of shifts from overflowing.
constexpr int64_t maxShift = int64_t(1) << 40;

static intptr_t toKey(const void *pointer) {
  return reinterpret_cast<intptr_t>(pointer);
}

SmallVector<Block *> weft::findStencilBlocks(Operation *function) {
  SmallVector<Block *> blocks;
  function->walk([&](Block *block) {
    // What follows such an op runs only if it succeeds.
    auto findHazard = [](Operation *op) {
      auto check = dyn_cast<nest::CheckOp>(op);
      auto alloc = dyn_cast<nest::AllocOp>(op);
      return (check && !check.getDeferred()) ||
                     (alloc && !alloc.getType().hasStaticShape())
                 ? WalkResult::interrupt()
                 : WalkResult::advance();
    };
    if (llvm::hasNItemsOrMore(block->getOps<vector::LoadOp>(), 2) &&
        !block->walk(findHazard).wasInterrupted())
      blocks.push_back(block);
  });
  return blocks;
}

ShiftedVectors::ShiftedVectors(Block &block, IndexReader &indices)
    : block(block), loop(dyn_cast<nest::ForOp>(block.getParentOp())),
      written(block) {
  if (loop && loop.getKind() != nest::LoopKind::Serial)
    loop = nullptr;
  for (Operation &op : block) {
    auto type = op.getNumResults() == 1
                    ? dyn_cast<VectorType>(op.getResult(0).getType())
                    : nullptr;
    if (!type || type.getRank() != 1)
      continue;
    if (isa<vector::LoadOp>(op))
      addLoad(&op, indices);
    else if (OpTrait::hasElementwiseMappableTraits(&op) &&
             isMemoryEffectFree(&op))
      addElementwise(&op);
  }
}

std::optional<ShiftedVectors::Member>
ShiftedVectors::lookup(Value vector) const {
  auto found = members.find(vector);
  return found == members.end() ? std::nullopt : std::optional(found->second);
}

bool ShiftedVectors::isInvariant(Value value) {
  if (value.getParentBlock() != &block)
    return true;
  if (isa<BlockArgument>(value))
    return !loop;
  if (auto found = invariants.find(value); found != invariants.end())
    return found->second;
  Operation *op = value.getDefiningOp();
  auto load = dyn_cast<memref::LoadOp>(op);
  bool result =
      op->getNumRegions() == 0 &&
      (load ? !written.contains(load.getMemref()) : isMemoryEffectFree(op)) &&
      llvm::all_of(op->getOperands(),
                   [&](Value operand) { return isInvariant(operand); });
  invariants[value] = result;
  return result;
}

void ShiftedVectors::add(Value vector, const Key &key, int64_t shift,
                         Family family) {
  auto [entry, isNew] = familyOf.try_emplace(key, families.size());
  if (isNew)
    families.push_back(std::move(family));
  families[entry->second].members.push_back(vector);
  members[vector] = {entry->second, shift};
}

void ShiftedVectors::addLoad(Operation *op, IndexReader &indices) {
  auto load = cast<vector::LoadOp>(op);
  SmallVector<Expr> start = indices.read(load.getIndices());
  if (start.empty() || written.contains(load.getBase()) ||
      !isInvariant(load.getBase()))
    return;
  int64_t shift = start.back().getOffset(), step = 0;
  if (std::abs(shift) > maxShift)
    return;
  start.back() = start.back() - shift;

  Key key = {toKey(load.getBase().getAsOpaquePointer()),
             toKey(load.getType().getAsOpaquePointer())};
  for (Expr subscript : start)
    key.push_back(toKey(subscript.getNode()));
  Expr variable = loop ? indices.read(loop.getVariable()) : Expr();
  for (auto [atom, coefficient] : start.back().getTerms())
    if (atom == variable && coefficient > 0 && coefficient <= maxShift)
      step = coefficient;
  if (step)
    start.back() = start.back() - variable * step;

  // A member may move up in the block only along with pure ops.
  for (Expr subscript : start) {
    for (Expr symbol : subscript.getSymbols()) {
      if (isInvariant(symbol.getValue()))
        continue;
      if (symbol.getValue().getDefiningOp())
        return;
      step = 0;
    }
  }
  add(load, key, shift, {{}, 1, step});
}

static bool isSplat(Value vector) {
  if (auto broadcast = vector.getDefiningOp<vector::BroadcastOp>())
    return !isa<VectorType>(broadcast.getSourceType());
  SplatElementsAttr splat;
  return matchPattern(vector, m_Constant(&splat));
}

void ShiftedVectors::addElementwise(Operation *op) {
  Key key = {toKey(op->getName().getAsOpaquePointer()),
             toKey(op->getAttrDictionary().getAsOpaquePointer()),
             toKey(op->getResult(0).getType().getAsOpaquePointer())};
  std::optional<int64_t> shift;
  Family family = {{}, 1, 0};
  for (Value operand : op->getOperands()) {
    std::optional<Member> member = lookup(operand);
    if (!member) {
      if (!isSplat(operand) || !isInvariant(operand))
        return;
      key.append({-1, toKey(operand.getAsOpaquePointer())});
      continue;
    }
    const Family &part = families[member->family];
    family.step = !shift || family.step == part.step ? part.step : 0;
    family.cost = std::min(family.cost + part.cost, maxCost);
    shift = shift.value_or(member->shift);
    key.append({member->family, member->shift - *shift});
  }
  if (shift)
    add(op->getResult(0), key, *shift, family);
}
