//===- DemoteDistantValues.cpp - Short lives for registers ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Workarounds.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

void mlir::weft::demoteDistantValues(Function &function) {
  constexpr int64_t maxBlocks = 200;
  DenseMap<const BasicBlock *, int64_t> positions;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
    positions.try_emplace(block, positions.size());
  auto isUsedFarFrom = [&](llvm::Value &value, const BasicBlock *home) {
    return any_of(value.users(), [&](User *user) {
      return positions.lookup(cast<Instruction>(user)->getParent()) >
             positions.lookup(home) + maxBlocks;
    });
  };

  SmallVector<Instruction *> distant;
  for (Instruction &instruction : instructions(function))
    if (!isa<AllocaInst>(instruction) &&
        isUsedFarFrom(instruction, instruction.getParent()))
      distant.push_back(&instruction);
  IRBuilder<> builder(&function.front(),
                      function.front().getFirstNonPHIOrDbgOrAlloca());
  for (Argument &argument : function.args()) {
    if (!isUsedFarFrom(argument, &function.front()))
      continue;
    // Only an instruction can be demoted.
    auto *copy = cast<Instruction>(builder.CreateFreeze(&argument));
    argument.replaceUsesWithIf(copy,
                               [&](Use &use) { return use.getUser() != copy; });
    distant.push_back(copy);
  }
  for (Instruction *instruction : distant)
    DemoteRegToStack(*instruction);
}
