//===- Referee.h - Checks and times schedules -------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_TUNE_REFEREE_H
#define WEFT_TOOLS_TUNE_REFEREE_H

#include "Dialect/Schedule/ScheduleOps.h"
#include "Workload.h"

#include <map>

namespace mlir::weft::tune {

/// Times are in seconds.
struct Verdict {
  /// Empty unless the challenger crashed, hung, failed or gave other results.
  std::string fault;
  double time = 0;
  /// The time of the champion, if the two were timed in turns.
  double championTime = 0;
  /// Whether the challenger was clearly and consistently faster in those turns.
  bool wins = false;
  /// After `profile`: what the samples of each block add up to, in as many runs
  /// of either schedule.
  std::map<std::string, double> blockTimes = {}, championBlockTimes = {};
};

/// Runs each schedule in a process of its own, which it can take down alone.
class Referee {
public:
  /// `isExact` says that all schedules must give the same bits.
  Referee(const Workload &workload, SessionOptions options, bool isExact)
      : workload(workload), options(std::move(options)), isExact(isExact) {}

  /// Computes the results that all others are held to, under `none`.
  LogicalResult runReference();

  /// Times `challenger`. If it takes less than `timeToBeat`, it is also timed
  /// in turns with `champion`, as the machine's speed drifts.
  Verdict judge(schedule::ScheduleOp challenger, schedule::ScheduleOp champion,
                double timeToBeat, function_ref<bool()> keepWaiting) const;
  /// Samples where the two spend their time, for about `duration` seconds.
  Verdict profile(schedule::ScheduleOp challenger,
                  schedule::ScheduleOp champion, double duration,
                  function_ref<bool()> keepWaiting) const;

private:
  std::unique_ptr<Session> createSession(schedule::ScheduleOp schedule,
                                         bool isProfiled = false) const;
  FailureOr<Fetched> computeResults(Session &session) const;
  double time(Session &session, double duration, double hopeless) const;
  Verdict judgeHere(schedule::ScheduleOp challenger,
                    schedule::ScheduleOp champion, double timeToBeat) const;

  const Workload &workload;
  SessionOptions options;
  bool isExact;
  /// The fetches, then the variables.
  Fetched reference;
};

} // namespace mlir::weft::tune

#endif // WEFT_TOOLS_TUNE_REFEREE_H
