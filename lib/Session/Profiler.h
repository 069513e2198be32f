//===- Profiler.h - Samples what compiled code is computing ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_SESSION_PROFILER_H
#define WEFT_LIB_SESSION_PROFILER_H

#include "CodeGen/Executable.h"
#include "Session/Session.h"
#include "Ticker.h"

#include <atomic>
#include <deque>
#include <mutex>

namespace mlir::weft {

/// While it lives, it hands out the records that `weft-mark-stages` writes, and
/// samples them. Only one exists at a time; a second waits for the first.
class Profiler {
public:
  /// `names` has the stage or update of each row.
  Profiler(ArrayAttr names, Ticker &ticker);
  ~Profiler();

  static Executable::Replacement getReplacement();

  /// Ends the sampling, and adds the run to `profile`.
  void addTo(std::vector<StageProfile> &profile);

private:
  using Record = std::vector<std::atomic<int64_t>>;

  static int64_t getRecordOfThread();
  void sample(Ticker::Duration elapsed);

  std::scoped_lock<std::mutex> exclusive;
  ArrayAttr names;
  std::mutex recordsMutex;
  std::deque<Record> records;
  std::vector<Ticker::Duration> times;
  Ticker &ticker;
};

} // namespace mlir::weft

#endif // WEFT_LIB_SESSION_PROFILER_H
