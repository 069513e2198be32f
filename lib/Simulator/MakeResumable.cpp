//===- MakeResumable.cpp - Let a kernel stop and go on --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A thread that must wait returns to the simulator, which calls it again later.
// Values that outlive a wait are kept in the thread's frame. So threads need no
// stacks of their own, and switching between them costs one call.
//
//   %a = ...                 switch frame.point: 0 -> ^start, 7 -> ^after
//   barrier          =>    ^start:  %a = ...; frame.a = %a; return 7
//   use(%a)                ^after:  use(frame.a); return 0
//
//===----------------------------------------------------------------------===//

#include "Rewrite.h"

#include "mlir/IR/Dominance.h"

using namespace mlir;
using namespace mlir::weft::sim;

/// Gives `kernel` its new signature, and an entry block without a terminator
/// that loads the parameters.
static Block &addEntry(ImplicitLocOpBuilder &builder, LLVM::LLVMFuncOp kernel) {
  Type pointer = builder.getType<LLVM::LLVMPointerType>();
  kernel.setFunctionType(
      LLVM::LLVMFunctionType::get(builder.getI32Type(), {pointer, pointer}));
  kernel.removeArgAttrsAttr();
  Block *start = &kernel.front();
  Block *entry = builder.createBlock(start, {pointer, pointer},
                                     {kernel.getLoc(), kernel.getLoc()});
  for (BlockArgument parameter : start->getArguments()) {
    Value slot = LLVM::GEPOp::create(
        builder, pointer, pointer, entry->getArgument(0),
        LLVM::GEPArg(static_cast<int32_t>(parameter.getArgNumber())));
    parameter.replaceAllUsesWith(
        LLVM::LoadOp::create(builder, parameter.getType(),
                             LLVM::LoadOp::create(builder, pointer, slot),
                             /*alignment=*/1));
  }
  start->eraseArguments(0, start->getNumArguments());
  return *entry;
}

/// Passes each value through the frame to the uses that it no longer dominates.
static uint64_t spillToFrame(ImplicitLocOpBuilder &builder,
                             LLVM::LLVMFuncOp kernel) {
  SmallVector<Value> values;
  for (Block &block : kernel.getBody()) {
    llvm::append_range(values, block.getArguments());
    for (Operation &op : block)
      llvm::append_range(values, op.getResults());
  }
  DataLayout layout = DataLayout::closest(kernel);
  DominanceInfo dominance(kernel);
  Value frame = kernel.getArgument(1);
  uint64_t frameBytes = sizeof(ResumePoint);
  auto getSlot = [&]() -> Value {
    return LLVM::GEPOp::create(builder, frame.getType(), builder.getI8Type(),
                               frame,
                               LLVM::GEPArg(static_cast<int32_t>(frameBytes)));
  };
  for (Value value : values) {
    SmallVector<OpOperand *> uses;
    for (OpOperand &use : value.getUses())
      if (!dominance.dominates(value.getParentBlock(),
                               use.getOwner()->getBlock()))
        uses.push_back(&use);
    if (uses.empty())
      continue;
    builder.setInsertionPointAfterValue(value);
    LLVM::StoreOp::create(builder, value, getSlot(), /*alignment=*/1);
    // A branch must pass the same values along all edges to one block.
    DenseMap<Operation *, Value> reloaded;
    for (OpOperand *use : uses) {
      Value &copy = reloaded[use->getOwner()];
      builder.setInsertionPoint(use->getOwner());
      if (!copy)
        copy = LLVM::LoadOp::create(builder, value.getType(), getSlot(),
                                    /*alignment=*/1);
      use->set(copy);
    }
    frameBytes += layout.getTypeSize(value.getType());
  }
  return frameBytes;
}

uint64_t weft::sim::makeResumable(LLVM::LLVMFuncOp kernel,
                                  ArrayRef<LLVM::ConstantOp> waits) {
  ImplicitLocOpBuilder builder(kernel.getLoc(), kernel.getContext());
  Type pointType = builder.getI32Type();
  for (Block &block : kernel.getBody()) {
    if (!isa<LLVM::ReturnOp>(block.getTerminator()))
      continue;
    builder.setInsertionPoint(block.getTerminator());
    block.getTerminator()->setOperands(
        LLVM::ConstantOp::create(builder, pointType, 0)->getResults());
  }

  Block *start = &kernel.front();
  SmallVector<int32_t> points;
  SmallVector<Block *> sequels;
  for (LLVM::ConstantOp wait : waits) {
    points.push_back(cast<IntegerAttr>(wait.getValue()).getInt());
    sequels.push_back(wait->getBlock()->splitBlock(wait->getNextNode()));
    builder.setInsertionPointAfter(wait);
    LLVM::ReturnOp::create(builder, wait.getResult());
  }

  // The only allocas left are buffers that hold nothing across a wait.
  Block &entry = addEntry(builder, kernel);
  for (Block &block : llvm::drop_begin(kernel.getBody()))
    for (Operation &op : llvm::make_early_inc_range(block))
      if (op.hasTrait<OpTrait::ConstantLike>() || isa<LLVM::AllocaOp>(op))
        op.moveBefore(&entry, entry.end());
  builder.setInsertionPointToEnd(&entry);
  Value point = LLVM::LoadOp::create(builder, pointType, entry.getArgument(1),
                                     /*alignment=*/1);
  LLVM::SwitchOp::create(builder, point, start, ValueRange(), points, sequels,
                         SmallVector<ValueRange>(sequels.size()));
  return spillToFrame(builder, kernel);
}
