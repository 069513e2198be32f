//===- Graphs.cpp - Helpers for passes over graphs ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Utils/Graphs.h"

#include "Analysis/ScheduleTable.h"

using namespace mlir;
using namespace mlir::weft;

LogicalResult weft::forEachScheduledGraph(
    ModuleOp module,
    function_ref<LogicalResult(graph::GraphOp, schedule::ScheduleOp)> visit) {
  ScheduleTable schedules(module);
  for (graph::GraphOp graph :
       llvm::to_vector(module.getOps<graph::GraphOp>())) {
    FailureOr<schedule::ScheduleOp> schedule = schedules.getSelected(graph);
    if (failed(schedule) || failed(visit(graph, *schedule)))
      return failure();
  }
  return success();
}

LogicalResult weft::forEachPipeline(
    ModuleOp module,
    function_ref<LogicalResult(nest::PipelineOp, graph::GraphOp,
                               schedule::ScheduleOp)>
        visit) {
  llvm::MapVector<StringAttr, nest::PipelineOp> pipelines;
  WalkResult walk = module.walk([&](nest::PipelineOp pipeline) -> WalkResult {
    if (!pipelines.try_emplace(pipeline.getGraphAttr().getAttr(), pipeline)
             .second)
      return emitError(pipeline.getLoc(), "a graph can have only one pipeline");
    return WalkResult::advance();
  });
  if (walk.wasInterrupted())
    return failure();
  return forEachScheduledGraph(module, [&](graph::GraphOp graph,
                                           schedule::ScheduleOp schedule) {
    if (nest::PipelineOp pipeline = pipelines.lookup(graph.getSymNameAttr()))
      return visit(pipeline, graph, schedule);
    return LogicalResult(
        emitError(graph.getLoc(),
                  "this graph has no pipeline; run weft-emit-entries first"));
  });
}

Value weft::expandWrapping(OpBuilder &builder, Location loc, AffineExpr expr,
                           ValueRange dims, ValueRange symbols) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return arith::ConstantIndexOp::create(builder, loc, constant.getValue());
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return dims[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return symbols[symbol.getPosition()];

  auto binary = cast<AffineBinaryOpExpr>(expr);
  Value lhs = expandWrapping(builder, loc, binary.getLHS(), dims, symbols);
  Value rhs = expandWrapping(builder, loc, binary.getRHS(), dims, symbols);
  if (expr.getKind() == AffineExprKind::Add)
    return arith::AddIOp::create(builder, loc, lhs, rhs);
  if (expr.getKind() == AffineExprKind::Mul)
    return arith::MulIOp::create(builder, loc, lhs, rhs);
  if (expr.getKind() == AffineExprKind::CeilDiv)
    return arith::CeilDivSIOp::create(builder, loc, lhs, rhs);
  Value quotient = arith::FloorDivSIOp::create(builder, loc, lhs, rhs);
  if (expr.getKind() == AffineExprKind::FloorDiv)
    return quotient;
  // The unsigned minimum changes nothing, but shows the remainder's range.
  Value remainder = arith::SubIOp::create(
      builder, loc, lhs, arith::MulIOp::create(builder, loc, quotient, rhs));
  return arith::MinUIOp::create(
      builder, loc, remainder,
      expandWrapping(builder, loc, binary.getRHS() - 1, dims, symbols));
}

static Value emitAtom(ImplicitLocOpBuilder &builder, const graph::Nodes &nodes,
                      graph::ExtentAtomAttr atom) {
  if (!atom.getNode()) {
    Value extreme;
    for (Attribute operand : atom.getOperands()) {
      Value next = emitExtent(builder, nodes, cast<graph::ExtentAttr>(operand));
      if (!extreme)
        extreme = next;
      else if (atom.getIsMin())
        extreme = arith::MinSIOp::create(builder, extreme, next);
      else
        extreme = arith::MaxSIOp::create(builder, extreme, next);
    }
    return extreme;
  }
  if (std::optional<unsigned> dim = atom.getDimension())
    return graph::DimOp::create(builder, atom.getNode(), *dim);
  Operation *node = nodes.lookup(atom.getNode());
  Value value = graph::AtOp::create(builder, nodes.getResultTypes(node),
                                    atom.getNode(), ValueRange())
                    .getResult(0);
  Type type = nodes.getTensorType(node).getElementType();
  if (type.isUnsignedInteger() || type.isInteger(1))
    return arith::IndexCastUIOp::create(builder, builder.getIndexType(), value);
  return arith::IndexCastOp::create(builder, builder.getIndexType(), value);
}

SmallVector<Value> weft::emitAtoms(ImplicitLocOpBuilder &builder,
                                   const graph::Nodes &nodes,
                                   ArrayRef<graph::ExtentAtomAttr> atoms) {
  return llvm::map_to_vector(atoms, [&](graph::ExtentAtomAttr atom) {
    return emitAtom(builder, nodes, atom);
  });
}
