//===- TensorTable.h - What is known of each tensor node ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_TENSORTABLE_H
#define WEFT_ANALYSIS_TENSORTABLE_H

#include "Analysis/IndexReader.h"
#include "Dialect/Graph/Nodes.h"
#include "Dialect/Nest/NestOps.h"

namespace mlir::weft {

struct TensorInfo {
  Value memref;
  SmallVector<Expr> extents;
  /// The signed value of an integer scalar that acts as a symbolic parameter.
  Expr parameter;
  /// The part that is computed, in the first few dimensions.
  SmallVector<Interval, 0> window = {};
  /// The box that the memref holds, unless that is all of the tensor.
  SmallVector<Interval, 0> part = {};

  Box getBox(ExprContext &context) const;

  /// The indices of the memref.
  Box getStoredBox(ExprContext &context) const;

  /// The position of a coordinate in the memref.
  Expr getPosition(size_t dim, Expr coordinate) const {
    return part.empty() ? coordinate : coordinate - part[dim].min;
  }

  /// The part that is computed, needed only if it has points. That makes for
  /// simpler bounds.
  Box getWindow(ExprContext &context) const;
};

/// The memrefs, extents and scalar parameters of a graph's tensor nodes.
class TensorTable {
public:
  TensorTable(const graph::Nodes &nodes, ExprContext &context)
      : nodes(nodes), context(context) {}

  /// Gives every tensor node unknown extents, for reasoning without a run.
  void addUnknowns();

  /// Takes the `nest.tensor` ops of `pipeline`, and reports a missing one.
  LogicalResult addBindings(nest::PipelineOp pipeline, IndexReader &indices);

  void add(StringAttr node, TensorInfo info) {
    tensors[node] = std::move(info);
  }

  /// Null if `node` is no tensor node.
  const TensorInfo *lookup(StringAttr node) const {
    auto found = tensors.find(node);
    return found == tensors.end() ? nullptr : &found->second;
  }

  bool hasParts() const {
    return llvm::any_of(
        tensors, [](const auto &entry) { return !entry.second.part.empty(); });
  }

  /// Reports an extent that is not known before the run.
  FailureOr<Expr> evaluate(graph::ExtentAttr extent, Location loc) const;

  /// Likewise, for the half-open range between two extents.
  FailureOr<Interval> evaluate(Attribute lower, Attribute upper,
                               Location loc) const;

  const graph::Nodes &getNodes() const { return nodes; }
  ExprContext &getContext() const { return context; }

private:
  const graph::Nodes &nodes;
  ExprContext &context;
  DenseMap<StringAttr, TensorInfo> tensors;
};

/// Whether windows leave a dimension of this extent whole. Vectors run across a
/// few channels only if their number is static.
inline bool isNeverCut(int64_t extent) {
  constexpr int64_t maxChannels = 4;
  return ShapedType::isStatic(extent) && extent <= maxChannels;
}

/// Whether a tensor of this type can act as a symbolic parameter.
inline bool isIntegerScalar(RankedTensorType type) {
  return type.getRank() == 0 && type.getElementType().isInteger();
}

} // namespace mlir::weft

#endif // WEFT_ANALYSIS_TENSORTABLE_H
