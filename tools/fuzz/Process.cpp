//===- Process.cpp - Work in a forked child -------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Process.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"

#include <array>
#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

namespace mlir::weft::fuzz {

Process::Process(llvm::function_ref<void(llvm::raw_ostream &)> work,
                 bool capturesStderr) {
  llvm::outs().flush();
  std::array<int, 2> ends{};
  id = pipe(ends.data()) == 0 ? fork() : -1;
  if (id < 0)
    llvm::reportFatalUsageError("cannot start a process: " +
                                llvm::Twine(llvm::sys::StrError()));
  if (id > 0) {
    close(ends[1]);
    output = ends[0];
    return;
  }
  close(ends[0]);
  if (capturesStderr)
    dup2(ends[1], STDERR_FILENO);
  llvm::raw_fd_ostream os(ends[1], /*shouldClose=*/false);
  work(os);
  os.flush();
  llvm::outs().flush();
  // Otherwise OpenMP's runtime would leave a file in /dev/shm.
  omp_pause_resource_all(omp_pause_hard);
  _exit(0);
}

Process::Result Process::wait() const {
  llvm::SmallString<0> text;
  llvm::cantFail(llvm::sys::fs::readNativeFileToEOF(output, text));
  close(output);
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, id, &status, 0);
  return {std::string(text), status == 0,
          WIFSIGNALED(status) ? WTERMSIG(status) : 0};
}

} // namespace mlir::weft::fuzz
