//===- Tensors.c - Checking a caller's tensors ----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tensors.h"
#include "System.h"

#include <stdarg.h>

weft_status weftFail(weft_status status, weft_error *error, const char *format,
                     ...) {
  if (!error)
    return status;
  va_list values;
  va_start(values, format);
  vsnprintf(error->message, sizeof(error->message), format, values);
  va_end(values);
  return status;
}

static const struct {
  char name[5];
  uint8_t bytes;
} types[] = {[WEFT_I1] = {"i1", 1},     [WEFT_I8] = {"i8", 1},
             [WEFT_I16] = {"i16", 2},   [WEFT_I32] = {"i32", 4},
             [WEFT_I64] = {"i64", 8},   [WEFT_UI8] = {"ui8", 1},
             [WEFT_UI16] = {"ui16", 2}, [WEFT_UI32] = {"ui32", 4},
             [WEFT_UI64] = {"ui64", 8}, [WEFT_F16] = {"f16", 2},
             [WEFT_BF16] = {"bf16", 2}, [WEFT_F32] = {"f32", 4},
             [WEFT_F64] = {"f64", 8}};

int64_t weftGetElementBytes(const WeftParameter *parameter) {
  return types[parameter->type].bytes;
}

static const char *getTypeName(int64_t type) {
  return type >= WEFT_I1 && type <= WEFT_F64 ? types[type].name
                                             : "no known type";
}

weft_status weftDescribe(const weft_tensor *tensor,
                         const WeftParameter *parameter, bool needsData,
                         int64_t *descriptor, weft_error *error) {
  const char *label = parameter->label;
  int rank = (int)parameter->rank;
  if (!tensor)
    return weftFail(WEFT_BAD_ARGUMENT, error, "%s is null", label);
  if (tensor->type != parameter->type)
    return weftFail(WEFT_BAD_ARGUMENT, error,
                    "%s has elements of %s, but needs %s", label,
                    getTypeName(tensor->type), getTypeName(parameter->type));
  if (tensor->rank != rank)
    return weftFail(WEFT_WRONG_SHAPE, error,
                    "%s has rank %d, but needs rank %d", label, tensor->rank,
                    rank);
  if (rank > 0 && !tensor->shape)
    return weftFail(WEFT_BAD_ARGUMENT, error, "the shape of %s is null", label);

  descriptor[WeftMemRefAllocated] = (int64_t)tensor->data;
  descriptor[WeftMemRefAligned] = (int64_t)tensor->data;
  descriptor[WeftMemRefOffset] = 0;
  int64_t count = 1;
  for (int dim = rank - 1; dim >= 0; --dim) {
    int64_t extent = tensor->shape[dim];
    if (extent < 0)
      return weftFail(WEFT_WRONG_SHAPE, error,
                      "%s has the extent %ld in dimension %d", label, extent,
                      dim);
    descriptor[WeftMemRefSizes + dim] = extent;
    descriptor[WeftMemRefSizes + rank + dim] =
        tensor->strides ? tensor->strides[dim] : count;
    // It saturates, since an extent further out may yet be zero.
    if (__builtin_mul_overflow(count, extent, &count))
      count = INT64_MAX;
  }
  if (!needsData || count == 0)
    return WEFT_OK;
  int64_t elementBytes = weftGetElementBytes(parameter);
  if (count >= INT64_MAX / elementBytes)
    return weftFail(WEFT_TOO_LARGE, error,
                    "%s is too large: its size overflows", label);
  if (!tensor->data)
    return weftFail(WEFT_BAD_ARGUMENT, error, "the data of %s is null", label);
  if ((uintptr_t)tensor->data % elementBytes != 0)
    return weftFail(WEFT_BAD_ARGUMENT, error,
                    "the data of %s is not aligned to %ld bytes", label,
                    elementBytes);
  return WEFT_OK;
}

/// Bytes that certainly belong to a tensor: `rows` runs of `run` bytes, which
/// lie `pitch` apart. An empty tensor has a `run` of zero.
typedef struct {
  int64_t start, run, rows, pitch;
} Footprint;

static Footprint findFootprint(const WeftParameter *parameter,
                               const int64_t *descriptor) {
  int64_t rank = parameter->rank;
  int64_t elementBytes = weftGetElementBytes(parameter);
  Footprint bytes = {descriptor[WeftMemRefAligned], elementBytes, 1, 0};
  for (int64_t dim = rank - 1; dim >= 0; --dim) {
    int64_t extent = descriptor[WeftMemRefSizes + dim];
    int64_t step = descriptor[WeftMemRefSizes + rank + dim] * elementBytes;
    if (extent == 0 || (bytes.rows == 1 && step == bytes.run)) {
      bytes.run *= extent;
      continue;
    }
    if (bytes.rows == 1)
      bytes.pitch = step;
    if (step == bytes.rows * bytes.pitch)
      bytes.rows *= extent;
  }
  // Rows that go backwards cover the same bytes from the other end.
  if (bytes.pitch < 0) {
    bytes.start += (bytes.rows - 1) * bytes.pitch;
    bytes.pitch = -bytes.pitch;
  }
  return bytes;
}

/// Whether the first row of `other` meets a row of `tensor`. Under one pitch,
/// its further rows count as rows before the first of `tensor`.
static bool meets(Footprint tensor, Footprint other) {
  int64_t distance = other.start - tensor.start;
  int64_t pitch = tensor.pitch > 0 ? tensor.pitch : 1;
  int64_t row = other.pitch == pitch ? 1 - other.rows : 0;
  // On to the first row that ends behind the start of `other`.
  int64_t gap = distance - tensor.run - row * pitch;
  if (gap >= 0)
    row += gap / pitch + 1;
  return tensor.run != 0 && other.run != 0 && row < tensor.rows &&
         (tensor.pitch != 0 || row <= 0) && row * pitch < distance + other.run;
}

weft_status weftCheckOverlap(const WeftEntryTable *entry,
                             void *const *descriptors, weft_error *error) {
  const WeftParameter *tensors = entry->tensors;
  for (int64_t i = entry->numFeeds; i < entry->numFeeds + entry->numOutputs;
       ++i) {
    Footprint output = findFootprint(&tensors[i], descriptors[i]);
    if (output.rows > 1 && output.pitch < output.run)
      return weftFail(WEFT_BAD_ARGUMENT, error, "the rows of %s overlap",
                      tensors[i].label);
    for (int64_t earlier = 0; earlier < i; ++earlier) {
      Footprint other = findFootprint(&tensors[earlier], descriptors[earlier]);
      if (meets(output, other) || meets(other, output))
        return weftFail(WEFT_BAD_ARGUMENT, error, "%s overlaps %s",
                        tensors[i].label, tensors[earlier].label);
    }
  }
  return WEFT_OK;
}
