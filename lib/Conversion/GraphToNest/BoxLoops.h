//===- BoxLoops.h - Loops that no schedule describes ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CONVERSION_GRAPHTONEST_BOXLOOPS_H
#define WEFT_LIB_CONVERSION_GRAPHTONEST_BOXLOOPS_H

#include "Transforms/Utils/IndexEmitter.h"

namespace mlir::weft {

/// Emits serial loops over `ranges`, and calls `emitBody` inside them.
void emitLoopsOver(OpBuilder builder, IndexEmitter &indices, Location loc,
                   ArrayRef<Interval> ranges,
                   function_ref<void(OpBuilder &, ValueRange)> emitBody);

/// Likewise, but with vectors along the rows, for copying such elements.
void emitCopyLoops(OpBuilder builder, IndexEmitter &indices, Location loc,
                   ArrayRef<Interval> ranges, Type element,
                   function_ref<void(OpBuilder &, ArrayRef<Expr>)> emitBody);

/// Likewise, but as a GPU's kernel.
void emitGridOver(OpBuilder builder, IndexEmitter &indices, Location loc,
                  ArrayRef<Interval> ranges,
                  function_ref<void(OpBuilder &, ValueRange)> emitBody);

} // namespace mlir::weft

#endif // WEFT_LIB_CONVERSION_GRAPHTONEST_BOXLOOPS_H
