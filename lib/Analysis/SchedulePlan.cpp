//===- SchedulePlan.cpp - Reading a schedule's directives -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/SchedulePlan.h"

#include "Support/Suggestions.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::schedule;

InFlightDiagnostic SchedulePlan::blame(Operation *directive) {
  if (culprit)
    *culprit = directive;
  return emitError(directive->getLoc());
}

FailureOr<DefinitionPlan *> SchedulePlan::resolve(FlatSymbolRefAttr name,
                                                  Operation *user) {
  FailureOr<Operation *> node =
      getNodes().resolve(name.getValue(), user->getLoc());
  if (failed(node)) {
    if (culprit)
      *culprit = user;
    return failure();
  }
  if (DefinitionPlan *definition = lookup(*node))
    return definition;
  InFlightDiagnostic error = emitError(user->getLoc(), "'")
                             << name.getValue()
                             << "' has no loops: it is no stage, pad or update";
  Diagnostic &note = error.attachNote((*node)->getLoc());
  if (auto realize = dyn_cast<graph::RealizeOp>(*node))
    note << "name '" << realize.getStage() << "', the stage that it realizes";
  else
    note << "it is declared here";
  return error;
}

static FailureOr<unsigned> findDimension(StagePlan &stage, Attribute name,
                                         Operation *user) {
  auto names = llvm::to_vector(
      stage.op.getLoopNames().getAsValueRange<StringAttr, StringRef>());
  StringRef wanted = cast<StringAttr>(name);
  if (StringRef *found = llvm::find(names, wanted); found != names.end())
    return found - names.begin();
  InFlightDiagnostic error = emitError(user->getLoc(), "'")
                             << stage.getName() << "' has no dimension '"
                             << wanted << "'";
  suggestNames(error, wanted, names, "dimensions of '" + stage.getName() + "'");
  return error;
}

static LogicalResult reorderStorage(StagePlan &stage, ReorderStorageOp op) {
  if (stage.order.empty())
    stage.order = llvm::to_vector(llvm::seq<int64_t>(stage.op.getRank()));
  SmallVector<int64_t> listed;
  for (Attribute name : op.getDimensions()) {
    FailureOr<unsigned> dim = findDimension(stage, name, op);
    if (failed(dim))
      return failure();
    listed.push_back(*dim);
  }
  int64_t *next = listed.begin();
  for (int64_t &dim : stage.order)
    if (llvm::is_contained(listed, dim))
      dim = *next++;
  return success();
}

LogicalResult SchedulePlan::readStageDirective(StagePlan &stage,
                                               Operation *op) {
  auto setFactor = [&](auto directive,
                       SmallVector<int64_t> &factors) -> LogicalResult {
    FailureOr<unsigned> dim =
        findDimension(stage, directive.getDimensionAttr(), op);
    if (failed(dim))
      return failure();
    if (directive.getFactor().isNative())
      return emitError(op->getLoc(), "'native' has no value yet; run "
                                     "weft-resolve-native first");
    factors.resize(stage.op.getRank());
    factors[*dim] = *directive.getFactor().getValue();
    return success();
  };

  // Directives apply in order, so a later choice replaces an earlier one.
  auto choose = [&](StagePlan::Placement &placement) {
    if (Operation *earlier = std::exchange(placement.directive, op))
      overridden.emplace_back(earlier, op);
  };

  if (isa<FoldStorageOp, AlignStorageOp, SplitStorageOp, ReorderStorageOp,
          StoreInOp>(op))
    stage.storageDirective = op;
  if (isa<ComputeRootOp, ComputeInlineOp, ComputeAtOp>(op))
    choose(stage.compute);
  else if (isa<StoreRootOp, StoreAtOp>(op))
    choose(stage.store);
  else if (isa<HoistStorageOp>(op))
    choose(stage.hoist);
  else if (auto fold = dyn_cast<FoldStorageOp>(op))
    return setFactor(fold, stage.folds);
  else if (auto align = dyn_cast<AlignStorageOp>(op))
    return setFactor(align, stage.alignments);
  else if (auto split = dyn_cast<SplitStorageOp>(op))
    return setFactor(split, stage.splits);
  else if (auto reorder = dyn_cast<ReorderStorageOp>(op))
    return reorderStorage(stage, reorder);
  else if (auto storeIn = dyn_cast<StoreInOp>(op))
    stage.memory = nest::symbolizeMemory(stringifyMemory(storeIn.getMemory()));
  else if (auto bound = dyn_cast<BoundOp>(op)) {
    FailureOr<unsigned> dim =
        findDimension(stage, bound.getDimensionAttr(), op);
    if (failed(dim))
      return failure();
    if (llvm::is_contained(stage.boundDimensions, int32_t(*dim)))
      return emitError(op->getLoc(), "'")
             << bound.getDimension() << "' is already bound";
    stage.boundDimensions.push_back(*dim);
  }
  return success();
}

