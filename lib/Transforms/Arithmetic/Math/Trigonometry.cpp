//===- Trigonometry.cpp - Circular functions and inverses -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Functions.h"

#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::formula;

//===----------------------------------------------------------------------===//
// Reduction
//===----------------------------------------------------------------------===//

namespace {
/// `quarters * pi / 2 + rest`, up to whole turns, with |rest| <= pi / 4.
struct Angle {
  Term quarters;
  Pair rest;
};
} // namespace

/// Subtracts a multiple of pi / 2 in three parts. An infinity gives NaN.
static Angle reduceModerate(Term x) {
  Whole n = roundProduct(x, 2 * llvm::numbers::inv_pi);
  auto [first, second, third] = halfPi.splitFor(x).parts;
  Pair rest = exactProduct(n.asFloat, -second) + fma(n.asFloat, -first, x);
  rest.low = fma(n.asFloat, -third, rest.low);
  return {n.asInteger, rest.normalize()};
}

/// 2 / pi, of which the first word is the integer part.
constexpr uint64_t wordsOfTwoOverPi[] = {0,
                                         0xA2F9836E4E441529,
                                         0xFC2757D1F534DDC0,
                                         0xDB6295993C439041,
                                         0xFE5163ABDEBBC561,
                                         0xB7246E3A424DD2E0,
                                         0x06492EEA09D1921C,
                                         0xFE1DEB1CB129A73E,
                                         0xE88235F52EBB4484,
                                         0xE99C7026B45F7E41,
                                         0x3991D639835339F4,
                                         0x9C845F8BBDF9283B,
                                         0x1FF897FFDE05980F,
                                         0xEF2F118B5A0A6D1F,
                                         0x6D367ECF27CB09B7,
                                         0x4F463F669E5FEA2D,
                                         0x7527BAC7EBE5F17B,
                                         0x3D0739F78A5292EA,
                                         0x6BFB5FB11F8D5D08,
                                         0x56033046FC7B6BAB};

/// The 192 bits of 2 / pi from bit `start` on, which is at most `maxStart`.
/// They come from selects, because a GPU would keep a table in slow memory.
static SmallVector<Term> selectBitsOfTwoOverPi(Term start, int maxStart) {
  auto getWord = [](int index) {
    return static_cast<int64_t>(wordsOfTwoOverPi[index]);
  };
  Term firstWord = start >> 6, shift = start & 63;
  SmallVector<Term> words;
  for (int offset : llvm::seq(4)) {
    Term word = start.typed(getWord(offset));
    for (int index : llvm::seq_inclusive(1, maxStart / 64))
      word = select(firstWord == index, getWord(index + offset), word);
    words.push_back(word);
  }
  return llvm::map_to_vector(llvm::seq(3), [&](int index) {
    return (words[index] << shift) | (words[index + 1] >> 1 >> (63 - shift));
  });
}

/// Payne and Hanek's method: of x * 2 / pi, computes in integers just the two
/// bits before the point and 126 after it. No float comes so near a multiple of
/// pi / 2 that more than 62 of those cancel.
static Angle reduceLarge(Term x) {
  constexpr int64_t one = 1;
  Term bits = toBits(resize(x, 64));
  Term significand = (bits & ((one << 52) - 1)) | (one << 52);
  // Earlier bits would add whole turns.
  constexpr int startAtOne = 64 - 52 - 2;
  SmallVector<Term> factor = selectBitsOfTwoOverPi(
      (bits >> 52) + (startAtOne - 1023), x.getMaxExponent() + startAtOne);

  Term carried = multiplyHigh(significand, factor[2]);
  Term low = significand * factor[1] + carried;
  Term high = significand * factor[0] + multiplyHigh(significand, factor[1]);
  high = select(low < carried, high + 1, high);
  Term quarters = (high + (one << 61)) >> 62;
  high = high - (quarters << 62);

  // The fraction converts exactly in three pieces of 42 bits.
  constexpr int64_t mask = (one << 42) - 1;
  Term top = toFloat(shiftRightSigned(high, 20)) * 0x1p-42;
  Term middle = toFloat(((high << 22) | (low >> 42)) & mask) * 0x1p-84;
  Term bottom = toFloat(low & mask) * 0x1p-126;
  Pair rest = (exactSum(top, middle) + bottom) * halfPi.getPairFor(top);

  unsigned width = x.getType().getIntOrFloatBitWidth();
  Term leading = resize(rest.round(), width);
  Term trailing = resize((rest.high - resize(leading, 64)) + rest.low, width);
  return {resize(quarters, width), {leading, trailing}};
}

