//===- Groups.cpp - Which stages share loops ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A stage whose readers are all in one group may join it. Each group prices all
// its tilings side by side as it grows, and picks one only at the end. So a
// stage joins if some tiling gains from that, and the time is linear in the
// stages.
//
//===----------------------------------------------------------------------===//

#include "Costs.h"
#include "Tilings.h"
#include "Trial.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft::autoschedule;

using Kind = Placement::Kind;
using Style = InnerLoops::Style;
using Topic = Question::Topic;

/// Bounds grow with each member, and so does the time to compile them.
static constexpr size_t maxDefinitions = 48, maxKernelDefinitions = 6;
/// Each has much code. Short groups of layers are also more often equal.
static constexpr size_t maxContractions = 3;
/// A kernel has room for only so many arguments.
static constexpr size_t maxKernelSources = 32;

namespace {
/// A group that may still grow. One whose loops are the user's, or that packs a
/// constant, has no trials.
struct OpenGroup {
  SmallVector<const Definition *> definitions;
  /// Empty once the tiling had no room for a member.
  std::vector<std::optional<Trial>> trials;
  double cycles = 0;
};

/// One option for a stage, in each trial of a group.
struct Changes {
  OpenGroup *group = nullptr;
  std::vector<std::optional<Trial::Change>> byTrial;
  double cycles = HUGE_VAL;

  double getIncrease() const { return group ? cycles - group->cycles : cycles; }
};

class GroupPlanner {
public:
  explicit GroupPlanner(Plan &plan)
      : plan(plan), slots(plan.pipeline.definitions.size()) {}

  void decide(const Stage &stage);
  void close(const OpenGroup &group);

  std::deque<OpenGroup> groups;

private:
  using Attempt = function_ref<std::optional<Trial::Change>(const Trial &)>;

  OpenGroup open(const Definition &anchor);
  llvm::MapVector<OpenGroup *, SmallVector<Use, 2>>
  findUses(const Stage &stage) const;
  Changes attempt(OpenGroup &group, Attempt change);
  void apply(Changes changes, ArrayRef<Definition *> joining = {});
  bool mayJoin(const Stage &stage, const OpenGroup &group) const;
  bool mayDrop(const Stage &copy) const;
  double priceSharedSources(const Stage &stage, const OpenGroup &group) const;

  Plan &plan;
  /// The group of each definition, and its place there.
  std::vector<std::pair<OpenGroup *, unsigned>> slots;
};
} // namespace

OpenGroup GroupPlanner::open(const Definition &anchor) {
  OpenGroup group = {{&anchor}, {}};
  if (anchor.stage->constraint != Stage::Constraint::None ||
      anchor.stage->isPacked())
    return group;
  group.cycles = HUGE_VAL;
  for (Tiling &tiling : listTilings(plan, anchor)) {
    Trial trial(plan, anchor, std::move(tiling));
    group.cycles = std::min(group.cycles, trial.getCycles(trial.getLoad()));
    group.trials.emplace_back(std::move(trial));
  }
  plan.effort += group.trials.size();
  return group;
}

/// Widens one of `reads` to cover `read` too, if they differ only in offsets.
static void merge(SmallVectorImpl<Access> &reads, const Access &read) {
  auto *twin = llvm::find_if(reads, [&](const Access &other) {
    return llvm::equal(read.subscripts, other.subscripts,
                       [](const Subscript &lhs, const Subscript &rhs) {
                         return lhs.slopes == rhs.slopes &&
                                lhs.period == rhs.period;
                       });
  });
  if (twin == reads.end())
    return reads.push_back(read);
  for (auto [hull, subscript] :
       llvm::zip_equal(twin->subscripts, read.subscripts)) {
    hull.offset = {std::min(hull.offset.min, subscript.offset.min),
                   std::max(hull.offset.max, subscript.offset.max)};
    hull.isAffine &= subscript.isAffine;
  }
}

