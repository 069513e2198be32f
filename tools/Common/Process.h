//===- Process.h - Work in a forked child ---------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_COMMON_PROCESS_H
#define WEFT_TOOLS_COMMON_PROCESS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <string>
#include <sys/types.h>

namespace mlir::weft {

/// Forking takes a few milliseconds, far less than starting a compiler.
class Process {
public:
  struct Result {
    /// What the child wrote to its stream.
    std::string output;
    bool succeeded = false;
    /// The signal that ended the child, or 0.
    int signal = 0;
  };

  /// The caller must have no other threads.
  explicit Process(llvm::function_ref<void(llvm::raw_ostream &)> work,
                   bool capturesStderr = false);

  /// Call this exactly once. It asks `keepWaiting` several times a second, and
  /// kills the child if that says no.
  Result wait(llvm::function_ref<bool()> keepWaiting = nullptr) const;

private:
  pid_t id;
  int output;
};

} // namespace mlir::weft

#endif // WEFT_TOOLS_COMMON_PROCESS_H
