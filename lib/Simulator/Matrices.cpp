//===- Matrices.cpp - A warp's instructions on matrices -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The layouts are those of the PTX manual's sections on "Matrix Fragments" for
// mma.m16n8k16 and mma.m16n8k32, and on ldmatrix. It leaves the rounding of a
// sum open; here each instruction rounds once.
//
//===----------------------------------------------------------------------===//

#include "Matrices.h"

using namespace mlir;
using namespace mlir::weft::sim;
using NVVM::MMATypes;

namespace {
struct Position {
  unsigned row, column;
};

/// The lanes form eight groups of four.
struct Lane {
  explicit Lane(unsigned number) : group(number >> 2), inGroup(number % 4) {}

  /// These say where element `i` of the lane's fragment lies in its matrix.
  Position inA16(unsigned i) const {
    return {i < 2 || (i >= 4 && i < 6) ? group : group + 8,
            inGroup * 2 + (i & 1) + (i < 4 ? 0 : 8)};
  }
  Position inB16(unsigned i) const {
    return {inGroup * 2 + (i & 1) + (i < 2 ? 0 : 8), group};
  }
  Position inA8(unsigned i) const {
    return {i < 4 || (i >= 8 && i < 12) ? group : group + 8,
            inGroup * 4 + (i & 3) + (i < 8 ? 0 : 16)};
  }
  Position inB8(unsigned i) const {
    return {inGroup * 4 + (i & 3) + (i < 4 ? 0 : 16), group};
  }
  Position inC(unsigned i) const {
    return {i < 2 ? group : group + 8, inGroup * 2 + (i & 1)};
  }

  unsigned group, inGroup;
};
} // namespace

/// The first element of a register is in its low bits.
static uint32_t getBits(const uint32_t *words, unsigned element,
                        unsigned width) {
  return words[element * width / 32] >> (element * width % 32) &
         ((1U << width) - 1);
}

static double getNumber(const uint32_t *words, unsigned element,
                        MMATypes type) {
  switch (type) {
  case MMATypes::u8:
    return getBits(words, element, 8);
  case MMATypes::s8:
    return llvm::SignExtend32<8>(getBits(words, element, 8));
  case MMATypes::bf16:
    return llvm::bit_cast<float>(getBits(words, element, 16) << 16);
  default:
    return llvm::bit_cast<_Float16>(uint16_t(getBits(words, element, 16)));
  }
}

Outcome weft::sim::loadMatrices(MatrixLoad load, const Warp &warp,
                                unsigned lane) {
  Lane own(lane);
  Outcome outcome = {};
  for (unsigned matrix : llvm::seq(4U)) {
    for (unsigned half : llvm::seq(2U)) {
      Position at = {own.group, own.inGroup * 2 + half};
      if (load.transposes)
        std::swap(at.row, at.column);
      outcome[matrix] |=
          getBits(warp[8 * matrix + at.row]->words.data(), at.column, 16)
          << 16 * half;
    }
  }
  return outcome;
}

Outcome weft::sim::multiplyMatrices(MatrixProduct product, const Warp &warp,
                                    unsigned lane) {
  constexpr unsigned firstOfB = 4, firstOfC = 6;
  bool takesBytes =
      product.types[0] == MMATypes::s8 || product.types[0] == MMATypes::u8;
  unsigned inWord = takesBytes ? 4 : 2, depth = 8 * inWord;

  // Only three groups hold the rows and the columns that this lane needs.
  Lane own(lane);
  double a[16][32], b[32][8];
  for (unsigned group : {own.group, own.inC(0).column, own.inC(1).column}) {
    for (unsigned number : llvm::seq(4 * group, 4 * group + 4)) {
      Lane other(number);
      const uint32_t *words = warp[number]->words.data();
      for (unsigned i : llvm::seq(group == own.group ? 4 * inWord : 0)) {
        auto [row, column] = takesBytes ? other.inA8(i) : other.inA16(i);
        a[row][column] = getNumber(words, i, product.types[0]);
      }
      for (unsigned i : llvm::seq(2 * inWord)) {
        auto [row, column] = takesBytes ? other.inB8(i) : other.inB16(i);
        b[row][column] = getNumber(words + firstOfB, i, product.types[1]);
      }
    }
  }

  Outcome outcome;
  for (auto [i, result] : llvm::enumerate(outcome)) {
    auto [row, column] = own.inC(i);
    double sum = -0.0;
    for (unsigned k : llvm::seq(depth))
      sum += a[row][k] * b[k][column];
    uint32_t before = warp[lane]->words[firstOfC + i];
    result = takesBytes ? before + uint32_t(int32_t(sum))
                        : llvm::bit_cast<uint32_t>(
                              float(sum + llvm::bit_cast<float>(before)));
  }
  return outcome;
}
