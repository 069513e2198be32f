//===- Trial.h - The cost of a group under one tiling -----------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_TRIAL_H
#define WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_TRIAL_H

#include "Plan.h"

#include <array>

namespace mlir::weft::autoschedule {

/// What one definition of a group reads of a stage.
struct Use {
  const Definition *reader;
  /// The reader's place among the group's definitions.
  unsigned slot;
  size_t numReads;
  /// Those that differ only in their offsets are merged.
  SmallVector<Access, 0> reads;
};

/// Follows one tiling while its group grows. Producers join after their
/// consumers, so each new one leaves the regions of the others as they are.
class Trial {
  static constexpr size_t numLevels = 3;
  template <typename T>
  using ByLevel = std::array<T, numLevels>;

public:
  /// Where one definition runs.
  struct Place {
    /// How often it runs over its loops for one term.
    double countTerms() const;

    Level level = Level::Task;
    /// The slot of the update that a `Term` level belongs to.
    unsigned host = 0;
    /// Its loops in one iteration of each level, down to its own. An update
    /// that reduces outside also has them for its own terms.
    ByLevel<Spans> loops;
    bool slides = false;
    /// How often it runs.
    double count = 0;
    /// How far its loops move with each step. Empty if they jump about.
    SmallVector<double, 6> motion;
  };

  struct Load {
    double cycles = 0;
    /// What threads add: data that one core had in its cache moves to another.
    double handover = 0;
    /// The storage that is live at each level, and what moves through it.
    ByLevel<double> bytes = {}, traffic = {};
  };

  /// The group with one more stage or input.
  struct Change {
    Load load;
    SmallVector<Place, 1> places;
  };

  Trial(const Plan &plan, const Definition &anchor, Tiling tiling);

  /// `stage` is read from a buffer at root.
  Change tryInput(const Stage &stage, ArrayRef<Use> uses) const;
  /// `stage` is computed at its best level, if it has any.
  std::optional<Change> tryMember(const Stage &stage, ArrayRef<Use> uses) const;
  /// `stage` takes no storage: it is a guest, or a copy that is dropped.
  Change tryPassing(const Stage &stage, ArrayRef<Use> uses) const;
  void apply(Change change);

  double getCycles(const Load &load, bool isParallel) const;
  double getCycles(const Load &load) const {
    return std::min(getCycles(load, false), getCycles(load, true));
  }

  const Tiling &getTiling() const { return tiling; }
  const Load &getLoad() const { return load; }
  ArrayRef<Place> getPlaces() const { return places; }

private:
  /// A stage's part in a group, before its level is known.
  struct Demand {
    /// The innermost level around all uses.
    Level deepest = Level::Task;
    unsigned host = 0;
    ByLevel<Spans> regions;
    SmallVector<double, 6> motion;
  };

  Demand findDemand(const Stage &stage, ArrayRef<Use> uses) const;
  /// With `isWorstCase`, an extent that is only estimated is no limit.
  Spans findRegion(const Stage &stage, ArrayRef<Use> uses, Level level,
                   bool isWorstCase = false) const;
  void findMotion(const Stage &stage, ArrayRef<Use> uses, Demand &demand) const;
  bool isBounded(const Stage &stage, ArrayRef<Use> uses, Demand &demand) const;
  std::optional<Change> tryLevel(const Stage &stage, ArrayRef<Use> uses,
                                 Demand demand, Level level) const;
  void place(Change &change, const Definition &definition, const Demand &demand,
             Level level, double count) const;
  double getRetinueCost(const Definition &definition, const Place &place) const;
  double getTransferCost(const Stage &stage, ArrayRef<Span> region) const;
  double getHandoverCost(const Stage &stage) const;
  void addTermLoad(Load &load, const Stage &stage, ArrayRef<Use> uses) const;
  double getColumnCost(const Stage &stage, ArrayRef<Use> uses) const;
  double getRereadCost(const Stage &stage, ArrayRef<Use> uses,
                       double pitch) const;

  const Plan *plan;
  Tiling tiling;
  /// The tasks, the same with partial ones as fractions, and the steps in one.
  double tasks = 1, wholeTasks = 1, steps = 1;
  /// What runs on one thread in any case.
  double serialCycles = 0;
  Load load;
  std::vector<Place> places;
};

} // namespace mlir::weft::autoschedule

#endif // WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_TRIAL_H
