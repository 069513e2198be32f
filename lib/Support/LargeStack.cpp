//===- LargeStack.cpp - Threads for deep recursion ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/LargeStack.h"

#include <cfenv>

using namespace mlir;
using namespace mlir::weft;

static thread_local bool isOnLargeStack = false;

static llvm::thread startThread(llvm::unique_function<void()> work) {
  auto start = [work = std::move(work)]() mutable {
    isOnLargeStack = true;
    // A host that flushes denormals must not change how constants fold.
    std::fesetenv(FE_DFL_ENV);
    work();
  };
  return llvm::thread(std::optional<unsigned>(256U << 20), std::move(start));
}

void weft::runOnLargeStack(llvm::function_ref<void()> work) {
  if (isOnLargeStack)
    return work();
  startThread(work).join();
}

/// More would take gigabytes of address space, and gain little.
constexpr unsigned maxConcurrency = 12;

LargeStackThreads::LargeStackThreads()
    : concurrency(std::min(llvm::hardware_concurrency().compute_thread_count(),
                           maxConcurrency)) {}

void LargeStackThreads::asyncEnqueue(llvm::unique_function<void()> task,
                                     llvm::ThreadPoolTaskGroup *group) {
  llvm::thread thread = startThread(std::move(task));
  std::scoped_lock lock(mutex);
  threads.emplace_back(group, std::move(thread));
}

void LargeStackThreads::join(std::optional<llvm::ThreadPoolTaskGroup *> group) {
  decltype(threads) own;
  {
    std::scoped_lock lock(mutex);
    for (auto next = threads.begin(); next != threads.end();)
      if (auto thread = next++; !group || thread->first == group)
        own.splice(own.end(), threads, thread);
  }
  for (auto &entry : own)
    entry.second.join();
}

void LargeStackThreads::forEach(size_t count,
                                llvm::function_ref<void(size_t)> work) {
  std::atomic<size_t> next = 0;
  auto drain = [&] {
    for (size_t number = next++; number < count; number = next++)
      work(number);
  };
  llvm::ThreadPoolTaskGroup helpers(*this);
  for (size_t thread = 1; thread < std::min<size_t>(count, concurrency);
       ++thread)
    helpers.async(drain);
  runOnLargeStack(drain);
}
