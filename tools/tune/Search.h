//===- Search.h - Climbs from the automatic schedule ------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_TUNE_SEARCH_H
#define WEFT_TOOLS_TUNE_SEARCH_H

#include "Common/StatusLine.h"
#include "Explorer.h"
#include "Record.h"
#include "Referee.h"
#include "Transforms/AutoSchedule/Scheduler.h"

#include <chrono>
#include <random>

namespace mlir::weft::tune {

/// Tries variants of the best schedule so far, and keeps each that beats it.
class Search {
public:
  using Clock = std::chrono::steady_clock;

  /// The budget counts from `start`. Failures are reported at `loc`.
  Search(const autoschedule::Scheduler &scheduler, const Referee &referee,
         Record record, Location loc, Clock::time_point start, double seconds);

  /// Prints a summary at the end.
  LogicalResult run();

private:
  struct Candidate {
    autoschedule::Overrides overrides;
    autoschedule::Scheduler::Result result;
    std::string text;
    /// Against the leader.
    DenseSet<StringAttr> footprint = {};
  };

  Candidate makeCandidate(autoschedule::Overrides overrides) const;
  std::optional<Candidate> propose(const DenseSet<StringAttr> &taken,
                                   unsigned numProposals);
  std::optional<Candidate> proposeByKernel(double effort);
  Candidate combine(ArrayRef<Candidate> changes) const;
  Verdict judge(const Candidate &challenger, double timeToBeat,
                double patience);
  LogicalResult crown(Candidate candidate, double time);
  LogicalResult climb(double effort);
  LogicalResult check(llvm::Error error) const;
  double getElapsed() const;
  void showProgress();

  const autoschedule::Scheduler &scheduler;
  const Referee &referee;
  Record record;
  Location loc;
  Clock::time_point start;
  double seconds;
  StatusLine status;
  std::mt19937 random;
  Explorer explorer;
  Candidate best;
  double bestTime = 0;
};

} // namespace mlir::weft::tune

#endif // WEFT_TOOLS_TUNE_SEARCH_H
