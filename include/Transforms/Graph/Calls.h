//===- Calls.h - Graphs that call graphs ----------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_GRAPH_CALLS_H
#define WEFT_TRANSFORMS_GRAPH_CALLS_H

#include "Dialect/Graph/GraphOps.h"

namespace mlir::weft {

/// Does the work of `weft-inline-calls`.
LogicalResult inlineCalls(ModuleOp module);

/// The names of the graphs that `graph` itself calls or iterates.
SmallVector<StringAttr> getCallees(graph::GraphOp graph);

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_GRAPH_CALLS_H
