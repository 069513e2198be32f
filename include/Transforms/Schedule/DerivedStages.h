//===- DerivedStages.h - Applying clone, cache and rfactor ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_SCHEDULE_DERIVEDSTAGES_H
#define WEFT_TRANSFORMS_SCHEDULE_DERIVEDSTAGES_H

#include "Dialect/Graph/Nodes.h"
#include "Dialect/Schedule/ScheduleOps.h"

namespace mlir::weft {

/// Replaces each `clone`, `cache` and `rfactor` by the stages that it names.
LogicalResult deriveStages(graph::GraphOp graph, schedule::ScheduleOp schedule);

/// Reports at `directive` if `name` cannot be given to a new node.
LogicalResult verifyUnusedName(const graph::Nodes &nodes,
                               FlatSymbolRefAttr name, Operation *directive);

/// Applies `directive` to `update`, except that it stays in its block. The
/// loops of the partial update are stated at the start of `partialBlock`.
LogicalResult applyRFactor(graph::Nodes &nodes, graph::UpdateOp update,
                           schedule::RFactorOp directive,
                           schedule::StageOp partialBlock);

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_SCHEDULE_DERIVEDSTAGES_H
