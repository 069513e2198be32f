//===- GeneratePlacement.cpp - Random levels and layouts ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ScheduleGenerator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace mlir::weft::fuzz {

const Loop &Level::getLoop() const { return nest->loops[depth]; }

std::vector<Loop> getLoops(const Path &path) {
  std::vector<Loop> loops;
  for (const Level &level : path)
    loops.push_back(level.getLoop());
  return loops;
}

bool isInKernel(const Path &path, size_t depth) {
  return hasKind(ArrayRef(getLoops(path)).take_front(depth),
                 Loop::Kind::Blocks);
}

//===----------------------------------------------------------------------===//
// Queries
//===----------------------------------------------------------------------===//

Unit *ScheduleGenerator::find(const std::string &name) {
  auto unit = llvm::find_if(
      units, [&](const Unit &candidate) { return candidate.name == name; });
  return unit == units.end() ? nullptr : &*unit;
}

bool ScheduleGenerator::dependsOn(const Unit &consumer, const Unit &producer) {
  auto leadsToProducer = [&](const Unit &unit) {
    return &unit == &producer || dependsOn(unit, producer);
  };
  for (const Node &node : graph.nodes)
    if (node.kind == Node::Kind::Realize && consumer.reads(node.name) &&
        leadsToProducer(*find(node.source)))
      return true;
  return llvm::any_of(units, [&](const Unit &unit) {
    return consumer.reads(unit.name) && leadsToProducer(unit);
  });
}

bool ScheduleGenerator::readsOnlyPads(const Unit &unit) {
  return unit.isPad || llvm::all_of(unit.nests, [&](const Nest &nest) {
           return llvm::all_of(nest.reads, [&](const std::string &name) {
             const Unit *producer = find(name);
             return producer && readsOnlyPads(*producer);
           });
         });
}

void ScheduleGenerator::collectUses(const Unit &unit,
                                    std::vector<const Path *> &uses) {
  // Inlined stages pass their uses on.
  llvm::SetVector<const Unit *> sources;
  sources.insert(&unit);
  for (size_t next = 0; next < sources.size(); ++next) {
    const std::string &name = sources[next]->name;
    for (const Unit &consumer : units) {
      if (!consumer.isPlaced && consumer.reads(name))
        sources.insert(&consumer);
      for (const Nest &nest : consumer.nests)
        if (consumer.isPlaced && nest.reads.count(name))
          uses.push_back(&nest.path);
    }
  }
}

/// The loops that enclose every use.
Path ScheduleGenerator::getEnclosingPath(const Unit &unit) {
  std::vector<const Path *> uses;
  collectUses(unit, uses);
  if (uses.empty() || !daring.allows(!unit.isRealized))
    return {};
  Path common = *random.pick(uses);
  for (const Path *use : uses)
    if (!daring.allows(false))
      common.erase(llvm::mismatch(common, *use).first, common.end());
  return common;
}

/// A guess at whether the region of `unit` at this level of `path` has the
/// constant bound that it needs there.
bool ScheduleGenerator::fitsInKernel(const Unit &unit, const Path &path,
                                     size_t depth) {
  if (!isInKernel(path, depth))
    return true;
  std::vector<const Path *> uses;
  collectUses(unit, uses);
  auto isBounded = [](const Level &level) {
    const Nest &nest = *level.nest;
    return level.getLoop().maxExtent > 0 ||
           (!level.getLoop().isReduction &&
            isInKernel(nest.path, nest.path.size() - nest.loops.size()));
  };
  return llvm::all_of(uses, [&](const Path *use) {
    return use->size() <= depth ||
           llvm::all_of(ArrayRef(*use).drop_front(depth), isBounded);
  });
}

/// Spells the level that is inside `depth` loops of `path`.
std::string ScheduleGenerator::refer(const Path &path, size_t depth) {
  const Level &level = path[depth - 1];
  level.nest->numReferenced =
      std::max(level.nest->numReferenced, level.depth + 1);
  return "@" + level.nest->name + " " + level.getLoop().name;
}

