//===- weft-fuzz.cpp - Looks for schedules that change a result -----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Common/Flags.h"
#include "Common/Process.h"
#include "Generators.h"
#include "Host.h"
#include "Printer.h"
#include "Shrinker.h"
#include "Statistics.h"
#include "Support/Processor.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

#include <atomic>
#include <cstdlib>
#include <limits>
#include <sys/mman.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::fuzz;
using llvm::formatv;
using Clock = std::chrono::steady_clock;

constexpr unsigned unlimited = std::numeric_limits<unsigned>::max();

/// Enough to spread the cost of a fork and of `none`.
constexpr unsigned schedulesPerGraph = 8;
/// With gradients, most faults lie in the graph, and show under `none`.
constexpr unsigned schedulesPerGradient = 3;

namespace {
struct Options {
  unsigned seed = 1;
  unsigned firstGraph = 0;
  unsigned programs = unlimited;
  unsigned seconds = unlimited;
  unsigned faults = 10;
  unsigned jobs = 1;
  unsigned timeout = 60;
  unsigned shrinkSeconds = 60;
  unsigned automatic = 25;
  unsigned large = 2;
  unsigned images = 3;
  unsigned products = 12;
  unsigned loops = 20;
  unsigned gradients = 8;
  unsigned windows = 12;
  unsigned calls = 8;
  unsigned minAccepted = 0;
  std::string out;
  std::string sabotage;
  bool targetsGpu = false;
  bool targetsHost = false;
  bool exports = false;
  bool print = false;
  bool help = false;
};

/// Lives in memory that all jobs share.
struct Progress {
  std::atomic<unsigned> graphs{0};
  std::atomic<unsigned> programs{0};
  std::atomic<unsigned> faults{0};
  Clock::time_point start = Clock::now();

  double getSeconds() const {
    return std::chrono::duration<double>(Clock::now() - start).count();
  }
};
} // namespace

static void addFlags(Flags &flags, Options &options) {
  auto addCount = [&](StringRef name, StringRef help, unsigned &count,
                      unsigned min, unsigned max = unlimited) {
    flags.add(name, "N", help, [&count, min, max](StringRef text) {
      return Flags::parseCount(text, min, max, count);
    });
  };
  addCount("--seed", "Selects the sequence of graphs (default: 1)",
           options.seed, 0);
  addCount("--first-graph", "Start at this graph of the sequence",
           options.firstGraph, 0);
  addCount("--programs", "Stop after N accepted programs", options.programs, 1);
  addCount("--seconds",
           "Stop after N seconds (default, without --programs: 60)",
           options.seconds, 1);
  addCount("--faults", "Stop after writing N faults (default: 10)",
           options.faults, 1);
  addCount("--jobs", "Run N graphs at a time (default: 1)", options.jobs, 1,
           256);
  addCount("--timeout", "Seconds after which a program hangs (default: 60)",
           options.timeout, 1);
  addCount("--shrink-seconds", "Time to shrink each fault (default: 60)",
           options.shrinkSeconds, 0);
  addCount("--min-accepted", "Fail if under N% of the programs are accepted",
           options.minAccepted, 0, 100);
  addCount("--auto", "Leave N% of the schedules to 'auto' (default: 25)",
           options.automatic, 0, 100);
  addCount("--large", "Give N% of the graphs over 100 stages (default: 2)",
           options.large, 0, 100);
  addCount("--images", "Make N% of the graphs image pipelines (default: 3)",
           options.images, 0, 100);
  addCount("--products",
           "On a GPU, make N% of the graphs narrow products (default: 12)",
           options.products, 0, 100);
  addCount("--loops", "Give N% of the graphs loops (default: 20)",
           options.loops, 0, 100);
  addCount("--gradients", "Give N% of the graphs gradients (default: 8)",
           options.gradients, 0, 100);
  addCount("--windows", "Run N% of the programs in windows (default: 12)",
           options.windows, 0, 100);
  addCount("--calls",
           "Give N% of the graphs externs, prints and the like (default: 8)",
           options.calls, 0, 100);
  flags.add("--target", "cpu|gpu-sim|host",
            "What to schedule for (default: cpu)",
            [&options](StringRef target) -> llvm::Error {
              options.targetsGpu = target == "gpu-sim";
              options.targetsHost = target == "host";
              if (options.targetsGpu || options.targetsHost || target == "cpu")
                return llvm::Error::success();
              return llvm::createStringError("cannot fuzz the target '" +
                                             target + "'");
            });
  flags.add("--out", "DIR", "Where to write faults (default: fuzz-out)",
            options.out);
  flags.add("--export", "Also write each accepted program, with its results",
            options.exports);
  flags.add("--sabotage", "DIRECTIVE",
            "Miscompile schedules that use it, to test the fuzzer",
            options.sabotage);
  flags.add("--print", "Print the first graph and its schedules, and stop",
            options.print);
  flags.add("--help", "Print this text", options.help);
}

