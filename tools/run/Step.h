//===- Step.h - One run on the command line -------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_RUN_STEP_H
#define WEFT_TOOLS_RUN_STEP_H

#include "IO/TensorFile.h"
#include "Parts.h"
#include "Session/Session.h"
#include "Timings.h"

namespace mlir::weft {

class FilePlan;
class MemoryBudget;
class Progress;

/// The flags of a step, as they were typed.
struct StepFlags {
  bool empty() const {
    return entry.empty() && feeds.empty() && fetches.empty() && !isWindowed();
  }
  bool isWindowed() const {
    return !windows.empty() || !parts.empty() || needs || memory != 0;
  }

  std::string entry;
  SmallVector<StringRef> feeds;
  SmallVector<StringRef> fetches;
  SmallVector<StringRef> windows, parts;
  bool needs = false;
  /// Zero if not given.
  unsigned repeat = 0;
  int64_t memory = 0;
};

inline InFlightDiagnostic cannot(StringRef verb, const Endpoint &node) {
  return emitError(node.loc) << "cannot " << verb << " '" << node.name << "': ";
}

/// A step whose nodes are found and whose output files look writable.
class Step {
public:
  /// The first step has the `number` 1. `files` has seen those before.
  static FailureOr<Step> resolve(const StepFlags &flags, unsigned number,
                                 Session &session, FilePlan &files);

  /// Reads the feeds, runs, and prints or writes the fetches. `pictures`
  /// describes those that the last step with any has read.
  FailureOr<Timings> run(PictureTraits &pictures) const;

  /// Likewise, but warms up first, reports only the last run, and without
  /// `--repeat` goes on for about a second.
  FailureOr<Timings> benchmark(PictureTraits &pictures) const;

  /// Likewise, for `--memory`.
  FailureOr<Timings> runWithin(MemoryBudget &budget,
                               PictureTraits &pictures) const;

  /// Prints the box that the windows need of each feed.
  LogicalResult printNeeds() const;

private:
  /// A node, its name as it was typed, and what followed the `=`.
  struct Binding {
    Endpoint node;
    StringRef name;
    StringRef text;
    /// What followed the `=` of its `--part` or its `--window`.
    StringRef box = {};
  };

  /// What the repetitions of a step share.
  struct Arguments {
    explicit Arguments(PictureTraits &pictures) : pictures(pictures) {}

    PictureTraits &pictures;
    std::list<Tensor> values;
    SmallVector<Feed> feeds;
    SmallVector<StringRef> fetches;
    Fetched results;
    /// Both are empty without windows.
    PartFeeds parts;
    SmallVector<std::optional<TensorBox>> windows;
  };

  Step(Session &session, unsigned number, const StepFlags &flags)
      : session(&session), number(number), repeat(flags.repeat),
        memory(flags.memory), isWindowed(flags.isWindowed()) {}

  std::pair<StringRef, StringRef> split(StringRef argument,
                                        ArrayRef<StringRef> members) const;
  LogicalResult addFeed(StringRef argument);
  LogicalResult addFetch(StringRef argument);
  LogicalResult completeEntry();
  LogicalResult plan(FilePlan &files) const;
  LogicalResult prepare(Arguments &arguments) const;
  LogicalResult runOnce(Arguments &arguments) const;
  LogicalResult report(const Arguments &arguments, bool isLast,
                       Progress &progress) const;
  Progress startProgress() const;

  // WindowedStep.cpp
  LogicalResult addPart(StringRef argument, bool needsData);
  LogicalResult addWindow(StringRef argument);
  FailureOr<Needs> findNeeds(Arguments &arguments) const;
  LogicalResult prepareWindows(Arguments &arguments) const;

  Session *session;
  unsigned number;
  unsigned repeat;
  int64_t memory;
  bool isWindowed;
  std::optional<DeclaredEntry> entry;
  SmallVector<Binding> feeds;
  SmallVector<Binding> fetches;
};

} // namespace mlir::weft

#endif // WEFT_TOOLS_RUN_STEP_H
