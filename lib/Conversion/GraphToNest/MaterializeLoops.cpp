//===- MaterializeLoops.cpp - Building the loop nest ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/GraphToNest/Passes.h"

#include "Analysis/Rings.h"
#include "Analysis/RootRegions.h"
#include "BodyEmitter.h"
#include "BoxLoops.h"
#include "LoopRanges.h"
#include "TensorBinder.h"
#include "Transforms/Utils/Graphs.h"
#include "Transforms/Utils/WideLoops.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::weft {
#define GEN_PASS_DEF_MATERIALIZELOOPSPASS
#include "Conversion/GraphToNest/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

using graph::Nodes;

namespace {
/// A definition whose loops are being built.
struct OpenNest {
  /// The range of each variable here, and with the stage at root.
  Box space, limits;
  LoopRanges ranges;
  /// What must hold for its body to run, and is not yet tested.
  Expr guard;
};

class Materializer {
public:
  Materializer(const SchedulePlan &plan, nest::PipelineOp pipeline)
      : plan(plan), pipeline(pipeline),
        tensors(plan.getNodes(), indices.getContext()),
        bodies(tensors, indices, buffers) {}

  LogicalResult run();

private:
  LogicalResult emitLevel(OpBuilder &builder, const Level *level);
  void emitStorage(OpBuilder &builder, const StagePlan &stage);
  void emitRealize(OpBuilder &builder, graph::RealizeOp realize);
  bool isInPlace(const DefinitionPlan &definition) const;
  LogicalResult emitGroup(OpBuilder builder, const FusedGroup &group);
  LogicalResult openNest(OpBuilder &builder, const DefinitionPlan &definition);
  LogicalResult emitMembers(OpBuilder builder,
                            ArrayRef<DefinitionPlan *> members,
                            unsigned position);
  LogicalResult emitNamedLoop(OpBuilder builder, const Level &level);
  void emitPrefetches(OpBuilder &builder, const Level &level);
  LogicalResult emitSpecializations(OpBuilder builder,
                                    const DefinitionPlan &definition);
  LogicalResult emitOwnLoops(OpBuilder builder,
                             const DefinitionPlan &definition,
                             const LoopPlan &loops);
  Expr emitLoop(OpBuilder &builder, const DefinitionPlan &definition,
                const LoopPlan &loops, unsigned position, Interval range);
  void emitGuard(OpBuilder &builder, Location loc, Expr &guard);

  OpenNest &getNest(const DefinitionPlan *definition) {
    return *nests.find(definition)->second;
  }
  Box getLimit(const DefinitionPlan &definition) {
    nest::LimitOp limit = limits.at(Nodes::getName(definition.op));
    return indices.readBox(limit.getLower(), limit.getUpper(),
                           limit.getCondition());
  }

  const SchedulePlan &plan;
  nest::PipelineOp pipeline;
  IndexEmitter indices;
  TensorTable tensors;
  DenseMap<StringAttr, Value> buffers;
  BodyEmitter bodies;

  DenseMap<StringAttr, nest::LimitOp> limits;
  DenseMap<const Level *, SmallVector<const StagePlan *>> stagesStoredAt;
  DenseMap<const Level *, SmallVector<SchedulePlan::Step>> stepsAt;
  DenseMap<const DefinitionPlan *, std::unique_ptr<OpenNest>> nests;
};
} // namespace

//===----------------------------------------------------------------------===//
// Storage
//===----------------------------------------------------------------------===//

