//===- CompileProgress.cpp - The status of a compilation ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Common/CompileProgress.h"

using namespace mlir;
using namespace mlir::weft;
using namespace std::chrono_literals;

void CompileProgress::report(const Twine &activity) {
  if (!line.isVisible())
    return;
  std::unique_lock lock(mutex);
  current = activity.str();
  if (current.empty() != ticker.joinable())
    return;
  if (!current.empty()) {
    // Steps that follow each other count as one compilation.
    if (Clock::now() - lastEnd > 250ms)
      start = Clock::now();
    ticker = std::thread([this] { tick(); });
    return;
  }
  lock.unlock();
  changed.notify_one();
  ticker.join();
  line.erase();
  lastEnd = Clock::now();
}

void CompileProgress::tick() {
  std::unique_lock lock(mutex);
  while (!changed.wait_for(lock, 100ms, [&] { return current.empty(); }))
    if (auto seconds = (Clock::now() - start) / 1s; seconds > 0)
      line.show("compiling, " + std::to_string(seconds) + " s: " + current);
}
