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
  /// The state that it serves, which is only compared.
  _Atomic uintptr_t owner;
};
_Static_assert(sizeof(struct WeftSlot) == WeftSlotWords * sizeof(int64_t),
               "the compiler reserves this much");

/// The first line of a block.
struct WeftLasting {
  bool isFilled, isPublished;
  struct WeftSlot *slot;
  struct WeftLasting *next;
  uint64_t stamps;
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

/// A state that is new takes over the first idle slot, since the old owner may
/// be gone. If that one comes back, it finds its name on a free slot.
static struct WeftSlot *claim(struct WeftSlot *slots, uintptr_t state) {
  for (int isOwn = 1; isOwn >= 0; --isOwn) {
    for (int i = 0; i < WeftSlotsForStates; ++i) {
      uint32_t idle = 0;
      if ((isOwn && atomic_load(&slots[i].owner) != state) ||
          !atomic_compare_exchange_strong(&slots[i].numUsers, &idle, 1))
        continue;
      uintptr_t ousted = atomic_exchange(&slots[i].owner, state);
      for (int next = WeftSlotsForStates - 1; !isOwn && next > i; --next)
        if (!atomic_load(&slots[next].block))
          ousted = atomic_exchange(&slots[next].owner, ousted);
      return &slots[i];
    }
  }
  return NULL;
}

struct WeftLasting *weftBorrowFor(struct WeftSlot *slots, size_t bytes,
                                  uintptr_t state) {
  struct WeftSlot *slot = claim(slots, state);
  struct WeftLasting *block = slot ? atomic_load(&slot->block) : NULL;
  if (!block && (block = weftAllocateFresh(bytes)))
    *block = (struct WeftLasting){.slot = slot};
  if (slot && !block)
    atomic_fetch_sub(&slot->numUsers, 1);
  return block;
}

void weftReturnFor(struct WeftLasting *block, struct WeftLasting **list) {
  if (block && block->slot)
    weftReturn(block->slot, block, list);
  else
    free(block);
}

uint64_t weftStamp(uintptr_t value) {
  static _Atomic uint64_t counter;
  char *line = (char *)value - WeftAlignment;
  uint64_t *stamp = (uint64_t *)(line + WeftStamp);
  if (!line[WeftIsStamped]) {
    // Without a random number, it changes at each call.
    *stamp = atomic_fetch_add(&counter, 1) + 1;
    line[WeftIsStamped] = getrandom(stamp, sizeof(*stamp), 0) > 0;
  }
  return *stamp;
}

void weftRenew(uintptr_t address, uint64_t stamps) {
  struct WeftLasting *block = (struct WeftLasting *)address;
  if (block->stamps != stamps)
    block->isFilled = false;
  block->stamps = stamps;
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