/// A level outside `depth` with only serial loops in between, or else `depth`.
size_t ScheduleGenerator::pickOuterDepth(const Path &path, size_t depth) {
  std::vector<size_t> depths;
  for (size_t outer : llvm::reverse(llvm::seq(depth))) {
    if (!daring.allows(!path[outer].getLoop().isConcurrent()))
      break;
    if (outer == 0 || !path[outer - 1].getLoop().name.empty())
      depths.push_back(outer);
  }
  if (depths.empty())
    return depth;
  return cascades ? depths.back() : random.pick(depths);
}

//===----------------------------------------------------------------------===//
// Placement
//===----------------------------------------------------------------------===//

/// A stage, already placed, whose loops `unit` could share.
Unit *ScheduleGenerator::pickPartner(const Unit &unit, const Path &enclosing) {
  // `dependsOn` follows every path.
  if (isLarge)
    return nullptr;
  std::vector<Unit *> partners;
  bool ignoresDependence = daring.allows(false);
  for (Unit &other : units) {
    const Path &path = other.computePath;
    if (other.isPlaced && path.size() <= enclosing.size() &&
        std::equal(path.begin(), path.end(), enclosing.begin()) &&
        (ignoresDependence || llvm::none_of(units, [&](const Unit &member) {
           return member.group == other.group &&
                  (dependsOn(member, unit) || dependsOn(unit, member));
         })))
      partners.push_back(&other);
  }
  return partners.empty() ? nullptr : random.pick(partners);
}

void ScheduleGenerator::place(Unit &unit, const Path &enclosing,
                              Unit *partner) {
  std::vector<size_t> depths;
  for (auto [position, level] : llvm::enumerate(enclosing))
    if (!level.getLoop().name.empty() &&
        daring.allows(fitsInKernel(unit, enclosing, position + 1)))
      depths.push_back(position + 1);
  // Most can go wrong where the threads of a block share storage.
  for (size_t depth : std::vector(depths))
    if (isInKernel(enclosing, depth) &&
        !hasKind(ArrayRef(getLoops(enclosing)).take_front(depth),
                 Loop::Kind::Threads))
      depths.insert(depths.end(), 2, depth);
  size_t depth = depths.empty() || random.percent(20) ? 0 : random.pick(depths);
  if (cascades && !depths.empty())
    depth = depths.back();
  if (partner)
    depth = partner->computePath.size();

  Nest &block = unit.nests.front();
  unit.isPlaced = true;
  unit.computePath = ArrayRef(enclosing).take_front(depth).vec();
  if (depth > 0)
    block.add("compute_at", refer(enclosing, depth));
  else if ((!unit.isRealized && unit.nests.size() == 1) || random.percent(20))
    block.add("compute_root");

  unit.storeDepth =
      cascades || random.percent(55) ? pickOuterDepth(enclosing, depth) : depth;
  if (unit.storeDepth < depth && unit.storeDepth > 0)
    block.add("store_at", refer(enclosing, unit.storeDepth));
  else if (unit.storeDepth < depth)
    block.add("store_root");

  size_t hoistDepth = pickOuterDepth(enclosing, unit.storeDepth);
  if (hoistDepth > 0 && hoistDepth < unit.storeDepth && random.percent(50))
    block.add("hoist_storage", refer(enclosing, hoistDepth));
}

