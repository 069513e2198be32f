//===- Resident.c - Constants and variables on the device -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Internal.h"

/// Returns a new block with the bytes at `host`, ready for any stream, or null.
static WeftGpuBlock *upload(uint64_t host, size_t bytes) {
  WeftGpuBlock *block = weftGpuAcquire(bytes);
  if (!block ||
      !weftGpuCopyBytes(block->address, host, bytes, WeftGpuToDevice) ||
      !weftGpuSynchronize()) {
    weftGpuRelease(block);
    return NULL;
  }
  ++weftGpuGetReport()->copies;
  return block;
}

void weftGpuUseConstant(int64_t *memref, int64_t rank, int64_t elementBytes,
                        WeftGpuSlot *slot) {
  weftGpuLock();
  struct WeftGpuEntry *entry = weftGpuEnter() ? weftGpuGetEntry(slot) : NULL;
  if (entry && !entry->constant)
    entry->constant = upload(getAddress(memref, elementBytes),
                             getBytes(memref, rank, elementBytes));
  redirect(memref, entry ? entry->constant : NULL);
  weftGpuUnlock();
}

//===----------------------------------------------------------------------===//
// Variables
//===----------------------------------------------------------------------===//

/// In a state, each variable's value follows a cache line of which compiled
/// code uses only the first byte. This lies at that line's end.
typedef struct {
  /// If not null, it holds the variable's value.
  WeftGpuBlock *block;
  /// Whether nothing else does.
  bool isOnlyCopy;
} Residence;

static Residence *getResidence(uint64_t value) {
  return (Residence *)value - 1;
}

static void settle(uint64_t value, WeftGpuBlock *block) {
  Residence *residence = getResidence(value);
  weftGpuRelease(residence->block);
  *residence = (Residence){block, block != NULL};
}

/// Orders the run after the one that used a variable's block last.
static bool claim(WeftGpuBlock *block) {
  WeftGpuRun *run = &weftGpuRun;
  if (block->device != run->device)
    weftGpuFail(WEFT_BAD_ARGUMENT,
                "the variables lie on GPU %d, but the kernels run on another",
                block->device->ordinal);
  if (block->lane != run->lane)
    weftGpuWaitForAll();
  if (!run->status)
    block->lane = run->lane;
  return !run->status;
}

static void fetch(uint64_t value, size_t bytes) {
  Residence *residence = getResidence(value);
  if (!residence->isOnlyCopy || !claim(residence->block) ||
      !weftGpuCopyBytes(value, residence->block->address, bytes,
                        WeftGpuFromDevice))
    return;
  ++weftGpuGetReport()->copies;
  residence->isOnlyCopy = false;
}

void weftGpuUseVariable(int64_t *memref, int64_t rank, int64_t elementBytes) {
  uint64_t value = getAddress(memref, elementBytes);
  Residence *residence = getResidence(value);
  if (residence->block)
    claim(residence->block);
  else
    residence->block = upload(value, getBytes(memref, rank, elementBytes));
  redirect(memref, residence->block);
}

void weftGpuFetchVariable(int64_t *memref, int64_t rank, int64_t elementBytes) {
  fetch(getAddress(memref, elementBytes), getBytes(memref, rank, elementBytes));
}

void weftGpuCommitVariable(int64_t *memref, int64_t *value, int64_t rank,
                           int64_t elementBytes) {
  (void)rank;
  settle(getAddress(memref, elementBytes),
         value ? weftGpuDetach(getAddress(value, elementBytes)) : NULL);
}

int32_t weftGpuReadBack(void *value, int64_t bytes) {
  Residence *residence = getResidence((uint64_t)value);
  if (!residence->isOnlyCopy)
    return 0;
  weftGpuBeginChore(residence->block->device);
  fetch((uint64_t)value, bytes);
  return weftGpuEnd(0);
}

void weftGpuForget(void *value) { settle((uint64_t)value, NULL); }
