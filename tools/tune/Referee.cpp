//===- Referee.cpp - Checks and times schedules ---------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Referee.h"

#include "Common/Process.h"
#include "llvm/Support/JSON.h"

#include <cmath>
#include <cstring>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tune;

namespace json = llvm::json;

/// How long a schedule is timed at first, and in each turn, in seconds.
static constexpr double firstDuration = 0.1, turnDuration = 0.05;
static constexpr unsigned numTurns = 5;
/// A smaller gain could well be noise.
static constexpr double minGain = 1.02;
/// How far regrouped sums may be off, relative to a value and to the largest.
static constexpr double relativeSlack = 1e-3, absoluteSlack = 1e-4;
/// Under fast math, so many values may fall on the other side of a threshold.
static constexpr double maxOutlierShare = 1e-3;

static double getNumber(const Tensor &tensor, int64_t index) {
  if (tensor.getElementType().isFloat())
    return tensor.getFloat(index);
  llvm::APSInt value = tensor.getInteger(index);
  return value.roundToDouble(value.isSigned());
}

static bool agree(const Tensor &got, const Tensor &wanted, bool isExact) {
  if (got.getShape() != wanted.getShape())
    return false;
  if (got.getBytes() == wanted.getBytes())
    return true;

  ElementType type = wanted.getElementType();
  double largest = 0;
  for (int64_t index : llvm::seq(wanted.getNumElements()))
    if (double value = getNumber(wanted, index); std::isfinite(value))
      largest = std::max(largest, std::abs(value));
  double slack = largest * absoluteSlack + !type.isFloat();
  // A 16-bit float has fewer digits than that.
  double relative =
      type.isFloat() && type.getBytes() == 2 ? 0.02 : relativeSlack;

  double outliers = 0;
  for (int64_t index : llvm::seq(wanted.getNumElements())) {
    if (got.getBits(index) == wanted.getBits(index))
      continue;
    double value = getNumber(got, index), expected = getNumber(wanted, index);
    bool isClose = !isExact && std::abs(value - expected) <=
                                   slack + relative * std::abs(expected);
    outliers += !isClose && !(std::isnan(value) && std::isnan(expected));
  }
  return outliers <= (isExact ? 0 : maxOutlierShare) *
                         static_cast<double>(wanted.getNumElements());
}

std::unique_ptr<Session> Referee::createSession(schedule::ScheduleOp schedule,
                                                bool isProfiled) const {
  OwningOpRef<ModuleOp> module = workload.module.get().clone();
  for (auto other :
       llvm::make_early_inc_range(module->getOps<schedule::ScheduleOp>()))
    other.erase();
  module->push_back(schedule.clone());
  SessionOptions own = options;
  own.profile = isProfiled;
  // Else the name `auto` would have the schedule written anew.
  auto added = cast<schedule::ScheduleOp>(module->getBody()->back());
  added.setName(own.schedule = "candidate");
  return Session::create(*module, own);
}

FailureOr<Fetched> Referee::computeResults(Session &session) const {
  std::optional<Fetched> results =
      session.run(workload.getFeeds(), workload.fetches);
  if (!results)
    return failure();
  if (!workload.variables.empty()) {
    std::optional<Fetched> variables = session.run({}, workload.variables);
    if (!variables)
      return failure();
    llvm::move(*variables, std::back_inserter(*results));
  }
  return std::move(*results);
}

LogicalResult Referee::runReference() {
  SessionOptions plain;
  plain.schedule = schedule::ScheduleOp::noneName;
  plain.cpu = options.cpu;
  plain.strict = options.strict;
  std::unique_ptr<Session> session =
      Session::create(workload.module.get(), plain);
  std::optional<Fetched> results;
  if (session)
    results = computeResults(*session);
  if (!results)
    return failure();
  reference = std::move(*results);
  return success();
}

/// The fastest of at least two runs.
double Referee::time(Session &session, double duration, double hopeless) const {
  using Clock = std::chrono::steady_clock;
  auto end = Clock::now() + std::chrono::duration<double>(duration);
  double best = HUGE_VAL;
  Fetched results;
  // Copies would drown out the kernels.
  SmallVector<Feed> feeds = workload.getFeeds();
  std::list<Tensor> uploaded;
  if (options.usesGpu() &&
      failed(session.upload(feeds, workload.fetches, uploaded)))
    return HUGE_VAL;
  for (unsigned runs = 0; runs < 2 || (Clock::now() < end && best < hopeless);
       ++runs) {
    std::optional<Fetched> next =
        session.run(feeds, workload.fetches, std::move(results));
    if (!next)
      return HUGE_VAL;
    results = std::move(*next);
    best = std::min(best, session.getLastRunTime().count());
  }
  return best;
}

