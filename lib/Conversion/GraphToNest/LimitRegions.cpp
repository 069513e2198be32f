//===- LimitRegions.cpp - The region that no schedule leaves --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/GraphToNest/Passes.h"

#include "Analysis/ConstantNodes.h"
#include "Analysis/Products.h"
#include "PipelineRegions.h"
#include "Transforms/Utils/Graphs.h"

namespace mlir::weft {
#define GEN_PASS_DEF_LIMITREGIONSPASS
#include "Conversion/GraphToNest/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// Whether `box` is static, and not too large to compute in vain.
static bool isStatic(const Box &box) {
  constexpr double maxPoints = 1 << 30;
  double points = 1;
  for (Interval range : box.dims) {
    if (!range.isBounded() || !range.min.getConstant() ||
        !range.max.getConstant())
      return false;
    points *= double(range.max.getOffset()) - double(range.min.getOffset()) + 1;
  }
  return points >= 1 && points <= maxPoints && !holds(negate(box.condition));
}

/// Lets a stage of constants be computed even in a run that has no need of it,
/// unless that could fail. Its kernel then takes nothing from the run, and so
/// can run just once.
static void dropConditionsOfConstants(PipelineRegions &root) {
  const graph::Nodes &nodes = root.dependencies->getNodes();
  RootRegions &regions = root.regions;
  DenseSet<Operation *> safe = findConstantNodes(*root.dependencies);
  for (const RootRegions::TensorDemand &demand : regions.tensorDemands) {
    graph::AtOp read = demand.read;
    Box has = root.tensors->lookup(read.getSourceAttr().getAttr())
                  ->getBox(root.indices.getContext());
    if (safe.contains(graph::getDefinition(read)) &&
        !llvm::equal(has.dims, demand.box.dims,
                     [](Interval outer, Interval inner) {
                       return holds(contains(outer, inner));
                     }))
      safe.erase(graph::getDefinition(read));
  }
  for (const auto &[read, dims] : regions.checkedDimensions)
    if (!dims.empty())
      safe.erase(graph::getDefinition(read));

  DenseSet<Operation *> unconditional;
  for (Operation *node : root.dependencies->getOrder()) {
    if (!isa<graph::StageOp>(node))
      continue;
    SmallVector<Operation *> definitions = {node};
    llvm::append_range(definitions, nodes.getUpdates(node));
    auto hasSource = [&](graph::AtOp read) {
      Operation *source = nodes.lookup(read.getSourceAttr());
      return source == node || graph::Nodes::isTensor(source) ||
             unconditional.contains(source);
    };
    if (!llvm::all_of(definitions, [&](Operation *definition) {
          const auto *region = regions.regions.find(definition);
          return safe.contains(definition) && !graph::hasLoops(definition) &&
                 region != regions.regions.end() && isStatic(region->second) &&
                 llvm::all_of(graph::getReads(definition), hasSource);
        }))
      continue;
    unconditional.insert(node);
    for (Operation *definition : definitions)
      regions.regions[definition].condition =
          root.indices.getContext().getTrue();
  }
}

/// A stage that reads a tensor at its own coordinates has been checked to stay
/// within it, whatever its updates and its readers ask for.
static void limitCopies(PipelineRegions &root) {
  for (auto &[definition, region] : root.regions.regions) {
    auto update = dyn_cast<graph::UpdateOp>(definition);
    const graph::Nodes &nodes = root.dependencies->getNodes();
    auto stage = cast<graph::StageOp>(
        update ? nodes.lookup(update.getStageAttr()) : definition);
    auto read = stage.getYield().getOperand(0).getDefiningOp<graph::AtOp>();
    const TensorInfo *source =
        read ? root.tensors->lookup(read.getSourceAttr().getAttr()) : nullptr;
    if (!source || read.getFill() || nodes.getUpdates(stage).empty())
      continue;
    for (auto [range, variable] :
         llvm::zip(region.dims, stage.getBody()->getArguments()))
      if (std::optional<unsigned> dim = findDimension(read, variable))
        range = intersect(range,
                          source->getBox(root.indices.getContext()).dims[*dim]);
  }
}

static LogicalResult limitRegions(nest::PipelineOp pipeline,
                                  graph::GraphOp graph,
                                  schedule::ScheduleOp schedule) {
  PipelineRegions root;
  if (failed(root.compute(pipeline, graph, schedule)))
    return failure();
  // Only `bound` can make regions larger than weft-check-bounds saw them.
  if ((!root.regions.promises.empty() && failed(root.emitChecks(pipeline))) ||
      failed(root.checkParts(pipeline)))
    return failure();
  if (!root.tensors->hasParts())
    dropConditionsOfConstants(root);
  limitCopies(root);

  auto builder = OpBuilder::atBlockEnd(pipeline.getBody());
  for (auto &[definition, region] : llvm::reverse(root.regions.regions)) {
    BoxValues box = root.indices.emit(builder, definition->getLoc(), region);
    nest::LimitOp::create(builder, definition->getLoc(),
                          graph::Nodes::getRef(definition), box.lower,
                          box.upper, box.condition);
  }
  return root.indices.finish(pipeline);
}

namespace {
struct LimitRegionsPass final
    : weft::impl::LimitRegionsPassBase<LimitRegionsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(forEachPipeline(getOperation(), limitRegions)))
      signalPassFailure();
  }
};
} // namespace