void ScheduleGenerator::addStorageDirectives(Unit &unit) {
  Nest &block = unit.nests.front();
  // Any definition may yet become a kernel.
  if (random.percent(4) && daring.allows(!targetsGpu))
    random.pick(llvm::to_vector(llvm::make_pointer_range(unit.nests)))
        ->add("stream");
  // A generous bound runs off any tensor that is not padded.
  if (!unit.dims.empty() && !isLarge &&
      random.percent(readsOnlyPads(unit) ? 5 : 1)) {
    const std::string &dim = random.pick(unit.dims);
    block.add("bound",
              formatv("{0} = {1} to 45", dim,
                      unit.isRealized ? 0 : random.oneOf({0, -5, -9, -9})));
  }
  if (unit.dims.empty() || !daring.allows(!unit.isRealized))
    return;

  bool slides = unit.storeDepth < unit.computePath.size();
  if (!isLarge && random.percent(slides ? 14 : 1)) {
    const std::string &dim = random.pick(unit.dims);
    block.add("fold_storage",
              formatv("{0} by {1}", dim,
                      random.oneOf({2, 3, 4, 5, 8, 8, 12, 16, 64})));
  }
  if (unit.dims.size() > 1 && random.percent(10)) {
    std::vector<std::string> order = unit.dims;
    random.shuffle(order);
    block.add("reorder_storage", llvm::join(order, ", "));
  }
  if (random.percent(8)) {
    const std::string &dim = random.pick(unit.dims);
    block.add("align_storage",
              formatv("{0} by {1}", dim, random.oneOf({2, 3, 4, 16})));
  }
  while (random.percent(8)) {
    const std::string &dim = random.pick(unit.dims);
    block.add("split_storage", formatv("{0} by {1}", dim,
                                       random.oneOf({1, 2, 3, 4, 8, 16, 24})));
  }
  if (!daring.allows(!isInKernel(unit.computePath, unit.storeDepth))) {
    if (random.percent(12))
      block.add("store_in", "registers");
  } else if (random.percent(6))
    block.add("store_in",
              unit.storeDepth > 0 && random.percent(60) ? "stack" : "heap");
}

static bool haveSameNames(ArrayRef<Loop> lhs, ArrayRef<Loop> rhs) {
  return llvm::equal(
      lhs, rhs, [](const Loop &a, const Loop &b) { return a.name == b.name; });
}

void ScheduleGenerator::shapeLoops(const Unit &unit, Nest &nest,
                                   Nest *partner) {
  nest.initialLoops = nest.loops;
  size_t numEarlier = nest.directives.size();
  if (partner && !partner->isUpdate && !nest.isUpdate &&
      haveSameNames(nest.loops, partner->initialLoops) && random.percent(65)) {
    for (const Directive &directive : partner->loopDirectives)
      nest.add(directive.keyword, directive.arguments);
    nest.loops = partner->loops;
    nest.numNames = partner->numNames;
  } else if (targetsGpu && random.percent(80)) {
    nest.generateForGpu(getLoops(unit.computePath));
  } else if (random.percent(shapingChance)) {
    nest.generate(getLoops(unit.computePath));
  }
  nest.loopDirectives = ArrayRef(nest.directives).drop_front(numEarlier).vec();
  nest.path = unit.computePath;
  for (size_t depth = 0; depth < nest.loops.size(); ++depth)
    nest.path.push_back({&nest, depth});
  if (!partner)
    return;

  std::vector<size_t> depths;
  for (auto [depth, own, other] : llvm::enumerate(
           ArrayRef(nest.loops).take_front(partner->loops.size()),
           ArrayRef(partner->loops).take_front(nest.loops.size()))) {
    if (!daring.allows(own.kind == other.kind &&
                       (own.kind < Loop::Kind::Vector ||
                        own.maxExtent == other.maxExtent)))
      break;
    if (!other.name.empty() && !(own.isOnGpu() && own.name.empty()))
      depths.push_back(depth);
  }
  if (depths.empty())
    return;
  size_t shared = random.pick(depths) + 1;
  nest.add(
      "compute_with",
      "@" + partner->name + " " + partner->loops[shared - 1].name +
          random.oneOf({"", "", " align start", " align end", " align none"}));
  nest.numReferenced = shared;
  partner->numReferenced = std::max(partner->numReferenced, shared);
  std::copy_n(partner->path.begin(), unit.computePath.size() + shared,
              nest.path.begin());
}

} // namespace mlir::weft::fuzz
