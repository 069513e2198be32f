//===- Directives.h - Writes the block of one definition --------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_DIRECTIVES_H
#define WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_DIRECTIVES_H

#include "Dialect/Schedule/ScheduleOps.h"

namespace mlir::weft::autoschedule {

/// Appends directives to a new `schedule.stage`, and keeps track of its loops.
class Directives {
public:
  using Tail = std::optional<schedule::Tail>;

  /// New loops avoid the names in `loops`, and those in `reserved`.
  Directives(schedule::ScheduleOp schedule, Location loc, StringAttr name,
             ArrayRef<StringAttr> loops, ArrayRef<StringAttr> reserved = {});
  /// Appends to a block that exists.
  Directives(schedule::StageOp block, ArrayRef<StringAttr> loops);
  Directives(const Directives &) = delete;
  /// Removes the block if it is empty.
  ~Directives();

  StringAttr getName() const { return name; }
  ArrayRef<StringAttr> getLoops() const { return loops; }
  StringAttr takeName(const Twine &wanted);

  /// Returns the outer loop. The inner one keeps the name.
  StringAttr split(StringAttr loop, StringRef suffix, double factor,
                   Tail tail = {});
  /// Returns the inner loop. The outer one keeps the name.
  StringAttr splitInner(StringAttr loop, StringRef suffix, double factor);
  /// Notes that an `rfactor` has taken `loop` away.
  void forget(StringAttr loop) { llvm::erase(loops, loop); }
  /// Fuses any number of adjacent loops.
  StringAttr fuse(ArrayRef<StringAttr> adjacent, StringRef wanted);
  /// Takes all loops, and writes nothing if they are in that order.
  void reorder(ArrayRef<StringAttr> order);
  /// A `factor` of 0 stands for the whole loop.
  void vectorize(StringAttr loop, double factor = 0, Tail tail = {});
  void unroll(StringAttr loop, double factor = 0);
  void parallel(StringAttr loop);
  void mapToBlocks(ArrayRef<StringAttr> adjacent);
  void mapToThreads(ArrayRef<StringAttr> adjacent);
  void mapToCores(ArrayRef<StringAttr> innermost);
  /// Returns the new loop.
  StringAttr mapToSingleBlock();

  void computeAt(StringAttr consumer, StringAttr loop);
  void storeAt(StringAttr consumer, StringAttr loop);
  void computeWith(StringAttr other, StringAttr loop);
  /// Stores `dimensions` in their order, but one of them innermost. It must
  /// come before the directives that change loops.
  void storeInnermost(ArrayRef<StringAttr> dimensions, unsigned innermost);
  void splitStorage(StringAttr dimension, double factor);
  void cache(StringAttr source, ArrayRef<StringAttr> loops, StringAttr copy);
  /// Returns the name of the partial update.
  StringAttr rfactor(StringAttr loop, StringAttr partial, StringAttr dimension);

  /// Writes any other directive.
  template <typename OpT, typename... Args>
  void add(Args... args) {
    OpT::create(builder, args...);
  }

private:
  ArrayAttr getArray(ArrayRef<StringAttr> names);
  schedule::FactorAttr getFactor(double factor);
  void split(StringAttr loop, StringAttr outer, StringAttr inner, double factor,
             Tail tail);

  ImplicitLocOpBuilder builder;
  StringAttr name;
  schedule::StageOp block;
  SmallVector<StringAttr> loops, taken;
};

} // namespace mlir::weft::autoschedule

#endif // WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_DIRECTIVES_H
