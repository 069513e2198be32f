//===- Rings.h - Where a loop keeps what it carries -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_RINGS_H
#define WEFT_ANALYSIS_RINGS_H

#include "Analysis/LoopScopes.h"

namespace mlir::weft {

/// Carries that pass one value on, each to the next in the following step. They
/// take turns in the slots of one buffer.
struct Ring {
  /// How the first carry gets its next value.
  enum class Kind : uint8_t {
    /// It is computed into the one slot that no carry has.
    Fresh,
    /// It is copied there.
    Copied,
    /// It is the carry itself.
    Unchanged,
    /// The carry is updated where it lies, at the end of the step.
    Patched,
    /// An inner loop does that.
    Lent,
  };

  bool isInPlace() const { return kind != Kind::Fresh && kind != Kind::Copied; }
  int64_t countSlots() const { return int64_t(carries.size()) + !isInPlace(); }

  SmallVector<graph::CarryOp, 2> carries;
  /// That value, behind any aliases.
  Operation *next = nullptr;
  Kind kind = Kind::Copied;
};

/// The rings of all loops.
class Rings {
public:
  explicit Rings(const LoopScopes &scopes);

  ArrayRef<Ring> get(graph::LoopOp loop) const { return rings.at(loop); }

private:
  void findRings(graph::RepeatOp repeat);
  void findPatches(graph::LoopOp loop);
  bool isPatch(const Ring &ring) const;
  bool isLent(const Ring &ring) const;

  const LoopScopes &scopes;
  const graph::Nodes &nodes;
  /// How many edges ask for the value of each node, not counting aliases.
  DenseMap<Operation *, unsigned> numUses;
  DenseMap<Operation *, SmallVector<Ring>> rings;
};

/// The read, if `stage` only repeats another node, point by point.
graph::AtOp getCopiedRead(graph::StageOp stage);

} // namespace mlir::weft

#endif // WEFT_ANALYSIS_RINGS_H