static Settings generateSettings(Random &random) {
  Settings settings;
  // Most faults are in the lowering, and LLVM's optimizer takes most time.
  settings.optLevel =
      random.percent(75)
          ? OptLevel::O0
          : random.oneOf({OptLevel::O1, OptLevel::O2, OptLevel::O2});
  settings.threads = random.oneOf({1, 2, 3});
  // Checking keeps all storage on the heap.
  settings.checkMemory = random.percent(70);
  // Lesser processors get other tails and other shuffles.
  StringRef cpu = random.oneOf<StringRef>({"", "", "x86-64-v3", "x86-64-v2"});
  if (Processor::getHost().has("avx2") && Processor::getHost().has("fma"))
    settings.cpu = cpu;
  settings.canonicalize = random.percent(12);
  return settings;
}

static void addGpuSchedules(Random &random, Trial &trial) {
  for (unsigned attempt = 0; attempt < 10 * schedulesPerGraph &&
                             trial.schedules.size() < schedulesPerGraph;
       ++attempt) {
    Schedule schedule = {
        generateDirectives(random, trial.graph, /*targetsGpu=*/true),
        generateSettings(random)};
    schedule.settings.checkMemory = false;
    schedule.settings.simSeed = random.below(1000);
    if (schedule.uses("gpu_blocks") || schedule.uses("gpu_single_block"))
      trial.schedules.push_back(std::move(schedule));
  }
}

/// Leaves some schedules to the automatic scheduler: all stages, or in one of
/// three, those whose blocks are dropped.
static void automate(Random &random, Trial &trial, unsigned percent) {
  for (Schedule &schedule : trial.schedules) {
    if (!random.percent(percent))
      continue;
    schedule.autoSeed = random.below(1000000);
    bool isPartial = random.percent(33);
    std::map<std::string, bool> isDropped;
    llvm::erase_if(schedule.directives, [&](const Directive &directive) {
      return isDropped
          .try_emplace(directive.block, !isPartial || random.percent(50))
          .first->second;
    });
  }
}

static Trial generateHostTrial(Random &random) {
  Trial trial;
  // Upstream has no loops for `tm_tensor`.
  do
    trial.graph =
        generateNetwork(random, /*isLarge=*/false, /*isFunction=*/true);
  while (StringRef(printGraph(trial.graph)).contains("tm_tensor"));
  trial.feeds = generateFeeds(random, trial.graph);
  trial.schedules.resize(schedulesPerGraph);
  for (Schedule &schedule : trial.schedules) {
    schedule.settings = generateSettings(random);
    schedule.settings.hostSeed = random.below(1000000);
  }
  return trial;
}

