//===- FmaLimit.h - The peak rate of arithmetic ---------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_RUN_FMALIMIT_H
#define WEFT_TOOLS_RUN_FMALIMIT_H

#include "mlir/IR/MLIRContext.h"

namespace mlir::weft {

/// The most `f32` operations that one thread does in a second, in code for the
/// processor `cpu`.
FailureOr<double> measureFmaLimit(MLIRContext *context, StringRef cpu);

} // namespace mlir::weft

#endif // WEFT_TOOLS_RUN_FMALIMIT_H
