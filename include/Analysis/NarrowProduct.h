//===- NarrowProduct.h - Sums that tensor cores can compute ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_NARROWPRODUCT_H
#define WEFT_ANALYSIS_NARROWPRODUCT_H

#include "Analysis/UpdateTraits.h"

namespace mlir::weft {

/// An update that adds products of two `f16`, two `bf16` or two bytes, in any
/// order.
struct NarrowProduct {
  /// Says why not in `obstacle`.
  static std::optional<NarrowProduct> match(graph::UpdateOp update,
                                            const graph::Nodes &nodes,
                                            const UpdateTraits &traits,
                                            StringRef &obstacle);

  /// In the update's body. It may be the exact widening of a narrow value.
  struct Factor {
    Value value;
    bool isUnsigned = false;
  };

  Reduction::Combiner sum;
  std::array<Factor, 2> factors;
  Type narrowType;
};

} // namespace mlir::weft

#endif // WEFT_ANALYSIS_NARROWPRODUCT_H
