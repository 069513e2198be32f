//===- Storage.h - Sizes of storage ---------------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_UTILS_STORAGE_H
#define WEFT_TRANSFORMS_UTILS_STORAGE_H

#include "Analysis/IndexReader.h"
#include "Dialect/Nest/NestOps.h"
#include "Transforms/Utils/Buffers.h"

namespace mlir::weft {

/// Storage up to this size goes on the stack unasked.
constexpr int64_t maxAutomaticStackBytes = 32 << 10;

/// Storage up to this size may be allocated without being needed.
constexpr int64_t maxStaticHeapBytes = 1 << 20;

/// The size of a cache line, which is also that of the widest vector.
constexpr int64_t cacheLineBytes = 64;

/// Where the stack slots of `op` go: outside of serial loops, so that LLVM can
/// turn them into registers.
Block &getStackScope(Operation *op);

/// Whether `alloc` asks for other memory than the heap, or is small and asks
/// for nothing.
bool belongsOnStack(nest::AllocOp alloc);

/// All extents of `alloc`, the static ones too.
SmallVector<Value> getExtents(OpBuilder &builder, nest::AllocOp alloc);

/// Replaces `alloc`, whose shape is static, by the bytes at `offset` in
/// `block`.
void replaceByView(OpBuilder &builder, nest::AllocOp alloc, Value block,
                   int64_t offset);

/// An allocation, and the first and last op in its block that use it.
struct Lifetime {
  nest::AllocOp alloc;
  Operation *first, *last;
};

/// The ops are null if nothing uses `alloc`.
Lifetime findLifetime(nest::AllocOp alloc);

/// Whether each iteration of `loop` gives the subscript `later` only values
/// above those that `earlier` has in all earlier iterations.
bool ascendsWith(Expr earlier, Expr later, nest::ForOp loop,
                 IndexReader &indices);

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_UTILS_STORAGE_H
