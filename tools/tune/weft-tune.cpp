//===- weft-tune.cpp - Searches for a faster schedule by measuring --------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Common/Externs.h"
#include "Common/Process.h"
#include "Common/Tool.h"
#include "Search.h"
#include "Support/Chip.h"
#include "Support/OutputFile.h"
#include "Transforms/JudgingPasses.h"
#include "Variants.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tune;
using llvm::createStringError;
using llvm::Error;

namespace {
struct TuneFlags {
  WorkloadFlags workload;
  std::string output;
  unsigned seconds = 60;
  unsigned variants = 0;
};
} // namespace

static Error checkFlags(const Tool &tool, const TuneFlags &flags) {
  const Tool::Options &options = tool.getOptions();
  if (flags.output.empty())
    return createStringError("no output file; name one with -o");
  if (!StringRef(flags.output).ends_with(".mlir"))
    return createStringError("cannot write '" + flags.output +
                             "': a schedule's name must end in .mlir");
  if (options.target == "gpu-sim")
    return createStringError(
        "the simulator's speed says nothing about a GPU's; "
        "tune with --target cuda");
  if (!options.triple.empty() || options.explain)
    return createStringError(
        options.explain ? "give --explain to weft-run, with the tuned schedule"
                        : "tuning runs the code here; leave out --triple");
  return tool.checkOutput(flags.output);
}

static SessionOptions getSessionOptions(const Tool::Options &given) {
  SessionOptions options = given;
  if (options.schedule.empty())
    options.schedule = "auto";
  // The search has a status line of its own.
  options.instrument = nullptr;
  options.onProgress = nullptr;
  return options;
}

static bool hasFastMath(graph::GraphOp graph) {
  return graph
      .walk([](arith::ArithFastMathInterface op) {
        arith::FastMathFlagsAttr flags = op.getFastMathFlagsAttr();
        return flags && flags.getValue() != arith::FastMathFlags::none
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Everything that the meaning of a record's overrides depends on.
static std::string describeProblem(ModuleOp module,
                                   const autoschedule::Machine &machine) {
  std::string text;
  llvm::raw_string_ostream os(text);
  module.print(
      os,
      OpPrintingFlags().elideLargeElementsAttrs().elideLargeResourceString());
  os << WEFT_VERSION << ' ' << machine.isGpu + machine.hasTensorCores << ' '
     << machine.cores << ' ' << machine.vectorBytes << ' ' << machine.firstCache
     << ' ' << machine.secondCache << ' ' << machine.lastCache;
  return getDigest(text);
}

static LogicalResult tuneProgram(Tool &tool, Program &program,
                                 const TuneFlags &flags) {
  Search::Clock::time_point start = Search::Clock::now();
  SessionOptions options = getSessionOptions(tool.getOptions());
  options.threads = tool.getOptions().cores;
  // A process that has started the driver cannot hand it on to its children.
  if (options.target == "cuda" && options.chip.empty() && !flags.variants)
    options.chip = Process([](raw_ostream &os) { os << chooseChip("cuda"); },
                           /*capturesStderr=*/false)
                       .wait()
                       .output;
  if (failed(tool.check(checkFlags(tool, flags))))
    return failure();
  std::optional<Workload> workload =
      Workload::create(program, flags.workload, options);
  if (!workload)
    return failure();

  OwningOpRef<ModuleOp> prepared = workload->module->clone();
  if (failed(tool.runPasses(
          *prepared, [&](PassManager &passes, PipelineOptions &pipeline) {
            pipeline.schedule = options.schedule;
            addPassesBeforeScheduling(passes, pipeline);
          })))
    return failure();
  graph::GraphOp graph = *prepared->getOps<graph::GraphOp>().begin();
  auto schedule = *prepared->getOps<schedule::ScheduleOp>().begin();
  if (schedule.getOps<schedule::AutoOp>().empty())
    return emitError(schedule.getLoc(), "the schedule '")
           << schedule.getName()
           << "' leaves nothing to tune; put a 'schedule.auto' in it";

  std::optional<Processor> processor = Processor::of(*prepared);
  std::optional<Chip> chip = Chip::lookup(graph.getContext(), options.chip);
  if (!processor || !chip)
    return failure();
  auto machine =
      options.usesGpu()
          ? autoschedule::Machine::describeGpu(chip->hasTensorCores())
          : autoschedule::Machine::describe(*processor, options.threads);
  auto scheduler = autoschedule::Scheduler::create(graph, schedule, machine);
  if (!scheduler)
    return failure();
  if (flags.variants)
    return tool.check(writeVariants(tool, *scheduler, flags.variants,
                                    StringRef(flags.output).rsplit('.').first));

  Record record;
  if (failed(tool.check(
          Record::open(flags.output, describeProblem(*prepared, machine))
              .moveInto(record))))
    return failure();

  // Kernels have mathematical functions of their own.
  Referee referee(*workload, options,
                  !hasFastMath(graph) && !options.usesGpu());
  if (failed(referee.runReference()))
    return failure();
  return Search(*scheduler, referee, std::move(record), graph.getLoc(), start,
                flags.seconds)
      .run();
}

int main(int argc, char **argv) {
  Tool tool(
      "weft-tune",
      "FILE... [FLAG]... -o OUT.mlir\n\n"
      "Times variants of the automatic schedule, and keeps the fastest in\n"
      "OUT.mlir, named 'tuned'. Run it again to resume.");
  TuneFlags flags;
  Flags &table = tool.getFlags();
  table.add("-o", "OUT.mlir", "The file to keep the schedule in", flags.output);
  table.add("--seconds", "N", "The time to take (default: 60)",
            [&](StringRef text) {
              return Flags::parseCount(text, 1, 1000000, flags.seconds);
            });
  table.add("--variants", "N",
            "Time nothing, and write N schedules as OUT-0.mlir and so on",
            [&](StringRef text) {
              return Flags::parseCount(text, 1, 1000, flags.variants);
            });
  tool.addCoresFlag("--threads", "The threads to run on (default: all)");
  addLinkFlag(table, tool.getOptions());
  table.add("--entry", "NAME", "The entry to time (default: the only one)",
            flags.workload.entry);
  auto appendTo = [](std::vector<StringRef> &list) {
    return [&list](StringRef text) {
      list.push_back(text);
      return Error::success();
    };
  };
  table.add("--feed", "NODE=FILE|LITERAL",
            "Feed a node (default: random values of its estimated shape)",
            appendTo(flags.workload.feeds));
  table.add("--fetch", "NODE", "Time a run that fetches this node",
            appendTo(flags.workload.fetches));
  return tool.main(argc, argv, [&](Program &program) {
    return tuneProgram(tool, program, flags);
  });
}
