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

bool weftGpuCopyBytes(uint64_t target, uint64_t source, size_t bytes,
                      int64_t flags) {
  if (!weftGpuEnter())
    return false;
  weftGpuStopTimer();
  const WeftCudaDriver *driver = &weftGpuRun.device->driver;
  if ((flags & OnDevice) == OnDevice)
    return weftGpuCheck(driver->memcpyDtoD(target, source, bytes),
                        "cannot copy within the GPU");
  if (flags & WeftGpuToDevice)
    return weftGpuCheck(driver->memcpyHtoD(target, (void *)source, bytes),
                        "cannot copy to the GPU");
  // Otherwise the copy would take the blame for a kernel.
  return weftGpuCheck(driver->streamSynchronize(NULL), "a kernel failed") &&
         weftGpuCheck(driver->memcpyDtoH((void *)target, source, bytes),
                      "cannot copy from the GPU");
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
  char *piece = crosses && step > 1 ? malloc(step * rows.bytes) : NULL;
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
