//===- UnmaskGathers.cpp - Gathers without branches -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Workarounds.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

void mlir::weft::unmaskGathers(Function &function,
                               const TargetTransformInfo &target) {
  llvm::Value *spare = nullptr;
  for (Instruction &instruction :
       make_early_inc_range(instructions(function))) {
    auto *access = dyn_cast<IntrinsicInst>(&instruction);
    if (!access)
      continue;
    bool isGather = access->getIntrinsicID() == Intrinsic::masked_gather;
    if (!isGather && access->getIntrinsicID() != Intrinsic::masked_scatter)
      continue;

    // A scatter's first operand is its values.
    Use &pointers = access->getArgOperandUse(isGather ? 0 : 1);
    Use &mask = access->getArgOperandUse(pointers.getOperandNo() + 1);
    auto *type = cast<llvm::VectorType>(
        (isGather ? access : access->getOperand(0))->getType());
    Align alignment =
        access->getParamAlign(pointers.getOperandNo()).valueOrOne();
    bool isNative =
        isGather ? target.isLegalMaskedGather(type, alignment) &&
                       !target.forceScalarizeMaskedGather(type, alignment)
                 : target.isLegalMaskedScatter(type, alignment) &&
                       !target.forceScalarizeMaskedScatter(type, alignment);
    constexpr uint64_t spareBytes = 8;
    if (isNative || isa<Constant>(mask) || alignment > spareBytes ||
        type->getScalarSizeInBits() > 8 * spareBytes)
      continue;

    if (!spare) {
      IRBuilder<> start(&function.front(), function.front().begin());
      spare = start.CreateAlloca(start.getInt64Ty());
    }
    IRBuilder<> builder(access);
    llvm::Value *active = mask;
    pointers = builder.CreateSelect(
        active, pointers,
        builder.CreateVectorSplat(type->getElementCount(), spare));
    mask = Constant::getAllOnesValue(active->getType());
    if (!isGather)
      continue;
    auto *merged = SelectInst::Create(active, access, access->getOperand(2), "",
                                      std::next(access->getIterator()));
    access->replaceUsesWithIf(
        merged, [&](Use &use) { return use.getUser() != merged; });
  }
}
