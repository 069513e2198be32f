//===- CodeSize.h - Estimates of instructions -----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_TARGET_CODESIZE_H
#define WEFT_LIB_TRANSFORMS_TARGET_CODESIZE_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::weft {

/// About how many instructions `op` becomes, apart from its regions' contents.
inline unsigned getOwnSize(Operation *op) {
  if (isa<scf::ParallelOp>(op))
    return 100;
  return op->getNumRegions() != 0 ? 10 : 1;
}

inline size_t getSize(Operation *root) {
  size_t size = 0;
  root->walk([&](Operation *op) { size += getOwnSize(op); });
  return size;
}

} // namespace mlir::weft

#endif // WEFT_LIB_TRANSFORMS_TARGET_CODESIZE_H
