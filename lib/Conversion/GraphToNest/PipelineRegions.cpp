//===- PipelineRegions.cpp - Checks on the regions at root ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PipelineRegions.h"

using namespace mlir;
using namespace mlir::weft;

using graph::Nodes;

static LogicalResult checkPromise(OpBuilder &builder, IndexEmitter &indices,
                                  RootRegions::Promise promise) {
  schedule::BoundOp bound = promise.directive;
  StringAttr stage =
      bound->getParentOfType<schedule::StageOp>().getStageAttr().getAttr();
  Failure broken(Status::BrokenPromise, bound.getLoc());
  broken << "this 'bound' limits " << bound.getDimensionAttr() << " of "
         << stage << " to " << ArrayRef(promise.promised)
         << ", but it must cover " << ArrayRef(promise.needed);
  return broken.unless(builder, indices,
                       either(negate(promise.condition),
                              contains(promise.promised, promise.needed)));
}

static Expr staysInside(const Box &needs, ArrayRef<Interval> has,
                        ExprContext &context) {
  Expr fits = context.getTrue();
  for (auto [outer, inner] : llvm::zip(has, needs.dims))
    fits = both(fits, contains(outer, inner));
  return either(negate(needs.condition), assuming(needs.condition, fits));
}

static LogicalResult checkDemand(OpBuilder &builder, IndexEmitter &indices,
                                 const TensorTable &tensors,
                                 RootRegions::StageDemand demand) {
  ExprContext &context = indices.getContext();
  SmallVector<Interval> has;
  for (auto extent :
       graph::getShapeAttr(demand.stage).getAsRange<graph::ExtentAttr>()) {
    FailureOr<Expr> length = tensors.evaluate(extent, demand.stage.getLoc());
    if (failed(length))
      return failure();
    has.push_back({context.getConstant(0), *length - 1});
  }
  Failure outside(Status::OutOfBounds, demand.access->getLoc());
  outside << demand.stage.getSymNameAttr() << " is used out of bounds: "
          << Nodes::getName(graph::getDefinition(demand.access))
          << " needs the region " << demand.box.dims << ", but it has " << has;
  outside.attachNote(demand.stage.getLoc(),
                     "realize a smaller window, or read this tensor through a "
                     "'graph.pad'");
  return outside.unless(builder, indices,
                        staysInside(demand.box, has, context));
}

static LogicalResult checkDemand(OpBuilder &builder, IndexEmitter &indices,
                                 const TensorTable &tensors,
                                 RootRegions::TensorDemand demand,
                                 ArrayRef<RootRegions::Promise> promises) {
  StringAttr name = demand.read.getSourceAttr().getAttr();
  Box has = tensors.lookup(name)->getBox(indices.getContext());
  Failure outside(Status::OutOfBounds, demand.read.getLoc());
  outside << name << " is read out of bounds: "
          << Nodes::getName(graph::getDefinition(demand.read))
          << " needs the region " << demand.box.dims << ", but it has "
          << has.dims;
  // Without its promises, the graph has been judged already.
  if (!promises.empty())
    outside.attachNote(promises.front().directive->getLoc(),
                       "the schedule makes the region that large, by a 'bound' "
                       "such as this one");
  else
    outside.attachNote(
        tensors.getNodes().lookup(name)->getLoc(),
        "realize a smaller window, or read this tensor through a "
        "'graph.pad', which extends it if it is not empty");
  return outside.unless(
      builder, indices,
      staysInside(demand.box, has.dims, indices.getContext()));
}

LogicalResult PipelineRegions::emitChecks(nest::PipelineOp pipeline) {
  OpBuilder builder(pipeline);
  for (const RootRegions::Promise &promise : regions.promises)
    if (failed(checkNoOverflow(builder, indices, promise.directive->getLoc(),
                               {promise.promised.min, promise.promised.max},
                               "the ends of this 'bound'")))
      return failure();
  for (const auto &[node, exprs] : regions.coordinates)
    if (failed(checkNoOverflow(
            builder, indices, node->getLoc(), exprs.getArrayRef(),
            "the coordinates of '" + Nodes::getName(node).getValue() + "'")))
      return failure();
  for (const RootRegions::Promise &promise : regions.promises)
    if (failed(checkPromise(builder, indices, promise)))
      return failure();
  for (const RootRegions::StageDemand &demand : regions.stageDemands)
    if (failed(checkDemand(builder, indices, *tensors, demand)))
      return failure();
  for (const RootRegions::TensorDemand &demand : regions.tensorDemands)
    if (failed(
            checkDemand(builder, indices, *tensors, demand, regions.promises)))
      return failure();
  for (const auto &[read, dims] : regions.checkedDimensions)
    cast<graph::AtOp>(read).setChecked(
        dims.empty() ? std::nullopt : std::optional(ArrayRef(dims)));
  return success();
}

LogicalResult PipelineRegions::checkParts(nest::PipelineOp pipeline) {
  OpBuilder builder(pipeline);
  for (const auto &[node, box] : regions.uses) {
    ArrayRef<Interval> part = tensors->lookup(Nodes::getName(node))->part;
    if (part.empty())
      continue;
    Failure outside(Status::OutOfBounds, node->getLoc());
    outside << "the schedule reads " << box.dims << " of "
            << Nodes::getName(node) << ", but the windows have just " << part;
    if (failed(outside.unless(builder, indices,
                              staysInside(box, part, indices.getContext()))))
      return failure();
  }
  return success();
}

LogicalResult PipelineRegions::compute(nest::PipelineOp pipeline,
                                       graph::GraphOp graph,
                                       schedule::ScheduleOp schedule) {
  dependencies = NodeGraph::create(graph);
  if (!dependencies)
    return failure();
  tensors.emplace(dependencies->getNodes(), indices.getContext());
  if (failed(tensors->addBindings(pipeline, indices)))
    return failure();
  OpBuilder builder(pipeline);
  FailureOr<RootRegions> computed =
      RootRegions::compute(*dependencies, *tensors, schedule, [&](Expr expr) {
        return indices.read(indices.emit(builder, pipeline.getLoc(), expr));
      });
  if (failed(computed))
    return failure();
  regions = std::move(*computed);
  return success();
}
