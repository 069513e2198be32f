//===- Buffers.h - Sizes and origins of memrefs -----------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_UTILS_BUFFERS_H
#define WEFT_TRANSFORMS_UTILS_BUFFERS_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::weft {

/// An `i1` takes a byte in memory.
inline int64_t getElementBytes(Type type) {
  return type.isIndex() ? 8 : llvm::divideCeil(type.getIntOrFloatBitWidth(), 8);
}

/// In floating point, where no product of extents overflows.
inline double getBytes(ArrayRef<int64_t> shape, Type elementType) {
  auto bytes = double(getElementBytes(elementType));
  for (int64_t extent : shape)
    bytes *= double(extent);
  return bytes;
}

/// The memref behind any views.
inline Value getBuffer(Value memref) {
  while (isa_and_present<ViewLikeOpInterface, memref::ExtractStridedMetadataOp>(
      memref.getDefiningOp()))
    memref = memref.getDefiningOp()->getOperand(0);
  return memref;
}

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_UTILS_BUFFERS_H