llvm::MapVector<OpenGroup *, SmallVector<Use, 2>>
GroupPlanner::findUses(const Stage &stage) const {
  llvm::MapVector<OpenGroup *, SmallVector<Use, 2>> uses;
  for (const Definition *reader : plan[stage].readers) {
    auto [group, slot] = slots[reader->index];
    ArrayRef<Access> reads = plan[*reader].reads.find(&stage)->second;
    Use &use = uses[group].emplace_back(Use{reader, slot, reads.size(), {}});
    for (const Access &read : reads)
      merge(use.reads, read);
  }
  return uses;
}

Changes GroupPlanner::attempt(OpenGroup &group, Attempt change) {
  Changes changes = {&group, {}};
  for (const std::optional<Trial> &trial : group.trials)
    if (const auto &changed =
            changes.byTrial.emplace_back(trial ? change(*trial) : std::nullopt))
      changes.cycles =
          std::min(changes.cycles, trial->getCycles(changed->load));
  plan.effort += group.trials.size();
  return changes;
}

void GroupPlanner::apply(Changes changes, ArrayRef<Definition *> joining) {
  OpenGroup &group = *changes.group;
  group.cycles = changes.cycles;
  for (auto [trial, change] : llvm::zip_equal(group.trials, changes.byTrial)) {
    if (change)
      trial->apply(std::move(*change));
    else
      trial.reset();
  }
  for (const Definition *definition : joining) {
    slots[definition->index] = {&group, group.definitions.size()};
    group.definitions.push_back(definition);
  }
}

bool GroupPlanner::mayJoin(const Stage &stage, const OpenGroup &group) const {
  if (stage.isTensor() || stage.isRealized || stage.getRank() == 0 ||
      stage.constraint != Stage::Constraint::None ||
      stage.isConstant != group.definitions.front()->stage->isConstant)
    return false;
  const Body &body = plan[*stage.definitions.front()];
  if (!plan.machine.isGpu) {
    size_t numContractions =
        llvm::count_if(group.definitions,
                       std::mem_fn(&Definition::isContraction)) +
        (body.guest || stage.definitions.back()->isContraction);
    return group.definitions.size() < maxDefinitions &&
           numContractions <= maxContractions;
  }

  const Definition &anchor = *group.definitions.front();
  size_t numSources = body.reads.size();
  for (const Definition *definition : group.definitions) {
    numSources += plan[*definition].reads.size();
    auto terms = llvm::seq(definition->getNumPure(), definition->getNumLoops());
    // A split has taken the shared memory.
    if (plan[*definition].split || !definition->hasPlainBounds ||
        !llvm::all_of(terms, [&](unsigned loop) {
          return definition->staticLoops.contains(loop);
        }))
      return false;
  }
  return !stage.hasUpdates() && !stage.isConstant && !body.guest &&
         stage.definitions.front()->hasPlainBounds &&
         plan[anchor].inner.style == Style::Vector &&
         group.definitions.size() < maxKernelDefinitions &&
         numSources <= maxKernelSources;
}

/// Whether the reader of `copy` could load dense vectors without it.
bool GroupPlanner::mayDrop(const Stage &copy) const {
  const Body &body = plan[*copy.definitions.front()];
  if (body.reads.size() != 1 ||
      body.varying.narrow + body.varying.perLane > 0 ||
      plan[copy].innermost != getLastDimension(copy))
    return false;
  return llvm::all_of(body.reads.front().second, [&](const Access &read) {
    return !read.isGuarded &&
           llvm::none_of(read.subscripts, std::mem_fn(&Subscript::isClamped)) &&
           isDense(read, plan[copy].innermost, plan[*read.source].innermost);
  });
}

/// If `stage` leaves `group`, so must the sources that both read. This is what
/// it costs to pass those through memory.
double GroupPlanner::priceSharedSources(const Stage &stage,
                                        const OpenGroup &group) const {
  double cost = 0;
  for (const Definition *definition : stage.definitions) {
    for (const Stage *source : plan[*definition].reads.keys()) {
      auto isInGroup = [&](const Definition *reader) {
        return slots[reader->index].first == &group;
      };
      ArrayRef<const Definition *> readers = plan[*source].readers;
      if (mayJoin(*source, group) && llvm::any_of(readers, isInGroup) &&
          llvm::all_of(readers, [&](const Definition *reader) {
            return isInGroup(reader) || !slots[reader->index].first;
          }))
        cost += 3 * source->countBytes() *
                plan.machine.getBufferByteCost(source->countBytes());
    }
  }
  return cost / plan.machine.cores;
}

