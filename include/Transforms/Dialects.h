//===- Dialects.h - The dialects that Weft reads and writes ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_DIALECTS_H
#define WEFT_TRANSFORMS_DIALECTS_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::weft {

/// Adds every dialect that may appear in the input or between two passes.
void registerDialects(DialectRegistry &registry);

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_DIALECTS_H
