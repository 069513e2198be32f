//===- GenerateSchedule.cpp - Random schedules ----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Generators.h"
#include "ScheduleGenerator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace mlir::weft::fuzz {

ScheduleGenerator::ScheduleGenerator(Random &random, Graph program,
                                     bool targetsGpu)
    : random(random), graph(std::move(program)), targetsGpu(targetsGpu),
      isLarge(graph.countStages() > maxSmallStages),
      daring{&random, !isLarge && random.percent(10) ? 12U : 0U},
      shapingChance(isLarge ? 10 : random.oneOf({25, 40, 55, 90})),
      cascades(!isLarge && !targetsGpu && random.percent(8)) {
  for (Node &node : graph.nodes) {
    if (node.kind == Node::Kind::Realize)
      find(node.source)->isRealized = true;
    if (node.isTensor())
      continue;
    Unit &unit =
        insertUnit(units.end(), node.name, getDimensionNames(node.getRank()));
    unit.isPad = node.kind == Node::Kind::Pad;
    if (unit.isPad)
      unit.nests.back().reads = {node.source};
    for (Definition &definition : node.definitions) {
      if (definition.name != node.name)
        unit.nests.emplace_back(definition, /*isUpdate=*/true, daring);
      Nest &nest = unit.nests.back();
      nest.mayBeAtomic = node.types.size() == 1;
      walk(definition, [&](Expr &expr) {
        if (expr.opcode == Opcode::Read && expr.name != node.name)
          nest.reads.insert(expr.name);
      });
    }
  }
}

//===----------------------------------------------------------------------===//
// Directives that create stages
//===----------------------------------------------------------------------===//

Unit &ScheduleGenerator::insertUnit(UnitIterator before,
                                    const std::string &name,
                                    std::vector<std::string> dims) {
  Unit &unit = *units.emplace(before);
  unit.name = name;
  unit.group = &unit;
  unit.dims = std::move(dims);
  Definition definition;
  definition.name = name;
  definition.pureVariables = unit.dims;
  unit.nests.emplace_back(definition, /*isUpdate=*/false, daring);
  return unit;
}

void ScheduleGenerator::addCopy(UnitIterator consumer, Nest &nest) {
  std::string source = random.pick(llvm::to_vector(nest.reads));
  Unit *producer = find(source);
  // A copy of a tensor is often refused, and one refusal spoils many stages.
  if (isLarge && !producer)
    return;
  std::string name = source + "_for_" + nest.name;
  Unit &copy =
      insertUnit(consumer, name,
                 producer ? producer->dims
                          : getDimensionNames(graph.get(source).getRank()));
  nest.reads.erase(source);
  nest.reads.insert(name);

  if (!producer || producer->nests.size() > 1 || random.percent(50)) {
    nest.add("cache", formatv("@{0}({1}) as @{2}", source,
                              llvm::join(copy.dims, ", "), name));
    copy.nests.front().reads = {source};
    return;
  }
  nest.add("clone", "@" + source + " as @" + name);
  copy.nests.front().reads = producer->nests.front().reads;
}

void ScheduleGenerator::addRFactor(UnitIterator unit, Nest &update) {
  auto pickReduction = [&] {
    auto first = static_cast<size_t>(llvm::count_if(
        update.loops, [](const Loop &loop) { return !loop.isReduction; }));
    bool isAnyLegal = update.freedom == Freedom::Commutative;
    return daring.allows(isAnyLegal)
               ? first + random.below(update.loops.size() - first)
               : first;
  };
  if (random.percent(70))
    update.split(pickReduction());
  size_t factored = pickReduction();
  Loop kept = update.loops[factored];

  std::vector<std::string> dims = unit->dims;
  dims.insert(dims.begin(), "u");
  Unit &partial = insertUnit(unit, update.name + "_part", dims);
  partial.isPartial = true;
  Nest &partialUpdate = partial.nests.emplace_back(update);
  partialUpdate.name = partial.name + "_update";
  partialUpdate.directives.clear();
  partialUpdate.loops[factored] = {"u"};

  update.add("rfactor", kept.name + " as @" + partial.name + "(u)");
  update.reads = {partial.name};
  update.isNarrowProduct = false;
  llvm::erase_if(update.loops, [&](const Loop &loop) {
    return loop.isReduction && loop.name != kept.name;
  });
}

//===----------------------------------------------------------------------===//
// Directives that depend on the finished placement
//===----------------------------------------------------------------------===//