void GroupPlanner::decide(const Stage &stage) {
  Placement &placement = plan[stage];
  if (placement.kind == Kind::Inlined)
    return;
  auto uses = findUses(stage);
  OpenGroup *only = uses.size() == 1 ? uses.front().first : nullptr;
  auto pass = [&](const Trial &trial) {
    return trial.tryPassing(stage, uses.front().second);
  };
  if (placement.kind == Kind::Guest)
    return apply(attempt(*only, pass), stage.definitions);

  double atRoot = 0;
  SmallVector<Changes, 2> inputs;
  for (auto &[group, own] : uses) {
    if (group->trials.empty())
      continue;
    inputs.push_back(attempt(*group, [&, &own = own](const Trial &trial) {
      return trial.tryInput(stage, own);
    }));
    atRoot += inputs.back().getIncrease();
  }
  SmallVector<OpenGroup, 2> opened;
  for (const Definition *definition : stage.definitions)
    atRoot += opened.emplace_back(open(*definition)).cycles;

  if (only && !plan.machine.isGpu)
    atRoot += priceSharedSources(stage, *only);

  Changes joined, dropped;
  if (only && mayJoin(stage, *only))
    joined = attempt(*only, [&](const Trial &trial) {
      return trial.tryMember(stage, uses.front().second);
    });
  if (only && stage.copied && !stage.isPacked() && mayDrop(stage))
    dropped = attempt(*only, pass);

  switch (plan.choices.choose(
      {Topic::Grouping, stage.index},
      {atRoot, joined.getIncrease(), dropped.getIncrease()})) {
  case 0:
    for (Changes &input : inputs)
      apply(std::move(input));
    for (OpenGroup &group : opened) {
      OpenGroup &kept = groups.emplace_back(std::move(group));
      slots[kept.definitions.front()->index] = {&kept, 0};
    }
    return;
  case 1:
    placement.kind = Kind::Member;
    return apply(std::move(joined), stage.definitions);
  default:
    placement.kind = Kind::Inlined;
    return apply(std::move(dropped), stage.definitions);
  }
}

void GroupPlanner::close(const OpenGroup &group) {
  const Definition &anchor = *group.definitions.front();
  if (group.trials.empty())
    return;

  // Steps that nothing is computed in would only repeat another tiling.
  auto costs = llvm::map_to_vector(group.trials, [](const auto &trial) {
    if (!trial)
      return HUGE_VAL;
    bool isIdle = trial->getTiling().stepLoop &&
                  llvm::none_of(trial->getPlaces().drop_front(),
                                [](const Trial::Place &place) {
                                  return place.level != Level::Task;
                                });
    return trial->getCycles(trial->getLoad()) * (isIdle ? 2 : 1);
  });
  const Trial &trial =
      *group.trials[plan.choices.choose({Topic::Tiling, anchor.index}, costs)];
  bool isParallel = plan.choices.choose(
      {Topic::Threads, anchor.index}, {trial.getCycles(trial.getLoad(), false),
                                       trial.getCycles(trial.getLoad(), true)});
  if (!anchor.stage->isConstant)
    plan.cycles += trial.getCycles(trial.getLoad(), isParallel);
  plan.groups[anchor.index] = {&anchor, trial.getTiling(), isParallel};

  for (auto [definition, place] :
       llvm::zip_equal(group.definitions, trial.getPlaces())) {
    Placement &placement = plan[*definition->stage];
    if (placement.kind != Kind::Member || definition->isUpdate)
      continue;
    placement.anchor = &anchor;
    placement.level = place.level;
    placement.slides = place.slides;
    placement.window = place.loops[llvm::to_underlying(place.level)];
    if (place.level != Level::Term)
      continue;
    placement.host = group.definitions[place.host];
    plan[*placement.host].hasMembersInTerms = true;
  }
}

void weft::autoschedule::planGroups(Plan &plan) {
  GroupPlanner planner(plan);
  for (const Stage *stage : plan.pipeline.order)
    planner.decide(*stage);
  for (const OpenGroup &group : planner.groups)
    planner.close(group);
}