void Materializer::emitStorage(OpBuilder &builder, const StagePlan &stage) {
  Box limit = getLimit(*stage.definitions.front());

  // A stage that covers just its window is computed in the tensor itself.
  Value tensor;
  SmallVector<Expr> origin;
  for (graph::RealizeOp realize : llvm::reverse(stage.realizes)) {
    const TensorInfo &info = *tensors.lookup(realize.getSymNameAttr());
    Box window = info.getWindow(indices.getContext());
    Expr fits = window.condition;
    for (auto [outer, inner] : llvm::zip(window.dims, limit.dims))
      fits = both(fits, contains(outer, inner));
    if (stage.storageDirective || !holds(assuming(limit.condition, fits)))
      continue;
    tensor = info.memref;
    origin = llvm::map_to_vector(info.part, std::mem_fn(&Interval::min));
  }

  graph::StageOp op = stage.op;
  Location loc =
      stage.storageDirective ? stage.storageDirective->getLoc() : op.getLoc();
  auto ifAny = [&](ArrayRef<int64_t> entries) {
    return entries.empty() ? nullptr : builder.getDenseI64ArrayAttr(entries);
  };
  auto type = nest::BufferType::get(builder.getContext(), op.getRank(),
                                    plan.getNodes().getResultTypes(op));
  BoxValues box = indices.emit(builder, loc, limit);
  buffers[op.getSymNameAttr()] = nest::StorageOp::create(
      builder, loc, type, op.getSymName(), box.lower, box.upper, box.condition,
      tensor, indices.emit(builder, loc, origin), op.getLoopNames(),
      ifAny(stage.order), ifAny(stage.alignments), ifAny(stage.folds),
      ifAny(stage.splits),
      stage.memory ? nest::MemoryAttr::get(builder.getContext(), *stage.memory)
                   : nullptr,
      stage.store.level->depth - stage.hoist.level->depth);
}

void Materializer::emitRealize(OpBuilder &builder, graph::RealizeOp realize) {
  const TensorInfo &tensor = *tensors.lookup(realize.getSymNameAttr());
  auto storage = buffers.at(realize.getStageAttr().getAttr())
                     .getDefiningOp<nest::StorageOp>();
  if (storage.getTensor() == tensor.memref)
    return;
  Location loc = realize.getLoc();
  const StagePlan *stage =
      plan.lookup(plan.getNodes().lookup(realize.getStageAttr()))->stage;
  bool isOnGpu = llvm::any_of(
      stage->definitions.back()->loops.getLoops(),
      [](const auto &loop) { return loop.kind == nest::LoopKind::Blocks; });
  (isOnGpu ? emitGridOver : emitLoopsOver)(
      builder, indices, loc, tensor.getWindow(indices.getContext()).dims,
      [&](OpBuilder &body, ValueRange point) {
        auto load = nest::LoadOp::create(
            body, loc, storage.getType().getValueTypes(), storage, point);
        memref::StoreOp::create(
            body, loc, load.getResult(0), tensor.memref,
            emitPosition(body, indices, loc, tensor, point));
      });
}

