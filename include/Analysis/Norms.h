//===- Norms.h - Scales and shifts after a sum of products ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_NORMS_H
#define WEFT_ANALYSIS_NORMS_H

#include "Analysis/NodeGraph.h"

namespace mlir::weft {

/// What `schedule.fold_norm` adds to the name of the stage, for each new node.
constexpr std::array<StringLiteral, 3> normSuffixes = {"_scale", "_shift",
                                                       "_weights"};

/// What `schedule.fold_norm` moves. A *channel* is a pure loop of the update
/// that is a whole subscript of the weights.
struct Norm {
  static ArrayRef<StringLiteral> getSuffixes() { return normSuffixes; }

  graph::UpdateOp update;
  graph::AtOp weights;
  /// Where the sum enters each op of the norm, in order.
  SmallVector<OpOperand *> steps;
  /// The dimensions of the sum that their other operands depend on, and for
  /// each the matching one of the weights.
  SmallVector<unsigned> channels, weightDimensions;
};

class NormFinder {
public:
  explicit NormFinder(const NodeGraph &graph);

  /// Otherwise says in `obstacle` what `update` lacks.
  std::optional<Norm> match(graph::UpdateOp update, StringRef &obstacle) const;

private:
  Value findOnlyRead(Operation *stage) const;
  bool isConstant(Value value) const;
  bool addStep(Norm &norm, OpOperand &use) const;

  const graph::Nodes &nodes;
  DenseSet<Operation *> constants;
  /// For each stage, the ops outside its updates that name it.
  DenseMap<Operation *, SmallVector<Operation *, 1>> users;
};

} // namespace mlir::weft

#endif // WEFT_ANALYSIS_NORMS_H
