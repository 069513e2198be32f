//===- CompileProgress.h - The status of a compilation ----------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_COMMON_COMPILEPROGRESS_H
#define WEFT_TOOLS_COMMON_COMPILEPROGRESS_H

#include "Common/StatusLine.h"

#include <chrono>
#include <condition_variable>
#include <thread>

namespace mlir::weft {

/// Shows a status line once a compilation has taken a second. Its thread lives
/// only as long as the compilation, so the process may fork afterwards.
class CompileProgress {
public:
  explicit CompileProgress(MLIRContext *context) : line(context) {}
  ~CompileProgress() { report(""); }

  /// See `CodeGenOptions::onProgress`.
  void report(const Twine &activity);

private:
  using Clock = std::chrono::steady_clock;

  void tick();

  StatusLine line;
  std::mutex mutex;
  std::condition_variable changed;
  std::string current;
  Clock::time_point start, lastEnd;
  std::thread ticker;
};

} // namespace mlir::weft

#endif // WEFT_TOOLS_COMMON_COMPILEPROGRESS_H
