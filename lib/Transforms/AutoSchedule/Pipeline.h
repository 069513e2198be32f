//===- Pipeline.h - A graph as the scheduler sees it ------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Structure and sizes only. The names are here to be written into directives,
// and no decision looks at them.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_PIPELINE_H
#define WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_PIPELINE_H

#include "Analysis/NodeGraph.h"
#include "Dialect/Schedule/ScheduleOps.h"
#include "Subscript.h"
#include "Transforms/AutoSchedule/Machine.h"

#include <deque>

namespace mlir::weft::autoschedule {

struct Stage;

struct Access {
  const Stage *source;
  Point subscripts;
  /// Whether it is checked or has a fill, and so may lie outside its tensor.
  bool isGuarded = false;

  bool dependsOn(unsigned loop) const {
    return llvm::any_of(subscripts, [&](const Subscript &subscript) {
      return subscript.dependsOn(loop);
    });
  }
  /// Of the box that it touches while the loops run over `loops`.
  double countBytes(ArrayRef<Span> loops) const;
};

/// The arithmetic of one point, in cycles.
struct Work {
  /// If each op fits one register.
  double narrow = 0;
  /// Each op's cycles, times the bytes of its element.
  double bytes = 0;
  /// What vectors must do lane by lane.
  double perLane = 0;
  size_t numOps = 0;

  void operator+=(const Work &other) {
    narrow += other.narrow;
    bytes += other.bytes;
    perLane += other.perLane;
    numOps += other.numOps;
  }
};

/// A stage's own definition, or an update.
struct Definition {
  unsigned getNumLoops() const { return loops.size(); }
  unsigned getNumPure() const { return pureDimensions.size(); }
  bool isReduction(unsigned loop) const { return loop >= getNumPure(); }
  double getLength(unsigned loop) const { return loops[loop].getLength(); }
  /// The iterations of all reduction loops.
  double countTerms() const {
    return countPoints(ArrayRef(loops).drop_front(getNumPure()));
  }
  /// The last of the longest reduction loops before `end`, which must have one.
  unsigned findLongestReduction(unsigned end) const;
  /// The pure loop over a dimension of the stage.
  std::optional<unsigned> findLoop(unsigned dimension) const;
  /// Whether all its reduction loops run over one point of the stage.
  bool accumulates() const;
  /// The work at `point`, where a constant may leave just one case.
  Work getWork(ArrayRef<Subscript> point) const;

  unsigned index = 0;
  const Stage *stage = nullptr;
  StringAttr name;
  /// The loops in the scheduler's order, which `chooseLayouts` may change, and
  /// in the graph's.
  SmallVector<StringAttr> loopNames, writtenLoops;
  bool isUpdate = false;
  bool isExtern = false, prints = false;
  /// Whether its terms may be regrouped and reordered.
  bool isCommutative = false;
  /// Whether the iterations of its last loop, a reduction loop, never meet.
  bool endsIndependently = false;
  /// Whether it sums products whose factors several points share.
  bool isContraction = false;
  /// If tensor cores could compute it: the bytes of a factor, and the loops
  /// that each of the two depends on.
  double factorBytes = 0;
  std::array<LoopSet, 2> factorLoops;

  /// The dimension of the stage that each pure loop runs over.
  SmallVector<unsigned> pureDimensions;
  /// What the loops cover at root, and those for which that is no estimate.
  Spans loops;
  LoopSet staticLoops;
  /// Whether its bounds are so simple that the compiler is sure to see a
  /// constant bound on what a tile needs.
  bool hasPlainBounds = false;
  /// The loops along which neighbours share work, or whose value picks a case.
  LoopSet sharingLoops;
  /// The loops that are halved, also in a read further up, and those whose
  /// parity picks a case here.
  LoopSet halvedLoops, parityLoops;
  /// The loop that selects the value from a formula for each of its iterations.
  std::optional<unsigned> caseLoop;

  Work work;
  SmallVector<Access, 0> reads;
  Access store;
};

/// A stage or, without definitions, a tensor node.
struct Stage {
  /// What the user's own directives leave to decide.
  enum class Constraint : uint8_t { None, Inlined, Stored };

  explicit Stage(Location loc) : loc(loc) {}

  bool isTensor() const { return definitions.empty(); }
  bool hasUpdates() const { return definitions.size() > 1; }
  unsigned getRank() const { return region.size(); }
  double countBytes() const { return countPoints(region) * elementBytes; }

  unsigned index = 0;
  StringAttr name;
  Location loc;
  Spans region;
  LoopSet staticDimensions;
  /// Of a whole tuple, and of its narrowest value.
  double elementBytes = 0, narrowestBytes = 0;
  bool isRealized = false;
  /// Whether it is a scalar that follows from integer scalars alone, which a
  /// GPU's host holds.
  bool isParameter = false;
  /// Whether each step of a loop computes it, and so from data in a cache.
  bool isInLoop = false;
  /// Whether it ends a chain of pointwise stages that alone reads a
  /// contraction, or on a GPU any sum. If stored, it can finish that in
  /// registers.
  bool isEpilogue = false;
  /// Whether it has the same values in the same region in every run, and if it
  /// is stored at root, costs only the first.
  bool isConstant = false;
  Constraint constraint = Constraint::None;
  /// Whether the user's directives name it, or one of its updates.
  bool isMentioned = false;
  /// A loop of the user's, and its place among the loops of its definition.
  struct UserLevel {
    const Definition *consumer;
    StringAttr loop;
    unsigned depth;
    /// Whether it lies around more loops, and outside all vectors.
    bool isRoomy;
  };
  /// Where it is computed, as the user says or as what it reads demands.
  std::optional<UserLevel> userLevel;
  SmallVector<Definition *, 1> definitions;

  /// Set if the graph has no such stage: it is a `cache` of this operand, which
  /// the contraction `copyReader` might want.
  const Stage *copied = nullptr;
  const Definition *copyReader = nullptr;
  /// The one dimension of such a copy that the reader's vectors run along. It
  /// can be stored in a block for each register tile.
  std::optional<unsigned> blockedDimension;

  /// Whether it is such a copy of a constant, and so always at root, in blocks.
  bool isPacked() const { return blockedDimension && isConstant; }
};

struct Pipeline {
  /// Expects expanded pads and derived stages. If a region has no bounds,
  /// all are taken to have one point.
  static std::unique_ptr<Pipeline> read(const NodeGraph &graph,
                                        schedule::ScheduleOp schedule,
                                        const Machine &machine);

  /// By their indices.
  std::deque<Stage> stages;
  std::deque<Definition> definitions;
  /// Each stage after all that read it.
  std::vector<Stage *> order;
};

/// Moves the channels of each convolution with a constant filter to the end of
/// its dimensions, and so those of all stages up to the next such one.
void chooseLayouts(Pipeline &pipeline, const Machine &machine);

/// Marks the contractions, and may put a copy before each vector operand.
void findContractions(Pipeline &pipeline, const Machine &machine);

bool hasPackedOperand(const Definition &update);

/// Whether `cache` takes the operand, and changes just this read.
bool canCache(const Definition &update, const Access &operand);
/// In the scheduler's order.
SmallVector<StringAttr> getCopyLoopNames(const Stage &source);

} // namespace mlir::weft::autoschedule

#endif // WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_PIPELINE_H
