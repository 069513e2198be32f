//===- faulty_disk.c - A disk that fails on request -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Preload it, and set FAULT. It logs each sync and rename.
//
//===----------------------------------------------------------------------===//

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int isFault(const char *name) {
  const char *fault = getenv("FAULT");
  return fault && strcmp(fault, name) == 0;
}

static int failWith(int code) {
  errno = code;
  return -1;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

/// Faults strike half way through a large write.
ssize_t write(int descriptor, const void *data, size_t size) {
  if (size < 10000 || !(isFault("kill") || isFault("full")))
    return syscall(SYS_write, descriptor, data, size);
  syscall(SYS_write, descriptor, data, size / 2);
  if (isFault("kill"))
    raise(SIGKILL);
  return failWith(ENOSPC);
}

int fsync(int descriptor) {
  struct stat status;
  fstat(descriptor, &status);
  fprintf(stderr, "sync the %s\n", S_ISDIR(status.st_mode) ? "folder" : "file");
  return isFault("sync") ? failWith(EIO) : (int)syscall(SYS_fsync, descriptor);
}

int rename(const char *from, const char *to) {
  fprintf(stderr, "rename to %s\n", to);
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
