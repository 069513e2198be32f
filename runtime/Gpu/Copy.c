//===- Copy.c - Copies to, from and within the device ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The driver's own two-dimensional copies take no negative or small strides. So
// the rows of a crop are packed on the host, and cross in large pieces.
//
//===----------------------------------------------------------------------===//

#include "Internal.h"

#include <stdlib.h>
#include <string.h>

enum { PieceBytes = 4 << 20 };
enum { OnDevice = WeftGpuFromDevice | WeftGpuToDevice };

/// Passes a few bytes, or zeros, by value. Unlike a copy, that needs no wait.
static bool setBytes(uint64_t target, const char *source, size_t bytes) {
  enum { MaxBytes = 8, MaxZeros = 256 };
  static const char zeros[MaxZeros];
  const WeftCudaDriver *driver = weftGpuRun.device->driver;
  void *stream = weftGpuRun.settings.stream;
  const char *action = "cannot copy to the GPU";
  if (bytes > MaxBytes) {
    if (bytes > MaxZeros || memcmp(source, zeros, bytes) != 0)
      return false;
    weftGpuCheck(driver->memsetD8(target, 0, bytes, stream), "%s", action);
    return true;
  }
  size_t step = (target | bytes) % 4 ? 1 : 4;
  for (size_t at = 0; at < bytes; at += step) {
    unsigned value = 0;
    memcpy(&value, source + at, step);
    weftGpuCheck(step == 1 ? driver->memsetD8(target + at, value, 1, stream)
                           : driver->memsetD32(target + at, value, 1, stream),
                 "%s", action);
  }
  return true;
}

bool weftGpuCopyBytes(uint64_t target, uint64_t source, size_t bytes,
                      int64_t flags) {
  WeftGpuRun *run = &weftGpuRun;
  if (!weftGpuEnter() || !weftGpuFlush())
    return false;
  weftGpuStopTimer(/*isKernel=*/true);
  bool crosses = (flags & OnDevice) != OnDevice;
  // Otherwise the copy would take the blame for a kernel.
  if (run->status || (!(flags & WeftGpuToDevice) && !weftGpuSynchronize()) ||
      (run->settings.observe && !weftGpuStartTimer()))
    return false;

  const WeftCudaDriver *driver = run->device->driver;
  void *stream = run->settings.stream;
  run->isBusy = true;
  if (!crosses)
    weftGpuCheck(driver->memcpyDtoD(target, source, bytes, stream),
                 "cannot copy within the GPU");
  else if (flags & WeftGpuFromDevice)
    weftGpuCheck(driver->memcpyDtoH((void *)target, source, bytes, stream),
                 "cannot copy from the GPU");
  else if (setBytes(target, (const char *)source, bytes))
    crosses = false;
  else
    weftGpuCheck(driver->memcpyHtoD(target, (void *)source, bytes, stream),
                 "cannot copy to the GPU");
  weftGpuStopTimer(/*isKernel=*/false);
  return crosses ? weftGpuSynchronize() : !run->status;
}

/// A *row* is a run of bytes that is consecutive on both sides of a copy.
typedef struct {
  int64_t rank, elementBytes;
  /// The dimensions that tell rows apart.
  int64_t outerRank;
  size_t count, bytes;
} Rows;

static Rows findRows(const int64_t *target, const int64_t *source, int64_t rank,
                     int64_t elementBytes) {
  int64_t outerRank = rank, width = 1;
  for (; outerRank > 0; --outerRank) {
    int64_t size = WeftMemRefSizes + outerRank - 1, stride = size + rank;
    if (target[size] != 1 &&
        (target[stride] != width || source[stride] != width))
      break;
    width *= target[size];
  }
  return (Rows){rank, elementBytes, outerRank, getBytes(target, outerRank, 1),
                width * elementBytes};
}

static uint64_t getRow(const Rows *rows, const int64_t *memref, size_t row) {
  uint64_t address = getAddress(memref, rows->elementBytes);
  for (int64_t dim = rows->outerRank - 1; dim >= 0; --dim) {
    size_t size = memref[WeftMemRefSizes + dim];
    address += row % size * memref[WeftMemRefSizes + rows->rank + dim] *
               rows->elementBytes;
    row /= size;
  }
  return address;
}

/// Moves `count` rows from `first` on through `piece`.
static void copyPiece(const Rows *rows, const int64_t *target,
                      const int64_t *source, size_t first, size_t count,
                      char *piece, int64_t flags) {
  size_t bytes = count * rows->bytes;
  if (flags & WeftGpuToDevice) {
    for (size_t row = 0; row < count; ++row)
      memcpy(piece + row * rows->bytes,
             (void *)getRow(rows, source, first + row), rows->bytes);
    weftGpuCopyBytes(getRow(rows, target, first), (uint64_t)piece, bytes,
                     flags);
  } else if (weftGpuCopyBytes((uint64_t)piece, getRow(rows, source, first),
                              bytes, flags)) {
    for (size_t row = 0; row < count; ++row)
      memcpy((void *)getRow(rows, target, first + row),
             piece + row * rows->bytes, rows->bytes);
  }
}

void weftGpuCopy(int64_t *target, int64_t *source, int64_t rank,
                 int64_t elementBytes, int64_t flags) {
  if (weftGpuRun.status || getBytes(target, rank, elementBytes) == 0 ||
      getAddress(target, elementBytes) == getAddress(source, elementBytes))
    return;
  bool crosses = (flags & OnDevice) != OnDevice;
  if (crosses && !(flags & WeftGpuUncounted))
    ++weftGpuGetReport()->copies;

  Rows rows = findRows(target, source, rank, elementBytes);
  size_t step = PieceBytes / rows.bytes;
  step = step < rows.count ? step : rows.count;
  const int64_t *device = flags & WeftGpuToDevice ? target : source;
  bool packs = crosses && step > 1 &&
               findRows(device, device, rank, elementBytes).count == 1;
  char *piece = packs ? malloc(step * rows.bytes) : NULL;
  for (size_t row = 0; row < rows.count && !weftGpuRun.status;
       row += piece ? step : 1) {
    size_t left = rows.count - row;
    if (piece)
      copyPiece(&rows, target, source, row, left < step ? left : step, piece,
                flags);
    else
      weftGpuCopyBytes(getRow(&rows, target, row), getRow(&rows, source, row),
                       rows.bytes, flags);
  }
  free(piece);
}
