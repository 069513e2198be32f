//===- NodeGraph.h - Which nodes need which -------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_NODEGRAPH_H
#define WEFT_ANALYSIS_NODEGRAPH_H

#include "Dialect/Graph/Nodes.h"

namespace mlir::weft {

/// An edge from a node to one that it needs.
struct Dependency {
  enum class Kind : uint8_t {
    /// The node's value is used.
    Data,
    /// Only its extents are used.
    Shape,
    /// It is listed in `after`.
    Control,
    /// It is the variable of a read or an assign.
    Variable,
    /// It is an update of the stage.
    Update,
    /// It is a carry of the repeat, or the next value of one. A run needs these
    /// only if something else needs the carry.
    Carried,
    Next,
  };

  Operation *node;
  /// The op that names `node`: the dependent node, or an op in its body.
  Operation *user;
  Kind kind;
};

/// The edges that leave `node`, one for each mention.
///
/// A stage needs its updates, and an update does not need its stage. A
/// placeholder needs its default, and an entry what it fetches and commits. An
/// initializer needs the initial values of its variables; a variable needs
/// nothing.
SmallVector<Dependency> findDependencies(const graph::Nodes &nodes,
                                         Operation *node);

/// The variables that `initializer` assigns.
SmallVector<graph::VariableOp>
getInitializedVariables(const graph::Nodes &nodes,
                        graph::InitializerOp initializer);

/// The dependencies between all nodes of a graph, which has no cycle. Changing
/// the graph invalidates it.
class NodeGraph {
public:
  /// Reports a cycle, with one note for each of its edges.
  static FailureOr<NodeGraph> create(graph::GraphOp graph);

  const graph::Nodes &getNodes() const { return nodes; }

  ArrayRef<Dependency> getDependencies(Operation *node) const {
    return vertices[getPosition(node)].dependencies;
  }

  /// The place of `node` in declaration order.
  unsigned getPosition(Operation *node) const { return positions.at(node); }

  /// All nodes, each after those that it needs. Of the nodes that could come
  /// next, the earliest-declared does.
  ArrayRef<Operation *> getOrder() const { return order; }

  /// Like `getOrder`, but a deferred node comes only when no other can.
  SmallVector<Operation *>
  getOrderDeferring(function_ref<bool(Operation *)> isDeferred) const;

private:
  explicit NodeGraph(graph::GraphOp graph);
  LogicalResult reportCycle() const;

  struct Vertex {
    Operation *node;
    SmallVector<Dependency> dependencies;
    /// The position of the dependent node, for each edge that arrives.
    SmallVector<unsigned> dependents;
  };

  graph::Nodes nodes;
  DenseMap<Operation *, unsigned> positions;
  std::vector<Vertex> vertices;
  SmallVector<Operation *> order;
};

} // namespace mlir::weft

#endif // WEFT_ANALYSIS_NODEGRAPH_H
