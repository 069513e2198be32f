//===- ConstantExtent.h - The width of a vector or unrolled loop ----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_UTILS_CONSTANTEXTENT_H
#define WEFT_TRANSFORMS_UTILS_CONSTANTEXTENT_H

#include "Transforms/Utils/WideLoops.h"

namespace mlir::weft {

/// The most lanes of a vector loop, times those of the loops around it.
constexpr int64_t maxLanes = 1024;

/// The most iterations that `loop` can have. Reports a loop with no constant
/// bound, or with one above `limit`.
inline FailureOr<int64_t>
getConstantExtent(nest::ForOp loop, IndexReader &indices, int64_t limit) {
  std::optional<int64_t> bound = getMaxExtent(loop, indices);
  if (bound && *bound <= limit)
    return std::max<int64_t>(*bound, 0);

  StringRef name = loop.getLoopName().split('.').first;
  bool isVector = loop.getKind() == nest::LoopKind::Vector;
  InFlightDiagnostic error = emitError(loop.getLoc(), "cannot ")
                             << (isVector ? "vectorize '" : "unroll '") << name
                             << "' of '" << loop.getOwner() << "': ";
  // Larger bounds only restate the limit on extents.
  if (!bound || *bound > (int64_t(1) << 30))
    return error
           << "its extent has no constant bound; add 'by' and a factor, or "
              "'bound' the dimension";
  return error << "it may run " << *bound << " times, and here the limit is "
               << limit << "; use 'by' with a smaller factor";
}

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_UTILS_CONSTANTEXTENT_H
