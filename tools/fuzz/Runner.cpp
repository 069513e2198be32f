//===- Runner.cpp - Runs a trial and judges it ----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Runner.h"

#include "Automatic.h"
#include "Common/Process.h"
#include "Dialect/TMTensor/TMTensorOps.h"
#include "Evaluator.h"
#include "Export.h"
#include "Host.h"
#include "Jets.h"
#include "Printer.h"
#include "Transforms/Dialects.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

#include <csignal>
#include <cstring>
#include <unistd.h>

using llvm::formatv;

namespace mlir::weft::fuzz {

StringRef getName(Outcome outcome) {
  constexpr const char *names[] = {
      "passed",       "refused",        "untested",       "wrong-result",
      "wrong-status", "gpu-fault",      "internal-error", "crash",
      "hang",         "invalid-program"};
  return names[static_cast<unsigned>(outcome)];
}

std::string Verdict::getGist() const {
  static const llvm::Regex detail(
      "'@?[a-z0-9_]*'|@[a-z0-9_]+|\\[[^]]*[])]|-?[0-9]+");
  std::string gist = message;
  while (detail.match(gist))
    gist = detail.sub("#", gist);
  return gist;
}

//===----------------------------------------------------------------------===//
// Judging
//===----------------------------------------------------------------------===//

/// Describes the first difference, if there is one.
static std::optional<std::string> compare(const Graph &graph,
                                          const Arrays &actual,
                                          const Arrays &expected,
                                          StringRef oracle) {
  for (const auto &[name, array] : actual) {
    // The evaluator has no gradients.
    if (!expected.count(name))
      continue;
    const Array &wanted = expected.at(name);
    if (array.shape != wanted.shape)
      return formatv("@{0} has the shape {1}, but {2} gives {3}", name,
                     formatShape(array.shape), oracle,
                     formatShape(wanted.shape));
    const Node &node = graph.get(name);
    ScalarType type = node.types[0];
    auto isNaN = [&](Bits bits) {
      return isFloat(type) && toFloat(type, bits).isNaN();
    };
    for (auto [position, got, want] :
         llvm::enumerate(array.elements, wanted.elements)) {
      if (got == want || (isNaN(got) && isNaN(want)) ||
          (graph.hasFastMath && toDouble(type, got) == toDouble(type, want)))
        continue;
      // Only a broken `i1` has more bits than its type.
      bool fits = got == fromInteger(type, static_cast<int64_t>(got));
      return formatv(
          "@{0}{1} is {2}, but {3} gives {4}", name,
          formatShape(delinearize(static_cast<int64_t>(position), array.shape)),
          printScalar(fits ? type : ScalarType::I8, got, node.isUnsigned),
          oracle, printScalar(type, want, node.isUnsigned));
    }
  }
  return std::nullopt;
}

/// Whether an error comes from MLIR's own checks, which no user should meet.
static bool isInternal(StringRef error) {
  static const llvm::Regex internal(
      "^$|internal error|^'[a-z_]+\\.[a-z_.]+' "
      "op |does not dominate|failed to legalize|"
      "LLVM Translation|LLVM refuses|Symbols not found|"
      "cannot simulate|cannot be left after");
  return internal.match(error);
}

static bool isFromSimulator(StringRef error) {
  static const llvm::Regex report(
      "^[a-z ]+ in (kernel '[^']*': |a copy of)|^invalid (free|allocation):");
  return report.match(error);
}

static Verdict makeVerdict(Outcome outcome, std::string message) {
  return {outcome, 0, std::move(message)};
}

/// Bounds follow an integer of rank 0 exactly, so a subscript that is computed
/// from a huge one passes the limit on coordinates.
static bool hasHugeParameter(const Graph &graph, const Arrays &tensors) {
  return llvm::any_of(graph.nodes, [&](const Node &node) {
    auto tensor = tensors.find(node.name);
    return tensor != tensors.end() && node.getRank() == 0 &&
           !isFloat(node.types[0]) &&
           llvm::any_of(tensor->second.elements, [](Bits bits) {
             return !llvm::isInt<60>(int64_t(bits));
           });
  });
}

/// Runs `none`, and keeps its result for each set of feeds that is not too
/// slow.
static Verdict judgeReference(Subject &subject, const Trial &trial,
                              std::vector<RunResult> &results) {
  using Evaluated = Evaluation::Status;
  Verdict verdict = makeVerdict(Outcome::Untested, "no feeds are in bounds");
  Arrays variables;
  for (const Node &node : trial.graph.nodes)
    if (node.isVariable)
      variables[node.name] = {node.shape, node.elements};
  bool areVariablesExact = true;
  for (const Arrays &feeds : trial.feeds) {
    Arrays inputs = feeds;
    inputs.insert(variables.begin(), variables.end());
    Evaluation expected = evaluate(trial.graph, inputs);
    // Pictures and networks are known to suit `none`, which is then the only
    // oracle.
    if (expected.status == Evaluated::TooLarge &&
        (trial.graph.isImagePipeline() || trial.graph.hasFastMath))
      expected.status = Evaluated::Approximate;
    if (expected.status == Evaluated::TooLarge)
      break;
    const RunResult &result = results.emplace_back(subject(feeds));

    if (!result.outputs) {
      // The evaluator touches points, and the compiler judges whole boxes.
      if (result.status == Status::OutOfBounds)
        continue;
      if (result.status == Status::TooLarge &&
          hasHugeParameter(trial.graph, expected.tensors))
        return makeVerdict(Outcome::Untested, "a parameter is too large");
      if (result.status != Status::Success)
        return makeVerdict(Outcome::WrongStatus, result.error);
      bool isStatic = StringRef(result.error).contains("out of bounds");
      return makeVerdict(isStatic ? Outcome::Refused : Outcome::InternalError,
                         result.error);
    }
    if (expected.status == Evaluated::OutOfBounds)
      return makeVerdict(
          Outcome::WrongStatus,
          "the run succeeds, but the evaluator reads out of bounds");
    verdict = {Outcome::Passed, verdict.numCompared, ""};
    for (const Node &node : trial.graph.nodes) {
      if (node.assigned.empty())
        continue;
      variables[node.assigned] = expected.tensors.at(node.name);
      areVariablesExact &= expected.status == Evaluated::Done;
    }
    if (auto difference = compareGradients(trial.graph, inputs, *result.outputs,
                                           verdict.numCompared))
      return makeVerdict(Outcome::WrongResult, *difference);
    if (expected.status == Evaluated::Approximate || !areVariablesExact)
      continue;
    if (auto difference = compare(trial.graph, *result.outputs,
                                  expected.tensors, "the evaluator"))
      return makeVerdict(Outcome::WrongResult, *difference);
    verdict.numCompared += !trial.graph.hasGradients();
  }
  if (trial.graph.hasGradients() && verdict.numCompared == 0)
    return makeVerdict(Outcome::Untested, "no derivative is finite");
  return verdict;
}

static bool breaksPromise(const Schedule &schedule, const RunResult &result) {
  if (result.status == Status::OutOfBounds)
    return schedule.uses("bound");
  return result.status == Status::BrokenPromise &&
         llvm::any_of(ArrayRef<StringRef>({"bound", "fold_storage"}),
                      [&](StringRef keyword) {
                        return schedule.uses(keyword) &&
                               StringRef(result.error).contains(keyword);
                      });
}

static Verdict judgeSchedule(Subject &subject, const Trial &trial,
                             const Schedule &schedule,
                             ArrayRef<RunResult> references,
                             std::vector<RunResult> &results) {
  Verdict verdict;
  for (auto [feeds, reference] : llvm::zip(trial.feeds, references)) {
    const RunResult &result = results.emplace_back(subject(feeds));
    if (isFromSimulator(result.error))
      return makeVerdict(Outcome::GpuFault, result.error);
    if (!result.outputs && result.status == Status::Success)
      return makeVerdict(isInternal(result.error) || schedule.isAllAutomatic()
                             ? Outcome::InternalError
                             : Outcome::Refused,
                         result.error);
    if (!result.outputs && result.status == reference.status)
      continue;
    if (!result.outputs && !breaksPromise(schedule, result))
      return makeVerdict(Outcome::WrongStatus, result.error);
    if (!result.outputs) {
      if (reference.outputs)
        verdict = makeVerdict(Outcome::Refused, result.error);
      // Its variables now lag behind those of `none`.
      if (reference.outputs && trial.graph.hasVariables())
        break;
      continue;
    }
    // Windows leave out what no fetch needs.
    if (!reference.outputs && schedule.settings.windowSeed)
      continue;
    if (!reference.outputs)
      return makeVerdict(Outcome::WrongStatus,
                         "the run succeeds, but under none: " +
                             reference.error);
    if (auto difference =
            compare(trial.graph, *result.outputs, *reference.outputs, "none"))
      return makeVerdict(Outcome::WrongResult, *difference);
    ++verdict.numCompared;
    // Recomputation can make a legal schedule look like a hang on larger feeds.
    if (result.time > std::chrono::milliseconds(50))
      break;
  }
  return verdict;
}

//===----------------------------------------------------------------------===//
// Runner
//===----------------------------------------------------------------------===//

Runner::Runner(unsigned timeoutSeconds, std::string sabotaged)
    : context(MLIRContext::Threading::DISABLED), timeoutSeconds(timeoutSeconds),
      sabotaged(std::move(sabotaged)) {
  DialectRegistry registry;
  registerDialects(registry);
  registry.insert<tm_tensor::TMTensorDialect>();
  context.appendDialectRegistry(registry);
  // Once here, rather than in each child.
  context.loadAllAvailableDialects();
}

/// A null `schedule` stands for `none`.
static OwningOpRef<ModuleOp> parse(MLIRContext &context, const Graph &graph,
                                   const Schedule *schedule, bool sabotage) {
  auto module = parseSourceString<ModuleOp>(
      printGraph(graph) + (schedule ? printSchedule(*schedule) : ""), &context);
  if (!module)
    return nullptr;
  // A refusal is left for the run to meet again.
  if (schedule && schedule->autoSeed)
    std::ignore = completeAtRandom(*module, *schedule);
  if (sabotage)
    module->walk([](arith::SubIOp op) {
      Value lhs = op.getLhs();
      op->setOperands({op.getRhs(), lhs});
    });
  return module;
}

static Subject open(const Graph &graph, ModuleOp module, StringRef schedule,
                    const Settings &settings) {
  SessionOptions options;
  options.schedule = schedule;
  options.optLevel = settings.optLevel;
  options.cpu = settings.cpu;
  options.threads = settings.threads;
  options.checkMemory = settings.checkMemory;
  options.canonicalize = settings.canonicalize;
  if (settings.simSeed) {
    options.target = "gpu-sim";
    options.seed = *settings.simSeed;
  }
  return settings.isLibrary
             ? openLibrary(graph, module, options)
             : openSession(graph, module, options, settings.windowSeed);
}

void Runner::runInProcess(const Trial &trial, StringRef exportStem,
                          function_ref<void(const Verdict &)> report) {
  std::string firstError;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() == DiagnosticSeverity::Error &&
        firstError.empty())
      firstError = StringRef(diagnostic.str()).split('\n').first.str();
  });
  std::vector<RunResult> references;
  auto judge = [&](const Schedule *schedule) {
    alarm(timeoutSeconds);
    if (schedule && schedule->settings.hostSeed)
      return judgeInHost(trial.graph, schedule->settings, sabotaged == "host");
    firstError.clear();
    OwningOpRef<ModuleOp> module = parse(context, trial.graph, schedule,
                                         schedule && schedule->uses(sabotaged));
    Subject opened =
        !module ? nullptr
        : schedule
            ? open(trial.graph, *module, scheduleName, schedule->settings)
            : open(trial.graph, *module, "none", trial.referenceSettings);
    if (!opened)
      return makeVerdict(Outcome::InvalidProgram, firstError);
    Subject subject = [&](const Arrays &feeds) {
      firstError.clear();
      RunResult result = opened(feeds);
      if (result.error.empty())
        result.error = firstError;
      return result;
    };
    if (!schedule)
      return judgeReference(subject, trial, references);
    std::vector<RunResult> results;
    Verdict verdict =
        judgeSchedule(subject, trial, *schedule, references, results);
    if (exportStem.empty() || verdict.outcome != Outcome::Passed)
      return verdict;
    if (llvm::Error error = exportProgram(
            trial, *schedule, results,
            formatv("{0}-{1}", exportStem, schedule - trial.schedules.data())))
      return makeVerdict(Outcome::InvalidProgram, toString(std::move(error)));
    return verdict;
  };
  Verdict reference = judge(nullptr);
  report(reference);
  if (reference.outcome == Outcome::Passed)
    for (const Schedule &schedule : trial.schedules)
      report(judge(&schedule));
}

