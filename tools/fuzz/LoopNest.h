//===- LoopNest.h - Random loop directives --------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_FUZZ_LOOPNEST_H
#define WEFT_TOOLS_FUZZ_LOOPNEST_H

#include "Program.h"
#include "Random.h"

namespace mlir::weft::fuzz {

struct Loop {
  enum class Kind : uint8_t { Serial, Parallel, Vector, Unrolled };

  /// Empty for the inner loop of a `by`, which directives cannot name.
  std::string name;
  bool isReduction = false;
  /// A constant bound on the extent, or 0.
  int64_t maxExtent = 0;
  Kind kind = Kind::Serial;

  bool isConcurrent() const {
    return kind == Kind::Parallel || kind == Kind::Vector;
  }
};

/// Decides when to break a rule on purpose.
struct Daring {
  Random *random;
  unsigned chance;

  bool allows(bool isLegal) const { return isLegal || random->percent(chance); }
};

/// The loops of one definition, and the directives that have shaped them.
class LoopNest {
public:
  LoopNest(const Definition &definition, bool isUpdate, Daring daring);

  /// Adds a few splits, fusions and reorderings, and then marks some loops.
  /// `enclosing` are the loops around the nest. Its first `pinned` stay as they
  /// are.
  void generate(ArrayRef<Loop> enclosing, size_t pinned = 0);

  /// Splits the loop at `position` in two named loops.
  void split(size_t position);

  void add(StringRef keyword, const Twine &arguments = "");

  std::string name;
  std::vector<Loop> loops;
  std::vector<Directive> directives;
  bool isUpdate;
  Freedom freedom;
  bool mayBeAtomic = true;
  /// How many loop names have been made up.
  unsigned numNames = 0;

private:
  /// Picks among the named, serial loops that satisfy `isSuitable`, with a bias
  /// to the inside or the outside.
  std::optional<size_t> pickLoop(bool prefersInner,
                                 function_ref<bool(size_t)> isSuitable);
  Loop splitOff(Loop &loop, int64_t factor, std::string innerName);
  std::string pickTail(const Loop &loop);
  std::string makeName(StringRef stem);
  void tile();
  void fuse();
  void reorder();
  void mark(Loop::Kind kind, ArrayRef<Loop> enclosing);

  Daring daring;
  Random *random;
  size_t numPinned = 0;
  bool isAtomic = false;
};

} // namespace mlir::weft::fuzz

#endif // WEFT_TOOLS_FUZZ_LOOPNEST_H
