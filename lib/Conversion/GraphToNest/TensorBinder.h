//===- TensorBinder.h - Memrefs and extents for tensor nodes --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CONVERSION_GRAPHTONEST_TENSORBINDER_H
#define WEFT_LIB_CONVERSION_GRAPHTONEST_TENSORBINDER_H

#include "Analysis/NodeGraph.h"
#include "Analysis/TensorTable.h"
#include "Transforms/Utils/Checks.h"

namespace mlir::weft {

/// The type in which an entry takes a tensor. All extents and strides are
/// dynamic, so that the entry can check them.
MemRefType getArgumentType(RankedTensorType type);

/// A location that `--explain` uses as the name of a value.
Location nameAs(Operation *node, StringRef function, const Twine &rest);

/// The type of what windows cut out of a tensor.
RankedTensorType getPartType(RankedTensorType type);

/// Emits the start of a function: it finds the extents of each tensor node from
/// the arguments, and checks them against the nodes' types.
class TensorBinder {
public:
  TensorBinder(const NodeGraph &graph, OpBuilder &builder,
               IndexEmitter &indices)
      : tensors(graph.getNodes(), indices.getContext()), graph(graph),
        builder(builder), indices(indices) {}

  LogicalResult bindFeed(Operation *node, Value argument);

  /// Gives a feed these extents, but no memref yet.
  LogicalResult bindFeed(Operation *node, SmallVector<Expr> extents) {
    fed.insert(node);
    return bindDeclared(node, {nullptr, std::move(extents), {}});
  }

  /// Gives extents to the nodes in `order` that are not fed, but no memrefs,
  /// and checks the conditions among them.
  LogicalResult bindExtents(ArrayRef<Operation *> order);

  /// Checks `info` against the type of `node`, and records it.
  LogicalResult bindDeclared(Operation *node, TensorInfo info);

  /// A view of `argument` with the extents of `node`, or of its `part`, which
  /// it must have.
  Value checkArgument(Operation *node, Value argument, StringRef role,
                      ArrayRef<Interval> part = {});

  /// The node behind any aliases.
  Operation *getOrigin(Operation *node) const {
    return origins.lookup_or(node, node);
  }

  const TensorInfo &getInfo(Operation *node) const {
    return *tensors.lookup(graph::Nodes::getName(node));
  }

  /// The value of an integer scalar in `memref`, as a parameter.
  Expr loadParameter(Operation *node, Value memref);

  TensorTable tensors;

private:
  FailureOr<SmallVector<Expr>> getRealizedExtents(graph::RealizeOp realize);
  LogicalResult check(graph::RequireOp require);

  const NodeGraph &graph;
  OpBuilder &builder;
  IndexEmitter &indices;
  DenseMap<Operation *, Operation *> origins;
  DenseSet<Operation *> fed;
};

/// The positions in the memref of `tensor` of the coordinates `point`.
SmallVector<Value> emitPosition(OpBuilder &builder, IndexEmitter &indices,
                                Location loc, const TensorInfo &tensor,
                                ValueRange point);

} // namespace mlir::weft

#endif // WEFT_LIB_CONVERSION_GRAPHTONEST_TENSORBINDER_H
