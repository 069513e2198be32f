//===- DotProducts.h - Sums of products of narrow integers ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_DOTPRODUCTS_H
#define WEFT_ANALYSIS_DOTPRODUCTS_H

#include "Analysis/ValueRanges.h"

namespace mlir::weft {

/// How a word of 32 bits holds its parts, the first in the lowest bits.
struct Packing {
  int64_t getCount() const { return 32 / bits; }
  int64_t getLeast() const { return isSigned ? llvm::minIntN(bits) : 0; }

  unsigned bits;
  bool isSigned;
};

/// The sum of the products of the parts of two words, modulo 2^32.
struct DotProduct {
  /// Computes it with `arith` ops, which any target can run.
  Value emit(ImplicitLocOpBuilder &builder) const;

  /// Recognizes those ops, also in vectors. A word may then be a scalar.
  static std::optional<DotProduct> match(Value sum);

  std::array<Value, 2> words;
  std::array<Packing, 2> packings;
};

/// What `schedule.dot` adds to the name of the stage, for each new node.
constexpr std::array<StringLiteral, 6> dotSuffixes = {
    "_left",  "_left_sums",  "_left_sums_update",
    "_right", "_right_sums", "_right_sums_update"};

/// What `schedule.dot` packs: `s += (left - a) * (right - b)`, where the zero
/// points `a` and `b` do not change from term to term.
struct NarrowSum {
  static ArrayRef<StringLiteral> getSuffixes() { return dotSuffixes; }

  struct Factor {
    /// What must be subtracted from each value so that it fits, if that helps.
    std::optional<int64_t> findShift(Packing packing) const;

    graph::AtOp read;
    /// The read as an `i32`, and its bounds.
    Value value;
    int64_t least, greatest;
    /// The op that subtracts or adds the zero point, or null.
    Operation *offset;
  };

  /// Otherwise says in `obstacle` what `update` lacks.
  static std::optional<NarrowSum> match(graph::UpdateOp update,
                                        const TensorTable &tensors,
                                        ValueRanges &ranges,
                                        StringRef &obstacle);

  graph::UpdateOp update;
  std::array<Factor, 2> factors;
  /// The reduction loop that is packed, its extent, and that of all of them
  /// modulo 2^32.
  unsigned loop;
  int64_t extent;
  uint32_t numTerms;
};

} // namespace mlir::weft

#endif // WEFT_ANALYSIS_DOTPRODUCTS_H
