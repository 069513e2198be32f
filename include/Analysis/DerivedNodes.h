//===- DerivedNodes.h - What directives add to a graph ----------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_DERIVEDNODES_H
#define WEFT_ANALYSIS_DERIVEDNODES_H

#include "Dialect/Graph/GraphOps.h"
#include "Dialect/Schedule/ScheduleOps.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::weft {

struct DerivedNode {
  /// The stage or update whose block has the directive.
  FlatSymbolRefAttr owner;
  /// The node, perhaps a derived one, whose type it has.
  FlatSymbolRefAttr origin;
};

/// By name, the stages and updates that `cache`, `clone` and `rfactor` will add
/// to `graph`. The schedule need not be legal.
llvm::MapVector<Attribute, DerivedNode>
findDerivedNodes(graph::GraphOp graph, schedule::ScheduleOp schedule);

} // namespace mlir::weft

#endif // WEFT_ANALYSIS_DERIVEDNODES_H
