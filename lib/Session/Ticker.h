//===- Ticker.h - The profiler's clock ------------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_SESSION_TICKER_H
#define WEFT_LIB_SESSION_TICKER_H

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <thread>

namespace mlir::weft {

/// A thread that wakes every 0.1 ms or so. It goes on between runs, so that all
/// moments of a short run are equally likely to be sampled.
class Ticker {
public:
  using Duration = std::chrono::duration<double>;
  /// Is told the time since the tick before.
  using Listener = std::function<void(Duration)>;

  Ticker();
  ~Ticker();

  /// Once this returns, the earlier listener is not running and will not run.
  void setListener(Listener replacement);

private:
  void tick();

  std::mutex mutex;
  Listener listener;
  std::atomic<bool> isRunning = true;
  std::thread thread;
};

} // namespace mlir::weft

#endif // WEFT_LIB_SESSION_TICKER_H
