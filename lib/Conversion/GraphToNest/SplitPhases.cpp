//===- SplitPhases.cpp - Computing parameters first -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/GraphToNest/Passes.h"

#include "Analysis/LoopScopes.h"
#include "Analysis/TensorTable.h"
#include "Analysis/ValueRanges.h"
#include "Transforms/Graph/Subgraph.h"
#include "Transforms/Utils/Graphs.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::weft {
#define GEN_PASS_DEF_SPLITPHASESPASS
#include "Conversion/GraphToNest/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

using graph::Nodes;

/// The realized integer scalars that some subscript or range depends on.
static DenseSet<Operation *> findComputedParameters(const Nodes &nodes) {
  SetVector<Value> slice;
  nodes.getGraph().walk([&](Operation *op) {
    if (auto read = dyn_cast<graph::AtOp>(op))
      slice.insert_range(read.getIndices());
    else if (auto store = dyn_cast<graph::StoreOp>(op))
      slice.insert_range(store.getIndices());
  });

  DenseSet<Operation *> parameters;
  for (auto update : nodes.getGraph().getOps<graph::UpdateOp>())
    for (const Dependency &edge : findDependencies(nodes, update))
      if (Operation *source = skipAliases(nodes, edge.node);
          edge.user == update && edge.kind == Dependency::Kind::Data &&
          isa<graph::RealizeOp>(source))
        parameters.insert(source);
  for (size_t next = 0; next < slice.size(); ++next) {
    if (std::optional<Counter> counter = Counter::match(slice[next]))
      slice.insert_range(std::array{counter->start, counter->end});
    auto result = dyn_cast<OpResult>(slice[next]);
    if (!result || !result.getType().isIntOrIndex())
      continue;
    slice.insert_range(result.getOwner()->getOperands());
    auto read = dyn_cast<graph::AtOp>(result.getOwner());
    if (!read)
      continue;
    Operation *source = skipAliases(nodes, nodes.lookup(read.getSourceAttr()));
    if (auto stage = dyn_cast<graph::StageOp>(source);
        stage && nodes.getUpdates(stage).empty())
      slice.insert(stage.getYield().getOperand(result.getResultNumber()));
    else if (isa<graph::RealizeOp>(source) &&
             isIntegerScalar(nodes.getTensorType(source)))
      parameters.insert(source);
  }
  return parameters;
}

static LogicalResult splitPhases(nest::PipelineOp pipeline,
                                 graph::GraphOp graph,
                                 schedule::ScheduleOp schedule,
                                 SymbolTable &symbols) {
  FailureOr<NodeGraph> dependencies = NodeGraph::create(graph);
  if (failed(dependencies))
    return failure();
  const Nodes &nodes = dependencies->getNodes();
  DenseSet<Operation *> parameters = findComputedParameters(nodes);
  if (parameters.empty())
    return success();

  DenseMap<Operation *, unsigned> phases;
  unsigned lastPhase = 0;
  for (Operation *node : dependencies->getOrder()) {
    unsigned phase = 0;
    for (const Dependency &edge : dependencies->getDependencies(node))
      phase = std::max(phase, phases.lookup(edge.node) +
                                  parameters.contains(edge.node));
    phases[node] = phase;
    lastPhase = std::max(lastPhase, phase);
  }

  // The values of the parameters that earlier phases left, by memref.
  DenseMap<Value, Value> values;
  OpBuilder builder(pipeline), graphBuilder(graph);
  for (unsigned phase : llvm::seq_inclusive(0U, lastPhase)) {
    SmallVector<Attribute> feeds, fetches;
    for (Operation &node : graph.getOps())
      if (Nodes::isTensor(&node))
        (isa<graph::RealizeOp>(node) && phases[&node] == phase ? fetches
                                                               : feeds)
            .push_back(Nodes::getRef(&node));
    std::string name = (graph.getSymName() + "/" + Twine(phase)).str();
    while (symbols.lookup(name))
      name += '_';
    FailureOr<Subgraph> part = extractSubgraph(
        graphBuilder, builder.getStringAttr(name), *dependencies, schedule,
        builder.getArrayAttr(feeds), builder.getArrayAttr(fetches));
    if (failed(part))
      return failure();
    symbols.insert(part->graph);

    auto copy = cast<nest::PipelineOp>(builder.clone(*pipeline));
    copy.setGraph(name);
    for (auto tensor : copy.getOps<nest::TensorOp>())
      if (Value value = values.lookup(tensor.getMemref()))
        tensor.getParameterMutable().assign(value);
    for (auto tensor : copy.getOps<nest::TensorOp>()) {
      Operation *node = nodes.lookup(tensor.getNodeAttr());
      if (!parameters.contains(node) || phases[node] != phase)
        continue;
      Value value =
          memref::LoadOp::create(builder, node->getLoc(), tensor.getMemref());
      values[tensor.getMemref()] = arith::IndexCastOp::create(
          builder, node->getLoc(), builder.getIndexType(), value);
    }
  }
  pipeline.erase();
  schedule.erase();
  symbols.erase(graph);
  return success();
}

namespace {
struct SplitPhasesPass final
    : weft::impl::SplitPhasesPassBase<SplitPhasesPass> {
  using Base::Base;

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    if (failed(forEachPipeline(getOperation(), [&](auto... parts) {
          return splitPhases(parts..., symbols);
        })))
      signalPassFailure();
  }
};
} // namespace
