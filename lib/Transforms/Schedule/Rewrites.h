//===- Rewrites.h - Directives that rewrite an update ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_SCHEDULE_REWRITES_H
#define WEFT_LIB_TRANSFORMS_SCHEDULE_REWRITES_H

#include "Analysis/Products.h"
#include "Transforms/Schedule/DerivedStages.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::weft {

/// Finds what `match` makes of the update of each `OpT`, before any is applied.
/// Reports an update that it refuses, and a new name that is taken.
template <typename OpT, typename Found>
FailureOr<std::vector<std::pair<OpT, Found>>>
matchRewrites(const graph::Nodes &nodes, schedule::ScheduleOp schedule,
              function_ref<std::optional<Found>(OpT, graph::UpdateOp,
                                                StringRef &obstacle)>
                  match) {
  std::vector<std::pair<OpT, Found>> matches;
  DenseSet<Operation *> seen;
  for (OpT directive : schedule.getOps<OpT>()) {
    Location loc = directive.getLoc();
    FailureOr<Operation *> node = nodes.resolve(directive.getUpdate(), loc);
    if (failed(node))
      return failure();
    auto update = dyn_cast<graph::UpdateOp>(*node);
    StringRef name = directive->getName().stripDialect();
    std::string repeated = ("an earlier '" + name + "' names it").str();
    StringRef obstacle = update ? StringRef(repeated) : "it is no update";
    std::optional<Found> found;
    if (update && (graph::hasEffects(update) ||
                   graph::hasEffects(nodes.lookup(update.getStageAttr()))))
      obstacle = "it prints or asserts";
    else if (update && seen.insert(update).second)
      found = match(directive, update, obstacle);
    if (!found) {
      InFlightDiagnostic error = emitError(loc, "'")
                                 << name << "' cannot replace '"
                                 << directive.getUpdate() << "': " << obstacle;
      error.attachNote((*node)->getLoc()) << "it is declared here";
      return error;
    }
    for (const auto &suffix : found->getSuffixes())
      if (failed(verifyUnusedName(
              nodes,
              FlatSymbolRefAttr::get(StringAttr::get(
                  update.getContext(), update.getStage() + suffix)),
              directive)))
        return failure();
    matches.emplace_back(directive, std::move(*found));
  }
  return matches;
}

/// Computes `value` of another body again, from the variables in `mapping`.
inline Value recompute(OpBuilder &builder, Value value, IRMapping mapping) {
  for (Operation *op : getSlice(value))
    builder.clone(*op, mapping);
  return mapping.lookup(value);
}

/// Maps the pure variables of `update` to the coordinates of its stage.
inline IRMapping mapPureLoops(graph::UpdateOp update, ValueRange point) {
  IRMapping mapping;
  for (auto [loop, dim] : llvm::enumerate(update.getPureDimensions()))
    mapping.map(update.getBody()->getArgument(loop), point[dim]);
  return mapping;
}

/// Erases the ops of `body` whose results nothing needs. Reads stay, for their
/// bounds checks, unless they are among the ops that have `moved` elsewhere.
inline void eraseUnused(Block &body, const SetVector<Operation *> &moved = {}) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (op.use_empty() && (moved.contains(&op) || wouldOpBeTriviallyDead(&op)))
      op.erase();
}

/// Adds a stage before `update`, whose value `body` builds from its variables.
inline graph::StageOp addStage(graph::Nodes &nodes,
                               ImplicitLocOpBuilder &builder,
                               graph::UpdateOp update, StringRef suffix,
                               ArrayRef<Attribute> loops,
                               function_ref<Value(ValueRange)> body) {
  builder.setInsertionPoint(update);
  auto stage = graph::StageOp::create(
      builder, (update.getStage() + suffix).str(), builder.getArrayAttr(loops),
      update.getStore().getValues().front().getType());
  nodes.insert(stage);
  builder.setInsertionPointToEnd(stage.getBody());
  graph::YieldOp::create(builder, body(stage.getBody()->getArguments()));
  return stage;
}

inline Value readStage(ImplicitLocOpBuilder &builder, graph::StageOp stage,
                       ValueRange point) {
  return graph::AtOp::create(builder, stage.getYield().getOperandTypes(),
                             graph::Nodes::getRef(stage), point)
      .getResult(0);
}

/// The loops `d0`, `d1` and so on, for a stage that stands in for a source.
inline SmallVector<Attribute> getNumberedLoops(graph::AtOp read) {
  return llvm::map_to_vector(
      llvm::seq(read.getMap().getNumResults()), [&](unsigned dim) -> Attribute {
        return StringAttr::get(read.getContext(), "d" + Twine(dim));
      });
}

} // namespace mlir::weft

#endif // WEFT_LIB_TRANSFORMS_SCHEDULE_REWRITES_H
