//===- ScheduleGenerator.h - The state of a growing schedule --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Stages are scheduled consumers first, so that the loops around every use of a
// stage are known by the time it is placed.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_FUZZ_SCHEDULEGENERATOR_H
#define WEFT_TOOLS_FUZZ_SCHEDULEGENERATOR_H

#include "LoopNest.h"

#include <list>

namespace mlir::weft::fuzz {

struct Nest;

/// One loop of one definition.
struct Level {
  Nest *nest;
  size_t depth;

  const Loop &getLoop() const;
  bool operator==(const Level &other) const {
    return nest == other.nest && depth == other.depth;
  }
};

/// Loops from the outermost inwards. The empty path is the root.
using Path = std::vector<Level>;

std::vector<Loop> getLoops(const Path &path);
/// Whether the level inside `depth` loops of `path` lies in a GPU kernel.
bool isInKernel(const Path &path, size_t depth);

struct Nest : LoopNest {
  using LoopNest::LoopNest;

  std::set<std::string> reads;
  /// The loops around the body, with shared loops named by their owner.
  Path path;
  /// How many of its own loops other directives refer to.
  size_t numReferenced = 0;
  /// The state that a definition must be in to take over `loopDirectives`.
  std::vector<Loop> initialLoops;
  std::vector<Directive> loopDirectives;
};

/// A stage or a pad, perhaps one that a directive creates.
struct Unit {
  std::string name;
  std::vector<std::string> dims;
  std::list<Nest> nests;
  bool isPad = false;
  bool isRealized = false;
  /// Made by `rfactor`.
  bool isPartial = false;
  /// False if it is inlined.
  bool isPlaced = false;
  /// The same for all units that may share loops.
  const Unit *group = nullptr;
  Path computePath;
  size_t storeDepth = 0;

  bool reads(const std::string &node) const {
    return llvm::any_of(
        nests, [&](const Nest &nest) { return nest.reads.count(node); });
  }
};

using UnitIterator = std::list<Unit>::iterator;

class ScheduleGenerator {
public:
  ScheduleGenerator(Random &random, Graph graph, bool targetsGpu);
  std::vector<Directive> run();

private:
  Unit *find(const std::string &name);
  bool dependsOn(const Unit &consumer, const Unit &producer);
  bool readsOnlyPads(const Unit &unit);
  void collectUses(const Unit &unit, std::vector<const Path *> &uses);
  Path getEnclosingPath(const Unit &unit);
  bool fitsInKernel(const Unit &unit, const Path &path, size_t depth);
  std::string refer(const Path &path, size_t depth);
  size_t pickOuterDepth(const Path &path, size_t depth);

  Unit &insertUnit(UnitIterator before, const std::string &name,
                   std::vector<std::string> dims);
  void addCopy(UnitIterator consumer, Nest &nest);
  void addRFactor(UnitIterator unit, Nest &update);

  Unit *pickPartner(const Unit &unit, const Path &enclosing);
  void place(Unit &unit, const Path &enclosing, Unit *partner);
  void addStorageDirectives(Unit &unit);
  void shapeLoops(const Unit &unit, Nest &nest, Nest *partner);
  void schedule(UnitIterator unit);
  void addPrefetch(const Unit &unit, Nest &nest);
  void addSpecialization(const Unit &unit, Nest &nest);

  Random &random;
  Graph graph;
  bool targetsGpu;
  /// One of so many stages would always break a rule or a promise.
  bool isLarge;
  Daring daring;
  /// How likely a definition is to get loop directives. Plain loops compile
  /// sooner, and more windows can slide along them.
  unsigned shapingChance;
  /// Whether stages are computed as far in, and stored as far out, as they can.
  bool cascades;
  /// Producers first.
  std::list<Unit> units;
};

} // namespace mlir::weft::fuzz

#endif // WEFT_TOOLS_FUZZ_SCHEDULEGENERATOR_H
