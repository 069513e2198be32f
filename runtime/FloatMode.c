//===- FloatMode.c - The floating-point mode of a run ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Runtime/Runtime.h"

#if defined(__x86_64__)
/// In MXCSR, all exceptions are masked, and the low bits only record them.
enum { DefaultMode = 0x1F80, StatusBits = 0x3F };

static uint64_t getMode(void) { return __builtin_ia32_stmxcsr(); }
static void setMode(uint64_t mode) { __builtin_ia32_ldmxcsr((unsigned)mode); }
#else
enum { DefaultMode = 0, StatusBits = 0 };

static uint64_t getMode(void) {
  uint64_t mode = 0;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
static void setMode(uint64_t mode) {
  __asm__ volatile("msr fpcr, %0" : : "r"(mode));
}
#endif

// In a library these may meet their callers, whose arithmetic must not cross
// them.

__attribute__((noinline)) uint64_t weftEnter(void) {
  uint64_t mode = getMode();
  if ((mode & ~StatusBits) != DefaultMode)
    setMode(DefaultMode);
  return mode;
}

__attribute__((noinline)) void weftLeave(uint64_t mode) {
  if ((mode & ~StatusBits) != DefaultMode)
    setMode(mode);
}
