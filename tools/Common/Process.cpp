//===- Process.cpp - Work in a forked child -------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Common/Process.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/Error.h"

#include <array>
#include <csignal>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace mlir::weft;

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
  // A child that hangs must not outlive its parent.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  close(ends[0]);
  if (capturesStderr)
    dup2(ends[1], STDERR_FILENO);
  llvm::raw_fd_ostream os(ends[1], /*shouldClose=*/false);
  work(os);
  os.flush();
  llvm::outs().flush();
  _exit(0);
}

Process::Result Process::wait(llvm::function_ref<bool()> keepWaiting) const {
  constexpr int intervalMilliseconds = 200;
  std::string text;
  for (bool isOpen = true; isOpen;) {
    if (keepWaiting && !keepWaiting()) {
      kill(id, SIGKILL);
      break;
    }
    pollfd readable = {output, POLLIN, 0};
    if (poll(&readable, 1, intervalMilliseconds) <= 0)
      continue;
    std::array<char, 4096> chunk{};
    ssize_t size = llvm::sys::RetryAfterSignal(-1, read, output, chunk.data(),
                                               chunk.size());
    isOpen = size > 0;
    text.append(chunk.data(), std::max<ssize_t>(size, 0));
  }
  close(output);
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, id, &status, 0);
  return {text, status == 0, WIFSIGNALED(status) ? WTERMSIG(status) : 0};
}
