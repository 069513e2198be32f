//===- LargeStack.cpp - Threads for deep recursion ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/LargeStack.h"

#include <cfenv>
#include <sys/resource.h>

using namespace mlir;
using namespace mlir::weft;

static thread_local bool isOnLargeStack = false;

constexpr rlim_t fullStackBytes = 256 << 20, leastStackBytes = 16 << 20;

/// What all stacks together may take of the address space, under `ulimit -v`.
static rlim_t getStackBudget() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return limit.rlim_cur / 8;
}

static pthread_t startThread(llvm::unique_function<void()> work) {
  using Work = llvm::unique_function<void()>;
  auto start = [](void *argument) -> void * {
    isOnLargeStack = true;
    // A host that flushes denormals must not change how constants fold.
    std::fesetenv(FE_DFL_ENV);
    (*std::unique_ptr<Work>(static_cast<Work *>(argument)))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(
      &attributes,
      std::clamp(getStackBudget() / 4, leastStackBytes, fullStackBytes));
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, start, new Work(std::move(work))))
    llvm::report_bad_alloc_error("there is no room for a thread");
  pthread_attr_destroy(&attributes);
  return thread;
}

void weft::runOnLargeStack(llvm::function_ref<void()> work) {
  if (isOnLargeStack)
    return work();
  pthread_join(startThread(work), nullptr);
}

/// More would take gigabytes of address space, and gain little.
constexpr unsigned maxConcurrency = 12;

LargeStackThreads::LargeStackThreads()
    : concurrency(std::min(llvm::hardware_concurrency().compute_thread_count(),
                           maxConcurrency)) {
  if (concurrency * fullStackBytes > getStackBudget())
    concurrency = std::min(concurrency, 2U);
}

void LargeStackThreads::asyncEnqueue(llvm::unique_function<void()> task,
                                     llvm::ThreadPoolTaskGroup *group) {
  pthread_t thread = startThread(std::move(task));
  std::scoped_lock lock(mutex);
  threads.emplace_back(group, thread);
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
    pthread_join(entry.second, nullptr);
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
