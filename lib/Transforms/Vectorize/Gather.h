//===- Gather.h - Accesses with an address for each lane ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_VECTORIZE_GATHER_H
#define WEFT_LIB_TRANSFORMS_VECTORIZE_GATHER_H

#include "Address.h"

namespace mlir::weft {

// Each `mask` has the lanes that may touch memory, or is null for all.

/// If all lanes read from a short stretch of one row, gathers from a memref of
/// just that stretch, which a target may load whole. Otherwise returns null.
Value gatherFromWindow(ImplicitLocOpBuilder &builder, Lanes &lanes,
                       const Address &address, Value mask);

Value gather(ImplicitLocOpBuilder &builder, Lanes &lanes,
             const Address &address, Value mask);

void scatter(ImplicitLocOpBuilder &builder, Lanes &lanes,
             const Address &address, Value mask, Value vector);

/// If all channels of a point fit 32 bits, loads them as one word for each
/// lane, which the gathers of the other channels then share. Otherwise returns
/// null.
Value gatherFromPixels(ImplicitLocOpBuilder &builder, Lanes &lanes,
                       const Address &address);

} // namespace mlir::weft

#endif // WEFT_LIB_TRANSFORMS_VECTORIZE_GATHER_H
