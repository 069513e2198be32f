//===- ExpandRandom.cpp - Random numbers from a counter -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Graph/Passes.h"

#include "Dialect/Graph/GraphOps.h"
#include "mlir/IR/Builders.h"

namespace mlir::weft {
#define GEN_PASS_DEF_EXPANDRANDOMPASS
#include "Transforms/Graph/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

using namespace mlir::arith;

/// The lower and the upper half of 64 bits.
using Words = std::array<Value, 2>;

/// Salmon et al., "Parallel random numbers: as easy as 1, 2, 3". It needs no
/// multiplication, and so makes good vectors everywhere.
static Words emitThreefry(ImplicitLocOpBuilder &b, Words key, Words counter) {
  constexpr int rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
  constexpr int numRounds = 20, parity = 0x1BD11BDA;
  auto number = [&](int value) -> Value {
    return ConstantIntOp::create(b, value, 32);
  };
  Value keys[] = {
      key[0], key[1],
      XOrIOp::create(b, XOrIOp::create(b, key[0], key[1]), number(parity))};
  auto [x, y] = counter;
  for (int round = 0;; ++round) {
    if (int count = round / 4; round % 4 == 0) {
      x = AddIOp::create(b, x, keys[count % 3]);
      y = AddIOp::create(
          b, y, AddIOp::create(b, keys[(count + 1) % 3], number(count)));
    }
    if (round == numRounds)
      return {x, y};
    int rotation = rotations[round % 8];
    x = AddIOp::create(b, x, y);
    Value raised = ShLIOp::create(b, y, number(rotation));
    Value wrapped = ShRUIOp::create(b, y, number(32 - rotation));
    y = XOrIOp::create(b, OrIOp::create(b, raised, wrapped), x);
  }
}

static Words split(ImplicitLocOpBuilder &b, Value integer) {
  Type wide = b.getI64Type(), word = b.getI32Type();
  if (integer.getType().isIndex())
    integer = IndexCastOp::create(b, wide, integer);
  else if (integer.getType() != wide)
    integer = ExtSIOp::create(b, wide, integer);
  Value upper = ShRUIOp::create(b, integer, ConstantIntOp::create(b, 32, 64));
  return {TruncIOp::create(b, word, integer), TruncIOp::create(b, word, upper)};
}

/// The leading `count` bits, in an `i32` if they fit, or else in an `i64`.
static Value getLeadingBits(ImplicitLocOpBuilder &b, Words words,
                            unsigned count) {
  Value bits = words[1];
  if (count > 32) {
    Type wide = b.getI64Type();
    Value upper = ExtUIOp::create(b, wide, words[1]);
    upper = ShLIOp::create(b, upper, ConstantIntOp::create(b, 32, 64));
    bits = OrIOp::create(b, upper, ExtUIOp::create(b, wide, words[0]));
  }
  unsigned width = bits.getType().getIntOrFloatBitWidth();
  return b.createOrFold<ShRUIOp>(
      bits, ConstantIntOp::create(b, width - count, width));
}

static Value expand(graph::RandomOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value zero = ConstantIntOp::create(b, 0, 32);
  Words key = {zero, zero};
  for (Value operand : op.getKeys())
    key = emitThreefry(b, key, split(b, operand));

  Type type = op.getType();
  auto real = dyn_cast<FloatType>(type);
  if (!real) {
    Value bits = getLeadingBits(b, key, type.getIntOrFloatBitWidth());
    return bits.getType() == type ? bits : TruncIOp::create(b, type, bits);
  }
  // Each step is exact.
  int digits = int(real.getFPMantissaWidth());
  Value whole = SIToFPOp::create(b, type, getLeadingBits(b, key, digits));
  return MulFOp::create(
      b, whole,
      ConstantOp::create(b, b.getFloatAttr(type, std::ldexp(1.0, -digits))));
}

namespace {
struct ExpandRandomPass final
    : weft::impl::ExpandRandomPassBase<ExpandRandomPass> {
  void runOnOperation() override {
    getOperation().walk([](graph::RandomOp op) {
      op.replaceAllUsesWith(expand(op));
      op.erase();
    });
  }
};
} // namespace
