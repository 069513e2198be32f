//===- Graphs.h - Helpers for passes over graphs --------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_UTILS_GRAPHS_H
#define WEFT_TRANSFORMS_UTILS_GRAPHS_H

#include "Dialect/Graph/GraphOps.h"
#include "Dialect/Graph/Nodes.h"
#include "Dialect/Nest/NestOps.h"
#include "Dialect/Schedule/ScheduleOps.h"

namespace mlir::weft {

/// Visits each graph with its selected schedule, up to the first failure.
LogicalResult forEachScheduledGraph(
    ModuleOp module,
    function_ref<LogicalResult(graph::GraphOp, schedule::ScheduleOp)> visit);

/// Likewise for each `nest.pipeline`, with the graph that it stands for.
LogicalResult
forEachPipeline(ModuleOp module,
                function_ref<LogicalResult(nest::PipelineOp, graph::GraphOp,
                                           schedule::ScheduleOp)>
                    visit);

/// Computes `expr` with `arith` ops that wrap around, as a body's own do.
Value expandWrapping(OpBuilder &builder, Location loc, AffineExpr expr,
                     ValueRange dims, ValueRange symbols = {});

/// The values of `atoms`, within the body of a stage or an update.
SmallVector<Value> emitAtoms(ImplicitLocOpBuilder &builder,
                             const graph::Nodes &nodes,
                             ArrayRef<graph::ExtentAtomAttr> atoms);

inline Value emitExtent(ImplicitLocOpBuilder &builder,
                        const graph::Nodes &nodes, graph::ExtentAttr extent) {
  return expandWrapping(builder, builder.getLoc(), extent.getExpr(), {},
                        emitAtoms(builder, nodes, extent.getAtoms()));
}

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_UTILS_GRAPHS_H
