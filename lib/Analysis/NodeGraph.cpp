//===- NodeGraph.cpp - Which nodes need which -----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/NodeGraph.h"

#include "llvm/ADT/TypeSwitch.h"

#include <queue>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::graph;

using Kind = Dependency::Kind;

//===----------------------------------------------------------------------===//
// Edges
//===----------------------------------------------------------------------===//

SmallVector<VariableOp>
weft::getInitializedVariables(const Nodes &nodes, InitializerOp initializer) {
  SmallVector<VariableOp> variables;
  if (ArrayAttr names = initializer.getVariablesAttr()) {
    for (auto name : names.getAsRange<FlatSymbolRefAttr>())
      variables.push_back(nodes.lookup<VariableOp>(name));
    return variables;
  }
  for (VariableOp variable : nodes.getGraph().getOps<VariableOp>())
    if (variable.getInitialValue())
      variables.push_back(variable);
  return variables;
}

SmallVector<Dependency> weft::findDependencies(const Nodes &nodes,
                                               Operation *node) {
  SmallVector<Dependency> edges;
  auto add = [&](FlatSymbolRefAttr name, Kind kind, Operation *user = nullptr) {
    if (name)
      edges.push_back({nodes.lookup(name), user ? user : node, kind});
  };
  auto addAll = [&](ArrayAttr names, Kind kind) {
    if (names)
      for (auto name : names.getAsRange<FlatSymbolRefAttr>())
        add(name, kind);
  };
  auto addExtent = [&](ExtentAttr extent) {
    if (extent)
      for (ExtentAtomAttr atom : extent.getLeaves())
        add(atom.getNode(), atom.getDimension() ? Kind::Shape : Kind::Data);
  };
  auto addExtents = [&](ArrayAttr extents) {
    llvm::for_each(extents.getAsRange<ExtentAttr>(), addExtent);
  };
  auto addBody = [&](Block &body, FlatSymbolRefAttr ignored) {
    body.walk([&](Operation *op) {
      if (auto read = dyn_cast<AtOp>(op);
          read && read.getSourceAttr() != ignored)
        add(read.getSourceAttr(), Kind::Data, read);
      else if (auto dim = dyn_cast<DimOp>(op))
        add(dim.getSourceAttr(), Kind::Shape, dim);
    });
  };

  TypeSwitch<Operation *>(node)
      .Case(
          [&](PlaceholderOp op) { add(op.getDefaultValueAttr(), Kind::Data); })
      .Case<ReadOp, IsInitializedOp>(
          [&](auto op) { add(op.getVariableAttr(), Kind::Variable); })
      .Case<ComputeOp, CallOp>(
          [&](auto op) { addAll(op.getInputs(), Kind::Data); })
      .Case([&](IterateOp op) {
        addAll(op.getInputs(), Kind::Data);
        addAll(op.getStarts(), Kind::Data);
        addExtent(op.getStepsAttr());
      })
      .Case([&](LoopOp op) { addExtent(op.getStepsAttr()); })
      .Case([&](CarryOp op) {
        add(op.getLoopAttr(), Kind::Control);
        add(op.getStartAttr(), Kind::Data);
      })
      .Case([&](RepeatOp op) {
        add(op.getLoopAttr(), Kind::Control);
        addAll(op.getCarries(), Kind::Carried);
        addAll(op.getNexts(), Kind::Next);
        add(op.getUntilAttr(), Kind::Data);
      })
      .Case([&](FinalOp op) {
        add(op.getRepeatAttr(), Kind::Control);
        add(op.getCarryAttr(), Kind::Shape);
      })
      .Case([&](ResultOp op) { add(op.getComputeAttr(), Kind::Data); })
      .Case([&](GradientOp op) {
        add(op.getOutputAttr(), Kind::Data);
        add(op.getInputAttr(), Kind::Data);
        add(op.getCotangentAttr(), Kind::Data);
      })
      .Case([&](RequireOp op) { addExtents(op.getExtents()); })
      .Case([&](AssignOpInterface op) {
        add(op.getVariableAttr(), Kind::Variable);
        add(op.getValueAttr(), Kind::Data);
      })
      .Case([&](InitializerOp op) {
        for (VariableOp variable : getInitializedVariables(nodes, op))
          add(variable.getInitialValueAttr(), Kind::Data, variable);
      })
      .Case([&](StageOp op) {
        if (ArrayAttr shape = getShapeAttr(op))
          addExtents(shape);
        addBody(*op.getBody(), /*ignored=*/nullptr);
        for (UpdateOp update : nodes.getUpdates(op))
          edges.push_back({update, update, Kind::Update});
      })
      .Case([&](UpdateOp op) {
        addExtents(op.getLowerBounds());
        addExtents(op.getUpperBounds());
        addBody(*op.getBody(), /*ignored=*/op.getStageAttr());
      })
      .Case<PadOp, AliasOp>(
          [&](auto op) { add(op.getSourceAttr(), Kind::Data); })
      .Case([&](RealizeOp op) {
        add(op.getStageAttr(), Kind::Data);
        addExtents(op.getExtents());
      })
      .Case([&](EntryOp op) {
        addAll(op.getFetches(), Kind::Data);
        if (ArrayAttr commits = op.getCommitsAttr())
          for (auto commit : commits.getAsRange<CommitAttr>()) {
            add(commit.getVariable(), Kind::Variable);
            add(commit.getValue(), Kind::Data);
          }
      });
  addAll(getAfterList(node), Kind::Control);
  return edges;
}

