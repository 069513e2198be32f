//===- Evaluator.h - Runs the body of a small compute -----------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FRONTEND_TENSORFLOW_EVALUATOR_H
#define WEFT_LIB_FRONTEND_TENSORFLOW_EVALUATOR_H

#include "mlir/IR/Block.h"
#include "mlir/IR/BuiltinAttributes.h"

namespace mlir::weft::tensorflow {

/// No tensor that is evaluated has more elements.
constexpr int64_t maxEvaluatedElements = 1 << 16;

/// Returns what `body` yields for these arguments, all with signless integers.
/// Fails quietly if that takes too long, is undefined, or needs an op that is
/// not known here.
FailureOr<SmallVector<DenseElementsAttr>>
evaluate(Block &body, ArrayRef<DenseElementsAttr> arguments);

} // namespace mlir::weft::tensorflow

#endif // WEFT_LIB_FRONTEND_TENSORFLOW_EVALUATOR_H
