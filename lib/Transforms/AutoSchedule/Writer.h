//===- Writer.h - Turns a plan into directives ------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_WRITER_H
#define WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_WRITER_H

#include "Directives.h"
#include "Plan.h"
#include "Transforms/Graph/UniqueNames.h"

namespace mlir::weft::autoschedule {

/// What the writers for the CPU and for the GPU have in common.
class Writer {
public:
  Writer(const Plan &plan, schedule::ScheduleOp schedule, UniqueNames &names)
      : plan(plan), schedule(schedule), names(names) {}
  virtual ~Writer() = default;

  /// Appends blocks for each definition that is not the user's, and returns
  /// their names by its index.
  std::vector<SmallVector<StringAttr>> write();

protected:
  /// A loop that producers can be placed at. A null one stands for root.
  struct Site {
    StringAttr consumer, loop;
  };

  /// The two blocks that an `rfactor` adds.
  struct Partial {
    StringAttr stage, update;
    /// The new dimension.
    StringAttr dimension;
    SmallVector<StringAttr> stageLoops, updateLoops;
  };

  /// Writes the loops of `definition`, after the placement of its stage.
  virtual void writeLoops(Directives &block, const Definition &definition) = 0;

  /// Declares the copies of its operands that the plan keeps.
  void writeCopies(Directives &block, const Definition &reader);

  /// Factors out `loop`, which came from a split. `dimensions` are those of
  /// the update's stage.
  Partial factor(Directives &block, StringAttr loop, StringRef purpose,
                 ArrayRef<StringAttr> dimensions);

  /// The dimensions of `copy`, in the order of its reader's loops.
  static SmallVector<StringAttr> getReadingOrder(const Stage &copy);

  const Plan &plan;
  schedule::ScheduleOp schedule;
  UniqueNames &names;
  /// By the anchor, or for terms and register tiles by their own definition.
  DenseMap<const Definition *, Site> taskSites, stepSites, termSites, tileSites;
  /// By the anchor: the loop over the blocks of a long reduction.
  DenseMap<const Definition *, Site> blockSites;
  DenseMap<const Stage *, StringAttr> copyNames;

private:
  bool isStoredInBlocks(const Stage &stage) const;
  void writePlacement(Directives &block, const Stage &stage);
  void writeDefinition(const Definition &definition);
};

std::unique_ptr<Writer> createCpuWriter(const Plan &plan,
                                        schedule::ScheduleOp schedule,
                                        UniqueNames &names);
std::unique_ptr<Writer> createGpuWriter(const Plan &plan,
                                        schedule::ScheduleOp schedule,
                                        UniqueNames &names);

} // namespace mlir::weft::autoschedule

#endif // WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_WRITER_H
