//===- Formulas.h - Random scalar arithmetic ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Most formulas depend on every bit of every operand, so that one misplaced
// read shows in the outputs. The rest try the corners of arithmetic.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_FUZZ_FORMULAS_H
#define WEFT_TOOLS_FUZZ_FORMULAS_H

#include "Program.h"
#include "Random.h"

namespace mlir::weft::fuzz {

/// Any element type, the common ones more often.
ScalarType generateType(Random &random);

Bits generateValue(Random &random, ScalarType type);

/// A zero, an extreme, a denormal, a NaN or the like.
Bits generateCornerValue(Random &random, ScalarType type);

Expr generateConversion(Random &random, Expr value, ScalarType type);

/// A function of all of `terms`, which may have any types.
Expr generateFormula(Random &random, ArrayRef<Expr> terms, ScalarType type);

/// An `i1` that depends on `value`.
Expr generateCondition(Random &random, const Expr &value);

/// An index that depends on `value`, and is provably between -2 and 7.
Expr generateSmallIndex(Random &random, Expr value);

/// A sum of the points of `box`, row by row, each weighted by the product of a
/// weight for its row and one for its column.
Expr generateSeparableSum(Random &random, ArrayRef<Expr> box, size_t columns,
                          ScalarType type);

} // namespace mlir::weft::fuzz

#endif // WEFT_TOOLS_FUZZ_FORMULAS_H
