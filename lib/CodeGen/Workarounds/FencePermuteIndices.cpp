//===- FencePermuteIndices.cpp - Keep 64-bit permutes from narrowing ------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Workarounds.h"

#include "Fence.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsX86.h"

using namespace llvm;

void mlir::weft::fencePermuteIndices(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    auto *permute = dyn_cast<IntrinsicInst>(&instruction);
    if (!permute || !is_contained({Intrinsic::x86_avx512_permvar_di_512,
                                   Intrinsic::x86_avx512_vpermi2var_q_512},
                                  permute->getIntrinsicID()))
      continue;
    fenceOperand(permute->getArgOperandUse(1));
  }
}
