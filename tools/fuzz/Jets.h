//===- Jets.h - Forward-mode derivatives ----------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_FUZZ_JETS_H
#define WEFT_TOOLS_FUZZ_JETS_H

#include "Program.h"

#include <cmath>

namespace mlir::weft::fuzz {

/// A derivative in some direction.
struct Tangent {
  double value = 0;
  /// The sum of its terms' magnitudes, by which its rounding errors scale.
  double size = 0;
  /// Whether it has any term. Otherwise even an infinite factor leaves it 0.
  bool isLive = false;

  static Tangent get(double value) {
    return {value, std::abs(value), value != 0};
  }
  Tangent operator+(Tangent other) const {
    return {value + other.value, size + other.size, isLive || other.isLive};
  }
  Tangent operator*(Tangent other) const {
    return isLive && other.isLive
               ? Tangent{value * other.value, size * other.size, true}
               : Tangent();
  }
};

/// A number, with its derivatives in two directions, and in both.
struct Jet {
  Bits bits = 0;
  Tangent first, second, mixed;
  /// How many terms of a reduction have this value.
  int64_t ties = 1;
};

/// Holds the `f64` values of an evaluation, which knows them by handles.
class Jets {
public:
  Bits add(const Jet &jet) {
    all.push_back(jet);
    return all.size() - 1;
  }
  Bits add(Bits constant) { return add(Jet{constant, {}, {}, {}}); }
  const Jet &operator[](Bits handle) const { return all[handle]; }

  Bits apply(const Expr &expr, ArrayRef<Bits> operands);

  /// One step of a maximum or a minimum. `isFirst` says that `old` is the
  /// start.
  Bits reduce(const Expr &expr, Bits old, Bits term, bool isFirst);
  static bool isExtreme(Opcode opcode);

  /// Whether a read that is not finite was a factor. The gradient may then be
  /// NaN although that product is lost.
  bool mayGiveNaN = false;
  /// Whether the last bits of a value decide much of another, or the order of
  /// factors decides whether they overflow.
  bool isIllConditioned = false;

private:
  /// The evaluator's 0 stands for any value once it has stopped.
  std::vector<Jet> all = {Jet()};
};

/// Compares the gradients in `outputs` with derivatives in a few directions.
/// Returns the first difference, and counts the directions that had a verdict.
std::optional<std::string> compareGradients(const Graph &graph,
                                            const Arrays &inputs,
                                            const Arrays &outputs,
                                            unsigned &numCompared);

} // namespace mlir::weft::fuzz

#endif // WEFT_TOOLS_FUZZ_JETS_H
