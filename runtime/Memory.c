//===- Memory.c - Storage that is kept for later runs ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Fresh memory costs a page fault for each page, which can take longer than the
// stage that fills it. So a freed block waits for the next request of about its
// size, and the block that was freed last, which may still be in the cache, is
// handed out first.
//
//===----------------------------------------------------------------------===//

#include "Memory.h"
#include "Futex.h"

enum {
  HugePageBytes = 2 << 20,
  MaxSpareBytes = 256 << 20,
  /// Four sizes for each power of two, up to `MaxSpareBytes`.
  NumClasses = 4 * 28,
};

/// A spare block holds the address of the next of its size.
typedef struct Block {
  struct Block *next;
  size_t bytes;
} Block;

static Futex mutex;
static Block *spare[NumClasses];
static size_t spareBytes;

/// Rounds `bytes` up to the size of a class, and returns the class.
static int classify(size_t *bytes) {
  size_t last = *bytes <= WeftAlignment ? WeftAlignment - 1 : *bytes - 1;
  last |= last >= HugePageBytes ? HugePageBytes - 1 : WeftAlignment - 1;
  int shift = 61 - __builtin_clzll(last);
  *bytes = last < MaxSpareBytes ? ((last >> shift) + 1) << shift : last + 1;
  return 4 * shift + (int)(last >> shift & 3);
}

/// Frees the largest spare blocks, until at most `bytes` are left.
static void trim(size_t bytes) {
  Block *doomed = NULL;
  lock(&mutex);
  for (int size = NumClasses - 1; spareBytes > bytes;) {
    Block *block = spare[size];
    if (!block) {
      --size;
      continue;
    }
    spare[size] = block->next;
    spareBytes -= block->bytes;
    block->next = doomed;
    doomed = block;
  }
  unlock(&mutex);
  for (Block *next = NULL; doomed; doomed = next) {
    next = doomed->next;
    free(doomed);
  }
}

void *weftAllocateFresh(size_t bytes) {
  if (bytes < HugePageBytes)
    return aligned_alloc(WeftAlignment, bytes);
  void *block = aligned_alloc(HugePageBytes, (bytes + HugePageBytes - 1) &
                                                 -(size_t)HugePageBytes);
  // The advice may fail; the block works either way.
  if (block)
    madvise(block, bytes, AdviseHugePages);
  return block;
}

void *weftAllocate(const weft_host *host, size_t bytes) {
  if (host->allocate && host->release)
    return host->allocate(host->user, bytes);
  if (bytes > PTRDIFF_MAX)
    return NULL;
  int size = classify(&bytes);
  if (bytes <= MaxSpareBytes) {
    lock(&mutex);
    Block *block = spare[size];
    if (block) {
      spare[size] = block->next;
      spareBytes -= bytes;
    }
    unlock(&mutex);
    if (block)
      return block;
  }
  void *fresh = weftAllocateFresh(bytes);
  if (fresh)
    return fresh;
  trim(0);
  return weftAllocateFresh(bytes);
}

void weftRelease(const weft_host *host, void *block, size_t bytes) {
  if (!block)
    return;
  if (host->allocate && host->release) {
    host->release(host->user, block, bytes);
    return;
  }
  int size = classify(&bytes);
  if (bytes > MaxSpareBytes) {
    free(block);
    return;
  }
  lock(&mutex);
  while (spareBytes + bytes > MaxSpareBytes) {
    unlock(&mutex);
    trim(MaxSpareBytes - bytes);
    lock(&mutex);
  }
  *(Block *)block = (Block){spare[size], bytes};
  spare[size] = block;
  spareBytes += bytes;
  unlock(&mutex);
}

static void lockPool(void) { lock(&mutex); }
static void unlockPool(void) { unlock(&mutex); }

__attribute__((constructor)) static void openPool(void) {
  pthread_atfork(lockPool, unlockPool, unlockPool);
}

__attribute__((destructor)) static void closePool(void) { trim(0); }
