//===- LargeStack.h - Room for recursion over deep IR ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_SUPPORT_LARGESTACK_H
#define WEFT_SUPPORT_LARGESTACK_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/ThreadPool.h"

#include <list>
#include <pthread.h>

namespace mlir::weft {

/// Runs `work` on a stack of 256 MiB, and waits for it. MLIR and LLVM recurse
/// over nested regions and over long chains of values. Only the pages that are
/// touched cost memory. A limit on the address space makes the stack smaller.
void runOnLargeStack(llvm::function_ref<void()> work);

/// Gives each task a new thread with such a stack. It keeps no thread between
/// tasks, so the process may fork.
class LargeStackThreads final : public llvm::ThreadPoolInterface {
public:
  LargeStackThreads();
  ~LargeStackThreads() override { wait(); }

  void wait() override { join(std::nullopt); }
  void wait(llvm::ThreadPoolTaskGroup &group) override { join(&group); }
  unsigned getMaxConcurrency() const override { return concurrency; }

  /// Calls `work` on each number below `count`, starting them in order.
  void forEach(size_t count, llvm::function_ref<void(size_t)> work);

private:
  void asyncEnqueue(llvm::unique_function<void()> task,
                    llvm::ThreadPoolTaskGroup *group) override;
  void join(std::optional<llvm::ThreadPoolTaskGroup *> group);

  unsigned concurrency;
  std::mutex mutex;
  std::list<std::pair<llvm::ThreadPoolTaskGroup *, pthread_t>> threads;
};

} // namespace mlir::weft

#endif // WEFT_SUPPORT_LARGESTACK_H
