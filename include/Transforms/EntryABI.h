//===- EntryABI.h - How compiled entries are called -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An entry `@<graph>_<entry>` takes, in order: its feeds, its fetched tensors,
// the state (only if the graph has variables), the work counters (only with
// `count-work`) and the failure record (only with `report-failures`).
//
// `@<graph>_<entry>_shapes` takes the feeds, a `memref<Nxi64>` that receives
// the extents of all fetched tensors one after the other, and the failure
// record (only with `report-failures`).
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_ENTRYABI_H
#define WEFT_TRANSFORMS_ENTRYABI_H

#include "Runtime/Runtime.h"

#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace mlir::weft {

/// What an entry returns.
enum class Status : int32_t {
  Success = WEFT_OK,
  WrongShape = WEFT_WRONG_SHAPE,
  OutOfBounds = WEFT_OUT_OF_BOUNDS,
  Uninitialized = WEFT_UNINITIALIZED,
  TooLarge = WEFT_TOO_LARGE,
  BrokenPromise = WEFT_BROKEN_PROMISE,
  NoGpuDriver = WEFT_NO_GPU_DRIVER,
  NoGpu = WEFT_NO_GPU,
  UnsupportedGpu = WEFT_UNSUPPORTED_GPU,
  GpuOutOfMemory = WEFT_GPU_OUT_OF_MEMORY,
  GpuFailed = WEFT_GPU_FAILED,
  Interrupted = WEFT_INTERRUPTED,
};

/// The state is one `memref<Nxi8>`, all zero in a new session, and aligned to
/// this many bytes. `@<graph>_state_bytes() -> i64` gives N.
constexpr int64_t stateAlignment = WeftAlignment;

/// The entry that gives the variables their presets, if any has one.
constexpr llvm::StringLiteral presetEntryName = "state_preset";

/// Internal: whoever loads the code defines a `weft_host`, a list of lasting
/// memory and, for a GPU, a `WeftGpuModule` under these names.
constexpr llvm::StringLiteral hostName = "weftHost";
constexpr llvm::StringLiteral lastingListName = "weftLastingList";
constexpr llvm::StringLiteral runtimeModuleName = "weft.gpu.module";

/// Internal: the work counters are a `memref<Nx2xi64>`, with a row for each
/// name in `nest.counters`. The entry adds points to column 0, and raises
/// column 1 to the bytes of the largest allocation.
///
/// With `profile`, each thread calls the named function for the address of a
/// record of `i64`: first the row of `nest.profile` that it is computing, then
/// the rows.
constexpr llvm::StringLiteral profileFunctionName = "weft.profile";
constexpr int64_t noProfileRow = -1;
enum class ProfileColumn : uint8_t {
  Points,
  PointsAtRoot,
  Bytes,
  Flops,
  Count
};
constexpr int64_t getProfileSlot(int64_t row, ProfileColumn column) {
  return 1 + row * int64_t(ProfileColumn::Count) + int64_t(column);
}

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_ENTRYABI_H