Verdict Referee::judgeHere(schedule::ScheduleOp challenger,
                           schedule::ScheduleOp champion,
                           double timeToBeat) const {
  Verdict verdict;
  std::unique_ptr<Session> session = createSession(challenger);
  std::optional<Fetched> results;
  if (session)
    results = computeResults(*session);
  if (!results)
    return {"failed"};
  for (auto [name, got, wanted] : llvm::zip_equal(
           llvm::concat<const StringRef>(workload.fetches, workload.variables),
           *results, reference))
    if (wanted && !agree(*got, *wanted, isExact))
      return {
          ("gave other values than the reference for '" + name + "'").str()};

  verdict.time = time(*session, firstDuration, timeToBeat * 2);
  if (!champion || verdict.time >= timeToBeat)
    return verdict;

  std::unique_ptr<Session> rival = createSession(champion);
  verdict.time = verdict.championTime = HUGE_VAL;
  unsigned losses = 0;
  for (unsigned turn = 0; turn < numTurns; ++turn) {
    double theirs = time(*rival, turnDuration, HUGE_VAL);
    double own = time(*session, turnDuration, HUGE_VAL);
    losses += own >= theirs;
    verdict.championTime = std::min(verdict.championTime, theirs);
    verdict.time = std::min(verdict.time, own);
  }
  verdict.wins = losses <= 1 && verdict.time * minGain < verdict.championTime;
  return verdict;
}

static json::Object toObject(const std::map<std::string, double> &times) {
  json::Object object;
  for (const auto &[name, time] : times)
    object[name] = time;
  return object;
}

/// Calls `work` in a process of its own.
static Verdict runApart(MLIRContext *context, function_ref<Verdict()> work,
                        function_ref<bool()> keepWaiting) {
  // The child's last line is its verdict. A crash prints a trace instead.
  constexpr llvm::StringLiteral marker = "\nverdict ";
  Process child(
      [&](raw_ostream &os) {
        std::string error;
        ScopedDiagnosticHandler keepError(context, [&](Diagnostic &diagnostic) {
          if (diagnostic.getSeverity() == DiagnosticSeverity::Error)
            error = "failed: " + diagnostic.str();
          return success();
        });
        Verdict verdict = work();
        if (!error.empty())
          verdict = {error};
        os << marker
           << json::Object{
                  {"fault", json::fixUTF8(verdict.fault)},
                  {"time", verdict.time},
                  {"championTime", verdict.championTime},
                  {"wins", verdict.wins},
                  {"blocks", toObject(verdict.blockTimes)},
                  {"championBlocks", toObject(verdict.championBlockTimes)}};
      },
      /*capturesStderr=*/true);
  bool isKilled = false;
  Process::Result result = child.wait([&] {
    isKilled = !keepWaiting();
    return !isKilled;
  });

  json::Value value =
      llvm::expectedToOptional(
          json::parse(StringRef(result.output).split(marker).second))
          .value_or(nullptr);
  json::Path::Root root;
  json::ObjectMapper fields(value, root);
  Verdict verdict;
  if (result.succeeded && fields && fields.map("fault", verdict.fault) &&
      fields.map("time", verdict.time) &&
      fields.map("championTime", verdict.championTime) &&
      fields.map("wins", verdict.wins) &&
      fields.map("blocks", verdict.blockTimes) &&
      fields.map("championBlocks", verdict.championBlockTimes))
    return verdict;
  return {isKilled ? "took too long" : "crashed"};
}

Verdict Referee::judge(schedule::ScheduleOp challenger,
                       schedule::ScheduleOp champion, double timeToBeat,
                       function_ref<bool()> keepWaiting) const {
  return runApart(
      challenger.getContext(),
      [&] { return judgeHere(challenger, champion, timeToBeat); }, keepWaiting);
}

Verdict Referee::profile(schedule::ScheduleOp challenger,
                         schedule::ScheduleOp champion, double duration,
                         function_ref<bool()> keepWaiting) const {
  auto work = [&]() -> Verdict {
    Verdict verdict;
    std::array sessions = {createSession(challenger, /*isProfiled=*/true),
                           createSession(champion, /*isProfiled=*/true)};
    std::array times = {&verdict.blockTimes, &verdict.championBlockTimes};
    auto addProfiles = [&](double sign) {
      for (auto [session, own] : llvm::zip_equal(sessions, times))
        for (const StageProfile &stage : session->getProfile())
          (*own)[stage.name] += sign * stage.time.count();
    };
    if (llvm::is_contained(sessions, nullptr))
      return {"failed"};
    // The first runs prepare constants and touch new memory.
    for (const auto &session : sessions)
      time(*session, 0, HUGE_VAL);
    addProfiles(-1);
    for (double spent = 0; spent < duration;)
      for (const auto &session : sessions)
        spent += 2 * time(*session, 0, HUGE_VAL);
    addProfiles(1);
    return verdict;
  };
  return runApart(challenger.getContext(), work, keepWaiting);
}
