//===- ExpandReductions.cpp - Writes out short reductions -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Schedule/Passes.h"

#include "Analysis/Windows.h"
#include "Rewrites.h"
#include "Transforms/Utils/Graphs.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::weft {
#define GEN_PASS_DEF_EXPANDREDUCTIONSPASS
#include "Transforms/Schedule/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// Moves the constant indices of `read` into its map, where analyses see them.
static void foldIndices(graph::AtOp read) {
  SmallVector<Value> indices;
  auto dims = llvm::map_to_vector(read.getIndices(), [&](Value index) {
    if (std::optional<int64_t> constant = getConstantIntValue(index))
      return getAffineConstantExpr(*constant, read.getContext());
    indices.push_back(index);
    return getAffineDimExpr(indices.size() - 1, read.getContext());
  });
  read.setMap(read.getMap().replaceDimsAndSymbols(dims, {}, indices.size(), 0));
  read.getIndicesMutable().assign(indices);
}

static void expand(graph::Nodes &nodes, const Window &window) {
  graph::UpdateOp update = window.update;
  auto stage = nodes.lookup<graph::StageOp>(update.getStageAttr());
  graph::YieldOp yield = stage.getYield();
  ImplicitLocOpBuilder builder(update.getLoc(), yield);
  SmallVector<int64_t> strides = computeStrides(window.widths);
  for (int64_t term : llvm::seq(int64_t(window.countTerms()))) {
    IRMapping mapping = mapPureLoops(update, stage.getBody()->getArguments());
    for (auto [variable, start, step] : llvm::zip_equal(
             update.getBody()->getArguments().take_back(strides.size()),
             window.starts, delinearize(term, strides)))
      mapping.map(variable,
                  arith::ConstantIndexOp::create(builder, start + step));
    for (Operation &op : update.getBody()->without_terminator()) {
      auto read = dyn_cast<graph::AtOp>(op);
      if (read && read.getSourceAttr() == update.getStageAttr())
        mapping.map(read->getResults(), yield->getOperands());
      else if (auto copy = dyn_cast<graph::AtOp>(builder.clone(op, mapping)))
        foldIndices(copy);
    }
    yield->setOperands(
        llvm::map_to_vector(update.getStore().getValues(), [&](Value value) {
          return mapping.lookup(value);
        }));
  }
  eraseUnused(*stage.getBody());
  nodes.erase(update);
}

static LogicalResult expandReductions(graph::GraphOp graph,
                                      schedule::ScheduleOp schedule) {
  if (schedule.getOps<schedule::ExpandOp>().empty())
    return success();
  graph::Nodes nodes(graph);
  ExprContext context;
  TensorTable tensors(nodes, context);
  tensors.addUnknowns();
  auto matches = matchRewrites<schedule::ExpandOp, Window>(
      nodes, schedule, [&](auto, graph::UpdateOp update, StringRef &obstacle) {
        std::optional<Window> window = Window::match(update, tensors, obstacle);
        if (!window || window->countOps() <= maxExpandedOps)
          return window;
        obstacle = "its iterations have over 50,000 ops";
        return std::optional<Window>();
      });
  if (failed(matches))
    return failure();
  for (const Window &window : llvm::make_second_range(*matches))
    expand(nodes, window);
  return success();
}

namespace {
struct ExpandReductionsPass final
    : weft::impl::ExpandReductionsPassBase<ExpandReductionsPass> {
  void runOnOperation() override {
    if (failed(forEachScheduledGraph(getOperation(), expandReductions)))
      signalPassFailure();
  }
};
} // namespace
