//===- FactorRing.h - A factor's way through shared memory ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_GPU_FACTORRING_H
#define WEFT_LIB_TRANSFORMS_GPU_FACTORRING_H

#include "TileProduct.h"

namespace mlir::weft {

/// Shared memory for a few slabs of one factor.
///
/// A slab is made of *lines*, and those of *chunks* of 16 bytes. Lines run the
/// way that the factor lies in memory, where the cores can load it so. The
/// chunks are swizzled, so that those of eight lines lie in different banks.
class FactorRing {
public:
  static constexpr int64_t chunkBytes = 16;

  /// A slab has `width` points along `axis`, and `depth` terms.
  FactorRing(ImplicitLocOpBuilder &b, IndexEmitter &indices,
             const TileProduct &product, unsigned axis, int64_t width,
             int64_t depth, int64_t numSlots);

  /// Starts to copy the current slab into `slot`. Stands in a loop over all
  /// threads.
  void fill(Expr slot, Expr thread, int64_t numThreads);

  /// Loads four matrices for a warp, each of 8 points by one chunk of terms.
  /// Each lane says where matrix `lane / 8` lies, in those units.
  Value load(Expr slot, Expr lane, Expr square, Expr chunk);

private:
  void findSource();
  Value locate(Expr slot, Expr line, Expr chunk);
  TileProduct::Point getPoint(Expr line, Expr position) const;
  void copyElements(Value target, Expr line, Expr start, nest::LoopKind kind);
  Value copyChunk(Value target, TileProduct::Instance &instance);

  ImplicitLocOpBuilder &b;
  IndexEmitter &indices;
  const TileProduct &product;
  unsigned axis;
  Type type;
  int64_t chunkSize, numLines = 0, chunksInLine = 0;
  /// The axis that lines run along, and the one that the factor's memory does.
  unsigned lineAxis = TileProduct::Terms, memoryAxis = TileProduct::Terms;
  Value ring, shared;
  /// Set if each chunk is a stretch of global memory, or zeros unless
  /// `condition`.
  memref::LoadOp source;
  Value condition;
};

} // namespace mlir::weft

#endif // WEFT_LIB_TRANSFORMS_GPU_FACTORRING_H
