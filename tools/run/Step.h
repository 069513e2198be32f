//===- Step.h - One run on the command line -------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_RUN_STEP_H
#define WEFT_TOOLS_RUN_STEP_H

#include "Reports.h"
#include "Session/Session.h"

namespace mlir::weft {

/// The flags of a step, as they were typed.
struct StepFlags {
  bool empty() const {
    return entry.empty() && feeds.empty() && fetches.empty();
  }

  std::string entry;
  SmallVector<StringRef> feeds;
  SmallVector<StringRef> fetches;
  /// Zero if not given.
  unsigned repeat = 0;
};

/// A step whose nodes are found and whose output files look writable.
class Step {
public:
  static FailureOr<Step> resolve(const StepFlags &flags, Session &session);

  /// Reads the feeds, runs, and prints or writes the fetches. Returns the time
  /// of each repetition. A benchmark warms up first, reports only its last run,
  /// and without `--repeat` goes on for about a second.
  FailureOr<std::vector<Seconds>> run(bool isBenchmark) const;

private:
  /// A node, and what followed its `=`.
  struct Binding {
    StringRef node;
    StringRef text;
    RankedTensorType type;
  };

  Step(Session &session, unsigned repeat) : session(&session), repeat(repeat) {}

  LogicalResult addFeed(StringRef argument);
  LogicalResult addFetch(StringRef argument);
  LogicalResult addEntry(StringRef name);
  LogicalResult report(const Fetched &results, bool isLast) const;
  InFlightDiagnostic cannot(StringRef verb, StringRef node) const;

  Session *session;
  unsigned repeat;
  SmallVector<Binding> feeds;
  SmallVector<Binding> fetches;
};

} // namespace mlir::weft

#endif // WEFT_TOOLS_RUN_STEP_H
