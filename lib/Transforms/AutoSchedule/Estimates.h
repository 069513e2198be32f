//===- Estimates.h - Likely sizes of tensors and regions --------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_ESTIMATES_H
#define WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_ESTIMATES_H

#include "Analysis/LoopScopes.h"
#include "Analysis/RootRegions.h"
#include "Subscript.h"

namespace mlir::weft::autoschedule {

/// The regions of a graph as symbols, which tell what is static, and a likely
/// value for each symbol.
class Estimates {
public:
  explicit Estimates(const NodeGraph &graph)
      : Estimates(graph, takesBatches(graph)) {}

  /// Whether the leading extents that have no estimate count items, of which
  /// each is work enough for all cores.
  static bool takesBatches(const NodeGraph &graph);

  /// Finds none if one has no bounds. Only a run that needs it reports that.
  void inferRegions(schedule::ScheduleOp schedule);

  const TensorTable &getTensors() const { return tensors; }
  const LoopScopes &getScopes() const { return scopes; }
  double evaluate(Expr expr);

  /// A box has at least one point. Null ends stand for just one.
  std::pair<Spans, LoopSet> evaluate(const Box &box);
  /// The region of a stage or a tensor node, or the loops of an update. What
  /// nothing needs gets null ends.
  Box getRegion(Operation *node);

private:
  Estimates(const NodeGraph &graph, bool isOneItem);

  void addTensor(Operation *node, RankedTensorType type);
  Expr createSymbol(double value, Interval bounds = {});

  const NodeGraph &graph;
  LoopScopes scopes;
  bool isOneItem;
  ExprContext context;
  TensorTable tensors;
  RootRegions regions;
  DenseMap<Expr, double> values;
};

/// Remarks on each placeholder whose size has to be guessed.
void reportMissingEstimates(graph::GraphOp graph);

} // namespace mlir::weft::autoschedule

#endif // WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_ESTIMATES_H