LogicalResult SchedulePlan::readDirective(DefinitionPlan &definition,
                                          Operation *op) {
  bool isUpdate = isa<graph::UpdateOp>(*definition.op);
  if (LoopPlan::isLoopDirective(op))
    return definition.loops.apply(op);
  return TypeSwitch<Operation *, LogicalResult>(op)
      // These see the loops as all the other directives leave them.
      .Case<SpecializeOp, PrefetchOp>([](auto) { return success(); })
      .Case<CloneOp, CacheOp, RFactorOp>([&](auto) {
        return emitError(op->getLoc(), "this directive adds a stage; run "
                                       "weft-derive-stages first");
      })
      .Case([&](AtomicOp atomic) -> LogicalResult {
        if (!isUpdate)
          return emitError(op->getLoc(), "'atomic' applies to updates, and '")
                 << definition.getName()
                 << "' is a stage, which stores each point once";
        definition.atomic = atomic;
        return success();
      })
      .Case([&](StreamOp) {
        definition.streams = true;
        return success();
      })
      .Case([&](ComputeWithOp fuse) -> LogicalResult {
        if (definition.computeWith)
          return emitError(op->getLoc(), "'")
                 << definition.getName()
                 << "' already has a 'compute_with'; to add a member to the "
                    "group, give that member one";
        definition.computeWith = fuse;
        return success();
      })
      .Default([&](Operation *) -> LogicalResult {
        if (!isUpdate)
          return readStageDirective(*definition.stage, op);
        return emitError(op->getLoc(), "'")
               << op->getName().stripDialect()
               << "' applies to a stage with all its updates; move it to the "
                  "block of '"
               << definition.stage->getName() << "'";
      });
}

LogicalResult SchedulePlan::readBlock(StageOp block) {
  FailureOr<DefinitionPlan *> found = resolve(block.getStageAttr(), block);
  if (failed(found))
    return failure();
  DefinitionPlan &definition = **found;
  definition.block = block;
  for (Operation &op : *block.getBody())
    if (failed(readDirective(definition, &op)))
      return failure();

  for (auto directive : block.getOps<SpecializeOp>()) {
    LoopPlan loops = definition.loops;
    for (Operation &op : *directive.getBody())
      if (failed(loops.apply(&op)))
        return failure();
    definition.specializations.push_back({directive, std::move(loops)});
  }
  for (auto directive : block.getOps<PrefetchOp>()) {
    FailureOr<unsigned> loop =
        definition.loops.findLoop(directive.getLoopAttr(), directive);
    if (failed(loop))
      return failure();
    definition.prefetches.push_back({directive, *loop});
  }
  return success();
}

LogicalResult SchedulePlan::verifyInlined(StagePlan &stage) {
  if (stage.definitions.size() > 1 || !stage.realizes.empty()) {
    bool hasUpdates = stage.definitions.size() > 1;
    InFlightDiagnostic error = emitError(stage.compute.directive->getLoc(), "'")
                               << stage.getName() << "' cannot be inlined, as "
                               << (hasUpdates ? "it has updates; use "
                                                "'compute_at' or 'compute_root'"
                                              : "it is realized");
    error.attachNote(hasUpdates ? stage.definitions[1]->op.getLoc()
                                : stage.realizes.front().getLoc())
        << "it is " << (hasUpdates ? "updated" : "realized") << " here";
    return error;
  }
  if (StageOp block = stage.definitions.front()->block)
    for (Operation &op : *block.getBody())
      if (!isa<ComputeRootOp, ComputeInlineOp, ComputeAtOp>(op))
        return emitError(op.getLoc(), "'")
               << op.getName().stripDialect() << "' needs loops and storage, "
               << "but '" << stage.getName()
               << "' is inlined; place it with 'compute_root' or 'compute_at'";
  return success();
}

FailureOr<std::unique_ptr<SchedulePlan>>
SchedulePlan::create(graph::GraphOp graphOp, ScheduleOp schedule,
                     Operation **culprit) {
  for (auto pad : graphOp.getOps<graph::PadOp>())
    return emitError(pad.getLoc(), "run weft-expand-pads first");
  FailureOr<NodeGraph> graph = NodeGraph::create(graphOp);
  if (failed(graph))
    return failure();
  std::unique_ptr<SchedulePlan> plan(
      new SchedulePlan(std::move(*graph), culprit));
  const graph::Nodes &nodes = plan->getNodes();

  for (auto op : graphOp.getOps<graph::StageOp>()) {
    StagePlan &stage = plan->stages.emplace_back(op);
    SmallVector<Operation *> ops = {op};
    llvm::append_range(ops, nodes.getUpdates(op));
    for (Operation *node : ops) {
      stage.definitions.push_back(&plan->definitions.emplace_back(
          cast<graph::DefinitionOpInterface>(node), &stage));
      plan->byOp[node] = stage.definitions.back();
    }
  }
  for (auto realize : graphOp.getOps<graph::RealizeOp>())
    plan->lookup(nodes.lookup(realize.getStageAttr()))
        ->stage->realizes.push_back(realize);

  for (auto block : schedule.getOps<StageOp>())
    if (failed(plan->readBlock(block)))
      return failure();

  DenseSet<Operation *> nearExterns = graph::findExternsAndInputs(nodes);
  // Until `place` knows better, whatever is not inlined is at root.
  for (StagePlan &stage : plan->stages) {
    bool isInlined = stage.compute.directive
                         ? isa<ComputeInlineOp>(stage.compute.directive)
                         : stage.definitions.size() == 1 &&
                               stage.realizes.empty() &&
                               !nearExterns.contains(stage.op);
    if (isInlined && nearExterns.contains(stage.op))
      return emitError(stage.compute.directive->getLoc(), "'")
             << stage.getName() << "' cannot be inlined, as "
             << (graph::getExtern(stage.op) ? "it is extern"
                                            : "an extern stage reads it")
             << "; use 'compute_at' or 'compute_root'";
    if (!isInlined)
      stage.compute.level = &plan->levels.front();
    else if (failed(plan->verifyInlined(stage)))
      return failure();
  }
  if (failed(plan->place()))
    return failure();
  return plan;
}
