//===- weft-run.cpp - Compiles graphs in memory and runs them -------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Common/Externs.h"
#include "Common/Tool.h"
#include "FilePlan.h"
#include "FmaLimit.h"
#include "Listing.h"
#include "MemoryBudget.h"
#include "Reports.h"
#include "Session/Program.h"
#include "Step.h"
#include "Support/OutputFile.h"
#include "TraceFile.h"
#include "Transforms/Pipelines.h"
#include "llvm/Support/FormatVariadic.h"

#include <limits>

using namespace mlir;
using namespace mlir::weft;
using llvm::Error;

namespace {
struct RunFlags {
  /// Whether any flag is about running.
  bool asksForRun() const {
    return steps.size() != 1 || !steps.front().empty() ||
           steps.front().repeat != 0 || time || bench || session.profile ||
           !statsPath.empty() || !tracePath.empty() || !savePath.empty() ||
           !restorePath.empty();
  }

  explicit RunFlags(SessionOptions &session) : session(session) {}

  SessionOptions &session;
  std::string statsPath, tracePath, restorePath, savePath;
  bool list = false;
  bool time = false;
  bool bench = false;
  std::vector<StepFlags> steps{1};
};
} // namespace

static void addFlags(Flags &flags, RunFlags &run) {
  flags.add("--list", "Print the placeholders, variables, outputs and entries",
            run.list);
  flags.add("--restore", "FILE", "Set the variables from a checkpoint first",
            run.restorePath);
  flags.add("--save", "FILE", "Write the variables to a checkpoint last",
            run.savePath);
  flags.add("--threads", "N", "Threads (default: OMP_NUM_THREADS, else all)",
            [&](StringRef text) {
              return Flags::parseCount(text, 1, SessionOptions::maxThreads,
                                       run.session.threads);
            });
  flags.add("--sim-seed", "N", "The order of gpu-sim's threads (default: 0)",
            [&](StringRef text) {
              return Flags::parseCount(text, 0,
                                       std::numeric_limits<unsigned>::max(),
                                       run.session.seed);
            });
  flags.add("--stats", "FILE.json", "Count each stage's points and bytes",
            run.statsPath);
  flags.add("--time", "Print each step's best run time", run.time);
  flags.add("--bench", "Warm up, then print each step's best and median time",
            run.bench);
  flags.add("--profile", "Print each stage's time, recomputation and memory",
            run.session.profile);
  flags.add("--trace", "FILE", "Write what is computed where, as .json or .svg",
            [&](StringRef path) {
              run.tracePath = path;
              run.session.trace = true;
              return checkTraceFile(path);
            });
  addLinkFlag(flags, run.session);
  flags.add("--check-memory", "Check the compiled code's use of memory",
            run.session.checkMemory);
  flags.add("--entry", "NAME", "In a step: fetch what this entry fetches",
            [&](StringRef name) -> Error {
              if (!run.steps.back().entry.empty())
                return llvm::createStringError(
                    "a step has one entry; start another with --then");
              run.steps.back().entry = name;
              return Error::success();
            });
  flags.add("--feed", "NODE=VALUE",
            "In a step: a .npy, PNG or JPEG file, or a literal",
            [&](StringRef feed) {
              run.steps.back().feeds.push_back(feed);
              return Error::success();
            });
  flags.add("--fetch", "NODE[=FILE]", "In a step: print a node, or write it",
            [&](StringRef fetch) {
              run.steps.back().fetches.push_back(fetch);
              return Error::success();
            });
  flags.add("--window", "NODE=RANGES",
            "In a step: fetch just a box, such as 0:10,50:70",
            [&](StringRef window) {
              run.steps.back().windows.push_back(window);
              return Error::success();
            });
  flags.add("--part", "NODE=ORIGIN/WHOLE",
            "In a step: the feed is a part, such as 8,16/100,120",
            [&](StringRef part) {
              run.steps.back().parts.push_back(part);
              return Error::success();
            });
  flags.add("--needs", "", "In a step: only print what the windows need",
            [&](StringRef) {
              run.steps.back().needs = true;
              return Error::success();
            });
  flags.add("--memory", "SIZE",
            "In a step: work window by window within, say, 512M",
            [&](StringRef size) {
              return parseBytes(size, run.steps.back().memory);
            });
  flags.add("--repeat", "N", "In a step: run it N times", [&](StringRef text) {
    return Flags::parseCount(text, 1, std::numeric_limits<unsigned>::max(),
                             run.steps.back().repeat);
  });
  flags.add("--then", "", "Start the next step", [&](StringRef) {
    run.steps.emplace_back();
    return Error::success();
  });
}

