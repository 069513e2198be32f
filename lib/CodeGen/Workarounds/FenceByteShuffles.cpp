//===- FenceByteShuffles.cpp - Around a loop in LLVM's legalizer ----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Workarounds.h"

#include "Fence.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

static bool repeatsBytes(const ShuffleVectorInst &shuffle) {
  constexpr size_t registerBytes = 64;
  ArrayRef<int> mask = shuffle.getShuffleMask();
  if (!shuffle.getType()->isIntOrIntVectorTy(8) || mask.size() < registerBytes)
    return false;
  SmallDenseSet<int, registerBytes> sources;
  size_t numLanes = 0;
  for (int source : mask) {
    if (source != PoisonMaskElem) {
      sources.insert(source);
      ++numLanes;
    }
  }
  // A broadcast is safe.
  return sources.size() > 1 && sources.size() < numLanes;
}

void mlir::weft::fenceByteShuffles(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction);
    if (!shuffle || !repeatsBytes(*shuffle))
      continue;
    for (Use &source : shuffle->operands()) {
      auto *type = cast<llvm::FixedVectorType>(source->getType());
      if (isa<Instruction>(source) && !isa<LoadInst>(source) &&
          type->getNumElements() % 16 == 0)
        fenceOperand(source);
    }
  }
}
