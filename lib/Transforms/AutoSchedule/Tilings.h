//===- Tilings.h - The options for outer loops ------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_TILINGS_H
#define WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_TILINGS_H

#include "Plan.h"

namespace mlir::weft::autoschedule {

/// The usual size of a GPU's block, and the most that a thread loads at once.
constexpr double blockThreads = 256, threadVectorBytes = 16;
/// The most ops that unrolling may make of a thread's work.
constexpr double maxThreadOps = 2000;

/// Whether each thread of such a block can unroll its points.
bool unrollsInThreads(const Plan &plan, const Definition &anchor,
                      const Tiling &tiling);

/// The tilings of `anchor` that are legal and worth pricing.
std::vector<Tiling> listTilings(const Plan &plan, const Definition &anchor);

/// The reduction loop that `tiling` shares out among tasks.
std::optional<unsigned> findSharedReduction(const Definition &anchor,
                                            const Tiling &tiling);

/// The loop that a warp runs along, unless the definition has no pure one.
std::optional<unsigned> findWarpLoop(const Definition &definition,
                                     const InnerLoops &inner);

} // namespace mlir::weft::autoschedule

#endif // WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_TILINGS_H
