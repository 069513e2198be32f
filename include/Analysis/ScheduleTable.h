//===- ScheduleTable.h - The schedules of each graph ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_SCHEDULETABLE_H
#define WEFT_ANALYSIS_SCHEDULETABLE_H

#include "Dialect/Graph/GraphOps.h"
#include "Dialect/Schedule/ScheduleOps.h"

namespace mlir::weft {

/// Finds the schedules of a module's graphs in constant time. Adding or
/// removing a schedule invalidates the answers for its graph.
class ScheduleTable {
public:
  explicit ScheduleTable(ModuleOp module);

  /// The schedules of `graph`, in declaration order.
  ArrayRef<schedule::ScheduleOp> getAll(graph::GraphOp graph) const;

  /// The one schedule that `weft-select-schedule` leaves. Reports an error if
  /// `graph` has none or several.
  FailureOr<schedule::ScheduleOp> getSelected(graph::GraphOp graph) const;

private:
  DenseMap<StringAttr, SmallVector<schedule::ScheduleOp, 1>> schedules;
};

} // namespace mlir::weft

#endif // WEFT_ANALYSIS_SCHEDULETABLE_H