std::vector<Verdict> Runner::run(const Trial &trial, StringRef exportStem) {
  // Verdicts share a pipe with whatever a dying compiler prints.
  constexpr StringLiteral marker = "verdict ";
  Process child(
      [&](raw_ostream &os) {
        runInProcess(trial, exportStem, [&](const Verdict &verdict) {
          os << "\n"
             << marker << static_cast<unsigned>(verdict.outcome) << " "
             << verdict.numCompared << " " << verdict.message << "\n";
          os.flush();
        });
      },
      /*capturesStderr=*/true);
  Process::Result result = child.wait();

  std::vector<Verdict> verdicts;
  std::string lastWords;
  for (StringRef line : llvm::split(result.output, '\n')) {
    unsigned outcome = 0, numCompared = 0;
    if (line.consume_front(marker) && !line.consumeInteger(10, outcome) &&
        line.consume_front(" ") && !line.consumeInteger(10, numCompared)) {
      verdicts.push_back(
          {static_cast<Outcome>(outcome), numCompared, line.ltrim().str()});
      lastWords.clear();
    } else if (lastWords.empty() && llvm::any_of(line, llvm::isAlpha)) {
      lastWords = ": " + line.str();
    }
  }
  if (result.signal == SIGALRM)
    verdicts.push_back(makeVerdict(
        Outcome::Hang, formatv("no result after {0} s", timeoutSeconds)));
  else if (!result.succeeded)
    verdicts.push_back(makeVerdict(
        Outcome::Crash,
        (result.signal ? strsignal(result.signal) : "Exit") + lastWords));
  // A crash after the last verdict belongs to the last program.
  if (verdicts.size() > trial.schedules.size() + 1)
    verdicts.erase(verdicts.end() - 2);
  return verdicts;
}

} // namespace mlir::weft::fuzz
