//===- SchedulePlan.h - A schedule with its names resolved ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_SCHEDULEPLAN_H
#define WEFT_ANALYSIS_SCHEDULEPLAN_H

#include "Analysis/LoopPlan.h"
#include "Analysis/NodeGraph.h"

#include <deque>

namespace mlir::weft {

struct DefinitionPlan;
struct StagePlan;

/// The inside of one loop of the final nest, or the root outside all loops.
/// Levels form a tree, in which fused definitions share nodes.
struct Level {
  Level *parent = nullptr;
  unsigned depth = 0;
  /// The definitions that run in this loop, in their order; none at root.
  SmallVector<DefinitionPlan *, 1> members;
  /// Which of each member's loops this is.
  unsigned position = 0;
  /// Whether something is computed, stored, fused or prefetched here.
  bool isNamed = false;

  bool isRoot() const { return members.empty(); }
  const LoopPlan::Loop &getLoop() const;
  bool encloses(const Level *other) const;

  /// As a directive names it: `@cols yo`, or `root`.
  std::string getName() const;
};

/// Definitions joined by `compute_with`, each after the one that it names.
struct FusedGroup {
  SmallVector<DefinitionPlan *, 1> members;
};

/// How a stage's own definition, or one of its updates, runs.
struct DefinitionPlan {
  DefinitionPlan(graph::DefinitionOpInterface op, StagePlan *stage)
      : op(op), stage(stage), loops(op) {}

  graph::DefinitionOpInterface op;
  StagePlan *stage;
  schedule::StageOp block;
  LoopPlan loops;

  struct Specialization {
    schedule::SpecializeOp directive;
    LoopPlan loops;
  };
  SmallVector<Specialization, 0> specializations;

  struct Prefetch {
    schedule::PrefetchOp directive;
    unsigned loop;
  };
  SmallVector<Prefetch, 0> prefetches;

  schedule::AtomicOp atomic;
  bool streams = false;

  /// It shares its first `numFusedLoops` loops with `fusedWith`.
  schedule::ComputeWithOp computeWith;
  DefinitionPlan *fusedWith = nullptr;
  unsigned numFusedLoops = 0;

  /// Null and empty if the stage is inlined.
  FusedGroup *group = nullptr;
  SmallVector<Level *> levels;

  StringRef getName() const { return SymbolTable::getSymbolName(op); }

  /// The level of its body.
  Level *getInnermostLevel() const;

  /// The number of outer loops that all specializations have in common.
  unsigned getNumCommonLoops() const;
};

/// Where and how a stage is stored.
struct StagePlan {
  explicit StagePlan(graph::StageOp op) : op(op) {}

  graph::StageOp op;
  /// The stage itself, then its updates.
  SmallVector<DefinitionPlan *, 1> definitions;
  SmallVector<graph::RealizeOp, 0> realizes;

  /// A level, and the directive that chose it, if any.
  struct Placement {
    Level *level = nullptr;
    Operation *directive = nullptr;
  };
  /// All null if the stage is inlined.
  Placement compute, store, hoist;

  /// Each is empty, or has an entry for each dimension, as in `nest.storage`.
  SmallVector<int64_t> order, alignments, folds, splits;
  std::optional<nest::Memory> memory;
  SmallVector<int32_t> boundDimensions;
  /// The last directive about the layout or the memory.
  Operation *storageDirective = nullptr;

  bool isInlined() const { return !compute.level; }
  StringRef getName() const { return SymbolTable::getSymbolName(op); }
};

/// A graph's schedule, resolved into loops, levels and fused groups. It expects
/// pads to be expanded, and `clone`, `cache` and `rfactor` to be applied.
class SchedulePlan {
public:
  /// Reports directives that name nothing, contradict each other or place a
  /// stage illegally. If a placement is at fault, `culprit` receives the
  /// directive whose removal would settle it.
  static FailureOr<std::unique_ptr<SchedulePlan>>
  create(graph::GraphOp graph, schedule::ScheduleOp schedule,
         Operation **culprit = nullptr);

  const NodeGraph &getGraph() const { return graph; }
  const graph::Nodes &getNodes() const { return graph.getNodes(); }
  const Level *getRoot() const { return &levels.front(); }

  /// In declaration order.
  const std::deque<StagePlan> &getStages() const { return stages; }
  const std::deque<DefinitionPlan> &getDefinitions() const {
    return definitions;
  }

  /// Null if `node` is no stage or update.
  DefinitionPlan *lookup(Operation *node) const { return byOp.lookup(node); }

  /// The fused groups and the realizes, producers first.
  using Step = llvm::PointerUnion<FusedGroup *, Operation *>;
  ArrayRef<Step> getRealizationOrder() const { return order; }

  /// The same order, as `schedule.order` lists it.
  ArrayAttr getOrderAttr() const;

  /// Each placement that a later one replaces, with that later one.
  ArrayRef<std::pair<Operation *, Operation *>> getOverridden() const {
    return overridden;
  }

private:
  SchedulePlan(NodeGraph graph, Operation **culprit)
      : graph(std::move(graph)), culprit(culprit) {}

  // SchedulePlan.cpp
  LogicalResult readBlock(schedule::StageOp block);
  LogicalResult readDirective(DefinitionPlan &definition, Operation *op);
  LogicalResult readStageDirective(StagePlan &stage, Operation *op);
  LogicalResult verifyInlined(StagePlan &stage);
  FailureOr<DefinitionPlan *> resolve(FlatSymbolRefAttr name, Operation *user);
  InFlightDiagnostic blame(Operation *directive);

  // Placement.cpp
  LogicalResult place();
  LogicalResult resolveFusion(DefinitionPlan &definition);
  LogicalResult buildGroups();
  LogicalResult resolveLevel(StagePlan::Placement &placement, Level *fallback);
  LogicalResult connectLevels();
  LogicalResult verifyComputeLevels();
  LogicalResult reportMissedUse(StagePlan &stage, Level *uses);
  LogicalResult verifyStorageLevels(StagePlan &stage);
  LogicalResult verifyPrefetches(DefinitionPlan &definition);

  // RealizationOrder.cpp
  LogicalResult verifyIndependence(FusedGroup &group,
                                   const DenseMap<Operation *, size_t> &ranks);
  LogicalResult findRealizationOrder();

  NodeGraph graph;
  Operation **culprit;
  std::deque<StagePlan> stages;
  std::deque<DefinitionPlan> definitions;
  std::deque<FusedGroup> groups;
  std::deque<Level> levels = {Level()};
  DenseMap<Operation *, DefinitionPlan *> byOp;
  SmallVector<Step> order;
  SmallVector<std::pair<Operation *, Operation *>> overridden;
};

} // namespace mlir::weft

#endif // WEFT_ANALYSIS_SCHEDULEPLAN_H
