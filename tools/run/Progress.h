//===- Progress.h - How far a long step has come ----------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_RUN_PROGRESS_H
#define WEFT_TOOLS_RUN_PROGRESS_H

#include "Common/StatusLine.h"

#include <chrono>

namespace mlir::weft {

/// A status line that appears once a step has taken a while.
class Progress {
public:
  /// Create it after the first of `total` runs, which compiles.
  Progress(MLIRContext *context, unsigned step, unsigned total);

  /// Cheap enough to call after every run.
  void update(unsigned done);

  /// Shows a bar instead, of which `share` is done.
  void showShare(double share);

  /// Call it before other text goes to the terminal.
  void erase() { line.erase(); }

private:
  using Clock = std::chrono::steady_clock;

  bool isDue();
  /// `ratio` is that of the time to come to the time so far.
  void show(const Twine &text, double ratio);

  unsigned step, total;
  Clock::time_point start, nextUpdate;
  StatusLine line;
};

} // namespace mlir::weft

#endif // WEFT_TOOLS_RUN_PROGRESS_H
