//===- Nodes.h - The nodes of a graph, by name ----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_DIALECT_GRAPH_NODES_H
#define WEFT_DIALECT_GRAPH_NODES_H

#include "Dialect/Graph/GraphOps.h"

namespace mlir::weft::graph {

/// The extents outside of which no access to a stage may lie, if it has any.
constexpr StringLiteral shapeAttrName = "graph.shape";
inline ArrayAttr getShapeAttr(Operation *stage) {
  return dyn_cast_if_present<ArrayAttr>(
      stage->getDiscardableAttr(shapeAttrName));
}

/// Internal: marks the stage of a pad in a graph with loops, and an
/// `arith.select` whose condition holds for all but the edges of its loops.
constexpr StringLiteral padAttrName = "graph.pad",
                        likelyAttrName = "graph.likely";

/// Answers questions about a graph's nodes in constant time. It stays valid
/// while nodes are added and removed only through `insert` and `erase`.
class Nodes {
public:
  explicit Nodes(GraphOp graph);

  GraphOp getGraph() const { return cast<GraphOp>(symbols.getOp()); }

  /// The node called `name`, or null if there is none or it is no `OpT`.
  template <typename OpT = Operation *>
  OpT lookup(StringAttr name) const {
    if constexpr (std::is_pointer_v<OpT>)
      return symbols.lookup(name);
    else
      return symbols.lookup<OpT>(name);
  }
  template <typename OpT = Operation *>
  OpT lookup(FlatSymbolRefAttr name) const {
    return lookup<OpT>(name.getAttr());
  }
  template <typename OpT = Operation *>
  OpT lookup(StringRef name) const {
    return lookup<OpT>(StringAttr::get(getGraph().getContext(), name));
  }

  /// Like `lookup`, but reports a missing node at `loc`, with suggestions.
  FailureOr<Operation *> resolve(StringRef name, Location loc) const;

  static StringAttr getName(Operation *node) {
    return SymbolTable::getSymbolName(node);
  }
  static FlatSymbolRefAttr getRef(Operation *node) {
    return FlatSymbolRefAttr::get(getName(node));
  }

  /// Whether `node` has a shape.
  static bool isTensor(Operation *node);

  /// Whether `node` is a stage or a pad.
  static bool isStage(Operation *node) { return isa<StageOp, PadOp>(node); }

  /// The type of a tensor node, or null for any other node. Reads and assigns
  /// have the type of their variable.
  RankedTensorType getTensorType(Operation *node) const;

  /// The number of subscripts of a tensor node, a stage or a pad.
  unsigned getRank(Operation *node) const;

  /// The signless types that reading a tensor node, a stage or a pad gives.
  SmallVector<Type> getResultTypes(Operation *node) const;

  /// The updates of `stage`, in declaration order.
  ArrayRef<UpdateOp> getUpdates(Operation *stage) const;

  /// Adds a node, and renames it if its name is taken. A node that is in no
  /// block goes to the end of the graph. An update becomes its stage's last.
  StringAttr insert(Operation *node);

  /// Removes and destroys a node.
  void erase(Operation *node);

private:
  SymbolTable symbols;
  DenseMap<StringAttr, SmallVector<UpdateOp, 1>> updates;
};

/// The extern stages, and the nodes that they read. None can be inlined.
DenseSet<Operation *> findExternsAndInputs(const Nodes &nodes);

} // namespace mlir::weft::graph

#endif // WEFT_DIALECT_GRAPH_NODES_H
