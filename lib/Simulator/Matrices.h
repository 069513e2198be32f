//===- Matrices.h - A warp's instructions on matrices ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_SIMULATOR_MATRICES_H
#define WEFT_LIB_SIMULATOR_MATRICES_H

#include "Program.h"

namespace mlir::weft::sim {

/// By lane.
using Warp = std::array<const Offer *, 32>;

/// Each lane has offered the row that its address points to.
Outcome loadMatrices(MatrixLoad load, const Warp &warp, unsigned lane);

/// Each lane has offered its fragments of A, B and C. Gives that of D.
Outcome multiplyMatrices(MatrixProduct product, const Warp &warp,
                         unsigned lane);

} // namespace mlir::weft::sim

#endif // WEFT_LIB_SIMULATOR_MATRICES_H
