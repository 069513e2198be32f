//===- Record.h - The progress of a search, on disk -------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_TUNE_RECORD_H
#define WEFT_TOOLS_TUNE_RECORD_H

#include "Transforms/AutoSchedule/Choices.h"
#include "llvm/Support/Error.h"

#include <set>
#include <string>

namespace mlir::weft::tune {

/// A digest that is the same in all processes.
std::string getDigest(StringRef text);

/// What a search needs to resume. It lies beside the schedule, as JSON.
struct Record {
  /// Starts a new record if there is no schedule at `path`. Refuses to go on if
  /// that would replace a schedule which this search did not write.
  static llvm::Expected<Record> open(StringRef path, StringRef problem);

  /// Whenever the process ends, the two files are whole, and `open` takes them.
  llvm::Error save() const;
  llvm::Error save(StringRef schedule);

  std::string path;
  /// The digest of the graph, its sizes and the target.
  std::string problem;
  /// The digests of the last two schedules that were written.
  std::vector<std::string> written;
  std::optional<autoschedule::Overrides> best;
  /// The digests of the schedules that were judged.
  std::set<std::string> tried;
};

} // namespace mlir::weft::tune

#endif // WEFT_TOOLS_TUNE_RECORD_H
