//===- Automatic.cpp - Automatic schedules, with chance -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Automatic.h"

#include "Common/Process.h"
#include "Common/ScheduleText.h"
#include "Conversion/TensorToGraph/Functions.h"
#include "Printer.h"
#include "Random.h"
#include "Transforms/AutoSchedule/Scheduler.h"
#include "Transforms/Dialects.h"
#include "Transforms/JudgingPasses.h"
#include "mlir/Parser/Parser.h"

namespace mlir::weft::fuzz {

using autoschedule::Machine;
using autoschedule::Question;

/// Mostly small, so that the feeds span several tiles.
static void estimateAtRandom(Random &random, graph::GraphOp graph) {
  bool isLarge = random.percent(35);
  for (auto placeholder : graph.getOps<graph::PlaceholderOp>()) {
    SmallVector<int64_t> estimate(placeholder.getType().getShape());
    for (int64_t &extent : estimate)
      if (ShapedType::isDynamic(extent))
        extent = isLarge ? random.oneOf({1, 3, 64, 300, 2000})
                         : random.between(8, 70);
    if (estimate.empty() && placeholder.getType().getElementType().isInteger())
      estimate.push_back(random.between(0, 20));
    placeholder.setEstimate(estimate);
  }
}

static autoschedule::Overrides
overrideAtRandom(Random &random, const autoschedule::Scheduler &scheduler) {
  if (random.percent(15))
    return scheduler.refine();
  // An answer decides which questions come later.
  autoschedule::Overrides overrides;
  for (unsigned round = 0; round < 3; ++round) {
    for (const auto &alternative : scheduler.complete(overrides).alternatives) {
      bool isTiling = alternative.question.topic == Question::Topic::Tiling;
      bool joins = alternative.question.topic == Question::Topic::Grouping &&
                   alternative.option > 0;
      if (random.percent(joins ? 70 : 15))
        overrides[alternative.question] = isTiling && random.percent(70)
                                              ? random.below(100)
                                              : alternative.option;
    }
  }
  return overrides;
}

LogicalResult completeAtRandom(ModuleOp module, const Schedule &schedule) {
  Random random(*schedule.autoSeed, 0);
  OwningOpRef<ModuleOp> prepared = module.clone();
  if (failed(importAllFunctions(*prepared)))
    return failure();
  estimateAtRandom(random, *prepared->getOps<graph::GraphOp>().begin());
  PipelineOptions options;
  options.cpu = schedule.settings.cpu;
  PassManager passes(module.getContext());
  addPassesBeforeScheduling(passes, options);
  if (failed(passes.run(*prepared)))
    return failure();

  Machine machine = Machine::describeGpu();
  if (!schedule.settings.simSeed) {
    machine =
        Machine::describe(*Processor::of(*prepared), random.oneOf({2, 4}));
    double shrinkage = random.oneOf({1, 64, 1024});
    machine.firstCache /= shrinkage;
    machine.secondCache /= shrinkage;
    machine.lastCache /= shrinkage;
  }
  auto scheduler = autoschedule::Scheduler::create(
      *prepared->getOps<graph::GraphOp>().begin(),
      *prepared->getOps<schedule::ScheduleOp>().begin(), machine);
  if (!scheduler)
    return failure();
  (*module.getOps<schedule::ScheduleOp>().begin()).erase();
  module.push_back(scheduler->complete(overrideAtRandom(random, *scheduler))
                       .schedule.release());
  return success();
}

std::string printCompleted(const Graph &graph, const Schedule &schedule) {
  std::string text = printSchedule(schedule);
  if (!schedule.autoSeed)
    return text;
  // The fault may be a crash of the scheduler.
  Process child(
      [&](raw_ostream &os) {
        DialectRegistry registry;
        registerDialects(registry);
        MLIRContext context(registry, MLIRContext::Threading::DISABLED);
        auto module =
            parseSourceString<ModuleOp>(printGraph(graph) + text, &context);
        if (module && succeeded(completeAtRandom(*module, schedule)))
          os << weft::printSchedule(
              *module->getOps<schedule::ScheduleOp>().begin(), scheduleName);
      },
      /*capturesStderr=*/true);
  Process::Result result = child.wait();
  return result.succeeded &&
                 StringRef(result.output).starts_with("schedule.def")
             ? result.output
             : text;
}

} // namespace mlir::weft::fuzz
