//===- Fragments.h - How a block holds a tile of sums ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_GPU_FRAGMENTS_H
#define WEFT_LIB_TRANSFORMS_GPU_FRAGMENTS_H

#include "Transforms/Utils/GpuLoops.h"
#include "Transforms/Utils/IndexEmitter.h"

namespace mlir::weft {

/// Opens a loop from 0, and moves the builder into it. Returns its variable.
Expr openLoop(ImplicitLocOpBuilder &b, IndexEmitter &indices,
              nest::LoopKind kind, Expr extent);
/// Likewise for `count` threads, whose numbers are `stride` apart.
Expr openThreads(ImplicitLocOpBuilder &b, IndexEmitter &indices, int64_t count,
                 int64_t stride = 1);
void openBranch(ImplicitLocOpBuilder &b, IndexEmitter &indices, Expr condition);

/// The tensor cores work on squares of 8 by 8. A lane holds two neighbouring
/// sums in one row of each, and the warps take turns along both axes.
struct Fragments {
  static constexpr int64_t side = 8;

  /// Reports loops that are too long.
  static FailureOr<Fragments> plan(nest::ForOp rows, nest::ForOp columns,
                                   IndexReader &indices);

  int64_t countThreads() const { return warpSize * warps[0] * warps[1]; }
  /// Those of one warp.
  int64_t countSquares(unsigned axis) const {
    return extents[axis] / side / warps[axis];
  }

  /// Where a thread's part starts in each square of its own.
  struct Origin {
    Expr row, column;
  };
  /// Opens the thread loops.
  Origin open(ImplicitLocOpBuilder &b, IndexEmitter &indices) const;
  /// How far apart a warp's squares lie.
  int64_t getStep(unsigned axis) const { return side * warps[axis]; }

  /// For rows and for columns. All are powers of two.
  std::array<int64_t, 2> extents, warps;
};

/// The power of two that holds all iterations of `loop`, and is at least
/// `least`. Reports one above 256.
FailureOr<int64_t> findTileExtent(nest::ForOp loop, int64_t least,
                                  IndexReader &indices);

} // namespace mlir::weft

#endif // WEFT_LIB_TRANSFORMS_GPU_FRAGMENTS_H
