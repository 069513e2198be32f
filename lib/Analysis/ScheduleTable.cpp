//===- ScheduleTable.cpp - The schedules of each graph --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/ScheduleTable.h"

using namespace mlir;
using namespace mlir::weft;
using schedule::ScheduleOp;

ScheduleTable::ScheduleTable(ModuleOp module) {
  for (ScheduleOp schedule : module.getOps<ScheduleOp>())
    schedules[schedule.getGraphAttr().getAttr()].push_back(schedule);
}

ArrayRef<ScheduleOp> ScheduleTable::getAll(graph::GraphOp graph) const {
  auto it = schedules.find(graph.getSymNameAttr());
  if (it == schedules.end())
    return {};
  return it->second;
}

FailureOr<ScheduleOp> ScheduleTable::getSelected(graph::GraphOp graph) const {
  ArrayRef<ScheduleOp> all = getAll(graph);
  if (all.size() == 1)
    return all.front();
  return emitError(graph.getLoc())
         << "the graph '" << graph.getUserName() << "' has " << all.size()
         << " schedules; run 'weft-select-schedule' first";
}
