//===- WideLoops.h - Loops whose extent needs a constant bound ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_UTILS_WIDELOOPS_H
#define WEFT_TRANSFORMS_UTILS_WIDELOOPS_H

#include "Analysis/IndexReader.h"
#include "Dialect/Nest/NestOps.h"

namespace mlir::weft {

/// Whether the iterations of `loop` become lanes, threads or copies.
inline bool isWide(nest::ForOp loop) {
  return loop.getKind() == nest::LoopKind::Vector ||
         loop.getKind() == nest::LoopKind::Threads ||
         loop.getKind() == nest::LoopKind::Unrolled;
}

/// The least bound on the iterations of `loop` that is proved or remembered.
inline std::optional<int64_t> getMaxExtent(nest::ForOp loop,
                                           IndexReader &indices) {
  std::optional<int64_t> proved = getConstantUpperBound(
      indices.read(loop.getUpper()) - indices.read(loop.getLower()));
  if (!loop.getMaxExtent())
    return proved;
  return std::min(proved.value_or(plusInfinity),
                  loop.getMaxExtentAttr().getInt());
}

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_UTILS_WIDELOOPS_H
