//===- Lasting.c - What one run prepares for all later ones ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A run that finds no block fills one of its own, and the first to finish
// publishes it. So no lock is held while kernels run.
//
//===----------------------------------------------------------------------===//

#include "Futex.h"
#include "Memory.h"

struct WeftSlot {
  /// Null until a run has filled one.
  _Atomic(struct WeftLasting *) block;
  Futex isFilling;
  _Atomic uint32_t numUsers;
};
_Static_assert(sizeof(struct WeftSlot) == WeftSlotWords * sizeof(int64_t),
               "the compiler reserves this much");

/// The first line of a block.
struct WeftLasting {
  bool isFilled, isPublished;
  struct WeftSlot *slot;
  struct WeftLasting *next;
};

struct WeftLasting *weftLastingList;

/// The run that is filling may never end: it may have stayed behind in a fork,
/// or be further up this thread's stack. So the others wait only for a while.
static void waitForFiller(struct WeftSlot *slot) {
  const Time nap = {0, 100 * 1000 * 1000};
  for (int naps = 0; naps < 50; ++naps) {
    if (atomic_load(&slot->block) || !atomic_exchange(&slot->isFilling, 1))
      return;
    syscall(FutexCall, &slot->isFilling, (long)FutexWaitPrivate, 1L, &nap);
  }
}

struct WeftLasting *weftBorrow(struct WeftSlot *slot, size_t bytes) {
  atomic_fetch_add(&slot->numUsers, 1);
  waitForFiller(slot);
  struct WeftLasting *block = atomic_load(&slot->block);
  if (!block && (block = weftAllocateFresh(bytes)))
    *block = (struct WeftLasting){.slot = slot};
  return block;
}

void weftReturn(struct WeftSlot *slot, struct WeftLasting *block,
                struct WeftLasting **list) {
  if (!block || !block->isPublished) {
    struct WeftLasting *none = NULL;
    if (block)
      block->isPublished = true;
    if (block && block->isFilled &&
        atomic_compare_exchange_strong(&slot->block, &none, block))
      block->next = __atomic_exchange_n(list, block, __ATOMIC_SEQ_CST);
    else
      free(block);
    atomic_store(&slot->isFilling, 0);
    wake(&slot->isFilling, INT32_MAX);
  }
  atomic_fetch_sub(&slot->numUsers, 1);
}

void weftFreeLasting(struct WeftLasting **list) {
  struct WeftLasting *block = __atomic_exchange_n(list, NULL, __ATOMIC_SEQ_CST);
  for (struct WeftLasting *next = NULL; block; block = next) {
    next = block->next;
    atomic_store(&block->slot->block, NULL);
    atomic_store(&block->slot->isFilling, 0);
    // Other threads go on running while a process exits.
    if (atomic_load(&block->slot->numUsers) == 0)
      free(block);
  }
}

__attribute__((destructor)) static void closeLasting(void) {
  weftFreeLasting(&weftLastingList);
}

/// Other pages would come back as zeros. See proc_pid_pagemap(5).
static bool comesFromFile(uintptr_t page, size_t pageBytes) {
  uint64_t entry = 0;
  (void)*(volatile const char *)page;
  int map = open("/proc/self/pagemap", OpenCloseOnExec);
  if (map < 0)
    return false;
  pread(map, &entry, sizeof(entry), (long)(page / pageBytes * sizeof(entry)));
  close(map);
  return entry >> 61 & 1;
}

void weftEvict(uintptr_t address, size_t bytes) {
  size_t pageBytes = getauxval(AuxPageBytes);
  uintptr_t start = (address + pageBytes - 1) & -pageBytes;
  uintptr_t end = (address + bytes) & -pageBytes;
  if (start < end && comesFromFile(start, pageBytes))
    madvise((void *)start, end - start, AdviseDontNeed);
}
