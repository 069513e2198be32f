//===- Passes.td - Passes of the Optimize phase ---------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_OPTIMIZE_PASSES_TD
#define WEFT_TRANSFORMS_OPTIMIZE_PASSES_TD

include "mlir/Pass/PassBase.td"

#endif // WEFT_TRANSFORMS_OPTIMIZE_PASSES_TD
