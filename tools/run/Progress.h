//===- Progress.h - How far a long step has come ----------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_RUN_PROGRESS_H
#define WEFT_TOOLS_RUN_PROGRESS_H

#include "mlir/IR/Diagnostics.h"

#include <chrono>

namespace mlir::weft {

/// A line on the standard error, if that is a terminal. It appears once a step
/// has taken a while, makes way for diagnostics, and leaves nothing behind.
class Progress {
public:
  /// Create it after the first of `total` runs, which compiles.
  Progress(MLIRContext *context, unsigned step, unsigned total);
  ~Progress() { erase(); }

  /// Cheap enough to call after every run.
  void update(unsigned done);

  /// Call it before other text goes to the terminal.
  void erase();

private:
  using Clock = std::chrono::steady_clock;

  unsigned step, total;
  bool isEnabled;
  Clock::time_point start, nextUpdate;
  /// The length of the line that is showing.
  size_t width = 0;
  ScopedDiagnosticHandler eraser;
};

} // namespace mlir::weft

#endif // WEFT_TOOLS_RUN_PROGRESS_H
