//===- EntryABI.h - How compiled entries are called -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An entry `@<graph>_<entry>` takes, in order: its feeds, its fetched tensors,
// the state (only if the graph has variables), the failure record (only with
// `report-failures`) and the work counters (only with `count-work`).
//
// `@<graph>_<entry>_shapes` takes the feeds, a `memref<Nxi64>` that receives
// the extents of all fetched tensors one after the other, and the failure
// record (only with `report-failures`).
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_ENTRYABI_H
#define WEFT_TRANSFORMS_ENTRYABI_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace mlir::weft {

/// What an entry returns.
enum class Status : int32_t {
  Success = 0,
  WrongShape = 1,
  OutOfBounds = 2,
  Uninitialized = 3,
  TooLarge = 4,
  BrokenPromise = 5,
  NoGpuDriver = 8,
  NoGpu = 9,
  UnsupportedGpu = 10,
  GpuOutOfMemory = 11,
  GpuFailed = 12,
};

/// The state is one `memref<Nxi8>`, all zero in a new session, and aligned to
/// this many bytes. `@<graph>_state_bytes() -> i64` gives N.
constexpr int64_t stateAlignment = 64;

/// Internal: the failure record is a zeroed `memref<Nxi64>` of this length.
/// After a failure, slot 0 holds the status, slot 1 the position of the check
/// in the module's `failuresAttrName`, and the rest the message's numbers. The
/// last slot is the entry's own.
constexpr int64_t failureRecordSlots = 64;
constexpr int64_t failureStatusSlot = 0;
constexpr int64_t failureSiteSlot = 1;
constexpr int64_t failureFirstValueSlot = 2;

/// Internal: with `report-failures`, the module lists its checks in an array
/// of `nest::FailureAttr` under this name.
constexpr llvm::StringLiteral failuresAttrName = "nest.failures";

/// Internal: these mark an entry's two functions until their checks are
/// lowered.
constexpr llvm::StringLiteral entryAttrName = "nest.entry";
constexpr llvm::StringLiteral shapesAttrName = "nest.shapes";

/// Internal: with `count-work`, each entry lists the names of its N counted
/// stages and updates in an array of strings under this name. The counters are
/// a `memref<Nx2xi64>`: the entry adds points to column 0, and raises column 1
/// to the bytes of the largest allocation.
constexpr llvm::StringLiteral countersAttrName = "nest.counters";

/// Internal: with `profile`, each entry lists the names of its stages and
/// updates under this name. Each thread calls the named function for the
/// address of a record of `i64`: first the row that it is computing, then the
/// rows.
constexpr llvm::StringLiteral profileAttrName = "nest.profile";
constexpr llvm::StringLiteral profileFunctionName = "weft.profile";
constexpr int64_t noProfileRow = -1;
enum class ProfileColumn : uint8_t { Points, PointsAtRoot, Bytes, Count };
constexpr int64_t getProfileSlot(int64_t row, ProfileColumn column) {
  return 1 + row * int64_t(ProfileColumn::Count) + int64_t(column);
}

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_ENTRYABI_H
