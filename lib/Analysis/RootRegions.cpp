//===- RootRegions.cpp - Regions with every stage at root -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/RootRegions.h"

#include "Analysis/LoopScopes.h"

using namespace mlir;
using namespace mlir::weft;

FailureOr<Box> weft::getIterationSpace(graph::DefinitionOpInterface definition,
                                       const Box &region,
                                       const TensorTable &tensors) {
  auto update = dyn_cast<graph::UpdateOp>(*definition);
  if (!update)
    return region;
  Box space = {{}, region.condition};
  for (unsigned dim : update.getPureDimensions())
    space.dims.push_back(region.dims[dim]);
  for (auto [lower, upper] :
       llvm::zip(update.getLowerBounds(), update.getUpperBounds())) {
    FailureOr<Interval> range = tensors.evaluate(lower, upper, update.getLoc());
    if (failed(range))
      return failure();
    space.dims.push_back(*range);
    space.condition = both(space.condition, range->max - range->min);
  }
  return space;
}

/// The range of a 32-bit value bounds nothing that could be stored.
static bool isUsablyBounded(const IntegerRange &subscript) {
  constexpr int64_t maxSpan = (int64_t(1) << 31) - 2;
  return subscript.isBounded() && !holds(subscript.getExtent() - maxSpan);
}

namespace {
class RootRegionsBuilder {
public:
  RootRegionsBuilder(const TensorTable &tensors, schedule::ScheduleOp schedule,
                     function_ref<Expr(Expr)> abbreviate);

  /// `getWindow` gives nothing for a realize that is left out.
  LogicalResult run(const NodeGraph &graph,
                    function_ref<std::optional<Box>(Operation *)> getWindow);

  RootRegions result;
  bool findsUses = false;

private:
  LogicalResult visit(graph::StageOp stage);
  LogicalResult visit(graph::DefinitionOpInterface definition);
  LogicalResult accessStage(Operation *access, graph::StageOp stage,
                            ArrayRef<IntegerRange> subscripts, Box &box);
  void readTensor(graph::AtOp read, ArrayRef<IntegerRange> subscripts,
                  Box &box);
  template <typename Map>
  void widen(Map &boxes, Operation *node, const Box &box);
  void use(Operation *tensor, const Box &box);

  const TensorTable &tensors;
  const graph::Nodes &nodes;
  ValueRanges values;
  function_ref<Expr(Expr)> abbreviate;
  DenseMap<StringAttr, SmallVector<schedule::BoundOp>> bounds;
  /// For each stage, what the definitions visited so far need of it.
  DenseMap<Operation *, Box> required;
};
} // namespace

RootRegionsBuilder::RootRegionsBuilder(const TensorTable &tensors,
                                       schedule::ScheduleOp schedule,
                                       function_ref<Expr(Expr)> abbreviate)
    : tensors(tensors), nodes(tensors.getNodes()), values(tensors),
      abbreviate(abbreviate) {
  if (schedule)
    for (auto block : schedule.getOps<schedule::StageOp>())
      llvm::append_range(bounds[block.getStageAttr().getAttr()],
                         block.getOps<schedule::BoundOp>());
}

template <typename Map>
void RootRegionsBuilder::widen(Map &boxes, Operation *node, const Box &box) {
  auto [entry, isFirst] = boxes.try_emplace(node, box);
  if (!isFirst)
    entry->second = hull(entry->second, box);

  auto shorten = [&](Expr &expr) {
    if (expr.getSize() <= maxInvariantSize)
      return;
    result.coordinates[node].insert(expr);
    expr = abbreviate(expr);
  };
  shorten(entry->second.condition);
  for (Interval &range : entry->second.dims) {
    shorten(range.min);
    shorten(range.max);
  }
}

void RootRegionsBuilder::use(Operation *tensor, const Box &box) {
  Box inside = intersect(box, tensors.lookup(graph::Nodes::getName(tensor))
                                  ->getBox(tensors.getContext()));
  inside.condition = inside.getNonEmptyCondition();
  widen(result.uses, skipAliases(nodes, tensor), inside);
}

/// Widens `box`, which may have no dimensions yet, to hold `ranges`.
static void include(Box &box, ArrayRef<Interval> ranges) {
  if (box.dims.empty())
    box.dims.assign(ranges.begin(), ranges.end());
  for (auto [dim, range] : llvm::zip_equal(box.dims, ranges))
    dim = hull(dim, range);
}

