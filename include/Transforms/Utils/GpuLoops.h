//===- GpuLoops.h - Kernels, and the limits of a GPU ------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_UTILS_GPULOOPS_H
#define WEFT_TRANSFORMS_UTILS_GPULOOPS_H

#include "Dialect/Nest/NestOps.h"

#include <array>

namespace mlir::weft {

/// What every NVIDIA GPU since 2018 offers, without opting in to more.
constexpr int64_t warpSize = 32;
constexpr int64_t maxBlockThreads = 1024;
constexpr std::array<int64_t, 3> maxGridExtents = {INT32_MAX, 65535, 65535};
constexpr int64_t maxSharedBytes = 48 << 10;
constexpr int64_t maxParameterBytes = 4 << 10;
constexpr int64_t maxGpuVectorBytes = 16;

/// The one `gpu.module` that holds all kernels.
constexpr llvm::StringLiteral kernelModuleName = "weft_kernels";

/// Whether `op` is a `nest.for` of this kind.
inline bool isLoop(Operation *op, nest::LoopKind kind) {
  auto loop = dyn_cast<nest::ForOp>(op);
  return loop && loop.getKind() == kind;
}

/// The outermost loops of `kind` within `root`, which may be one itself.
inline SmallVector<nest::ForOp> findOutermostLoops(Operation *root,
                                                   nest::LoopKind kind) {
  SmallVector<nest::ForOp> loops;
  root->walk<WalkOrder::PreOrder>([&](nest::ForOp loop) {
    if (loop.getKind() != kind)
      return WalkResult::advance();
    loops.push_back(loop);
    return WalkResult::skip();
  });
  return loops;
}

/// A kernel is an outermost `gpu_blocks` loop.
inline SmallVector<nest::ForOp> findGrids(Operation *function) {
  return findOutermostLoops(function, nest::LoopKind::Blocks);
}

/// Whether the threads of a block share out the iterations of `op`.
inline bool isAmongThreads(Operation *op) {
  return isLoop(op, nest::LoopKind::Threads) ||
         isLoop(op, nest::LoopKind::Cores);
}

inline bool hasThreads(Operation *root) {
  return root
      ->walk<WalkOrder::PreOrder>([](Operation *op) {
        return isAmongThreads(op) ? WalkResult::interrupt()
                                  : WalkResult::advance();
      })
      .wasInterrupted();
}

/// The `gpu_threads` loops around `op`, outermost first.
inline SmallVector<nest::ForOp> getEnclosingThreads(Operation *op) {
  return llvm::filter_to_vector(
      nest::getEnclosingLoops(op), [](nest::ForOp loop) {
        return loop.getKind() == nest::LoopKind::Threads;
      });
}

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_UTILS_GPULOOPS_H
