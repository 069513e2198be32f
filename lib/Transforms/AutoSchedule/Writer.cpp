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
    if (plan.machine.isGpu)
      block.add<schedule::StoreInOp>(schedule::Memory::Registers);
    else if (placement.host->stage->isRealized)
      block.add<schedule::StoreInOp>(schedule::Memory::Stack);
  } else if (placement.level == Level::Term) {
    computeAt(termSites.at(placement.host));
  } else if (placement.level == Level::Task) {
    computeAt(taskSites.at(placement.anchor));
  } else {
    if (Site task = taskSites.at(placement.anchor);
        placement.slides && task.loop)
      block.storeAt(task.consumer, task.loop);
    else if (placement.slides)
      block.add<schedule::StoreRootOp>();
    computeAt(stepSites.at(placement.anchor));
  }
  block.storeInnermost(stage.definitions.front()->loopNames,
                       placement.innermost);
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

void Writer::write() {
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
      Directives block(schedule, stage->loc,
                       stage->copied ? copyNames.at(stage) : definition->name,
                       definition->loopNames,
                       stage->definitions.front()->loopNames);
      if (!definition->isUpdate)
        writePlacement(block, *stage);
      writeLoops(block, *definition);
    }
  }
}