//===----------------------------------------------------------------------===//
// NodeGraph
//===----------------------------------------------------------------------===//

NodeGraph::NodeGraph(GraphOp graph) : nodes(graph) {
  for (Operation &node : graph.getOps()) {
    positions[&node] = vertices.size();
    vertices.push_back({&node, findDependencies(nodes, &node), {}});
  }
  for (auto [position, vertex] : llvm::enumerate(vertices))
    for (const Dependency &edge : vertex.dependencies)
      vertices[getPosition(edge.node)].dependents.push_back(position);
  order = getOrderDeferring([](Operation *) { return false; });
}

FailureOr<NodeGraph> NodeGraph::create(GraphOp graph) {
  NodeGraph result(graph);
  if (result.order.size() != result.vertices.size())
    return result.reportCycle();
  return result;
}

SmallVector<Operation *>
NodeGraph::getOrderDeferring(function_ref<bool(Operation *)> isDeferred) const {
  using Key = std::pair<bool, unsigned>;
  std::priority_queue<Key, std::vector<Key>, std::greater<>> ready;
  auto makeReady = [&](unsigned position) {
    ready.emplace(isDeferred(vertices[position].node), position);
  };

  SmallVector<unsigned> numWaitingFor;
  for (auto [position, vertex] : llvm::enumerate(vertices)) {
    numWaitingFor.push_back(vertex.dependencies.size());
    if (vertex.dependencies.empty())
      makeReady(position);
  }

  SmallVector<Operation *> result;
  while (!ready.empty()) {
    const Vertex &vertex = vertices[ready.top().second];
    ready.pop();
    result.push_back(vertex.node);
    for (unsigned dependent : vertex.dependents)
      if (--numWaitingFor[dependent] == 0)
        makeReady(dependent);
  }
  return result;
}

static StringRef getVerb(Kind kind) {
  switch (kind) {
  case Kind::Data:
  case Kind::Variable:
  case Kind::Carried:
  case Kind::Next:
    return "reads";
  case Kind::Shape:
    return "needs the shape of";
  case Kind::Control:
    return "runs after";
  case Kind::Update:
    return "has the update";
  }
  llvm_unreachable("unknown kind of dependency");
}

LogicalResult NodeGraph::reportCycle() const {
  // Each node that could not be ordered needs another such node, so following
  // these edges must come round.
  DenseSet<Operation *> ordered(order.begin(), order.end());
  auto isUnordered = [&](const auto &item) {
    return !ordered.contains(item.node);
  };
  DenseMap<Operation *, const Dependency *> next;
  Operation *start = llvm::find_if(vertices, isUnordered)->node;
  while (!next.contains(start)) {
    const Dependency *edge = llvm::find_if(getDependencies(start), isUnordered);
    next[start] = edge;
    start = edge->node;
  }

  InFlightDiagnostic error = emitError(start->getLoc());
  error << "cycle: '" << Nodes::getName(start).getValue()
        << "' depends on itself";
  Operation *node = start;
  do {
    const Dependency *edge = next.at(node);
    error.attachNote(edge->user->getLoc())
        << "'" << Nodes::getName(node).getValue() << "' " << getVerb(edge->kind)
        << " '" << Nodes::getName(edge->node).getValue() << "'";
    node = edge->node;
  } while (node != start);
  return error;
}
