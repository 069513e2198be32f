//===- Fence.h - Hides a value from LLVM's combiners ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CODEGEN_WORKAROUNDS_FENCE_H
#define WEFT_LIB_CODEGEN_WORKAROUNDS_FENCE_H

#include "llvm/IR/IRBuilder.h"

namespace mlir::weft {

/// Hides from its instruction how `operand`, a vector of whole 32-bit words, is
/// computed.
inline void fenceOperand(llvm::Use &operand) {
  llvm::IRBuilder<> builder(llvm::cast<llvm::Instruction>(operand.getUser()));
  llvm::Type *type = operand->getType();
  // The fence emits nothing, but takes only floats.
  auto *floats = llvm::FixedVectorType::get(
      builder.getFloatTy(), type->getPrimitiveSizeInBits() / 32);
  operand =
      builder.CreateBitCast(builder.CreateArithmeticFence(
                                builder.CreateBitCast(operand, floats), floats),
                            type);
}

} // namespace mlir::weft

#endif // WEFT_LIB_CODEGEN_WORKAROUNDS_FENCE_H
