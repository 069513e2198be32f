//===- PartBinder.h - The boxes of an entry with windows ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CONVERSION_GRAPHTONEST_PARTBINDER_H
#define WEFT_LIB_CONVERSION_GRAPHTONEST_PARTBINDER_H

#include "Analysis/LoopScopes.h"
#include "Analysis/RootRegions.h"
#include "TensorBinder.h"

namespace mlir::weft {

inline bool isSame(Interval lhs, Interval rhs) {
  return lhs.min == rhs.min && lhs.max == rhs.max;
}

/// Emits what an entry with windows finds from its frames: the box of each
/// tensor that the windows need.
class PartBinder {
public:
  /// `frames` is the entry's argument.
  PartBinder(const LoopScopes &scopes, TensorBinder &binder,
             ImplicitLocOpBuilder &builder, IndexEmitter &indices, Value frames)
      : scopes(scopes), nodes(scopes.getGraph().getNodes()), binder(binder),
        builder(builder), indices(indices), frames(frames) {}

  using Ranges = SmallVector<Interval, 0>;

  // These go in this order, and each list in the order of the arguments.

  /// Gives a feed its whole extents.
  LogicalResult bindFeed(Operation *node, Value argument);
  /// Returns the box that the output must hold.
  FailureOr<Ranges> addWindow(Operation *node);
  /// Gives each realize the part that it computes.
  void findParts(schedule::ScheduleOp schedule);
  /// Checks that the argument has what is needed, and gives the feed its
  /// memref.
  LogicalResult bindPart(Operation *node, Value argument);

  /// The box that the windows need of a feed.
  Ranges getNeeds(Operation *feed) const { return needs.at(feed); }

private:
  /// The next `rank` numbers of the frames.
  SmallVector<Expr> readFrame(Operation *node, StringRef what);
  Expr limit(Value value, Operation *node, StringRef what, size_t dim);
  DenseSet<Operation *> findWhole(bool hasBounds) const;
  Ranges settle(Operation *node, const RootRegions::Uses &uses);
  bool canCut(Operation *node) const {
    return !llvm::all_of(nodes.getTensorType(node).getShape(), isNeverCut);
  }
  Box getWhole(Operation *node) const {
    return binder.getInfo(node).getBox(indices.getContext());
  }

  const LoopScopes &scopes;
  const graph::Nodes &nodes;
  TensorBinder &binder;
  ImplicitLocOpBuilder &builder;
  IndexEmitter &indices;
  Value frames;
  int64_t numRead = 0;

  llvm::MapVector<Operation *, SmallVector<Expr>> feedOrigins;
  RootRegions::Uses asked;
  DenseMap<Operation *, Ranges> needs;
  DenseSet<Operation *> whole;
};

} // namespace mlir::weft

#endif // WEFT_LIB_CONVERSION_GRAPHTONEST_PARTBINDER_H
