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
// With `graph.windows`, both take *frames* right after the feeds: a
// `memref<Nxi64>` with the origin and the whole extents of each feed, and then
// the origin and the extents of each window. After the extents, `_shapes` gives
// an origin and extents for the box that each output must hold, which may be
// larger than its window, and for the box that is needed of each feed.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_ENTRYABI_H
#define WEFT_TRANSFORMS_ENTRYABI_H

#include "Runtime/Runtime.h"

#include "mlir/IR/Types.h"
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
  AssertionFailed = WEFT_ASSERTION_FAILED,
  ExternFailed = WEFT_EXTERN_FAILED,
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

/// Internal: with `trace`, the code calls the named function, whose arguments
/// are all `i64`: a position in `nest.trace`, and a count of further ones.
/// Those are a condition and the two ends of each dimension. Once that box is
/// computed, it calls with `endOfTracedBox`.
constexpr llvm::StringLiteral traceFunctionName = "weft.trace";
constexpr int64_t endOfTracedBox = -1;

/// Internal: how the name of each function starts that calls an extern stage's.
constexpr llvm::StringLiteral externCallerPrefix = "weft.extern.";

/// A `weft_type` is one more than its position here, so that zero is none.
constexpr llvm::StringLiteral elementTypeNames[] = {
    "i1",   "i8",   "i16", "i32",  "i64", "ui8", "ui16",
    "ui32", "ui64", "f16", "bf16", "f32", "f64"};

/// The `weft_type` of `element`, or zero if C has no name for it.
inline int32_t getTypeCode(Type element) {
  std::string name;
  llvm::raw_string_ostream(name) << element;
  const auto *found = llvm::find(elementTypeNames, name);
  return found == std::end(elementTypeNames) ? 0 : found - elementTypeNames + 1;
}

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_ENTRYABI_H
