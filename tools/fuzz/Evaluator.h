//===- Evaluator.h - What a graph should compute --------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_FUZZ_EVALUATOR_H
#define WEFT_TOOLS_FUZZ_EVALUATOR_H

#include "Program.h"

namespace mlir::weft::fuzz {

class Jets;

struct Evaluation {
  enum class Status : uint8_t {
    Done,
    /// The run is valid, but uses a function whose last bits are the compiler's
    /// to choose.
    Approximate,
    OutOfBounds,
    /// The evaluator gave up: the run would be too slow to fuzz with.
    TooLarge,
  };
  Status status = Status::Done;
  Arrays tensors;
};

/// Evaluates the fetches point by point, straight from the language's
/// definition. It has no notion of a region, a loop nest or storage. `feeds`
/// also has the values of the variables.
/// It leaves out gradients. With `jets`, each `f64` is a handle of theirs.
Evaluation evaluate(const Graph &graph, const Arrays &feeds,
                    Jets *jets = nullptr);

/// Applies the op at the root of `expr`, which must be from Opcodes.def.
Bits evaluateOp(const Expr &expr, ArrayRef<Bits> operands);
Bits evaluateRandom(const Expr &expr, ArrayRef<Bits> keys);

} // namespace mlir::weft::fuzz

#endif // WEFT_TOOLS_FUZZ_EVALUATOR_H
