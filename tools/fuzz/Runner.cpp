//===- Runner.cpp - Runs a trial and judges it ----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Runner.h"

#include "Automatic.h"
#include "Driver/Process.h"
#include "Evaluator.h"
#include "Export.h"
#include "Printer.h"
#include "Session/Session.h"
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

Tensor toTensor(const Node &node, const Array &array) {
  using Kind = ElementType::Kind;
  ScalarType type = node.types[0];
  Kind kind = node.isUnsigned ? Kind::Unsigned : Kind::Signed;
  if (type == ScalarType::I1)
    kind = Kind::Bool;
  else if (isFloat(type))
    kind = type == ScalarType::BF16 ? Kind::BFloat : Kind::Float;
  Tensor tensor = llvm::cantFail(Tensor::allocate(
      *ElementType::get(kind, llvm::divideCeil(getWidth(type), 8)),
      array.shape));
  for (auto [position, bits] : llvm::enumerate(array.elements))
    tensor.setBits(static_cast<int64_t>(position), bits);
  return tensor;
}

//===----------------------------------------------------------------------===//
// One program in one session
//===----------------------------------------------------------------------===//

namespace {
class Subject {
public:
  Subject(MLIRContext &context, const Graph &graph)
      : context(context), graph(graph),
        handler(&context, [this](Diagnostic &diagnostic) {
          if (diagnostic.getSeverity() == DiagnosticSeverity::Error &&
              error.empty())
            error = StringRef(diagnostic.str()).split('\n').first.str();
        }) {}

  /// Returns an error, or an empty string. A null `schedule` stands for `none`.
  std::string load(const Schedule *schedule, const Settings &settings,
                   bool sabotage);
  RunResult run(const Arrays &feeds);
  bool wasSlow() const {
    return session->getLastRunTime() > std::chrono::milliseconds(50);
  }

private:
  MLIRContext &context;
  const Graph &graph;
  std::string error;
  ScopedDiagnosticHandler handler;
  std::unique_ptr<Session> session;
};
} // namespace

std::string Subject::load(const Schedule *schedule, const Settings &settings,
                          bool sabotage) {
  auto module = parseSourceString<ModuleOp>(
      printGraph(graph) + (schedule ? printSchedule(*schedule) : ""), &context);
  if (!module)
    return error;
  // A refusal is left for the run to meet again.
  if (schedule && schedule->autoSeed &&
      failed(completeAtRandom(*module, *schedule)))
    error.clear();
  if (sabotage)
    module->walk([](arith::SubIOp op) {
      Value lhs = op.getLhs();
      op->setOperands({op.getRhs(), lhs});
    });

  SessionOptions options;
  options.schedule = schedule ? scheduleName.str() : "none";
  options.optLevel = settings.optLevel;
  options.cpu = settings.cpu;
  options.threads = settings.threads;
  options.checkMemory = settings.checkMemory;
  if (settings.simSeed) {
    options.target = "gpu-sim";
    options.seed = *settings.simSeed;
  }
  session = Session::create(*module, options);
  return error;
}

RunResult Subject::run(const Arrays &feeds) {
  std::vector<Tensor> tensors;
  tensors.reserve(feeds.size());
  std::vector<Feed> fed;
  for (const auto &[name, array] : feeds)
    fed.push_back(
        {name, &tensors.emplace_back(toTensor(graph.get(name), array))});

  error.clear();
  std::vector<StringRef> names = graph.getFetches();
  FailureOr<Fetched> fetched = session->run(fed, names);
  if (failed(fetched))
    return {std::nullopt, session->getLastStatus(), error};

  Arrays outputs;
  for (auto [name, tensor] : llvm::zip_equal(names, *fetched)) {
    Array &array = outputs[name.str()];
    array.shape = Point(tensor->getShape());
    for (int64_t i = 0; i < tensor->getNumElements(); ++i)
      array.elements.push_back(tensor->getBits(i));
  }
  return {outputs, Status::Success, ""};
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
      if (got == want || (isNaN(got) && isNaN(want)))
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
      "cannot simulate");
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

/// Runs `none`, and keeps its result for each set of feeds that is not too
/// slow.
static Verdict judgeReference(Subject &subject, const Trial &trial,
                              std::vector<RunResult> &results) {
  using Evaluated = Evaluation::Status;
  Verdict verdict = makeVerdict(Outcome::Untested, "no feeds are in bounds");
  for (const Arrays &feeds : trial.feeds) {
    Evaluation expected = evaluate(trial.graph, feeds);
    if (expected.status == Evaluated::TooLarge)
      break;
    const RunResult &result = results.emplace_back(subject.run(feeds));

    if (!result.outputs) {
      // The evaluator touches points, and the compiler judges whole boxes.
      if (result.status == Status::OutOfBounds)
        continue;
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
    if (expected.status == Evaluated::Approximate)
      continue;
    if (auto difference = compare(trial.graph, *result.outputs,
                                  expected.tensors, "the evaluator"))
      return makeVerdict(Outcome::WrongResult, *difference);
    ++verdict.numCompared;
  }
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
    const RunResult &result = results.emplace_back(subject.run(feeds));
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
      continue;
    }
    if (!reference.outputs)
      return makeVerdict(Outcome::WrongStatus,
                         "the run succeeds, but under none: " +
                             reference.error);
    if (auto difference =
            compare(trial.graph, *result.outputs, *reference.outputs, "none"))
      return makeVerdict(Outcome::WrongResult, *difference);
    ++verdict.numCompared;
    // Recomputation can make a legal schedule look like a hang on larger feeds.
    if (subject.wasSlow())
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
  context.appendDialectRegistry(registry);
  // Once here, rather than in each child.
  context.loadAllAvailableDialects();
}

void Runner::runInProcess(const Trial &trial, StringRef exportStem,
                          function_ref<void(const Verdict &)> report) {
  std::vector<RunResult> references;
  auto judge = [&](const Schedule *schedule) {
    alarm(timeoutSeconds);
    Subject subject(context, trial.graph);
    std::string error = subject.load(
        schedule, schedule ? schedule->settings : trial.referenceSettings,
        schedule && schedule->uses(sabotaged));
    if (!error.empty())
      return makeVerdict(Outcome::InvalidProgram, error);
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