static Trial generateTrial(const Options &options, unsigned index) {
  Random random(options.seed, index);
  if (options.targetsHost)
    return generateHostTrial(random);
  Trial trial;
  // A stream of its own leaves the other graphs as they are.
  bool hasGradients = Random(~options.seed, index).percent(options.gradients);
  bool isLarge = random.percent(options.large);
  if (hasGradients)
    trial.graph = generateGradients(random, random.percent(options.loops));
  else if (options.targetsGpu &&
           Random(options.seed + 1, ~index).percent(options.products))
    trial.graph = generateNarrowNetwork(random);
  else if (!isLarge && random.percent(options.loops))
    trial.graph = generateGraph(random, isLarge, /*hasLoops=*/true);
  else if (!isLarge && random.percent(options.images))
    trial.graph = generateImagePipeline(random);
  else if (random.percent(isLarge ? 60 : 20))
    trial.graph = generateNetwork(random, isLarge, random.percent(50));
  else
    trial.graph = generateGraph(random, isLarge, /*hasLoops=*/false);
  Random extras(options.seed, ~index);
  if (extras.percent(options.calls) && !hasGradients &&
      !trial.graph.hasFastMath && !trial.graph.isFunction &&
      !trial.graph.isImagePipeline() && !options.exports)
    addCalls(extras, trial.graph);
  trial.feeds = generateFeeds(random, trial.graph);
  trial.referenceSettings = generateSettings(random);
  if (options.targetsGpu)
    addGpuSchedules(random, trial);
  while (!options.targetsGpu && trial.schedules.size() < schedulesPerGraph) {
    std::vector<Directive> directives =
        generateDirectives(random, trial.graph, /*targetsGpu=*/false);
    addLoopDirectives(random, trial.graph, directives);
    if (!directives.empty())
      trial.schedules.push_back({directives, generateSettings(random)});
  }
  if (hasGradients && trial.schedules.size() > schedulesPerGradient)
    trial.schedules.resize(schedulesPerGradient);
  // Pictures are there for the scheduler's sake, and only it knows adjoints.
  automate(
      random, trial,
      std::min(100U,
               options.automatic *
                   (hasGradients || trial.graph.isImagePipeline() ? 3 : 1)));
  for (Schedule &schedule : trial.schedules) {
    // These stages have other names than those of their model.
    if (trial.graph.isFunction || trial.graph.isCalled) {
      schedule.directives.clear();
      schedule.autoSeed = random.below(1000000);
    }
    bool isLibrary =
        !options.targetsGpu && fitsLibrary(trial.graph) && random.percent(6);
    if (extras.percent(options.windows) && trial.graph.getAssigns().empty() &&
        !options.exports) {
      schedule.settings.windowSeed = extras.below(1000000);
      schedule.settings.checkMemory = !options.targetsGpu;
    } else if (isLibrary && !trial.graph.has(Opcode::Extern)) {
      schedule.settings.isLibrary = true;
      schedule.settings.checkMemory = false;
    }
  }
  return trial;
}

static void reportFault(Runner &runner, Finding finding,
                        const std::string &stem, const Options &options) {
  finding = shrink(runner, std::move(finding),
                   std::chrono::seconds(options.shrinkSeconds));
  if (llvm::Error error = writeFinding(finding, stem))
    llvm::WithColor::error() << toString(std::move(error)) << "\n";
  llvm::outs() << stem << ".mlir: " << finding.verdict.message << "\n";
  llvm::outs().flush();
}

static Statistics runJob(const Options &options, Progress &progress) {
  Runner runner(options.timeout, options.sabotage);
  Statistics statistics;
  std::set<std::string> knownFaults;
  while (progress.programs < options.programs &&
         progress.faults < options.faults &&
         progress.getSeconds() < options.seconds) {
    unsigned index = options.firstGraph + progress.graphs++;
    Trial trial = generateTrial(options, index);
    // An exported program is one entry, named `run`.
    if (options.exports &&
        (trial.graph.hasVariables() || trial.graph.isFunction))
      continue;
    std::vector<Verdict> verdicts = runner.run(
        trial, options.exports ? formatv("{0}/program-{1}-{2}", options.out,
                                         options.seed, index)
                                     .str()
                               : "");
    statistics.record(trial, verdicts);

    bool hasFault = false;
    for (auto [position, verdict] : llvm::enumerate(verdicts)) {
      if (position > 0 && verdict.outcome == Outcome::Passed)
        ++progress.programs;
      if (!verdict.isFault() || hasFault)
        continue;
      // One report is enough for a graph, and for a message that names a cause.
      bool namesCause = verdict.outcome == Outcome::InternalError ||
                        verdict.outcome == Outcome::InvalidProgram ||
                        StringRef(verdict.message).contains("Assertion");
      if (namesCause && !knownFaults.insert(verdict.getGist()).second)
        continue;
      hasFault = true;
      ++progress.faults;
      Finding finding = {trial, verdict};
      finding.trial.schedules.clear();
      if (position > 0)
        finding.trial.schedules = {trial.schedules[position - 1]};
      reportFault(runner, std::move(finding),
                  formatv("{0}/{1}-{2}-{3}", options.out,
                          getName(verdict.outcome), options.seed, index),
                  options);
    }
  }
  return statistics;
}

