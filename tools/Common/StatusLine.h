//===- StatusLine.h - A line of progress on a terminal ----------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_COMMON_STATUSLINE_H
#define WEFT_TOOLS_COMMON_STATUSLINE_H

#include "mlir/IR/Diagnostics.h"

#include <mutex>

namespace mlir::weft {

/// A line on the standard error, if that is a terminal. It makes way for
/// diagnostics, and leaves nothing behind.
class StatusLine {
public:
  explicit StatusLine(MLIRContext *context);
  ~StatusLine() { erase(); }

  bool isVisible() const { return isTerminal; }
  void show(std::string text);
  /// Call it before other text goes to the terminal.
  void erase();

private:
  bool isTerminal;
  std::mutex mutex;
  /// The length of the line that is showing.
  size_t width = 0;
  ScopedDiagnosticHandler eraser;
};

} // namespace mlir::weft

#endif // WEFT_TOOLS_COMMON_STATUSLINE_H
