//===- EquivalentOps.h - Sets of ops by what they compute -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_UTILS_EQUIVALENTOPS_H
#define WEFT_TRANSFORMS_UTILS_EQUIVALENTOPS_H

#include "mlir/IR/OperationSupport.h"

namespace mlir::weft {

/// Keys a set by what ops compute.
struct EquivalentOps : DenseMapInfo<Operation *> {
  static unsigned getHashValue(Operation *op) {
    return OperationEquivalence::computeHash(
        op, OperationEquivalence::directHashValue,
        OperationEquivalence::ignoreHashValue,
        OperationEquivalence::IgnoreLocations);
  }
  static bool isEqual(Operation *lhs, Operation *rhs) {
    auto isSentinel = [](Operation *op) {
      return op == getEmptyKey() || op == getTombstoneKey();
    };
    if (lhs == rhs || isSentinel(lhs) || isSentinel(rhs))
      return lhs == rhs;
    return OperationEquivalence::isEquivalentTo(
        lhs, rhs, OperationEquivalence::IgnoreLocations);
  }
};

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_UTILS_EQUIVALENTOPS_H
