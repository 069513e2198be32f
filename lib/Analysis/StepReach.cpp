//===- StepReach.cpp - How far one step of a loop reaches -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/StepReach.h"

#include "Analysis/Rings.h"
#include "Analysis/RootRegions.h"
#include "Support/Diagnostics.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::graph;

constexpr int64_t maxReach = 64;

LoopOp weft::findNamedLoop(const Nodes &nodes, Operation *node) {
  node = skipAliases(nodes, node);
  if (auto final = dyn_cast<FinalOp>(node))
    node =
        nodes.lookup(nodes.lookup<CarryOp>(final.getCarryAttr()).getLoopAttr());
  return dyn_cast<LoopOp>(node);
}

/// Returns why the steps of `loop` cannot be split at all, if so. Lowers `rank`
/// to that of its tensors.
static StringRef findObstacle(const LoopScopes &scopes, LoopOp loop,
                              unsigned &rank) {
  const Nodes &nodes = scopes.getGraph().getNodes();
  if (!loop.getSteps() || scopes.getRepeat(loop).getUntil())
    return "it must have 'steps', and no 'until'";
  for (Operation *node : scopes.getNodes(loop)) {
    if (isa<RepeatOp>(node))
      return "it holds another loop";
    if (isa<RealizeOp, CarryOp>(node))
      rank = std::min(rank, nodes.getRank(node));
    if (isa<RealizeOp>(node) &&
        llvm::any_of(scopes.getGraph().getDependencies(node),
                     [&](const Dependency &edge) {
                       return edge.kind == Dependency::Kind::Data &&
                              skipAliases(nodes, edge.node) == loop;
                     }))
      return "a shape depends on the step";
  }
  Rings rings(scopes);
  for (const Ring &ring : rings.get(loop))
    if (ring.kind == Ring::Kind::Copied || ring.kind == Ring::Kind::Lent)
      return "each next value must be computed by the step, for just one "
             "carry, or be another carry";
  return {};
}

/// Leaves each read of the loop's tensors as if those had no edges.
static void removeEdges(const LoopScopes &scopes, LoopOp loop) {
  const Nodes &nodes = scopes.getGraph().getNodes();
  nodes.getGraph().walk([&](AtOp read) {
    Operation *source = nodes.lookup(read.getSourceAttr());
    if (!Nodes::isTensor(source) || scopes.getLoop(source) != loop)
      return;
    read.removeFillAttr();
    read.removeCheckedAttr();
    DefinitionOpInterface reader = getDefinition(read);
    Block::BlockArgListType point = reader.getBody()->getArguments();
    // A pad may also read scalars, such as its fill or an extent.
    if (!reader->hasAttr(padAttrName) || nodes.getRank(source) != point.size())
      return;
    read.getIndicesMutable().assign(point);
    read.setMap(
        AffineMap::getMultiDimIdentityMap(point.size(), read.getContext()));
  });
}

/// Gives each tensor the extents that follow from its sources, unless it is
/// fed.
static void relateExtents(const NodeGraph &graph, TensorTable &tensors) {
  const Nodes &nodes = graph.getNodes();
  DenseSet<Attribute> fed;
  for (EntryOp entry : nodes.getGraph().getOps<EntryOp>())
    if (ArrayAttr feeds = entry.getFeedsAttr())
      fed.insert_range(feeds);
  for (Operation *node : graph.getOrder()) {
    if (!Nodes::isTensor(node) || fed.contains(Nodes::getRef(node)))
      continue;
    TensorInfo info = *tensors.lookup(Nodes::getName(node));
    for (auto [dim, extent] : llvm::enumerate(info.extents)) {
      if (FlatSymbolRefAttr source = getShapeSource(node))
        extent = tensors.lookup(source.getAttr())->extents[dim];
      else if (auto realize = dyn_cast<RealizeOp>(node);
               realize && !extent.getConstant())
        extent = max(tensors
                         .evaluate(cast<ExtentAttr>(realize.getExtents()[dim]),
                                   node->getLoc())
                         .value_or(extent),
                     0);
    }
    tensors.add(Nodes::getName(node), std::move(info));
  }
}

/// `graph` is a copy, since this changes it.
static SmallVector<int64_t> measureReach(const NodeGraph &graph,
                                         StringAttr name, unsigned rank) {
  const Nodes &nodes = graph.getNodes();
  LoopScopes scopes(graph);
  auto loop = nodes.lookup<LoopOp>(name);
  removeEdges(scopes, loop);
  ExprContext context;
  TensorTable tensors(nodes, context);
  tensors.addUnknowns();
  relateExtents(graph, tensors);

  // Each realize computes just one point, which all of the tensors have.
  auto members = llvm::filter_to_vector(scopes.getNodes(loop),
                                        llvm::IsaPred<RealizeOp, CarryOp>);
  SmallVector<Interval, 0> point;
  for (unsigned dim : llvm::seq(rank)) {
    Expr end = context.getConstant(maxTensorExtent);
    for (Operation *node : members)
      end = min(end, tensors.lookup(Nodes::getName(node))->extents[dim]);
    Expr coordinate =
        context.createSymbol({}, {context.getConstant(0), end - 1});
    point.push_back({coordinate, coordinate});
  }
  for (Operation *node : members) {
    TensorInfo info = *tensors.lookup(Nodes::getName(node));
    info.window = point;
    tensors.add(Nodes::getName(node), std::move(info));
  }
  FailureOr<RootRegions> regions = RootRegions::compute(
      graph, tensors, /*schedule=*/nullptr, [&](Expr large) {
        constexpr unsigned maxSize = 2000;
        return large.getSize() > maxSize ? context.createSymbol({}) : large;
      });
  if (failed(regions))
    return {};

  SmallVector<int64_t> reach(rank);
  for (RootRegions::TensorDemand &demand : regions->tensorDemands) {
    if (scopes.getLoop(nodes.lookup(demand.read.getSourceAttr())) != loop)
      continue;
    for (auto [distance, own, needed] :
         llvm::zip(reach, point, demand.box.dims))
      while (distance <= maxReach &&
             !holds(contains({own.min - distance, own.max + distance}, needed)))
        distance += 1 + distance / 8;
  }
  reach.erase(llvm::find_if(
                  reach, [](int64_t distance) { return distance > maxReach; }),
              reach.end());
  return reach;
}

SmallVector<int64_t> weft::findStepReach(const LoopScopes &scopes, LoopOp loop,
                                         unsigned rank, StringRef &obstacle) {
  obstacle = findObstacle(scopes, loop, rank);
  if (!obstacle.empty())
    return {};
  // What is wrong with the graph is reported later.
  ThreadDiagnosticHandler silence(loop.getContext());
  OwningOpRef<GraphOp> copy = scopes.getGraph().getNodes().getGraph().clone();
  SmallVector<int64_t> reach =
      measureReach(*NodeGraph::create(*copy), loop.getSymNameAttr(), rank);
  obstacle = reach.size() < rank ? "along one of these dimensions, a point may "
                                   "need others that are over 64 away"
                                 : "one of its tensors has fewer dimensions";
  return reach;
}
