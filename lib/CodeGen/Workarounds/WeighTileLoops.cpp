//===- WeighTileLoops.cpp - Registers for the tile first ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Workarounds.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/MDBuilder.h"

void mlir::weft::weighTileLoops(llvm::Function &function) {
  constexpr int minVectors = 6;
  constexpr uint32_t trips = 2000;
  for (llvm::BasicBlock &block : function) {
    auto *branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
    if (!branch || !branch->isConditional() ||
        !llvm::is_contained(branch->successors(), &block) ||
        llvm::count_if(block.phis(), [](llvm::PHINode &phi) {
          return phi.getType()->isVectorTy();
        }) < minVectors)
      continue;
    bool repeatsIfTrue = branch->getSuccessor(0) == &block;
    branch->setMetadata(llvm::LLVMContext::MD_prof,
                        llvm::MDBuilder(function.getContext())
                            .createBranchWeights(repeatsIfTrue ? trips : 1,
                                                 repeatsIfTrue ? 1 : trips));
  }
}
