//===- Ticker.cpp - The profiler's clock ----------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Ticker.h"

using namespace mlir::weft;

Ticker::Ticker() : thread([this] { tick(); }) {}

Ticker::~Ticker() {
  isRunning = false;
  thread.join();
}

void Ticker::setListener(Listener replacement) {
  std::scoped_lock lock(mutex);
  listener = std::move(replacement);
}

void Ticker::tick() {
  using Clock = std::chrono::steady_clock;
  for (Clock::time_point last = Clock::now(); isRunning;) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    Clock::time_point now = Clock::now();
    std::scoped_lock lock(mutex);
    if (listener)
      listener(now - last);
    last = now;
  }
}