LogicalResult RootRegionsBuilder::accessStage(Operation *access,
                                              graph::StageOp stage,
                                              ArrayRef<IntegerRange> subscripts,
                                              Box &box) {
  for (auto [dim, subscript] : llvm::enumerate(subscripts)) {
    if (!isUsablyBounded(subscript)) {
      InFlightDiagnostic error = emitError(access->getLoc(), "subscript ")
                                 << dim << " of '" << stage.getSymName()
                                 << "' cannot be bounded";
      error.attachNote(stage.getLoc())
          << "a stage is computed over every point that might be read; clamp "
             "the subscript with arith.maxsi and arith.minsi";
      return error;
    }
    result.coordinates[stage].insert(subscript.min);
    result.coordinates[stage].insert(subscript.max);
  }
  include(box, llvm::to_vector_of<Interval>(subscripts));
  return success();
}

/// Whether `subscript` lies either inside `has` or wholly outside, as one does
/// that is clamped to leave room for its neighbours.
static bool isAllOrNothing(Interval subscript, Interval has) {
  Expr fits = contains(has, subscript);
  return holds(assuming(subscript.max - has.min, fits)) ||
         holds(assuming(has.max - subscript.min, fits));
}

void RootRegionsBuilder::readTensor(graph::AtOp read,
                                    ArrayRef<IntegerRange> subscripts,
                                    Box &box) {
  Box has = tensors.lookup(read.getSourceAttr().getAttr())
                ->getBox(tensors.getContext());
  Operation *tensor = nodes.lookup(read.getSourceAttr());
  SmallVector<int32_t> &checked = result.checkedDimensions[read];
  auto update = dyn_cast<graph::UpdateOp>(read->getParentOp());
  bool isConditional = isa<scf::WhileOp>(read->getParentOp()) ||
                       (update && update.getStore().getCondition());
  SmallVector<Interval> needs;
  for (auto [dim, subscript] : llvm::enumerate(subscripts)) {
    if (subscript.isBounded()) {
      result.coordinates[tensor].insert(subscript.min);
      result.coordinates[tensor].insert(subscript.max);
    }
    bool asksForCheck = llvm::is_contained(
        read.getChecked().value_or(ArrayRef<int32_t>()), int32_t(dim));
    // A subscript that is clamped to the tensor needs it only not to be empty.
    Interval reach =
        hull(has.dims[dim], {has.dims[dim].max, has.dims[dim].min});
    if (subscript.dependsOnData && subscript.isBounded() && !asksForCheck &&
        !isConditional) {
      if (holds(contains(reach, subscript))) {
        needs.push_back({has.dims[dim].min, reach.max});
        continue;
      }
      if (isAllOrNothing(subscript, has.dims[dim])) {
        needs.push_back(subscript);
        continue;
      }
    }
    bool isChecked =
        !subscript.isBounded() || ((subscript.dependsOnData || asksForCheck) &&
                                   !holds(contains(has.dims[dim], subscript)));
    if (isChecked)
      checked.push_back(dim);
    needs.push_back(isChecked ? has.dims[dim] : Interval(subscript));
  }
  if (read.getFill())
    checked.clear();
  else
    include(box, needs);
}

LogicalResult
RootRegionsBuilder::visit(graph::DefinitionOpInterface definition) {
  auto update = dyn_cast<graph::UpdateOp>(*definition);
  Operation *own =
      update ? nodes.lookup(update.getStageAttr()) : definition.getOperation();
  result.regions[definition] = required.at(own);
  FailureOr<Box> space =
      getIterationSpace(definition, required.at(own), tensors);
  if (failed(space))
    return failure();
  for (auto [variable, range] :
       llvm::zip(definition.getBody()->getArguments(), space->dims)) {
    values.bind(variable, tensors.getContext().createSymbol(variable, range));
    result.coordinates[definition].insert(range.min);
    result.coordinates[definition].insert(range.max);
  }

  // For each node, its first access and what all of them touch at one point.
  llvm::MapVector<Operation *, std::pair<Operation *, Box>> footprints;
  // Unlike a tensor's footprint, these have also what is checked or filled.
  RootRegions::Uses uses;
  auto access = [&](auto op, Operation *node) {
    Box &box = footprints.try_emplace(node, op, Box{{}, space->condition})
                   .first->second.second;
    SmallVector<IntegerRange> subscripts =
        values.getSubscripts(op.getMap(), op.getIndices());
    if (auto stage = dyn_cast<graph::StageOp>(node))
      return accessStage(op, stage, subscripts, box);
    readTensor(cast<graph::AtOp>(*op), subscripts, box);
    if (findsUses && !subscripts.empty())
      include(uses.try_emplace(node, Box{{}, space->condition}).first->second,
              llvm::to_vector_of<Interval>(subscripts));
    return success();
  };
  for (graph::AtOp read : graph::getReads(definition))
    if (failed(access(read, nodes.lookup(read.getSourceAttr()))))
      return failure();
  if (update && failed(access(update.getStore(), own)))
    return failure();

  auto getVariableRange = [](Expr symbol) {
    bool isVariable = isa_and_present<BlockArgument>(symbol.getValue());
    return isVariable ? std::optional(symbol.getBounds()) : std::nullopt;
  };
  for (auto &[tensor, box] : uses)
    use(tensor, getRange(box, getVariableRange, /*splitsSelects=*/true));
  for (auto &[node, footprint] : footprints) {
    auto stage = dyn_cast<graph::StageOp>(node);
    Box box = getRange(footprint.second, getVariableRange, findsUses && stage);
    if (stage) {
      widen(required, stage, box);
      if (graph::getShapeAttr(stage))
        result.stageDemands.push_back({footprint.first, stage, box});
    } else if (!box.dims.empty()) {
      result.tensorDemands.push_back({cast<graph::AtOp>(footprint.first), box});
    }
  }
  return success();
}

