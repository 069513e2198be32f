//===- RootRegions.h - Regions with every stage at root -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_ROOTREGIONS_H
#define WEFT_ANALYSIS_ROOTREGIONS_H

#include "Analysis/NodeGraph.h"
#include "Analysis/ValueRanges.h"
#include "Dialect/Schedule/ScheduleOps.h"

namespace mlir::weft {

/// What each stage computes and each tensor must hold when all stages are
/// computed at root. Unlike regions within loops these are exact about
/// emptiness, as they decide whether a run is out of bounds.
struct RootRegions {
  /// With a `schedule`, its `bound` directives apply. Reports a subscript of a
  /// stage that cannot be bounded. `abbreviate` gives a symbol for an
  /// expression that has grown too large to pass on to further producers.
  static FailureOr<RootRegions> compute(const NodeGraph &graph,
                                        const TensorTable &tensors,
                                        schedule::ScheduleOp schedule,
                                        function_ref<Expr(Expr)> abbreviate);

  /// The box that is read of each tensor, behind any aliases. It lies inside
  /// the tensor, and its condition says that it has points.
  using Uses = llvm::MapVector<Operation *, Box>;

  /// Adds to `asked` what computing that needs. Each of `realizes` computes
  /// just its own box, if it has one, and all others are left out.
  static FailureOr<Uses>
  findUses(const NodeGraph &graph, const TensorTable &tensors,
           schedule::ScheduleOp schedule, function_ref<Expr(Expr)> abbreviate,
           const DenseSet<Operation *> &realizes, Uses asked);

  /// Empty unless some tensor has a `part`.
  Uses uses;

  /// The region of each stage and update that something needs. An update runs
  /// over the dimensions of its pure variables.
  llvm::MapVector<Operation *, Box> regions;

  /// What one stage or update reads of one tensor; `read` is its first read.
  struct TensorDemand {
    graph::AtOp read;
    Box box;
  };
  std::vector<TensorDemand> tensorDemands;

  /// Likewise for a stage with a `graph.shape`, which may also be stored to.
  struct StageDemand {
    Operation *access;
    graph::StageOp stage;
    Box box;
  };
  std::vector<StageDemand> stageDemands;

  /// What the range of a `bound` directive must contain.
  struct Promise {
    schedule::BoundOp directive;
    Interval promised, needed;
    Expr condition;
  };
  std::vector<Promise> promises;

  /// For each read of a tensor, the dimensions that depend on data and are not
  /// provably in range.
  llvm::MapVector<Operation *, SmallVector<int32_t>> checkedDimensions;

  /// The expressions that address each node, none of which may overflow.
  llvm::MapVector<Operation *, SetVector<Expr>> coordinates;
};

/// The range of each variable of `definition`, when it computes `region`. The
/// condition also says that no reduction range is empty.
FailureOr<Box> getIterationSpace(graph::DefinitionOpInterface definition,
                                 const Box &region, const TensorTable &tensors);

} // namespace mlir::weft

#endif // WEFT_ANALYSIS_ROOTREGIONS_H