/// For an x that is not negative.
static Angle reduce(Term x) {
  auto flatten = [](Angle angle) -> SmallVector<Term> {
    return {angle.quarters, angle.rest.high, angle.rest.low};
  };
  double limit = x.getType().isF32() ? 0x1p17 : 0x1p40;
  SmallVector<Term> parts = branchAll(
      (x > limit) & (x < infinity), [&] { return flatten(reduceLarge(x)); },
      [&] { return flatten(reduceModerate(x)); });
  return {parts[0], {parts[1], parts[2]}};
}

//===----------------------------------------------------------------------===//
// Sine, cosine and tangent
//===----------------------------------------------------------------------===//

/// A little more than (pi / 4)^2.
constexpr double maxSquare = 0.63;

static Pair sinNearZero(Pair r) {
  Term z = r.high * r.high;
  Term series = evaluateSeries(z, maxSquare, /*unit=*/2, [](int k) {
    return -alternate(k) / factorial(2 * k + 3);
  });
  return {r.high, fma(z, fma(r.high, series, r.low * -0.5), r.low)};
}

static Pair cosNearZero(Pair r) {
  Term z = r.high * r.high, minusHalf = r.high * -0.5;
  Term series = evaluateSeries(z, maxSquare, /*unit=*/2, [](int k) {
    return alternate(k) / factorial(2 * k + 4);
  });
  Term start = fma(minusHalf, r.high, 1);
  Term lost = fma(minusHalf, r.high, 1 - start);
  return {start, fma(z * z, series, fma(-r.high, r.low, lost))};
}

static Term sinOf(Angle angle) {
  Term result = select((angle.quarters & 1) == 0, sinNearZero(angle.rest),
                       cosNearZero(angle.rest))
                    .round();
  return select((angle.quarters & 2) == 0, result, -result);
}

Term formula::sin(Term x) { return sinOf(reduce(abs(x))) * copySign(1, x); }

Term formula::cos(Term x) {
  Angle angle = reduce(abs(x));
  return sinOf({angle.quarters + 1, angle.rest});
}

Term formula::tan(Term x) {
  Angle angle = reduce(abs(x));
  Pair sine = sinNearZero(angle.rest).normalize();
  Pair cosine = cosNearZero(angle.rest).normalize();
  Term isEven = (angle.quarters & 1) == 0;
  Pair ratio = select(isEven, sine, -cosine) / select(isEven, cosine, sine);
  return ratio.round() * copySign(1, x);
}

//===----------------------------------------------------------------------===//
// Inverses
//===----------------------------------------------------------------------===//

Term formula::atan2(Term y, Term x) {
  Term rise = abs(y), run = abs(x);
  Term isSteep = rise > run;
  Term slope = select(isSteep, run, rise) / select(isSteep, rise, run);
  // Two zeros count as level, and two infinities as a diagonal.
  slope = select(rise == run, select(rise == 0, rise, 1), slope);

  // The angle is a multiple of pi / 4, plus atan(t) with |t| <= tan(pi / 8).
  Term isNearDiagonal = slope > llvm::numbers::sqrt2 - 1;
  Term eighths = select(isNearDiagonal, 1, x.typed(0));
  Pair t = select(isNearDiagonal, exactSum(slope, -1) / exactSum(slope, 1),
                  {slope, 0});
  auto reflect = [&](Term condition, int sum) {
    eighths = select(condition, sum - eighths, eighths);
    t = select(condition, -t, t);
  };
  reflect(isSteep, 2);
  reflect(copySign(1, x) < 0, 4);

  Term z = t.high * t.high;
  Term series = evaluateSeries(
      z, 0.172, /*unit=*/5, [](int k) { return -alternate(k) / (2 * k + 3); });
  t.low = fma(z, fma(t.high, series, -t.low), t.low);
  return copySign((halfPi.getPairFor(x) * (eighths * 0.5) + t).round(), y);
}

Term formula::atan(Term x) { return atan2(x, x.typed(1)); }
Term formula::asin(Term x) { return atan2(x, sqrt(fma(-x, x, 1))); }
Term formula::acos(Term x) { return atan2(sqrt(fma(-x, x, 1)), x); }
