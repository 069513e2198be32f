//===- LoopPlan.h - The loops of one stage or update ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_LOOPPLAN_H
#define WEFT_ANALYSIS_LOOPPLAN_H

#include "Dialect/Graph/GraphOps.h"
#include "Dialect/Nest/NestOps.h"
#include "Dialect/Schedule/ScheduleOps.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::weft {

/// What the loop directives of a block make of a definition's variables. This
/// is the only place where loop names are resolved; everything after it works
/// with positions in `getVariables()`.
class LoopPlan {
public:
  /// The first variables are the definition's own. Steps add the others, except
  /// that of a single block, which has one value.
  struct Variable {
    /// Names with a dot are the compiler's, and no directive can spell them.
    StringAttr name;
    /// The definition's reduction variables that it derives from.
    llvm::SmallBitVector reductions;

    bool isReduction() const { return reductions.any(); }
  };

  /// A split of `whole`, or with a `factor` of 0, a fusion into it.
  struct Step {
    unsigned whole, outer, inner;
    int64_t factor;
    schedule::Tail tail;

    bool isSplit() const { return factor != 0; }
  };

  struct Loop {
    unsigned variable;
    nest::LoopKind kind;
    /// The directive that gave it its kind, or else the definition.
    Operation *origin;
  };

  /// One serial loop for each variable.
  explicit LoopPlan(graph::DefinitionOpInterface definition);

  static bool isLoopDirective(Operation *op);

  /// Applies a loop directive, or reports why it cannot.
  LogicalResult apply(Operation *directive);

  /// The position of a loop. Reports an unknown name at `user`.
  FailureOr<unsigned> findLoop(Attribute name, Operation *user) const;

  ArrayRef<Variable> getVariables() const { return variables; }
  ArrayRef<Step> getSteps() const { return steps; }

  /// Outermost first.
  ArrayRef<Loop> getLoops() const { return loops; }
  const Variable &getVariable(const Loop &loop) const {
    return variables[loop.variable];
  }
  StringRef getName(const Loop &loop) const { return getVariable(loop).name; }

  /// How many of the innermost loops are serial and step through one box.
  size_t countBoxLoops() const;

  /// Two reduction loops that `directive` took out of their written order.
  struct Swap {
    Operation *directive;
    StringAttr nowOuter, nowInner;
  };
  std::optional<Swap> getReductionSwap() const;

private:
  LogicalResult split(Operation *directive, unsigned position, StringAttr outer,
                      StringAttr inner, schedule::FactorAttr factor,
                      std::optional<schedule::Tail> tail);
  LogicalResult tile(schedule::TileOp op);
  LogicalResult fuse(schedule::FuseOp op);
  LogicalResult reorder(Operation *directive, ArrayAttr names);
  template <typename OpT>
  LogicalResult mark(OpT op, nest::LoopKind kind);
  LogicalResult mapOntoGpu(Operation *directive, ArrayAttr names,
                           nest::LoopKind kind);
  LogicalResult verifyCanBecome(unsigned position, nest::LoopKind kind,
                                Operation *directive) const;
  LogicalResult verifyDistinctNames(Operation *directive) const;
  StringRef getDefinitionName() const;

  graph::DefinitionOpInterface definition;
  SmallVector<Variable> variables;
  SmallVector<Step, 4> steps;
  SmallVector<Loop> loops;
  /// The reduction loops' variables, in the order that visits the points as
  /// they were written.
  SmallVector<unsigned> reductionOrder;
  Operation *lastReorder = nullptr;
  std::optional<Swap> fusedSwap;
};

} // namespace mlir::weft

#endif // WEFT_ANALYSIS_LOOPPLAN_H