static LogicalResult runSteps(Tool &tool, Session &session,
                              const RunFlags &flags, MemoryBudget &budget) {
  // A mistake in the last step should not wait for the first to finish.
  FilePlan files(tool);
  std::vector<Step> steps;
  for (const StepFlags &stepFlags : flags.steps) {
    if (stepFlags.memory != 0 &&
        (stepFlags.repeat != 0 || flags.bench || flags.session.checkMemory))
      return emitError(
          session.getGraph().getLoc(),
          "--memory goes with none of --repeat, --bench and --check-memory");
    FailureOr<Step> step =
        Step::resolve(stepFlags, steps.size() + 1, session, files);
    if (failed(step))
      return failure();
    steps.push_back(std::move(*step));
  }

  for (const auto &[path, what] : {std::pair(flags.savePath, "the checkpoint"),
                                   std::pair(flags.statsPath, "the statistics"),
                                   std::pair(flags.tracePath, "the trace")})
    if (!path.empty() && failed(tool.check(files.write(path, what))))
      return failure();

  PictureTraits pictures;
  if (!flags.restorePath.empty() && failed(session.restore(flags.restorePath)))
    return failure();
  for (auto [index, step] : llvm::enumerate(steps)) {
    const StepFlags &own = flags.steps[index];
    if (own.needs) {
      if (failed(step.printNeeds()))
        return failure();
      continue;
    }
    FailureOr<Timings> times = own.memory != 0
                                   ? step.runWithin(budget, pictures)
                               : flags.bench ? step.benchmark(pictures)
                                             : step.run(pictures);
    if (failed(times))
      return failure();
    if (flags.bench || flags.time)
      llvm::errs() << "step " << index + 1 << ": ";
    if (flags.bench)
      printBenchmark(*times, llvm::errs());
    else if (flags.time)
      llvm::errs() << llvm::formatv("{0:f3} ms\n",
                                    times->getBest().count() * 1e3);
  }
  if (!flags.savePath.empty() && failed(session.save(flags.savePath)))
    return failure();
  if (flags.session.profile) {
    std::optional<double> limit = measureFmaLimit(
        session.getGraph().getLoc().getContext(), flags.session.cpu);
    if (!limit)
      return failure();
    printProfile(session.getProfile(), *limit, llvm::errs());
  }
  if (flags.session.trace &&
      failed(tool.check(writeTraceFile(flags.tracePath, session.getTrace()))))
    return failure();
  if (!flags.session.stats)
    return success();
  return tool.check(writeOutputFile(flags.statsPath, [&](raw_ostream &os) {
    printStats(session, os);
    return Error::success();
  }));
}

static LogicalResult run(Tool &tool, const Program &program, RunFlags &flags) {
  ModuleOp module = program.module.get();
  if (!tool.getOptions().triple.empty())
    return emitError(module.getLoc(),
                     "weft-run runs code on this machine; give --triple to "
                     "weft-compile");
  SessionOptions &options = flags.session;
  options.stats = !flags.statsPath.empty();
  MemoryBudget budget;
  if (llvm::any_of(flags.steps,
                   [](const StepFlags &step) { return step.memory != 0; }))
    budget.serve(options.host);
  std::unique_ptr<Session> session = Session::create(program, options);
  if (!session)
    return failure();

  if (flags.list) {
    if (flags.asksForRun())
      return emitError(
          module.getLoc(),
          "--list runs nothing; give it no step, and no flag for a run");
    printListing(session->getGraph(), llvm::outs());
    return success();
  }

  // The entries can be explained without data to run them on.
  if (options.explain && !flags.asksForRun() && !program.tensorFlow &&
      !session->getGraph().getEntries().empty())
    return tool.runPasses(*extractGraph(module, options.graph),
                          buildToLLVMPipeline);
  return runSteps(tool, *session, flags, budget);
}

int main(int argc, char **argv) {
  Tool tool(
      "weft-run",
      "FILE... [FLAG]... STEP [--then STEP]...\n"
      "STEP:  [--entry NAME] [--feed NODE=VALUE]... "
      "[--fetch NODE[=FILE]]... [--repeat N]\n\n"
      "Runs the steps in order, in one session that keeps the variables.");
  RunFlags flags(tool.getOptions());
  addFlags(tool.getFlags(), flags);
  return tool.main(argc, argv,
                   [&](Program &program) { return run(tool, program, flags); });
}
