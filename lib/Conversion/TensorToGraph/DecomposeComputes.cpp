//===- DecomposeComputes.cpp - Computes as stages -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Computes that read each other's stages can be fused. The tensor in between
// then carries no dependencies, so a group does:
//
//   compute @x(@a) after [@g]      stage @"x/op" = ... @a ...
//   compute @y(@x)             =>  group @"x/needs" after [@g, @a]
//   entry fetches [@y]             stage @"y/op" = ... @"x/op" ...
//                                  realize @y = @"y/op" after [@"x/needs"]
//
//===----------------------------------------------------------------------===//

#include "Analysis/LoopScopes.h"
#include "Analysis/ScheduleTable.h"
#include "Conversion/TensorToGraph/Computes.h"
#include "Conversion/TensorToGraph/Passes.h"
#include "Decomposer.h"

namespace mlir::weft {
#define GEN_PASS_DEF_DECOMPOSECOMPUTESPASS
#include "Conversion/TensorToGraph/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::graph;

namespace {
class GraphDecomposer {
public:
  GraphDecomposer(const NodeGraph &graph,
                  ArrayRef<schedule::ScheduleOp> schedules);
  LogicalResult run(bool strict);

private:
  /// The compute that `node` is a result of, or null, and the value it yields.
  std::pair<ComputeOp, Value> findResult(Operation *node) const;
  FlatSymbolRefAttr getNeedsGroup(ComputeOp compute);
  LogicalResult decompose(ComputeOp compute, bool strict);
  LogicalResult realize(Operation *node);
  void keepAtRoot(const DenseSet<Attribute> &stages);