static llvm::Error runCampaign(const Options &options) {
  if (std::error_code code = llvm::sys::fs::create_directories(options.out))
    return llvm::createFileError(options.out, code);
  void *shared = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED)
    return llvm::errorCodeToError(llvm::errnoAsErrorCode());
  Progress &progress = *new (shared) Progress;
  // The user's own cache is no place for random programs.
  std::string cache = options.out + "/cache-" + std::to_string(getpid());
  setenv("WEFT_CACHE_DIR", cache.c_str(), /*overwrite=*/1);
  setenv("WEFT_CACHE_SIZE", "64m", /*overwrite=*/1);
  llvm::scope_exit removeCache(
      [&] { std::ignore = llvm::sys::fs::remove_directories(cache); });

  std::vector<Process> jobs;
  while (jobs.size() < options.jobs)
    jobs.emplace_back(
        [&](raw_ostream &os) { runJob(options, progress).serialize(os); });
  Statistics statistics;
  bool allFinished = true;
  for (const Process &job : jobs) {
    Process::Result result = job.wait();
    statistics.addSerialized(result.output);
    allFinished &= result.succeeded;
  }
  statistics.print(llvm::outs(), progress.getSeconds());
  llvm::outs().flush();

  if (!allFinished)
    return llvm::createStringError("a job of the fuzzer itself has crashed");
  if (unsigned faults = progress.faults)
    return llvm::createStringError(
        formatv("faults written to {0}: {1}", options.out, faults));
  if (100 * statistics.getNumAccepted() <
      options.minAccepted * std::max<uint64_t>(statistics.getNumTried(), 1))
    return llvm::createStringError(formatv(
        "under {0}% of the programs were accepted", options.minAccepted));
  return llvm::Error::success();
}

static llvm::Error run(ArrayRef<const char *> arguments) {
  Options options;
  Flags flags;
  addFlags(flags, options);
  std::vector<std::string> positional;
  if (llvm::Error error = flags.parse(arguments, positional))
    return error;
  if (!positional.empty())
    return llvm::createStringError("unexpected argument '" + positional[0] +
                                   "'; see --help");

  if (options.help) {
    llvm::outs() << "usage: weft-fuzz [FLAG]...\n\n"
                    "Compares random schedules of random graphs with the "
                    "schedule none.\n\n";
    flags.printHelp(llvm::outs());
    return llvm::Error::success();
  }
  if (options.print) {
    Trial trial = generateTrial(options, options.firstGraph);
    for (const Schedule &schedule : trial.schedules)
      llvm::outs() << (options.targetsHost
                           ? printHostProgram(trial.graph, schedule.settings)
                           : printGraph(trial.graph) + printSchedule(schedule))
                   << "// -----\n";
    return llvm::Error::success();
  }
  if (options.programs == unlimited && options.seconds == unlimited)
    options.seconds = 60;
  if (options.out.empty())
    options.out = "fuzz-out";
  return runCampaign(options);
}

int main(int argc, char **argv) {
  llvm::Error error = run(ArrayRef<const char *>(argv + 1, argv + argc));
  if (!error)
    return 0;
  llvm::WithColor::error() << toString(std::move(error)) << "\n";
  return 1;
}
