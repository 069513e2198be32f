//===- SelectSchedule.cpp - One schedule for each graph -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/ScheduleTable.h"
#include "Dialect/Graph/Nodes.h"
#include "Support/Suggestions.h"
#include "Transforms/Graph/Passes.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::weft {
#define GEN_PASS_DEF_SELECTSCHEDULEPASS
#include "Transforms/Graph/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::schedule;
using graph::GraphOp;

/// Checks that each schedule is for a graph, and that no graph has two with the
/// same name.
static LogicalResult verifySchedules(ModuleOp module) {
  SetVector<StringRef> graphs;
  for (GraphOp graph : module.getOps<GraphOp>())
    graphs.insert(graph.getSymName());

  DenseMap<std::pair<StringRef, StringRef>, ScheduleOp> seen;
  for (ScheduleOp schedule : module.getOps<ScheduleOp>()) {
    StringRef graph = schedule.getGraph();
    if (!graphs.contains(graph)) {
      InFlightDiagnostic error = emitError(schedule.getLoc());
      error << "no graph named '" << graph << "'";
      suggestNames(error, graph, graphs.getArrayRef(), "graphs");
      return error;
    }
    auto [first, isNew] =
        seen.try_emplace({graph, schedule.getName()}, schedule);
    if (!isNew) {
      InFlightDiagnostic error = emitError(schedule.getLoc());
      error << "the graph '" << graph << "' has two schedules named '"
            << schedule.getName() << "'";
      error.attachNote(first->second.getLoc()) << "the first is here";
      return error;
    }
  }
  return success();
}

static LogicalResult verifyExists(ModuleOp module, StringRef name) {
  SetVector<StringRef> names;
  for (ScheduleOp schedule : module.getOps<ScheduleOp>())
    names.insert(schedule.getName());
  names.insert(ScheduleOp::noneName);
  names.insert(ScheduleOp::autoName);
  if (name.empty() || names.contains(name))
    return success();
  InFlightDiagnostic error = emitError(UnknownLoc::get(module.getContext()));
  error << "no schedule named '" << name << "'";
  suggestNames(error, name, names.getArrayRef(), "schedules");
  return error;
}

/// Writes the schedule `none`, or `auto`.
static ScheduleOp generateSchedule(GraphOp graph, StringRef name) {
  OpBuilder builder(graph.getContext());
  builder.setInsertionPointAfter(graph);
  auto schedule = ScheduleOp::create(builder, graph.getLoc(), name,
                                     graph.getSymName(), /*generated=*/true);
  Block &body = schedule.getBodyRegion().emplaceBlock();
  if (name == ScheduleOp::autoName) {
    builder.setInsertionPointToEnd(&body);
    AutoOp::create(builder, graph.getLoc());
    return schedule;
  }
  for (Operation &node : graph.getOps()) {
    if (!graph::Nodes::isStage(&node))
      continue;
    builder.setInsertionPointToEnd(&body);
    auto block =
        StageOp::create(builder, node.getLoc(), graph::Nodes::getRef(&node));
    builder.setInsertionPointToEnd(block.getBody());
    ComputeRootOp::create(builder, node.getLoc());
  }
  return schedule;
}

static ScheduleOp selectSchedule(GraphOp graph, ArrayRef<ScheduleOp> schedules,
                                 StringRef name) {
  if (name == ScheduleOp::noneName || name == ScheduleOp::autoName)
    return generateSchedule(graph, name);
  for (ScheduleOp schedule : schedules)
    if (schedule.getName() == name)
      return schedule;
  return schedules.empty() ? generateSchedule(graph, ScheduleOp::autoName)
                           : schedules.front();
}

namespace {
struct SelectSchedulePass final
    : weft::impl::SelectSchedulePassBase<SelectSchedulePass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(verifySchedules(module)) ||
        failed(verifyExists(module, scheduleName)))
      return signalPassFailure();

    ScheduleTable table(module);
    for (GraphOp graph : module.getOps<GraphOp>()) {
      ScheduleOp selected =
          selectSchedule(graph, table.getAll(graph), scheduleName);
      for (ScheduleOp schedule : table.getAll(graph))
        if (schedule != selected)
          schedule.erase();
    }
  }
};
} // namespace
