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

  /// Takes the time of a GPU's kernel or copy, which has just ended. For a
  /// stage with kernels, that counts in place of the samples.
  static void observe(bool isKernel, double milliseconds);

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
  std::map<int64_t, std::chrono::duration<double>> kernelTimes;
  std::optional<std::chrono::duration<double>> copyTime;
  Ticker &ticker;
};

} // namespace mlir::weft

#endif // WEFT_LIB_SESSION_PROFILER_H