  const NodeGraph &graph;
  const Nodes &nodes;
  LoopScopes scopes;
  ArrayRef<schedule::ScheduleOp> schedules;
  Decomposer decomposer;
  /// The nodes that something other than a compute names, and those fed.
  DenseSet<Operation *> named, fed;
  /// What must run for each compute, as a list and as a group.
  DenseMap<Operation *, ArrayAttr> needs;
  DenseMap<Operation *, FlatSymbolRefAttr> groups;
};
} // namespace

GraphDecomposer::GraphDecomposer(const NodeGraph &graph,
                                 ArrayRef<schedule::ScheduleOp> schedules)
    : graph(graph), nodes(graph.getNodes()), scopes(graph),
      schedules(schedules), decomposer(nodes.getGraph()) {
  auto addName = [&](FlatSymbolRefAttr name) {
    named.insert(nodes.lookup(name));
  };
  for (Operation *node : graph.getOrder()) {
    for (const Dependency &edge : graph.getDependencies(node))
      if (!isa<ComputeOp, ResultOp>(node) ||
          edge.kind == Dependency::Kind::Control ||
          scopes.getLoop(edge.node) != scopes.getLoop(node))
        named.insert(edge.node);
    if (auto variable = dyn_cast<VariableOp>(node);
        variable && variable.getInitialValue())
      addName(variable.getInitialValueAttr());
    if (auto entry = dyn_cast<EntryOp>(node); entry && entry.getFeeds())
      for (auto feed : entry.getFeedsAttr().getAsRange<FlatSymbolRefAttr>())
        fed.insert(nodes.lookup(feed));
  }
  named.insert_range(fed);
  for (schedule::ScheduleOp schedule : schedules)
    schedule.getBody()->walk(
        [&](Operation *op) { op->getAttrDictionary().walk(addName); });
}

std::pair<ComputeOp, Value> GraphDecomposer::findResult(Operation *node) const {
  auto result = dyn_cast<ResultOp>(node);
  auto compute = dyn_cast<ComputeOp>(
      result ? nodes.lookup(result.getComputeAttr()) : node);
  if (!compute)
    return {};
  return {compute, compute.getBody()->back().getOperand(
                       result ? result.getPosition() : 0)};
}

FlatSymbolRefAttr GraphDecomposer::getNeedsGroup(ComputeOp compute) {
  ArrayAttr list = needs.at(compute);
  if (list.size() <= 1)
    return list.empty() ? nullptr : cast<FlatSymbolRefAttr>(list[0]);
  FlatSymbolRefAttr &group = groups[compute];
  if (!group) {
    OpBuilder builder(compute);
    group = Nodes::getRef(GroupOp::create(
        builder, compute.getLoc(),
        decomposer.names.take(compute.getSymName() + "/needs"), list));
  }
  return group;
}

LogicalResult GraphDecomposer::decompose(ComputeOp compute, bool strict) {
  decomposer.start(compute, compute.getRegroup() && !strict);
  SetVector<Attribute> after;
  if (ArrayAttr own = compute.getAfterAttr())
    after.insert_range(own);
  for (auto [name, argument] :
       llvm::zip(compute.getInputs().getAsRange<FlatSymbolRefAttr>(),
                 compute.getBody()->getArguments())) {
    Operation *input = nodes.lookup(name);
    auto [producer, value] = findResult(input);
    // What a loop takes from outside is computed once.
    if (!producer || fed.contains(input) ||
        scopes.getLoop(input) != scopes.getLoop(compute)) {
      decomposer.bind(
          argument, decomposer.describeNode(input, nodes.getTensorType(input)),
          compute.getLoc());
      after.insert(name);
      continue;
    }
    decomposer.bind(argument, decomposer.lookup(value), compute.getLoc());
    if (FlatSymbolRefAttr group = getNeedsGroup(producer))
      after.insert(group);
  }
  if (failed(decomposer.decompose(*compute.getBody())))
    return failure();
  after.insert_range(decomposer.getRequirements());
  needs[compute] = ArrayAttr::get(compute.getContext(), after.getArrayRef());
  return success();
}

LogicalResult GraphDecomposer::realize(Operation *node) {
  auto [compute, yielded] = findResult(node);
  TensorValue value = decomposer.lookup(yielded);
  StringAttr name = Nodes::getName(node);
  decomposer.builder.setInsertionPoint(node);
  if (failed(decomposer.ensureOwnStage(value, node->getLoc(),
                                       name.getValue() + "/copy")))
    return failure();
  ArrayAttr after = needs.at(compute);
  RealizeOp::create(decomposer.builder, node->getLoc(), name,
                    Nodes::getRef(value.stage),
                    decomposer.sizes.toExtents(value.extents),
                    TypeAttr::get(nodes.getTensorType(node)),
                    after.empty() ? nullptr : after);
  return success();
}

/// What a schedule means must not depend on which results are realized.
void GraphDecomposer::keepAtRoot(const DenseSet<Attribute> &stages) {
  for (schedule::ScheduleOp schedule : schedules) {
    DenseMap<Attribute, schedule::StageOp> blocks;
    for (auto block : schedule.getOps<schedule::StageOp>())
      blocks[block.getStageAttr()] = block;
    bool isPartial = !schedule.getOps<schedule::AutoOp>().empty();
    for (StageOp stage : nodes.getGraph().getOps<StageOp>()) {
      FlatSymbolRefAttr name = Nodes::getRef(stage);
      if (!stages.contains(name) || (isPartial && !blocks.contains(name)))
        continue;
      auto builder = OpBuilder::atBlockEnd(schedule.getBody());
      schedule::StageOp block = blocks.lookup(name);
      if (!block)
        block = schedule::StageOp::create(builder, stage.getLoc(), name);
      builder.setInsertionPointToStart(block.getBody());
      if (llvm::none_of(
              block.getOps(),
              llvm::IsaPred<schedule::ComputeRootOp, schedule::ComputeAtOp,
                            schedule::ComputeInlineOp>))
        schedule::ComputeRootOp::create(builder, block.getLoc());
    }
  }
}

LogicalResult GraphDecomposer::run(bool strict) {
  SmallVector<Operation *> replaced;
  DenseSet<Attribute> unrealized;
  for (Operation *node : graph.getOrder()) {
    if (!isa<ComputeOp, ResultOp>(node))
      continue;
    replaced.push_back(node);
    if (auto compute = dyn_cast<ComputeOp>(node);
        compute && failed(decompose(compute, strict)))
      return failure();
    if (named.contains(node)) {
      if (failed(realize(node)))
        return failure();
    } else if (StageOp stage =
                   decomposer.lookup(findResult(node).second).stage) {
      unrealized.insert(Nodes::getRef(stage));
    }
  }
  keepAtRoot(unrealized);
  for (Operation *node : replaced)
    node->erase();
  // The reads that one result of an op does not need, for one.
  for (Operation *definition : decomposer.getDefinitions())
    for (Operation &op : llvm::make_early_inc_range(
             llvm::reverse(definition->getRegion(0).front())))
      if (isa<AtOp>(op) ? op.use_empty() : isOpTriviallyDead(&op))
        op.erase();
  return success();
}

LogicalResult weft::decomposeComputes(GraphOp graph,
                                      ArrayRef<schedule::ScheduleOp> schedules,
                                      bool strict) {
  if (graph.getOps<ComputeOp>().empty())
    return success();
  FailureOr<NodeGraph> dependencies = NodeGraph::create(graph);
  if (failed(dependencies))
    return failure();
  return GraphDecomposer(*dependencies, schedules).run(strict);
}

namespace {
struct DecomposeComputesPass final
    : weft::impl::DecomposeComputesPassBase<DecomposeComputesPass> {
  using Base::Base;

  void runOnOperation() override {
    ScheduleTable schedules(getOperation());
    for (GraphOp graph : getOperation().getOps<GraphOp>())
      if (failed(decomposeComputes(graph, schedules.getAll(graph), strict)))
        return signalPassFailure();
  }
};
} // namespace
