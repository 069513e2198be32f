//===- LargeStack.h - Room for recursion over deep IR ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_SESSION_LARGESTACK_H
#define WEFT_SESSION_LARGESTACK_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/thread.h"

#include <optional>

namespace mlir::weft {

/// Runs `work` on a stack of 256 MiB, and waits for it. MLIR and LLVM recurse
/// over nested regions and over long chains of values. Only the pages that are
/// touched cost memory.
inline void runOnLargeStack(llvm::function_ref<void()> work) {
  static thread_local bool isOnLargeStack = false;
  if (isOnLargeStack)
    return work();
  llvm::thread(std::optional<unsigned>(256U << 20), [work] {
    isOnLargeStack = true;
    work();
  }).join();
}

} // namespace mlir::weft

#endif // WEFT_SESSION_LARGESTACK_H
