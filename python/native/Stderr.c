//===- Stderr.c - A stderr for Debian's archives --------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// libpng.a and libjpeg.a are built for executables, and expect the variable in
// their own file. The linker's `--wrap` sends them here.
//
//===----------------------------------------------------------------------===//

#include <stdio.h>

extern FILE *__real_stderr;
FILE *__wrap_stderr;

__attribute__((constructor(101))) static void copyStderr(void) {
  __wrap_stderr = __real_stderr;
}
