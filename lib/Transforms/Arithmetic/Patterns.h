//===- Patterns.h - The steps of legalizing arithmetic --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each set of patterns is applied in one walk, in the order of this file, and
// may create ops that the later ones rewrite.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_ARITHMETIC_PATTERNS_H
#define WEFT_LIB_TRANSFORMS_ARITHMETIC_PATTERNS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::weft {

/// Leaves `f16` and `bf16` only on constants, selects, bitcasts, `arith.extf`
/// and `arith.truncf`.
void populateWidenHalfFloatPatterns(RewritePatternSet &patterns);

/// Expresses `math` ops through more basic ones.
void populateDecomposeMathPatterns(RewritePatternSet &patterns);

/// Handles the arguments for which upstream's polynomials are wrong.
void populateExtendDomainPatterns(RewritePatternSet &patterns);

/// Expands transcendentals, or else keeps them from being folded.
void populateTranscendentalPatterns(RewritePatternSet &patterns);

/// Makes each conversion between floats round exactly once.
void populateFloatConversionPatterns(RewritePatternSet &patterns);

/// Defines minimum, maximum, `copysign` and float to integer everywhere, and
/// expands `isinf` and `isnormal`.
void populateFloatPatterns(RewritePatternSet &patterns);

/// Defines division, shifts, powers and index casts everywhere.
void populateIntegerPatterns(RewritePatternSet &patterns);

} // namespace mlir::weft

#endif // WEFT_LIB_TRANSFORMS_ARITHMETIC_PATTERNS_H
