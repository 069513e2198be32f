//===- Search.cpp - Climbs from the automatic schedule --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Search.h"

#include "Common/ScheduleText.h"
#include "Mutations.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tune;

/// After so many proposals that were tried or hopeless, few are left.
static constexpr unsigned maxProposals = 200;
/// The cost model is seldom wrong by more than this factor.
static constexpr double maxPredictedLoss = 2;
/// A candidate may take this much longer to judge than the automatic schedule.
static constexpr double patienceFactor = 6, minPatience = 2;

Search::Search(const autoschedule::Scheduler &scheduler, const Referee &referee,
               Record record, Location loc, Clock::time_point start,
               double seconds)
    : scheduler(scheduler), referee(referee), record(std::move(record)),
      loc(loc), start(start), seconds(seconds), status(loc.getContext()),
      random(this->record.tried.size()) {}

double Search::getElapsed() const {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

LogicalResult Search::check(llvm::Error error) const {
  if (!error)
    return success();
  return emitError(UnknownLoc::get(loc.getContext()),
                   toString(std::move(error)));
}

void Search::showProgress() {
  constexpr size_t width = 24;
  double left = std::max(seconds - getElapsed(), 0.0);
  auto done = static_cast<size_t>(width * (1 - left / seconds));
  auto whole = static_cast<unsigned>(std::ceil(left));
  std::string line =
      llvm::formatv("[{0}{1}] {2}:{3,0+2} left, {4} tried",
                    std::string(done, '#'), std::string(width - done, '-'),
                    whole / 60, whole % 60, record.tried.size());
  if (bestTime > 0)
    line += llvm::formatv(", best {0:f3} ms", bestTime * 1e3);
  status.show(line);
}

Search::Candidate
Search::makeCandidate(autoschedule::Overrides overrides) const {
  autoschedule::Scheduler::Result result = scheduler.complete(overrides);
  std::string text = printSchedule(*result.schedule, "tuned");
  return {std::move(overrides), std::move(result), std::move(text)};
}

std::optional<Search::Candidate> Search::propose() {
  for (unsigned count = 0; count < maxProposals && getElapsed() < seconds;
       ++count) {
    Candidate candidate =
        makeCandidate(mutate(best.overrides, best.result.alternatives, random));
    if (candidate.result.cycles <= best.result.cycles * maxPredictedLoss &&
        record.tried.insert(getDigest(candidate.text)).second)
      return candidate;
  }
  return std::nullopt;
}

Verdict Search::judge(const Candidate &challenger, double timeToBeat,
                      double patience) {
  double deadline = getElapsed() + patience;
  return referee.judge(challenger.result.schedule.get(),
                       best.result.schedule.get(), timeToBeat, [&] {
                         showProgress();
                         return getElapsed() < deadline;
                       });
}

LogicalResult Search::crown(Candidate candidate, double time) {
  best = std::move(candidate);
  bestTime = time;
  record.best = best.overrides;
  record.tried.insert(getDigest(best.text));
  return check(record.save(best.text));
}

/// Searches until only `reserve` seconds are left.
LogicalResult Search::climb(double patience, double reserve) {
  while (getElapsed() + reserve < seconds) {
    std::optional<Candidate> candidate = propose();
    if (!candidate)
      break;
    double left = seconds - reserve - getElapsed();
    Verdict verdict = judge(*candidate, bestTime, std::min(patience, left));
    if (!verdict.fault.empty() && getElapsed() + reserve >= seconds) {
      record.tried.erase(getDigest(candidate->text));
      break;
    }
    if (!verdict.fault.empty())
      emitWarning(UnknownLoc::get(loc.getContext()), "skipped a schedule that ")
          << verdict.fault;
    if (verdict.championTime > 0)
      bestTime = verdict.championTime;
    if (failed(verdict.wins ? crown(std::move(*candidate), verdict.time)
                            : check(record.save())))
      return failure();
  }
  return success();
}

LogicalResult Search::run() {
  Candidate automatic = makeCandidate(scheduler.refine());
  Candidate first = makeCandidate(record.best.value_or(automatic.overrides));
  double before = getElapsed();
  Verdict verdict = judge(first, HUGE_VAL, HUGE_VAL);
  if (!verdict.fault.empty())
    return emitError(loc, "the schedule to start from ") << verdict.fault;
  if (failed(crown(std::move(first), verdict.time)))
    return failure();

  double effort = getElapsed() - before;
  double patience = minPatience + effort * patienceFactor;
  if (failed(climb(patience, /*reserve=*/effort * 2 + 0.5)))
    return failure();

  // A chain of narrow wins may have been luck, so the start gets a last turn.
  double automaticTime = bestTime;
  if (best.text != automatic.text) {
    verdict = judge(automatic, HUGE_VAL, patience);
    if (!verdict.fault.empty())
      return emitError(loc, "the automatic schedule ") << verdict.fault;
    automaticTime = verdict.time;
    bestTime = verdict.championTime;
    if (automaticTime <= bestTime &&
        failed(crown(std::move(automatic), automaticTime)))
      return failure();
  }
  status.erase();
  llvm::outs() << llvm::formatv(
      "auto {0:f3} ms, tuned {1:f3} ms: {2:f2}x, from {3} schedules\n",
      automaticTime * 1e3, bestTime * 1e3,
      bestTime > 0 ? automaticTime / bestTime : 1, record.tried.size());
  return success();
}
