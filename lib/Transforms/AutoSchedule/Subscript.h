//===- Subscript.h - Subscripts as linear estimates -------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_SUBSCRIPT_H
#define WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_SUBSCRIPT_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/SmallVector.h"

namespace mlir::weft::autoschedule {

/// The numbers from `min` to `max`, both included. Sizes are doubles throughout
/// the scheduler, so that they cannot overflow.
struct Span {
  double min = 0, max = 0;

  double getLength() const { return max - min + 1; }
  bool operator==(Span other) const {
    return min == other.min && max == other.max;
  }
};

using Spans = SmallVector<Span, 4>;

double countPoints(ArrayRef<Span> ranges);

/// A set of loops or dimensions. Those from 63 on share one bit.
class LoopSet {
public:
  static LoopSet of(unsigned loop) {
    LoopSet set;
    set.bits = uint64_t(1) << std::min(loop, 63U);
    return set;
  }

  bool empty() const { return bits == 0; }
  bool contains(unsigned loop) const { return bits & of(loop).bits; }
  bool contains(LoopSet other) const { return (other.bits & ~bits) == 0; }
  void insert(unsigned loop) { *this |= of(loop); }
  void operator|=(LoopSet other) { bits |= other.bits; }

private:
  uint64_t bits = 0;
};

/// An integer in a definition's body, roughly: a multiple of each loop, plus an
/// offset in some range. That is enough to estimate footprints and strides.
struct Subscript {
  /// Any value at all, which changes with `loops`. Equal ones share `identity`.
  static Subscript getUnknown(unsigned numLoops, LoopSet loops,
                              llvm::hash_code identity);
  static Subscript getConstant(unsigned numLoops, double value);
  static Subscript getLoop(unsigned numLoops, unsigned loop);

  bool dependsOn(unsigned loop) const {
    return slopes[loop] != 0 || irregular.contains(loop);
  }
  LoopSet getLoops() const;
  bool hasSlopes() const;
  std::optional<double> getConstant() const;
  /// The loop that it equals, up to a constant offset.
  std::optional<unsigned> getUnitLoop() const;

  /// The values that it takes while the loops run over `loops`.
  Span getSpan(ArrayRef<Span> loops) const;
  /// Its value when each of its loops is the matching one of `point`.
  Subscript at(ArrayRef<Subscript> point, unsigned numLoops) const;

  Subscript operator+(const Subscript &other) const;
  Subscript operator*(double factor) const;
  Subscript divide(double divisor) const;
  Subscript modulo(double divisor) const;

  llvm::hash_code getHash() const;

  SmallVector<double, 6> slopes;
  Span offset;
  /// Unless it is 0, the value is taken modulo this.
  double period = 0;
  /// The loops that move the offset within its range, as a lookup does.
  LoopSet irregular;
  /// The loops that stand for just their even iterations.
  LoopSet even;
  /// Tells apart offsets that have the same range.
  size_t identity = 0;
  /// How many inlined stages have each divided or clamped it in turn.
  unsigned nesting = 0;
  /// Whether data decides its offset, and not just remainders of loops.
  bool isLookup = false;
  /// Whether it is held back at the edges of something.
  bool isClamped = false;
  /// Whether it is made of just loops and constants. Only then does a tile of a
  /// constant size certainly have a footprint of a constant size.
  bool isAffine = true;
};

using Point = SmallVector<Subscript, 2>;

} // namespace mlir::weft::autoschedule

#endif // WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_SUBSCRIPT_H
