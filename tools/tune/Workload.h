//===- Workload.h - The run that is tuned -----------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_TUNE_WORKLOAD_H
#define WEFT_TOOLS_TUNE_WORKLOAD_H

#include "Session/Program.h"
#include "Session/Session.h"

namespace mlir::weft::tune {

struct WorkloadFlags {
  std::string entry;
  std::vector<StringRef> feeds, fetches;
};

/// One run of a graph, with its data.
struct Workload {
  /// Placeholders and variables that the flags leave out get random values.
  static FailureOr<Workload> create(const Program &program,
                                    const WorkloadFlags &flags,
                                    const SessionOptions &options);

  SmallVector<Feed> getFeeds() const;

  /// The graph with just this run as its entry, and its schedules.
  OwningOpRef<ModuleOp> module;
  std::vector<std::pair<StringRef, Tensor>> feeds;
  SmallVector<StringRef> fetches;
  /// Those that the run changes.
  SmallVector<StringRef> variables;
};

} // namespace mlir::weft::tune

#endif // WEFT_TOOLS_TUNE_WORKLOAD_H