LogicalResult RootRegionsBuilder::visit(graph::StageOp stage) {
  if (!required.contains(stage))
    return success();

  SmallVector<std::pair<size_t, size_t>> promises;
  for (schedule::BoundOp bound : bounds.lookup(stage.getSymNameAttr())) {
    ArrayRef<Attribute> names = stage.getLoopNames().getValue();
    size_t dim = llvm::find(names, bound.getDimensionAttr()) - names.begin();
    if (dim == names.size())
      return emitError(bound.getLoc(), "'")
             << stage.getSymName() << "' has no dimension '"
             << bound.getDimension() << "'";
    FailureOr<Interval> range =
        tensors.evaluate(bound.getLower(), bound.getUpper(), bound.getLoc());
    if (failed(range))
      return failure();
    Box &box = required[stage];
    box.dims[dim] = hull(box.dims[dim], *range);
    promises.emplace_back(result.promises.size(), dim);
    result.promises.push_back({bound, *range, {}, box.condition});
  }

  // Each update adds what it touches to what the earlier ones must compute.
  for (graph::UpdateOp update : llvm::reverse(nodes.getUpdates(stage)))
    if (failed(visit(cast<graph::DefinitionOpInterface>(*update))))
      return failure();

  // Once the promise is checked, the two ranges are the same.
  for (auto [position, dim] : promises) {
    RootRegions::Promise &promise = result.promises[position];
    promise.needed = std::exchange(required[stage].dims[dim], promise.promised);
    for (graph::UpdateOp update : nodes.getUpdates(stage))
      result.regions[update].dims[dim] = promise.promised;
  }
  return visit(cast<graph::DefinitionOpInterface>(*stage));
}

LogicalResult RootRegionsBuilder::run(
    const NodeGraph &graph,
    function_ref<std::optional<Box>(Operation *)> getWindow) {
  values.followsSelects = findsUses;
  for (Operation *node : llvm::reverse(graph.getOrder())) {
    if (auto stage = dyn_cast<graph::StageOp>(node);
        stage && failed(visit(stage)))
      return failure();
    auto realize = dyn_cast<graph::RealizeOp>(node);
    if (std::optional<Box> window = realize ? getWindow(node) : std::nullopt)
      widen(required, nodes.lookup(realize.getStageAttr()), *window);
  }
  return success();
}

FailureOr<RootRegions>
RootRegions::compute(const NodeGraph &graph, const TensorTable &tensors,
                     schedule::ScheduleOp schedule,
                     function_ref<Expr(Expr)> abbreviate) {
  RootRegionsBuilder builder(tensors, schedule, abbreviate);
  builder.findsUses = tensors.hasParts();
  if (failed(builder.run(graph, [&](Operation *realize) {
        return std::optional(tensors.lookup(graph::Nodes::getName(realize))
                                 ->getWindow(tensors.getContext()));
      })))
    return failure();
  return std::move(builder.result);
}

FailureOr<RootRegions::Uses>
RootRegions::findUses(const NodeGraph &graph, const TensorTable &tensors,
                      schedule::ScheduleOp schedule,
                      function_ref<Expr(Expr)> abbreviate,
                      const DenseSet<Operation *> &realizes, Uses asked) {
  RootRegionsBuilder builder(tensors, schedule, abbreviate);
  builder.findsUses = true;
  Uses &uses = builder.result.uses;
  uses = std::move(asked);
  auto getWindow = [&](Operation *realize) -> std::optional<Box> {
    if (!realizes.contains(realize) || !uses.contains(realize))
      return std::nullopt;
    Box &box = uses[realize];
    ExprContext &context = tensors.getContext();
    for (auto [range, extent] : llvm::zip_equal(
             box.dims, cast<graph::RealizeOp>(realize).getType().getShape()))
      if (isNeverCut(extent))
        range = {context.getConstant(0), context.getConstant(extent - 1)};
    return box;
  };
  if (failed(builder.run(graph, getWindow)))
    return failure();
  return std::move(uses);
}
