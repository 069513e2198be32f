//===- Referee.cpp - Checks and times schedules ---------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Referee.h"

#include "Common/Process.h"

#include <cmath>
#include <cstring>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tune;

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

std::unique_ptr<Session>
Referee::createSession(schedule::ScheduleOp schedule) const {
  OwningOpRef<ModuleOp> module = workload.module.get().clone();
  for (auto other :
       llvm::make_early_inc_range(module->getOps<schedule::ScheduleOp>()))
    other.erase();
  module->push_back(schedule.clone());
  SessionOptions own = options;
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
  for (unsigned runs = 0; runs < 2 || (Clock::now() < end && best < hopeless);
       ++runs) {
    std::optional<Fetched> next =
        session.run(workload.getFeeds(), workload.fetches, std::move(results));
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
  ScopedDiagnosticHandler keepError(
      challenger.getContext(), [&](Diagnostic &diagnostic) {
        if (diagnostic.getSeverity() == DiagnosticSeverity::Error)
          verdict.fault = "failed: " + diagnostic.str();
        return success();
      });
  std::unique_ptr<Session> session = createSession(challenger);
  std::optional<Fetched> results;
  if (session)
    results = computeResults(*session);
  if (!results)
    return verdict;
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

Verdict Referee::judge(schedule::ScheduleOp challenger,
                       schedule::ScheduleOp champion, double timeToBeat,
                       function_ref<bool()> keepWaiting) const {
  // The child's last line is its verdict. A crash prints a trace instead.
  constexpr llvm::StringLiteral marker = "\nverdict ";
  Process child(
      [&](raw_ostream &os) {
        Verdict verdict = judgeHere(challenger, champion, timeToBeat);
        os << marker << verdict.time << ' ' << verdict.championTime << ' '
           << verdict.wins << ' ' << verdict.fault;
      },
      /*capturesStderr=*/true);
  bool isKilled = false;
  Process::Result result = child.wait([&] {
    isKilled = !keepWaiting();
    return !isKilled;
  });

  SmallVector<StringRef, 4> fields;
  StringRef(result.output).split(marker).second.split(fields, ' ', 3);
  if (!result.succeeded || fields.size() != 4)
    return {isKilled ? "took too long" : "crashed"};
  Verdict verdict = {fields[3].str()};
  fields[0].getAsDouble(verdict.time);
  fields[1].getAsDouble(verdict.championTime);
  verdict.wins = fields[2] == "1";
  return verdict;
}
