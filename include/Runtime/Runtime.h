//===- Runtime.h - What compiled code calls and shares ------------*- C -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Sessions call this runtime, and each library holds a private copy of it. It
// is internal.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_RUNTIME_H
#define WEFT_RUNTIME_RUNTIME_H

#include "weft-c/Host.h"
#include "weft-c/Types.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  /// Of storage, constants and the state: a cache line, or the widest vector.
  WeftAlignment = 64,
  WeftMaxThreads = 1024,
  /// Enough that a slow thread delays little, and few enough to cost nothing.
  WeftChunksPerThread = 16,
};

/// The words of a memref's descriptor. The strides follow the sizes.
enum {
  WeftMemRefAllocated,
  WeftMemRefAligned,
  WeftMemRefOffset,
  WeftMemRefSizes
};

/// The words of a failure record, which starts as zeros. The site is the
/// check's position in `nest.failures`, and its message's numbers follow. The
/// caller may put the address of an `int32_t` in `WeftFailureInterrupt`, and
/// all loops end once that is not 0. The last word is the entry's own.
enum {
  WeftFailureStatus,
  WeftFailureSite,
  WeftFailureNumbers,
  WeftFailureInterrupt = 62,
  WeftFailureWords = 64
};

/// In a message, a mark before a number says that it holds the bits of a
/// `double`, and how many digits of that to show.
enum { WeftFloatMark = 0x1e, WeftDoubleMark = 0x1f };
static inline int weftGetMarkedDigits(char mark) {
  return mark == WeftFloatMark ? 7 : mark == WeftDoubleMark ? 15 : 0;
}

/// The state has a line for each variable, and then its value. The first byte
/// of the line says whether the variable is initialized. Whoever changes the
/// value clears the byte at `WeftIsStamped`. The end of the line belongs to the
/// GPU's runtime. `offset` is that of `graph.variable`.
enum { WeftIsStamped = 1, WeftStamp = 8 };
static inline int64_t weftGetValueOffset(int64_t offset) {
  return offset + WeftAlignment;
}

/// Serves all code of a library. A session binds the name to one of its own.
extern weft_host weftHost;

void weftParallelFor(const weft_host *host, int64_t count, weft_task task,
                     void *closure);

/// Returns null if there is no memory.
void *weftAllocate(const weft_host *host, size_t bytes);
/// Takes the size that was asked for, and ignores null.
void weftRelease(const weft_host *host, void *block, size_t bytes);

/// An entry has a slot, of this many zeros at first, for its lasting memory:
/// see `nest.alloc`. If that depends on variables, it has several slots.
enum { WeftSlotWords = 3, WeftSlotsForStates = 8 };
struct WeftSlot;
struct WeftLasting;

/// What a library keeps. A session binds the name to a list of its own.
extern struct WeftLasting *weftLastingList;

/// Returns the block that a run has filled, or else a new one. Returns null if
/// there is no memory.
struct WeftLasting *weftBorrow(struct WeftSlot *slot, size_t bytes);
/// Returns a block that no other run is using: if possible, the one that was
/// last filled from `state`.
struct WeftLasting *weftBorrowFor(struct WeftSlot *slots, size_t bytes,
                                  uintptr_t state);
/// Follows each of those. The first block to be filled joins `list`.
void weftReturn(struct WeftSlot *slot, struct WeftLasting *block,
                struct WeftLasting **list);
void weftReturnFor(struct WeftLasting *block, struct WeftLasting **list);
/// A random number that stays the same until the variable at `value` changes.
uint64_t weftStamp(uintptr_t value);
/// Has the block filled again unless it was for the same sum of stamps.
void weftRenew(uintptr_t address, uint64_t stamps);
/// Frees the blocks of `list`, apart from those that a run is using.
void weftFreeLasting(struct WeftLasting **list);
/// Lets go of the pages of a constant, if they can be read from a file again.
void weftEvict(uintptr_t address, size_t bytes);

/// Makes this thread round to nearest, keep denormals and trap on nothing.
/// Returns the mode for `weftLeave` to restore.
uint64_t weftEnter(void);
void weftLeave(uint64_t mode);

/// An `f16` lies in the low bits of a `float`.
float weftWidenHalf(float half);
float weftNarrowFloat(float value);
float weftNarrowDouble(double value);

#ifdef __cplusplus
} // extern "C"
#endif

#endif // WEFT_RUNTIME_RUNTIME_H
