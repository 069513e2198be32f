//===- StatusLine.cpp - A line of progress on a terminal ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Common/StatusLine.h"

using namespace mlir;
using namespace mlir::weft;

StatusLine::StatusLine(MLIRContext *context)
    : isTerminal(llvm::errs().is_displayed()),
      eraser(context, [this](Diagnostic &) {
        erase();
        // The next handler prints it.
        return failure();
      }) {}

void StatusLine::show(std::string text) {
  if (!isTerminal)
    return;
  std::scoped_lock lock(mutex);
  // Spaces cover a longer line, on terminals without escape codes too.
  width = std::max(width, text.size());
  text.resize(width, ' ');
  llvm::errs() << "\r" + text;
}

void StatusLine::erase() {
  std::scoped_lock lock(mutex);
  if (width != 0)
    llvm::errs() << "\r" + std::string(std::exchange(width, 0), ' ') + "\r";
}
