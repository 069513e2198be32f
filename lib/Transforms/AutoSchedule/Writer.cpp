//===- Writer.cpp - Turns a plan into directives --------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Writer.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::autoschedule;

bool Writer::isStoredInBlocks(const Stage &stage) const {
  if (plan.machine.isGpu)
    return false;
  if (!stage.blockedDimension || stage.isPacked())
    return stage.isPacked();
  // Elsewhere the compiler might not see that tiles start where blocks do.
  const Placement &placement = plan[stage],
                  &reader = plan[*stage.copyReader->stage];
  const Stage &owner = reader.kind == Placement::Kind::Guest
                           ? *reader.host->stage
                           : *stage.copyReader->stage;
  unsigned dimension = *stage.blockedDimension;
  const InnerLoops &tile = plan[*stage.copyReader].inner;
  return plan[owner].kind == Placement::Kind::Root &&
         placement.kind == Placement::Kind::Member &&
         placement.level == Level::Task && placement.innermost == dimension &&
         placement.window[dimension].getLength() > 2 * tile.getLanes() &&
         tile.getLanes() * stage.elementBytes >= plan.machine.vectorBytes;
}

SmallVector<StringAttr> Writer::getReadingOrder(const Stage &copy) {
  const Definition &reader = *copy.copyReader;
  const Access &read = *llvm::find_if(
      reader.reads, [&](const Access &read) { return read.source == &copy; });
  SmallVector<std::pair<unsigned, unsigned>> lastLoops;
  for (auto [dimension, subscript] : llvm::enumerate(read.subscripts)) {
    lastLoops.emplace_back(0, dimension);
    for (unsigned loop : llvm::seq(reader.getNumLoops()))
      if (subscript.dependsOn(loop))
        lastLoops.back().first = loop;
  }
  llvm::sort(lastLoops);
  return llvm::map_to_vector(
      llvm::make_second_range(lastLoops), [&](unsigned dimension) {
        return copy.definitions.front()->loopNames[dimension];
      });
}

void Writer::writeCopies(Directives &block, const Definition &reader) {
  for (const Access &read : reader.reads) {
    const Stage &copy = *read.source;
    if (!copy.copied || plan[copy].kind == Placement::Kind::Inlined)
      continue;
    StringAttr name = copyNames[&copy] =
        names.take(copy.copied->name.getValue() + "/packed");
    block.cache(copy.copied->name, copy.definitions.front()->writtenLoops,
                name);
  }
}

void Writer::writePlacement(Directives &block, const Stage &stage) {
  const Placement &placement = plan[stage];
  auto computeAt = [&](Site site) {
    block.computeAt(site.consumer, site.loop);
  };

  if (placement.kind == Placement::Kind::Root) {
    if (!stage.isRealized)
      block.add<schedule::ComputeRootOp>();
  } else if (placement.kind == Placement::Kind::Guest) {
    computeAt(tileSites.at(placement.host));
    // On the stack, no allocation can fail, so a variable can change in place.
    if (plan.machine.isGpu &&
        plan[*placement.host].inner.style == InnerLoops::Style::RegisterTile)
      block.add<schedule::StoreInOp>(schedule::Memory::Registers);
    else if (!plan.machine.isGpu && placement.host->stage->isRealized)
      block.add<schedule::StoreInOp>(schedule::Memory::Stack);
  } else if (placement.level == Level::Term) {
    computeAt(termSites.at(placement.host));
  } else if (placement.level == Level::Task) {
    // A copy is best made just before its block is used.
    Site terms = blockSites.lookup(stage.copyReader);
    computeAt(terms.loop ? terms : taskSites.at(placement.anchor));
  } else {
    if (Site task = taskSites.at(placement.anchor);
        placement.slides && task.loop)
      block.storeAt(task.consumer, task.loop);
    else if (placement.slides)
      block.add<schedule::StoreRootOp>();
    computeAt(stepSites.at(placement.anchor));
  }
  if (!isStoredInBlocks(stage))
    return block.storeInnermost(stage.definitions.front()->loopNames,
                                placement.innermost);
  SmallVector<StringAttr> order = getReadingOrder(stage);
  block.storeInnermost(order, order.size() - 1);
  block.splitStorage(
      stage.definitions.front()->loopNames[*stage.blockedDimension],
      plan[*stage.copyReader].inner.getLanes());
}

Writer::Partial Writer::factor(Directives &block, StringAttr loop,
                               StringRef purpose,
                               ArrayRef<StringAttr> dimensions) {
  Partial partial;
  partial.dimension = block.takeName(purpose);
  // The name of its update must be new too.
  StringAttr wanted;
  do {
    partial.stage =
        names.take(block.getName().getValue() + "/" + purpose + "s");
    wanted = StringAttr::get(loop.getContext(),
                             partial.stage.getValue() + "_update");
  } while (names.take(wanted.getValue()) != wanted);
  partial.update = block.rfactor(loop, partial.stage, partial.dimension);
  partial.stageLoops = {partial.dimension};
  llvm::append_range(partial.stageLoops, dimensions);
  partial.updateLoops = llvm::to_vector(block.getLoops());
  llvm::replace(partial.updateLoops, loop, partial.dimension);
  return partial;
}

void Writer::writeDefinition(const Definition &definition) {
  const Stage &stage = *definition.stage;
  Directives block(schedule, stage.loc,
                   stage.copied ? copyNames.at(&stage) : definition.name,
                   definition.writtenLoops,
                   stage.definitions.front()->loopNames);
  if (!definition.isUpdate)
    writePlacement(block, stage);
  writeLoops(block, definition);
}

std::vector<SmallVector<StringAttr>> Writer::write() {
  std::vector<SmallVector<StringAttr>> written(
      plan.pipeline.definitions.size());
  // Consumers come first, so their loops have names when producers need them.
  for (const Stage *stage : plan.pipeline.order) {
    if (stage->isMentioned || stage->constraint == Stage::Constraint::Stored)
      continue;
    if (plan[*stage].kind == Placement::Kind::Inlined) {
      // That is not the default for every imported stage.
      if (!stage->copied)
        Directives(schedule, stage->loc, stage->name, {})
            .add<schedule::ComputeInlineOp>();
      continue;
    }
    for (const Definition *definition : stage->definitions) {
      Block &body = *schedule.getBody();
      Operation *last = body.empty() ? nullptr : &body.back();
      writeDefinition(*definition);
      for (Operation &op : llvm::reverse(body)) {
        if (&op == last)
          break;
        written[definition->index].push_back(
            cast<schedule::StageOp>(op).getStageAttr().getAttr());
      }
    }
  }
  return written;
}
