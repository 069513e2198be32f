//===- Accesses.cpp - Which side touches which buffer ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Accesses.h"

#include "Dialect/Nest/NestOps.h"
#include "Dialect/Offload/OffloadOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::offload;

/// Whether `op` is a result that `weft-prepare-constants` keeps.
static bool isPrepared(Operation *op) {
  auto view = dyn_cast<memref::ViewOp>(op);
  auto block = view ? view.getSource().getDefiningOp<nest::AllocOp>() : nullptr;
  return block && block.getMemory() == nest::Memory::Lasting;
}

Value offload::findBuffer(Value memref) {
  while (Operation *op = memref.getDefiningOp()) {
    if (!isa<ViewLikeOpInterface, memref::ExtractStridedMetadataOp>(op) ||
        getKind(op->getOperand(0)) == BufferKind::State || isPrepared(op))
      break;
    memref = op->getOperand(0);
  }
  return memref;
}

BufferKind offload::getKind(Value buffer) {
  if (Operation *op = buffer.getDefiningOp()) {
    if (isa<nest::AllocOp, memref::AllocOp, memref::AllocaOp>(op))
      return BufferKind::Temporary;
    if (isa<memref::GetGlobalOp>(op) || isPrepared(op))
      return BufferKind::Constant;
    return isa<nest::VariableOp>(op) ? BufferKind::Variable : BufferKind::Other;
  }
  std::optional<nest::Role> role = nest::getRole(buffer);
  if (role == nest::Role::Counters)
    return BufferKind::Counters;
  if (role == nest::Role::State)
    return BufferKind::State;
  return role ? BufferKind::Tensor : BufferKind::Other;
}

static bool mayWrite(Operation *op, Value memref) {
  return !isa<MemoryEffectOpInterface>(op) ||
         hasEffect<MemoryEffects::Write>(op, memref);
}

llvm::MapVector<Value, Access> offload::findAccesses(Operation *op) {
  llvm::MapVector<Value, Access> accesses;
  op->walk([&](Operation *inner) {
    for (Value operand : inner->getOperands()) {
      if (!isa<MemRefType>(operand.getType()) || isMemoryEffectFree(inner) ||
          isa<memref::PrefetchOp>(inner))
        continue;
      Value buffer = findBuffer(operand);
      if (op->isAncestor(buffer.getParentBlock()->getParentOp()))
        continue;
      Sides side = inner->getParentOfType<gpu::LaunchOp>() ? Device : Host;
      Access &access = accesses[buffer];
      access.sides = Sides(access.sides | side);
      if (mayWrite(inner, operand))
        access.lastWriter = side;
    }
  });
  return accesses;
}

bool offload::hasLaunch(Operation *op) {
  return op->walk([](gpu::LaunchOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}
