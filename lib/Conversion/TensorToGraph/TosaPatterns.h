//===- TosaPatterns.h - Lowerings that follow TOSA's specification -*- C++
//-*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CONVERSION_TENSORTOGRAPH_TOSAPATTERNS_H
#define WEFT_LIB_CONVERSION_TENSORTOGRAPH_TOSAPATTERNS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::weft {

/// Adds patterns that win over those of upstream's that differ from TOSA 1.0.
void populateTosaPatterns(RewritePatternSet &patterns);

} // namespace mlir::weft

#endif // WEFT_LIB_CONVERSION_TENSORTOGRAPH_TOSAPATTERNS_H
