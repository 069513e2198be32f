//===- Shuffles.cpp - Passing scalars within a warp -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Shuffles.h"

#include "Transforms/Utils/GpuLoops.h"

using namespace mlir;
using namespace mlir::weft;

Value weft::toBits(ImplicitLocOpBuilder &b, Value value) {
  return b.createOrFold<arith::BitcastOp>(
      b.getIntegerType(value.getType().getIntOrFloatBitWidth()), value);
}

static Value resize(ImplicitLocOpBuilder &b, Value bits, unsigned width) {
  unsigned own = bits.getType().getIntOrFloatBitWidth();
  if (own < width)
    return arith::ExtUIOp::create(b, b.getIntegerType(width), bits);
  return own == width
             ? bits
             : arith::TruncIOp::create(b, b.getIntegerType(width), bits);
}

/// The hardware exchanges 32 bits at a time.
Value weft::exchange(ImplicitLocOpBuilder &b, Value value,
                     gpu::ShuffleMode mode, int32_t distance) {
  Value bits = toBits(b, value);
  unsigned width = bits.getType().getIntOrFloatBitWidth();
  auto shuffle = [&](Value part) {
    return resize(b,
                  gpu::ShuffleOp::create(b, resize(b, part, 32), distance,
                                         int32_t(warpSize), mode)
                      .getShuffleResult(),
                  width);
  };
  Value result = shuffle(bits);
  if (width == 64) {
    Value half = arith::ConstantIntOp::create(b, 32, 64);
    result = arith::OrIOp::create(
        b, result,
        arith::ShLIOp::create(b, shuffle(arith::ShRUIOp::create(b, bits, half)),
                              half));
  }
  return b.createOrFold<arith::BitcastOp>(value.getType(), result);
}
