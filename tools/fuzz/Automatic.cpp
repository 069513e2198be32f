//===- Automatic.cpp - Automatic schedules, with chance -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Automatic.h"

#include "Analysis/Convolutions.h"
#include "Analysis/DotProducts.h"
#include "Analysis/Norms.h"
#include "Analysis/Windows.h"
#include "Common/Process.h"
#include "Common/ScheduleText.h"
#include "Conversion/TensorToGraph/Functions.h"
#include "Dialect/TMTensor/TMTensorOps.h"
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
    if (placeholder.getEstimate() && random.percent(60))
      continue;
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

/// Tiles of 2 by 2 only halve, so they are exact on the networks' small
/// integers.
static LogicalResult rewriteAtRandom(Random &random, ModuleOp module) {
  auto graph = *module.getOps<graph::GraphOp>().begin();
  auto schedule = *module.getOps<schedule::ScheduleOp>().begin();
  std::optional<NodeGraph> nodes = NodeGraph::create(graph);
  if (!nodes || !schedule.getOps<schedule::StageOp>().empty())
    return success();
  ConvolutionFinder convolutions(*nodes);
  NormFinder norms(*nodes);
  ExprContext context;
  TensorTable tensors(nodes->getNodes(), context);
  tensors.addUnknowns();
  ValueRanges ranges(tensors);

  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(graph.getLoc(), schedule.getBody());
  for (auto update : graph.getOps<graph::UpdateOp>()) {
    StringRef obstacle, name = update.getSymName();
    if (norms.match(update, obstacle) && random.percent(80))
      schedule::FoldNormOp::create(builder, name);
    std::optional<Window> window = Window::match(update, tensors, obstacle);
    if (convolutions.match(update, obstacle) && random.percent(60)) {
      schedule::WinogradOp::create(builder, name, 2);
      continue;
    }
    if (window && Cascade::match(*window, tensors, obstacle)) {
      schedule::CascadeOp::create(builder, name);
      continue;
    }
    if (window && window->countOps() < 200 && random.percent(30)) {
      schedule::ExpandOp::create(builder, name);
      continue;
    }
    std::optional<NarrowSum> sum =
        NarrowSum::match(update, tensors, ranges, obstacle);
    unsigned bits = random.oneOf({8, 16});
    auto pickType = [&] {
      return bits == 8 && random.percent(50) ? builder.getIntegerType(8, false)
                                             : builder.getIntegerType(bits);
    };
    if (sum && llvm::all_of(sum->factors, [&](const NarrowSum::Factor &factor) {
          return factor.findShift({bits, true}).has_value();
        })) {
      Type left = pickType();
      schedule::DotOp::create(builder, name, cast<IntegerType>(left),
                              pickType());
    }
  }
  PassManager passes(module.getContext());
  addRewritePasses(passes);
  return passes.run(module);
}

LogicalResult completeAtRandom(ModuleOp module, const Schedule &schedule) {
  Random random(*schedule.autoSeed, 0);
  OwningOpRef<ModuleOp> prepared = module.clone();
  if (failed(importAllFunctions(*prepared)))
    return failure();
  estimateAtRandom(random, *prepared->getOps<graph::GraphOp>().begin());
  PipelineOptions options;
  options.cpu = schedule.settings.cpu;
  // Without the runtime, the compiler chooses no rewrites.
  options.useRuntime = !schedule.settings.simSeed && random.percent(30);
  PassManager passes(module.getContext());
  addPassesBeforeScheduling(passes, options);
  if (failed(passes.run(*prepared)) ||
      (!options.useRuntime && failed(rewriteAtRandom(random, *prepared))))
    return failure();

  Machine machine = Machine::describeGpu(/*hasTensorCores=*/true);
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
        registry.insert<tm_tensor::TMTensorDialect>();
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
