//===- MemoryBudget.h - A cap on what compiled code allocates -------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_RUN_MEMORYBUDGET_H
#define WEFT_TOOLS_RUN_MEMORYBUDGET_H

#include "mlir/Support/LLVM.h"
#include "weft-c/Host.h"
#include "llvm/Support/Error.h"

#include <atomic>
#include <deque>
#include <mutex>

namespace mlir::weft {

/// Reads a size such as `512M` or `1.5GB`, in powers of 1024.
llvm::Error parseBytes(StringRef text, int64_t &bytes);
std::string formatBytes(double bytes);

/// The memory that this process holds now.
int64_t getResidentBytes();

/// Serves the storage of stages, and refuses what is over a limit.
class MemoryBudget {
public:
  ~MemoryBudget() { dropIdle(0); }

  void serve(weft_host &host);

  /// Also forgets any refusal.
  void setLimit(int64_t bytes);
  bool hasRefused() const { return refused; }

private:
  void *allocate(size_t bytes);
  void release(void *block, size_t bytes);
  void dropIdle(size_t keptBlocks);

  std::mutex mutex;
  /// Freed blocks and their sizes, oldest first. They count as used, and spare
  /// the next tile its page faults.
  std::deque<std::pair<void *, size_t>> idle;
  int64_t used = 0, limit = INT64_MAX;
  std::atomic<bool> refused = false;
};

} // namespace mlir::weft

#endif // WEFT_TOOLS_RUN_MEMORYBUDGET_H
