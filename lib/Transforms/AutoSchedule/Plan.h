//===- Plan.h - What the scheduler has decided ------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Deciding has two steps, each from consumers to producers. `planBodies`
// settles what is inlined, and the innermost loops of the rest. `planGroups`
// settles the outer loops, and what is computed inside them.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_PLAN_H
#define WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_PLAN_H

#include "Pipeline.h"
#include "Transforms/AutoSchedule/Choices.h"
#include "Transforms/AutoSchedule/Machine.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::weft::autoschedule {

/// The innermost loops of a definition. One *iteration* runs them once.
struct InnerLoops {
  enum class Style : uint8_t {
    Scalar,
    Vector,
    /// A square of lanes, which is read along `rowLoop` and stored along
    /// `vectorLoop`.
    Transpose,
    /// Rows of vectors that stay in registers while the reduction loops run.
    RegisterTile,
    /// Vectors along a reduction loop, with a partial result in each lane.
    PartialLanes,
  };

  bool hasVectors() const { return style != Style::Scalar; }
  /// Along `vectorLoop`.
  double getLanes() const {
    return hasVectors() ? factors[vectorLoop] / getPhases(vectorLoop) : 1;
  }
  double getChannels() const { return channelLoop ? factors[*channelLoop] : 1; }
  double getPhases(unsigned loop) const {
    return phased.contains(loop) ? 2 : 1;
  }
  double getRows() const { return rowLoop ? factors[*rowLoop] : 1; }

  Style style = Style::Scalar;
  unsigned vectorLoop = 0;
  /// A pure loop of which several iterations run side by side.
  std::optional<unsigned> rowLoop;
  /// The innermost dimension, if it is short and lies within the vectors: each
  /// lane along `vectorLoop` then stands for all its points.
  std::optional<unsigned> channelLoop;
  /// The loops whose even and odd iterations are unrolled.
  LoopSet phased;
  /// Short loops that are unrolled whole.
  SmallVector<unsigned, 2> unrolled;
  /// How far an iteration reaches along each loop.
  SmallVector<double, 6> factors;
  /// Whether the reduction loops run around the pure ones of a tile.
  bool reducesOutside = false;
};

/// How the threads of a GPU's block share the terms of a sum.
struct Split {
  /// The reduction loop, and how many threads take turns along it.
  unsigned loop;
  double lanes;
  /// By the stage's dimensions: the points of a block, and those of a thread.
  SmallVector<double, 6> block, own;
};

/// A definition that has loops, with its producers inlined.
struct Body {
  double countOps() const { return double(varying.numOps + uniform.numOps); }

  InnerLoops inner;
  /// Of one vector in one row: what differs between lanes, and what does not.
  Work varying, uniform;
  /// The distinct points that it reads of each source.
  llvm::MapVector<const Stage *, SmallVector<Access, 0>> reads;
  /// The cycles of one iteration.
  double cost = 0;
  std::optional<Split> split;
  /// A sum whose register tiles are computed inside these loops.
  const Stage *guest = nullptr;
  /// Whether some stage is computed for each term of this update.
  bool hasMembersInTerms = false;
};

/// Where a stage is computed in the loops of its group, from the outside in.
enum class Level : uint8_t {
  /// Once for each tile of the anchor.
  Task,
  /// For a few rows of such a tile.
  Step,
  /// For one term of a reduction, over a whole tile.
  Term,
};

/// The outer loops of a definition at root.
struct Tiling {
  /// A task's extent along each loop. Of the reduction loops only the first can
  /// be shared out, which takes `rfactor`.
  SmallVector<double, 6> sizes;
  /// The loop that a task walks along, and how far at a time.
  std::optional<unsigned> stepLoop;
  double stepSize = 0;
};

/// A definition at root, the *anchor*, and the stages inside its loops.
struct Group {
  const Definition *anchor;
  Tiling tiling;
  bool isParallel = false;
};

struct Placement {
  enum class Kind : uint8_t {
    Inlined,
    Root,
    Member,
    /// Inside the register tiles of `host`.
    Guest,
  };

  Kind kind = Kind::Inlined;
  /// The dimension that is innermost in memory.
  unsigned innermost = 0;
  /// The definitions with loops that read it.
  SmallVector<const Definition *, 2> readers;

  // For a member.
  const Definition *anchor = nullptr;
  Level level = Level::Task;
  /// Whether each step keeps what it shares with the one before.
  bool slides = false;
  /// The update of a `Term` level, or a guest's reader.
  const Definition *host = nullptr;
  /// What one iteration of the level computes.
  Spans window;
  /// The stage whose loops it shares.
  const Stage *sibling = nullptr;
};

struct Plan {
  Plan(const Pipeline &pipeline, const Machine &machine, Overrides overrides)
      : pipeline(pipeline), machine(machine), choices(std::move(overrides)),
        bodies(pipeline.definitions.size()),
        placements(pipeline.stages.size()) {}

  Body &operator[](const Definition &definition) {
    return bodies[definition.index];
  }
  const Body &operator[](const Definition &definition) const {
    return bodies[definition.index];
  }
  Placement &operator[](const Stage &stage) { return placements[stage.index]; }
  const Placement &operator[](const Stage &stage) const {
    return placements[stage.index];
  }

  const Pipeline &pipeline;
  const Machine &machine;
  Choices choices;
  std::vector<Body> bodies;
  std::vector<Placement> placements;
  /// By the index of the anchor.
  DenseMap<unsigned, Group> groups;
  /// The predicted time of a run, in cycles.
  double cycles = 0;
  /// How many options were weighed: a measure of time that is reproducible.
  size_t effort = 0;
};

/// Leaves each stage inlined or at root.
void planBodies(Plan &plan);
/// Settles what depends on whole bodies: widths, loop orders, guests and costs.
void finishBodies(Plan &plan);
/// On a GPU, decides whether several threads share each sum of `update`.
void chooseSplit(Plan &plan, const Definition &update);
void planGroups(Plan &plan);
/// Pairs up members that can share their loops and their loads.
void planSiblings(Plan &plan);

} // namespace mlir::weft::autoschedule

#endif // WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_PLAN_H
