//===- Futex.h - Waiting and locking ------------------------------*- C -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_FUTEX_H
#define WEFT_RUNTIME_FUTEX_H

#include "System.h"

#include <stdatomic.h>
#include <stdbool.h>

typedef _Atomic uint32_t Futex;

/// Sleeps if `word` is `value`. It may wake for no reason.
static inline void sleepWhile(Futex *word, uint32_t value) {
  syscall(FutexCall, word, (long)FutexWaitPrivate, (long)value, NULL);
}

static inline void wake(Futex *word, long threads) {
  syscall(FutexCall, word, (long)FutexWakePrivate, threads);
}

static inline void relax(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#else
  __asm__ volatile("isb");
#endif
}

enum { Unlocked, Locked, Contended };

/// Locks are held for a few instructions, so it pays to try again before
/// sleeping. The child of a fork can unlock one by storing `Unlocked`.
static inline void lock(Futex *mutex) {
  for (int tries = 0; tries < 200; ++tries) {
    uint32_t expected = Unlocked;
    if (atomic_load_explicit(mutex, memory_order_relaxed) == Unlocked &&
        atomic_compare_exchange_weak(mutex, &expected, Locked))
      return;
    relax();
  }
  while (atomic_exchange(mutex, Contended) != Unlocked)
    sleepWhile(mutex, Contended);
}

static inline void unlock(Futex *mutex) {
  if (atomic_exchange(mutex, Unlocked) == Contended)
    wake(mutex, 1);
}

#endif // WEFT_RUNTIME_FUTEX_H
