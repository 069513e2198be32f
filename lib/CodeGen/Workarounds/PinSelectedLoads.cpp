//===- PinSelectedLoads.cpp - Keep blends from reading too far ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Workarounds.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

void mlir::weft::pinSelectedLoads(Function &function) {
  for (Instruction &instruction : instructions(function))
    if (auto *load = dyn_cast<LoadInst>(&instruction);
        load && load->getType()->isFloatingPointTy() &&
        any_of(load->users(), IsaPred<SelectInst>))
      load->setVolatile(true);
}
