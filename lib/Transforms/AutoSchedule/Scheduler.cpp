//===- Scheduler.cpp - The automatic scheduler ----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/AutoSchedule/Scheduler.h"

#include "Transforms/Schedule/DerivedStages.h"
#include "UserSchedule.h"
#include "Writer.h"

#include <set>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::autoschedule;

/// About a second's worth of `Plan::effort`.
static constexpr size_t maxEffort = 500000;

/// A GPU's host prepares the constants. It takes only light work, which needs
/// no kernel and is no result.
static void keepConstantsOfHost(Pipeline &pipeline) {
  for (Stage *stage : llvm::reverse(pipeline.order))
    if (!stage->isTensor())
      stage->isConstant &= !stage->isRealized && !stage->hasUpdates() &&
                           !stage->isMentioned &&
                           stage->constraint == Stage::Constraint::None &&
                           llvm::all_of(stage->definitions.front()->reads,
                                        [](const Access &read) {
                                          return read.source->isConstant;
                                        });
}

Scheduler::Scheduler(graph::GraphOp graph, schedule::ScheduleOp schedule,
                     const Machine &machine)
    : graph(graph), schedule(schedule), machine(machine),
      derivedSchedule(schedule.clone()) {}

Scheduler::~Scheduler() = default;

std::unique_ptr<Scheduler> Scheduler::create(graph::GraphOp graph,
                                             schedule::ScheduleOp schedule,
                                             const Machine &machine) {
  std::unique_ptr<Scheduler> scheduler(new Scheduler(graph, schedule, machine));
  schedule::ScheduleOp derived = *scheduler->derivedSchedule;
  OwningOpRef<graph::GraphOp> copy;
  if (!schedule.getOps<schedule::StageOp>().empty()) {
    copy = graph.clone();
    if (failed(deriveStages(*copy, derived)))
      return nullptr;
  }
  std::optional<NodeGraph> dependencies =
      NodeGraph::create(copy ? *copy : graph);
  if (!dependencies)
    return nullptr;

  scheduler->pipeline = Pipeline::read(*dependencies, derived, machine);
  if (failed(constrainByUser(*scheduler->pipeline, dependencies->getNodes(),
                             derived, machine.isGpu)))
    return nullptr;
  if (machine.isGpu)
    keepConstantsOfHost(*scheduler->pipeline);
  chooseLayouts(*scheduler->pipeline, machine);
  findContractions(*scheduler->pipeline, machine);
  return scheduler;
}

static Plan makePlan(const Pipeline &pipeline, const Machine &machine,
                     const Overrides &overrides) {
  Plan plan(pipeline, machine, overrides);
  planBodies(plan);
  finishBodies(plan);
  planGroups(plan);
  planSiblings(plan);
  return plan;
}

/// The answers that later ones depend on, the closest calls first.
static std::vector<Alternative> listDoubts(const Plan &plan) {
  using Topic = Question::Topic;
  std::vector<Alternative> doubts;
  for (const Alternative &alternative : plan.choices.getAlternatives()) {
    Topic topic = alternative.question.topic;
    bool isEarly = topic == Topic::Inlining || topic == Topic::Grouping ||
                   topic == Topic::InnerLoops;
    if (isEarly && alternative.regret < plan.cycles * plan.machine.cores / 2 &&
        alternative.stake > plan.cycles / 500)
      doubts.push_back(alternative);
  }
  llvm::sort(doubts, [](const Alternative &lhs, const Alternative &rhs) {
    return std::tuple(lhs.regret / lhs.stake, lhs.question, lhs.option) <
           std::tuple(rhs.regret / rhs.stake, rhs.question, rhs.option);
  });
  return doubts;
}

Overrides Scheduler::refine() const {
  Overrides best;
  Plan first = makePlan(*pipeline, machine, best);
  double cycles = first.cycles;
  size_t effort = first.effort;
  std::vector<Alternative> doubts = listDoubts(first);

  std::set<std::pair<Question, unsigned>> tried;
  for (size_t next = 0;
       next < doubts.size() && effort + first.effort <= maxEffort; ++next) {
    Alternative doubt = doubts[next];
    if (!tried.emplace(doubt.question, doubt.option).second)
      continue;
    Overrides overrides = best;
    overrides[doubt.question] = doubt.option;
    Plan plan = makePlan(*pipeline, machine, overrides);
    effort += plan.effort;
    if (plan.cycles >= cycles * 0.995)
      continue;
    best = std::move(overrides);
    cycles = plan.cycles;
    llvm::append_range(doubts, listDoubts(plan));
  }
  return best;
}

static const Definition *findAnchor(const Plan &plan,
                                    const Definition &definition) {
  const Placement &placement = plan[*definition.stage];
  if (placement.kind == Placement::Kind::Guest)
    return findAnchor(plan, *placement.host);
  return placement.kind == Placement::Kind::Member ? placement.anchor
                                                   : &definition;
}

/// `blocks` has the names that were written for each definition.
static std::vector<SmallVector<StringAttr>>
listKernels(const Plan &plan, ArrayRef<SmallVector<StringAttr>> blocks) {
  llvm::MapVector<const Definition *, SetVector<const Definition *>> members;
  for (const Definition &definition : plan.pipeline.definitions)
    if (plan[*definition.stage].kind != Placement::Kind::Inlined)
      members[findAnchor(plan, definition)].insert(&definition);

  std::vector<SmallVector<StringAttr>> kernels;
  for (SetVector<const Definition *> &all : llvm::make_second_range(members)) {
    SmallVector<StringAttr> &names = kernels.emplace_back();
    for (size_t next = 0; next < all.size(); ++next) {
      const Definition &definition = *all[next];
      llvm::append_range(names, blocks[definition.index]);
      if (blocks[definition.index].empty() && !definition.stage->copied)
        names.push_back(definition.name);
      for (const Access &read : definition.reads)
        if (plan[*read.source].kind == Placement::Kind::Inlined)
          all.insert_range(read.source->definitions);
    }
  }
  return kernels;
}

Scheduler::Result Scheduler::complete(const Overrides &overrides) const {
  Plan plan = makePlan(*pipeline, machine, overrides);
  OwningOpRef<schedule::ScheduleOp> result =
      schedule::ScheduleOp(schedule).clone();
  for (auto request :
       llvm::make_early_inc_range(result->getOps<schedule::AutoOp>()))
    request.erase();

  completeNamedStages(*pipeline, machine, derivedSchedule.get(), *result);
  UniqueNames names(graph, {schedule, derivedSchedule.get()});
  auto createWriter = machine.isGpu ? createGpuWriter : createCpuWriter;
  auto blocks = createWriter(plan, *result, names)->write();
  return {std::move(result), plan.choices.getAlternatives(),
          listKernels(plan, blocks), plan.cycles};
}
