//===- OrderRealizations.cpp - Listing the fused groups -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Schedule/Passes.h"

#include "Analysis/SchedulePlan.h"
#include "Transforms/Utils/Graphs.h"

namespace mlir::weft {
#define GEN_PASS_DEF_ORDERREALIZATIONSPASS
#include "Transforms/Schedule/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static LogicalResult orderRealizations(graph::GraphOp graph,
                                       schedule::ScheduleOp schedule) {
  auto plan = SchedulePlan::create(graph, schedule);
  if (failed(plan))
    return failure();
  for (auto stale : llvm::to_vector(schedule.getOps<schedule::OrderOp>()))
    stale.erase();
  auto builder = OpBuilder::atBlockEnd(schedule.getBody());
  schedule::OrderOp::create(builder, schedule.getLoc(),
                            (*plan)->getOrderAttr());
  return success();
}

namespace {
struct OrderRealizationsPass final
    : weft::impl::OrderRealizationsPassBase<OrderRealizationsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(forEachScheduledGraph(getOperation(), orderRealizations)))
      signalPassFailure();
  }
};
} // namespace
