//===- ConstantNodes.cpp - What is the same in every run ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/ConstantNodes.h"

using namespace mlir;
using namespace mlir::weft;

/// Adds the nodes that need only constants and those in `known`.
static DenseSet<Operation *> complete(const NodeGraph &graph,
                                      DenseSet<Operation *> known) {
  for (Operation *node : graph.getOrder())
    if (isa<graph::ConstantOp, graph::AliasOp, graph::RealizeOp, graph::StageOp,
            graph::UpdateOp, graph::ReadOp>(node) &&
        !graph::hasEffects(node) &&
        llvm::all_of(graph.getDependencies(node), [&](const Dependency &edge) {
          return edge.kind == Dependency::Kind::Control ||
                 known.contains(edge.node);
        }))
      known.insert(node);
  return known;
}

/// Removes the variables that `entry` feeds, or reads as well as assigns.
static void dropChanging(const NodeGraph &graph, graph::EntryOp entry,
                         DenseSet<Operation *> &variables) {
  const graph::Nodes &nodes = graph.getNodes();
  if (ArrayAttr feeds = entry.getFeedsAttr())
    for (auto feed : feeds.getAsRange<FlatSymbolRefAttr>())
      variables.erase(nodes.lookup(feed));
  if (ArrayAttr commits = entry.getCommitsAttr())
    for (auto commit : commits.getAsRange<graph::CommitAttr>())
      variables.erase(nodes.lookup(commit.getVariable()));

  SetVector<Operation *> needed;
  needed.insert(entry);
  DenseSet<Operation *> read, assigned;
  for (size_t next = 0; next < needed.size(); ++next) {
    Operation *node = needed[next];
    for (const Dependency &edge : graph.getDependencies(node)) {
      needed.insert(edge.node);
      if (edge.kind != Dependency::Kind::Variable)
        continue;
      if (isa<graph::AssignOpInterface>(node))
        assigned.insert(edge.node);
      // An initializer's own copies only pass initial values on.
      if (isa<graph::AssignAddOp, graph::AssignSubOp, graph::ReadOp>(node) &&
          !cast<graph::GraphDialect>(node->getDialect())
               ->getCopyOfAttrHelper()
               .isAttrPresent(node))
        read.insert(edge.node);
    }
  }
  for (Operation *variable : assigned)
    if (read.contains(variable))
      variables.erase(variable);
}

DenseSet<Operation *> weft::findConstantNodes(const NodeGraph &graph) {
  graph::GraphOp op = graph.getNodes().getGraph();
  DenseSet<Operation *> variables(llvm::from_range,
                                  op.getOps<graph::VariableOp>());
  for (auto entry : op.getOps<graph::EntryOp>())
    if (!variables.empty())
      dropChanging(graph, entry, variables);
  return complete(graph, std::move(variables));
}
