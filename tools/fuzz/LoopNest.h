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
  enum class Kind : uint8_t {
    Serial,
    Parallel,
    Blocks,
    Threads,
    Vector,
    Unrolled
  };

  /// Empty if directives cannot name it: for the inner loop of a `by`, and for
  /// all but the innermost of a grid's loops or of a block's.
  std::string name;
  bool isReduction = false;
  /// A constant bound on the extent, or 0.
  int64_t maxExtent = 0;
  Kind kind = Kind::Serial;

  bool isOnGpu() const { return kind == Kind::Blocks || kind == Kind::Threads; }
  bool isConcurrent() const {
    return kind != Kind::Serial && kind != Kind::Unrolled;
  }
};

bool hasKind(ArrayRef<Loop> loops, Loop::Kind kind);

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

  /// Like `generate`, but also maps loops onto whichever of blocks and threads
  /// `enclosing` still allows.
  void generateForGpu(ArrayRef<Loop> enclosing);
  /// Splits the loop at `position` in two named loops, by default at random.
  void split(size_t position, int64_t factor = 0);

  void add(StringRef keyword, const Twine &arguments = "");

  std::string name;
  std::vector<Loop> loops;
  std::vector<Directive> directives;
  bool isUpdate;
  Freedom freedom;
  bool isNarrowProduct;
  bool mayBeAtomic = true;
  /// How many loop names have been made up.
  unsigned numNames = 0;

private:
  /// The parts of a nest on a GPU, from the outside in.
  enum class Tier : uint8_t { Host, Blocks, InBlock, Threads, InThread };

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
  void reshape(int steps);
  bool canRace() const {
    return freedom == Freedom::Commutative && mayBeAtomic;
  }
  bool mayBeConcurrent(const Loop &loop) const {
    return !loop.isReduction || canRace() || isAtomic ||
           freedom == Freedom::Disjoint;
  }
  void prepareToBeConcurrent(const Loop &loop);
  void mark(Loop::Kind kind, ArrayRef<Loop> enclosing);

  std::vector<Tier> pickTiers(const Loop &loop, bool isInKernel);
  std::vector<Tier> splitIntoTiers(bool isInKernel);
  void sortByTier(std::vector<Tier> &tiers);
  void mapTier(ArrayRef<Tier> tiers, Tier tier);
  void mapOntoCores(bool isInKernel);
  void addSingleBlock();

  Daring daring;
  Random *random;
  size_t numPinned = 0;
  bool isAtomic = false;
};

} // namespace mlir::weft::fuzz

#endif // WEFT_TOOLS_FUZZ_LOOPNEST_H