void ScheduleGenerator::addPrefetch(const Unit &unit, Nest &nest) {
  if (nest.reads.empty() || nest.loops.empty() ||
      !daring.allows(!isInKernel(nest.path, nest.path.size())))
    return;
  std::string source = random.pick(llvm::to_vector(nest.reads));
  size_t depth = random.below(nest.loops.size());
  const Loop &loop = nest.loops[depth];
  const Unit *producer = find(source);
  if (loop.name.empty() ||
      !daring.allows(!producer ||
                     (producer->isPlaced &&
                      producer->storeDepth <= unit.computePath.size() + depth)))
    return;
  nest.add("prefetch", formatv("@{0} at {1} by {2}", source, loop.name,
                               random.oneOf({1, 2, 8})));
  nest.numReferenced = std::max(nest.numReferenced, depth + 1);
}

void ScheduleGenerator::addSpecialization(const Unit &unit, Nest &nest) {
  std::vector<std::string> sizes;
  for (const Node &node : graph.nodes) {
    if (node.kind != Node::Kind::Placeholder || node.isVariable)
      continue;
    if (node.getRank() == 0 && node.valueRange && !isFloat(node.types[0]))
      sizes.push_back(formatv("value(@{0})", node.name));
    for (unsigned dim = 0; dim < node.getRank(); ++dim)
      sizes.push_back(formatv("dim(@{0}, {1})", node.name, dim));
  }
  if (sizes.empty())
    return;

  std::string text;
  for (int i = random.oneOf({1, 1, 2}); i > 0; --i) {
    text += random.pick(sizes);
    text +=
        random.oneOf({" == ", " <> ", " < ", " <= ", " > ", " >= ", " >= "});
    text +=
        std::to_string(random.oneOf({1, 3, 4, 5, 8})) + (i > 1 ? " and " : "");
  }
  LoopNest variant = nest;
  variant.directives.clear();
  variant.mayBeAtomic = false;
  variant.generate(getLoops(unit.computePath),
                   daring.allows(false) ? 0 : nest.numReferenced);
  if (!variant.directives.empty()) {
    text += " {\n";
    for (const Directive &directive : variant.directives)
      text += "      schedule." + directive.keyword + " " +
              directive.arguments + "\n";
    text += "    }";
  }
  nest.add("specialize", text);
}

//===----------------------------------------------------------------------===//
// The order of decisions
//===----------------------------------------------------------------------===//

void ScheduleGenerator::schedule(UnitIterator unit) {
  std::vector<const Path *> uses;
  collectUses(*unit, uses);
  // A clone may have taken the last reader.
  if (uses.empty() && !unit->isRealized) {
    for (Nest &nest : unit->nests)
      nest.reads.clear();
    return;
  }
  bool mayInline = !unit->isRealized && unit->nests.size() == 1;
  if (daring.allows(mayInline) && random.percent(unit->isPad ? 70 : 22)) {
    if (!mayInline || random.percent(20))
      unit->nests.front().add("compute_inline");
    return;
  }

  Path enclosing = getEnclosingPath(*unit);
  Unit *partner = random.percent(45) ? pickPartner(*unit, enclosing) : nullptr;
  place(*unit, enclosing, partner);
  addStorageDirectives(*unit);

  SmallVector<Nest *> partnerNests;
  if (partner) {
    unit->group = partner->group;
    llvm::append_range(partnerNests, llvm::make_pointer_range(partner->nests));
    random.shuffle(partnerNests);
  }

  for (Nest &nest : unit->nests) {
    bool reduces = !nest.loops.empty() && nest.loops.back().isReduction;
    bool isAssociative = nest.freedom == Freedom::Associative ||
                         nest.freedom == Freedom::Commutative;
    if (reduces && !unit->isPartial && daring.allows(isAssociative) &&
        random.percent(35))
      addRFactor(unit, nest);
    else if (!nest.reads.empty() && random.percent(9))
      addCopy(unit, nest);

    // Two definitions of one stage cannot be in the same group.
    Nest *other = nullptr;
    if (!partnerNests.empty() &&
        (&nest == &unit->nests.back() || random.percent(50))) {
      other = partnerNests.pop_back_val();
      if (random.percent(60))
        partnerNests.clear();
    }
    shapeLoops(*unit, nest, other);
  }
}

std::vector<Directive> ScheduleGenerator::run() {
  // New units go just before the one that asks for them, so they come next.
  for (auto unit = units.end(); unit != units.begin();)
    schedule(--unit);

  std::vector<Directive> directives;
  for (Unit &unit : llvm::reverse(units)) {
    for (Nest &nest : unit.nests) {
      if (unit.isPlaced && random.percent(7))
        addPrefetch(unit, nest);
      for (unsigned chance = 5; unit.isPlaced && random.percent(chance);
           chance = 25)
        addSpecialization(unit, nest);
      llvm::append_range(directives, nest.directives);
    }
  }
  return directives;
}

std::vector<Directive> generateDirectives(Random &random, Graph graph,
                                          bool targetsGpu) {
  return ScheduleGenerator(random, std::move(graph), targetsGpu).run();
}

} // namespace mlir::weft::fuzz
