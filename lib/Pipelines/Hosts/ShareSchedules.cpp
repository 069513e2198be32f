//===- ShareSchedules.cpp - Divide a schedule among parts -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PartCompiler.h"

using namespace mlir;
using namespace mlir::weft;

StringRef weft::getSubject(Operation &directive) {
  for (NamedAttribute attr : directive.getAttrs())
    if (auto name = dyn_cast<FlatSymbolRefAttr>(attr.getValue()))
      return name.getValue();
  return {};
}

const llvm::StringMapEntry<size_t> *
weft::findBase(const llvm::StringMap<size_t> &names, StringRef name) {
  while (!names.contains(name) && name.contains('_'))
    name = name.rsplit('_').first;
  auto found = names.find(name);
  return found == names.end() ? nullptr : &*found;
}

void weft::addDerivedNames(Block &directives, llvm::StringMap<size_t> &names) {
  for (bool hasGrown = true; std::exchange(hasGrown, false);)
    for (Operation &block : directives)
      if (const auto *base = findBase(names, getSubject(block)))
        block.walk([&](Operation *op) {
          TypeSwitch<Operation *>(op)
              .Case<schedule::CloneOp, schedule::CacheOp, schedule::RFactorOp>(
                  [&](auto derive) {
                    hasGrown |=
                        names.try_emplace(derive.getDerived(), base->second)
                            .second;
                  });
        });
}

LogicalResult PartCompiler::addSchedule(schedule::ScheduleOp schedule,
                                        ArrayRef<Part *> among,
                                        const llvm::StringMap<Value> &values) {
  llvm::StringMap<size_t> owners;
  for (auto [number, part] : llvm::enumerate(among))
    for (Operation *member : part->ops)
      member->walk([&, number = number](Operation *op) {
        if (StringAttr name = importer.names.lookup(op))
          owners.try_emplace(name, number);
      });
  addDerivedNames(*schedule.getBody(), owners);
  // Weft itself reports a name that no part has.
  auto getOwner = [&](Operation &directive) {
    const auto *base = findBase(owners, getSubject(directive));
    return base ? base->second : 0;
  };

  for (auto [number, part] : llvm::enumerate(among)) {
    OwningOpRef<schedule::ScheduleOp> own = schedule.clone();
    own->setGraph(part->graph->getSymName());
    for (Operation &directive : llvm::make_early_inc_range(*own->getBody()))
      if (!isa<schedule::AutoOp>(directive) && getOwner(directive) != number)
        directive.erase();
    if (own->getBody()->empty() && !schedule.getBody()->empty()) {
      auto builder = OpBuilder::atBlockEnd(own->getBody());
      schedule::AutoOp::create(builder, schedule.getLoc());
    }

    StringRef stranger;
    AttrTypeReplacer rename;
    rename.addReplacement(
        [&, &part = part](FlatSymbolRefAttr name) -> Attribute {
          Value value = values.lookup(name.getValue());
          if (!value)
            return name;
          if (const Value *input = llvm::find(part->inputs, value);
              input != part->inputs.end())
            return FlatSymbolRefAttr::get(
                name.getContext(),
                "arg" + std::to_string(input - part->inputs.begin()));
          StringAttr stage = importer.names.lookup(value.getDefiningOp());
          if (!stage || !part->ops.contains(value.getDefiningOp())) {
            stranger = name.getValue();
            return name;
          }
          unsigned result = cast<OpResult>(value).getResultNumber();
          return FlatSymbolRefAttr::get(
              name.getContext(),
              stage.str() + (result ? "_result" + std::to_string(result) : ""));
        });
    for (Operation &directive : *own->getBody()) {
      directive.walk([&, number = number](schedule::ComputeAtOp level) {
        if (const auto *base = findBase(owners, level.getConsumer());
            base && base->second != number)
          stranger = level.getConsumer();
      });
      rename.recursivelyReplaceElementsIn(&directive);
      if (!stranger.empty())
        return emitError(directive.getLoc(), "'")
               << stranger << "' is not in the same part as '"
               << getSubject(directive)
               << "', since the host needs a result in between, or keeps an op";
    }
    scratch->push_back(own.release());
  }
  return success();
}
