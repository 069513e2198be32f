//===- Search.cpp - Climbs from the automatic schedule --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Search.h"

#include "Common/ScheduleText.h"
#include "Footprint.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tune;

/// After so many proposals that were tried or hopeless, few are left.
static constexpr unsigned maxProposals = 200;
/// After so many that touch a kernel which already has a change, few are free.
static constexpr unsigned maxCollisions = 8;
/// The chance of one more change to the same candidate.
static constexpr double chanceOfMore = 0.25;
/// From so many kernels on, they are tuned side by side.
static constexpr size_t minKernels = 8;
/// A kernel must gain this share, and more than chance gives: the root of its
/// sampled seconds times `samplingNoise`.
static constexpr double profileDuration = 1.5, minKernelGain = 0.03,
                        samplingNoise = 5e-4;
/// The cost model is seldom wrong by more than this factor.
static constexpr double maxPredictedLoss = 3;

/// How long a candidate may take to judge, if the first took `effort`.
static double getPatience(double effort) { return 4 + effort * 6; }
/// What the last comparison needs.
static double getReserve(double effort) { return effort * 2 + 0.5; }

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

/// Changes an answer of the leader, or a few, in kernels other than `taken`.
std::optional<Search::Candidate>
Search::propose(const DenseSet<StringAttr> &taken, unsigned numProposals) {
  for (; numProposals > 0 && !best.result.alternatives.empty() &&
         getElapsed() < seconds;
       --numProposals) {
    autoschedule::Overrides overrides = best.overrides;
    do {
      const autoschedule::Alternative &alternative =
          explorer.draw(best.result.alternatives, random);
      overrides[alternative.question] = alternative.option;
    } while (best.result.kernels.size() < minKernels &&
             std::bernoulli_distribution(chanceOfMore)(random));
    Candidate candidate = makeCandidate(std::move(overrides));
    candidate.footprint = findFootprint(best.result, candidate.result);
    if (candidate.result.cycles <= best.result.cycles * maxPredictedLoss &&
        !llvm::set_intersects(candidate.footprint, taken) &&
        record.tried.insert(getDigest(candidate.text)).second)
      return candidate;
  }
  return std::nullopt;
}

Search::Candidate Search::combine(ArrayRef<Candidate> changes) const {
  autoschedule::Overrides overrides = best.overrides;
  for (const Candidate &change : changes)
    for (auto [question, option] : change.overrides)
      if (auto old = best.overrides.find(question);
          old == best.overrides.end() || old->second != option)
        overrides[question] = option;
  return makeCandidate(std::move(overrides));
}

/// Changes many kernels at once, and keeps the changes that a profile favors.
/// `effort` is the time to judge one schedule. The result may be the leader.
std::optional<Search::Candidate> Search::proposeByKernel(double effort) {
  std::vector<Candidate> changes;
  DenseSet<StringAttr> taken;
  double start = getElapsed();
  while (std::optional<Candidate> change =
             propose(taken, changes.empty() ? maxProposals : maxCollisions)) {
    taken.insert_range(change->footprint);
    changes.push_back(std::move(*change));
    if (getElapsed() > start + effort / 2)
      break;
  }
  if (changes.size() < 2)
    return changes.empty() ? std::nullopt
                           : std::optional(std::move(changes.front()));

  double deadline =
      std::min(getElapsed() + getPatience(effort) + profileDuration,
               seconds - getReserve(effort));
  Verdict verdict =
      referee.profile(combine(changes).result.schedule.get(),
                      best.result.schedule.get(), profileDuration, [&] {
                        showProgress();
                        return getElapsed() < deadline;
                      });
  llvm::erase_if(changes, [&](const Candidate &change) {
    double time = 0, championTime = 0;
    for (StringAttr name : change.footprint) {
      time += verdict.blockTimes[name.str()];
      championTime += verdict.championBlockTimes[name.str()];
    }
    return championTime - time <=
           std::max(championTime * minKernelGain,
                    std::sqrt(championTime * samplingNoise));
  });
  return combine(changes);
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
  explorer.forgetOptions();
  record.best = best.overrides;
  record.tried.insert(getDigest(best.text));
  return check(record.save(best.text));
}

LogicalResult Search::climb(double effort) {
  double patience = getPatience(effort), reserve = getReserve(effort);
  while (getElapsed() + reserve < seconds) {
    std::optional<Candidate> candidate =
        best.result.kernels.size() >= minKernels ? proposeByKernel(effort)
                                                 : propose({}, maxProposals);
    if (!candidate)
      break;
    if (candidate->text == best.text)
      continue;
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
  if (failed(climb(effort)))
    return failure();

  // A chain of narrow wins may have been luck, so the start gets a last turn.
  double automaticTime = bestTime;
  if (best.text != automatic.text) {
    verdict = judge(automatic, HUGE_VAL, getPatience(effort));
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
