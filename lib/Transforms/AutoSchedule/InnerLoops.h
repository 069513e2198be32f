//===- InnerLoops.h - The options for inner loops ---------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_INNERLOOPS_H
#define WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_INNERLOOPS_H

#include "Plan.h"

namespace mlir::weft::autoschedule {

/// The inner loops that are legal and worth pricing, if the definition's stage
/// has the dimension `innermost` last in memory.
SmallVector<InnerLoops, 0> listInnerLoops(const Definition &definition,
                                          unsigned innermost,
                                          const Machine &machine);

/// The lanes for a loop of `length` iterations over elements of `bytes`.
double chooseLanes(double length, double bytes, const Machine &machine);

/// The reduction loop that tensor cores take, if they can compute a register
/// tile.
std::optional<unsigned> findCoreLoop(const Definition &update,
                                     const InnerLoops &inner);

/// The points of `definition` in one iteration, apart from lanes and rows.
SmallVector<Point, 0> listUnrolledPoints(const Definition &definition,
                                         const InnerLoops &inner);

} // namespace mlir::weft::autoschedule

#endif // WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_INNERLOOPS_H
