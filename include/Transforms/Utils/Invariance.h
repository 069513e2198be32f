//===- Invariance.h - What a loop changes ---------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_UTILS_INVARIANCE_H
#define WEFT_TRANSFORMS_UTILS_INVARIANCE_H

#include "Algebra/Expr.h"
#include "Dialect/Nest/NestOps.h"

namespace mlir::weft {

/// Whether `expr` uses the variable of `loop`, or a value from inside it.
inline bool variesWithin(nest::ForOp loop, Expr expr) {
  return llvm::any_of(expr.getSymbols(), [&](Expr symbol) {
    return loop->isAncestor(symbol.getValue().getParentBlock()->getParentOp());
  });
}

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_UTILS_INVARIANCE_H