void Materializer::emitPrefetches(OpBuilder &builder, const Level &level) {
  for (DefinitionPlan *member : level.members) {
    for (auto [directive, loop] : member->prefetches) {
      if (loop != level.position)
        continue;
      StringAttr name = directive.getSourceAttr().getAttr();
      const TensorInfo *tensor = tensors.lookup(name);
      BoxValues box = indices.emit(
          builder, directive.getLoc(),
          tensor ? tensor->getStoredBox(indices.getContext())
                 : getLimit(*plan.lookup(plan.getNodes().lookup(name))));
      nest::PrefetchOp::create(builder, directive.getLoc(),
                               tensor ? tensor->memref : buffers.at(name),
                               box.lower, box.upper, directive.getDistance());
    }
  }
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

/// Moves `builder` into a branch on `guard`, which is then settled.
void Materializer::emitGuard(OpBuilder &builder, Location loc, Expr &guard) {
  if (holds(guard))
    return;
  auto branch = scf::IfOp::create(builder, loc,
                                  indices.emitCondition(builder, loc, guard));
  builder.setInsertionPoint(branch.thenYield());
  guard = indices.getContext().getTrue();
}

/// Moves `builder` into a new loop, and returns its variable.
Expr Materializer::emitLoop(OpBuilder &builder,
                            const DefinitionPlan &definition,
                            const LoopPlan &loops, unsigned position,
                            Interval range) {
  const LoopPlan::Loop &loop = loops.getLoops()[position];
  Location loc = loop.origin->getLoc();
  SmallVector<Value> ends =
      indices.emit(builder, loc, {range.min, range.max + 1});
  auto op = nest::ForOp::create(builder, loc, loop.kind, ends[0], ends[1],
                                definition.getName(), loops.getName(loop));
  // Once regions are inferred, the ends may be too large to prove it.
  if (isWide(op) || loop.kind == nest::LoopKind::Cores)
    op.setMaxExtent(getConstantUpperBound(range.getExtent()));
  op.setRoundUp(llvm::any_of(loops.getSteps(), [&](LoopPlan::Step step) {
    return step.inner == loop.variable && step.tail == schedule::Tail::RoundUp;
  }));
  builder.setInsertionPointToEnd(op.getBody());
  return indices.read(op.getVariable());
}

/// Emits the loops in which nothing else lies, and the body.
LogicalResult Materializer::emitOwnLoops(OpBuilder builder,
                                         const DefinitionPlan &definition,
                                         const LoopPlan &loops) {
  OpenNest &nest = getNest(&definition);
  Location loc = definition.op->getLoc();
  LoopRanges ranges(loops, nest.space);
  for (Expr variable : nest.ranges.getVariables())
    ranges.enter(variable);
  bool isExtern = graph::getExtern(definition.op) != nullptr;
  size_t numLoops = loops.getLoops().size();
  for (size_t position = ranges.getVariables().size();
       position < numLoops - (isExtern ? loops.countBoxLoops() : 0);
       ++position) {
    Expr guard = ranges.enter(
        emitLoop(builder, definition, loops, position, ranges.getNextRange()));
    emitGuard(builder, loc, guard);
  }

  if (isExtern) {
    Box box =
        intersect(ranges.getRemainingBox(indices.getContext()), nest.space);
    Expr guard = box.getNonEmptyCondition();
    emitGuard(builder, loc, guard);
    return bodies.emitExtern(builder, definition, box.dims);
  }

  SmallVector<Value> coordinates;
  for (auto [value, range] :
       llvm::zip(ranges.getCoordinates(), nest.space.dims))
    coordinates.push_back(nest::AssumeOp::create(
        builder, loc, builder.getIndexType(),
        indices.emit(builder, loc, {value, range.min, range.max + 1})));
  bodies.emit(builder, definition, loops, coordinates, nest.limits);
  return success();
}

static Expr compare(Expr lhs, schedule::Comparison comparison, Expr rhs) {
  switch (comparison) {
  case schedule::Comparison::Equal:
    return both(lhs - rhs, rhs - lhs);
  case schedule::Comparison::NotEqual:
    return either(lhs - rhs - 1, rhs - lhs - 1);
  case schedule::Comparison::Less:
    return rhs - lhs - 1;
  case schedule::Comparison::LessEqual:
    return rhs - lhs;
  case schedule::Comparison::Greater:
    return lhs - rhs - 1;
  case schedule::Comparison::GreaterEqual:
    return lhs - rhs;
  }
  llvm_unreachable("unknown comparison");
}

LogicalResult
Materializer::emitSpecializations(OpBuilder builder,
                                  const DefinitionPlan &definition) {
  for (const auto &[constDirective, loops] : definition.specializations) {
    schedule::SpecializeOp directive = constDirective;
    Location loc = directive.getLoc();
    Expr applies = indices.getContext().getTrue();
    for (auto test :
         directive.getConditions().getAsRange<schedule::ConditionAttr>()) {
      FailureOr<Interval> sides =
          tensors.evaluate(test.getLhs(), test.getRhs(), loc);
      if (failed(sides))
        return failure();
      applies = both(applies,
                     compare(sides->min, test.getComparison(), sides->max + 1));
    }
    auto branch = scf::IfOp::create(
        builder, loc, indices.emitCondition(builder, loc, applies),
        /*withElseRegion=*/true);
    if (failed(emitOwnLoops(OpBuilder(branch.thenYield()), definition, loops)))
      return failure();
    builder.setInsertionPoint(branch.elseYield());
  }
  return emitOwnLoops(builder, definition, definition.loops);
}

/// Emits a loop that definitions share, or in which others are placed.
LogicalResult Materializer::emitNamedLoop(OpBuilder builder,
                                          const Level &level) {
  DefinitionPlan *leader = level.members.front();
  bool isShared = level.members.size() > 1;
  if (!isShared)
    emitGuard(builder, leader->op->getLoc(), getNest(leader).guard);

  // Each member's range, moved by its alignment, and the range of them all.
  DenseMap<DefinitionPlan *, std::pair<Interval, Expr>> shifted;
  std::optional<Box> span;
  for (DefinitionPlan *member : level.members) {
    Interval range = getNest(member).ranges.getNextRange();
    Expr shift = indices.getConstant(0);
    if (member != leader) {
      auto [other, otherShift] = shifted.at(member->fusedWith);
      schedule::Alignment alignment = member->computeWith.getAlignment();
      shift = alignment == schedule::Alignment::Start ? other.min - range.min
              : alignment == schedule::Alignment::End ? other.max - range.max
                                                      : otherShift;
    }
    range = range + Interval{shift, shift};
    shifted[member] = {range, shift};
    Box own = {{range}, getNest(member).guard};
    span = span ? hull(*span, own) : own;
  }
  emitGuard(builder, leader->op->getLoc(), span->condition);

  Expr variable =
      emitLoop(builder, *leader, leader->loops, level.position, span->dims[0]);
  for (DefinitionPlan *member : level.members) {
    OpenNest &nest = getNest(member);
    auto [range, shift] = shifted.at(member);
    nest.guard = both(both(nest.guard, contains(range, {variable, variable})),
                      nest.ranges.enter(variable - shift));
  }
  emitPrefetches(builder, level);
  if (failed(emitLevel(builder, &level)))
    return failure();
  return emitMembers(builder, level.members, level.position + 1);
}

/// Emits the rest of each of `members`, from its loop at `position` inward.
LogicalResult Materializer::emitMembers(OpBuilder builder,
                                        ArrayRef<DefinitionPlan *> members,
                                        unsigned position) {
  for (DefinitionPlan *member : members) {
    if (position < member->getNumCommonLoops()) {
      const Level &level = *member->levels[position];
      if (level.members.front() == member &&
          failed(emitNamedLoop(builder, level)))
        return failure();
      continue;
    }
    OpBuilder guarded = builder;
    emitGuard(guarded, member->op->getLoc(), getNest(member).guard);
    if (failed(emitSpecializations(guarded, *member)))
      return failure();
  }
  return success();
}

LogicalResult Materializer::openNest(OpBuilder &builder,
                                     const DefinitionPlan &definition) {
  Location loc = definition.op->getLoc();
  Value buffer = buffers.at(Nodes::getName(definition.stage->op));
  unsigned rank = cast<nest::BufferType>(buffer.getType()).getRank();
  SmallVector<int32_t> impure;
  if (auto update = dyn_cast<graph::UpdateOp>(*definition.op))
    for (unsigned dim : llvm::seq(rank))
      if (!llvm::is_contained(update.getPureDimensions(), dim))
        impure.push_back(dim);

  Box limit = getLimit(definition);
  BoxValues box = indices.emit(builder, loc, limit);
  Type index = builder.getIndexType();
  auto op = nest::RegionOp::create(
      builder, loc, index, SmallVector<Type>(2 * rank, index),
      definition.getName(), buffer, box.lower, box.upper, box.condition,
      box.lower, box.upper, box.condition, definition.stage->boundDimensions,
      impure);

  // The region will change, so nothing may be simplified by what it is now.
  Box region = {{}, indices.bindSymbol(op.getNeeded())};
  for (unsigned dim : llvm::seq(rank))
    region.dims.push_back(
        {indices.bindSymbol(op.getBounds()[2 * dim]),
         indices.bindSymbol(op.getBounds()[2 * dim + 1]) - 1});
  FailureOr<Box> space = getIterationSpace(definition.op, region, tensors);
  if (failed(space))
    return failure();
  nests[&definition] = std::make_unique<OpenNest>(
      OpenNest{*space, *getIterationSpace(definition.op, limit, tensors),
               LoopRanges(definition.loops, *space), space->condition});
  return success();
}

/// Whether `definition` would copy a tensor onto itself.
bool Materializer::isInPlace(const DefinitionPlan &definition) const {
  graph::DefinitionOpInterface op = definition.op;
  auto stage = dyn_cast<graph::StageOp>(*op);
  graph::AtOp read = stage ? getCopiedRead(stage) : nullptr;
  const TensorInfo *source =
      read ? tensors.lookup(read.getSourceAttr().getAttr()) : nullptr;
  return source && source->part.empty() &&
         source->memref == buffers.at(stage.getSymNameAttr())
                               .getDefiningOp<nest::StorageOp>()
                               .getTensor();
}

LogicalResult Materializer::emitGroup(OpBuilder builder,
                                      const FusedGroup &group) {
  if (group.members.size() == 1 && isInPlace(*group.members.front()))
    return success();
  for (DefinitionPlan *member : group.members)
    if (failed(openNest(builder, *member)))
      return failure();
  auto produce =
      nest::ProduceOp::create(builder, group.members.front()->op->getLoc());
  return emitMembers(OpBuilder::atBlockEnd(produce.getBody()), group.members,
                     0);
}

/// Emits what is stored and computed at `level`.
LogicalResult Materializer::emitLevel(OpBuilder &builder, const Level *level) {
  for (const StagePlan *stage : stagesStoredAt.lookup(level))
    emitStorage(builder, *stage);
  for (SchedulePlan::Step step : stepsAt.lookup(level)) {
    if (auto *realize = dyn_cast<Operation *>(step))
      emitRealize(builder, cast<graph::RealizeOp>(realize));
    else if (failed(emitGroup(builder, *cast<FusedGroup *>(step))))
      return failure();
  }
  return success();
}

LogicalResult Materializer::run() {
  if (failed(tensors.addBindings(pipeline, indices)))
    return failure();
  for (auto limit : pipeline.getOps<nest::LimitOp>())
    limits[limit.getDefinitionAttr().getAttr()] = limit;
  for (const DefinitionPlan &definition : plan.getDefinitions()) {
    nest::LimitOp limit = limits.lookup(Nodes::getName(definition.op));
    if (definition.stage->isInlined() || !limit ||
        limit.getLower().size() !=
            plan.getNodes().getRank(definition.stage->op))
      return emitError(definition.op->getLoc(),
                       "run weft-relax-schedule, weft-limit-regions and "
                       "weft-inline-stages first");
  }

  for (const StagePlan &stage : plan.getStages())
    stagesStoredAt[stage.store.level].push_back(&stage);
  for (SchedulePlan::Step step : plan.getRealizationOrder()) {
    auto *group = dyn_cast<FusedGroup *>(step);
    stepsAt[group ? group->members.front()->stage->compute.level
                  : plan.getRoot()]
        .push_back(step);
  }

  OpBuilder builder(pipeline);
  if (failed(emitLevel(builder, plan.getRoot())))
    return failure();
  Operation *function = pipeline->getParentOp();
  indices.discard(pipeline);
  return indices.finish(function);
}

static LogicalResult materializeLoops(nest::PipelineOp pipeline,
                                      graph::GraphOp graph,
                                      schedule::ScheduleOp schedule) {
  auto plan = SchedulePlan::create(graph, schedule);
  if (failed(plan))
    return failure();
  auto orders = schedule.getOps<schedule::OrderOp>();
  if (!llvm::hasSingleElement(orders) ||
      (*orders.begin()).getGroups() != (*plan)->getOrderAttr())
    return emitError(schedule.getLoc(),
                     "the schedule's order is missing or out "
                     "of date; run weft-order-realizations");
  if (failed(Materializer(**plan, pipeline).run()))
    return failure();
  schedule.erase();
  graph.erase();
  return success();
}

namespace {
struct MaterializeLoopsPass final
    : weft::impl::MaterializeLoopsPassBase<MaterializeLoopsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(forEachPipeline(getOperation(), materializeLoops)))
      signalPassFailure();
  }
};
} // namespace
