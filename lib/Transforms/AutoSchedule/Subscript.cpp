//===- Subscript.cpp - Subscripts as linear estimates ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Subscript.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft::autoschedule;

/// Stands for infinity, but survives sums and products with 0.
static constexpr double farAway = 1e18;

static double limit(double value) {
  return std::clamp(value, -farAway, farAway);
}

double weft::autoschedule::countPoints(ArrayRef<Span> ranges) {
  // High ranks could still overflow.
  double points = 1;
  for (Span range : ranges)
    points = limit(points * range.getLength());
  return points;
}

Subscript Subscript::getConstant(unsigned numLoops, double value) {
  Subscript constant;
  constant.slopes.resize(numLoops);
  constant.offset = {limit(value), limit(value)};
  return constant;
}

Subscript Subscript::getLoop(unsigned numLoops, unsigned loop) {
  Subscript subscript = getConstant(numLoops, 0);
  subscript.slopes[loop] = 1;
  return subscript;
}

Subscript Subscript::getUnknown(unsigned numLoops, LoopSet loops,
                                llvm::hash_code identity) {
  Subscript unknown = getConstant(numLoops, 0);
  // Without loops it is one value, wherever that lies.
  if (!loops.empty())
    unknown.offset = {-farAway, farAway};
  unknown.irregular = loops;
  unknown.identity = identity;
  unknown.isAffine = false;
  unknown.isLookup = !loops.empty();
  return unknown;
}

LoopSet Subscript::getLoops() const {
  LoopSet loops = irregular;
  for (auto [loop, slope] : llvm::enumerate(slopes))
    if (slope != 0)
      loops.insert(loop);
  return loops;
}

bool Subscript::hasSlopes() const {
  return llvm::any_of(slopes, [](double slope) { return slope != 0; });
}

std::optional<double> Subscript::getConstant() const {
  if (hasSlopes() || identity || offset.min != offset.max)
    return std::nullopt;
  return offset.min;
}

std::optional<unsigned> Subscript::getUnitLoop() const {
  const double *one = llvm::find(slopes, 1);
  if (!isAffine || offset.min != offset.max || one == slopes.end() ||
      size_t(llvm::count(slopes, 0)) + 1 != slopes.size())
    return std::nullopt;
  return one - slopes.begin();
}

Span Subscript::getSpan(ArrayRef<Span> loops) const {
  Span range = offset;
  for (auto [slope, loop] : llvm::zip_equal(slopes, loops)) {
    range.min += slope * (slope > 0 ? loop.min : loop.max);
    range.max += slope * (slope > 0 ? loop.max : loop.min);
  }
  if (period)
    return {0, std::min(range.max - range.min, period - 1)};
  return {limit(range.min), limit(range.max)};
}

/// A sum or a multiple of remainders has no period that is worth knowing.
static Subscript withoutPeriod(const Subscript &subscript) {
  if (!subscript.period)
    return subscript;
  Subscript flat = Subscript::getUnknown(
      subscript.slopes.size(), subscript.getLoops(), subscript.getHash());
  flat.offset = {0, subscript.period - 1};
  flat.nesting = subscript.nesting;
  flat.isLookup = subscript.isLookup;
  return flat;
}

Subscript Subscript::operator+(const Subscript &other) const {
  bool keepsPeriod = getConstant() || other.getConstant();
  Subscript sum = keepsPeriod ? *this : withoutPeriod(*this);
  Subscript more = keepsPeriod ? other : withoutPeriod(other);
  for (auto [slope, added] : llvm::zip_equal(sum.slopes, more.slopes))
    slope = limit(slope + added);
  sum.offset = {limit(sum.offset.min + more.offset.min),
                limit(sum.offset.max + more.offset.max)};
  sum.period += more.period;
  sum.irregular |= more.irregular;
  sum.even |= more.even;
  sum.identity += more.identity;
  sum.nesting = std::max(sum.nesting, more.nesting);
  sum.isClamped |= more.isClamped;
  sum.isLookup |= more.isLookup;
  sum.isAffine &= more.isAffine;
  return sum;
}

Subscript Subscript::operator*(double factor) const {
  if (factor == 1)
    return *this;
  Subscript product = withoutPeriod(*this);
  for (double &slope : product.slopes)
    slope = limit(slope * factor);
  product.offset = {limit(product.offset.min * factor),
                    limit(product.offset.max * factor)};
  if (factor < 0)
    std::swap(product.offset.min, product.offset.max);
  return product;
}

Subscript Subscript::divide(double divisor) const {
  if (std::optional<double> value = getConstant()) {
    Subscript quotient = *this;
    quotient.offset.min = quotient.offset.max = std::floor(*value / divisor);
    return quotient;
  }
  Subscript quotient = *this * (1 / divisor);
  quotient.nesting = 1;
  return quotient;
}

Subscript Subscript::modulo(double divisor) const {
  Subscript remainder = *this;
  remainder.period = period ? std::min(period, divisor) : divisor;
  remainder.isAffine = false;
  remainder.nesting = std::max(nesting, 1U);
  return hasSlopes() ? remainder : withoutPeriod(remainder);
}

Subscript Subscript::at(ArrayRef<Subscript> point, unsigned numLoops) const {
  Subscript result = getConstant(numLoops, 0);
  result.offset = offset;
  result.isClamped = isClamped;
  result.isLookup = isLookup;
  result.isAffine = isAffine;
  size_t place = identity;
  unsigned inner = 0;
  for (auto [loop, coordinate] : llvm::enumerate(point)) {
    if (dependsOn(loop))
      inner = std::max(inner, coordinate.nesting);
    if (slopes[loop] != 0)
      result = result + coordinate * slopes[loop];
    if (!irregular.contains(loop))
      continue;
    result.irregular |= coordinate.getLoops();
    result.isLookup |= coordinate.isLookup;
    place = llvm::hash_combine(place, coordinate.getHash());
  }
  result.identity += place;
  result.nesting = nesting + inner;
  // Within one phase, a half is rounded in a known way.
  bool isWhole = llvm::all_of(llvm::enumerate(result.slopes), [&](auto slope) {
    return std::fmod(slope.value() *
                         (result.even.contains(slope.index()) ? 2 : 1),
                     1) == 0;
  });
  if (isWhole && !result.even.empty())
    result.offset = {std::floor(result.offset.min),
                     std::floor(result.offset.max)};
  return period ? result.modulo(period) : result;
}

llvm::hash_code Subscript::getHash() const {
  // Adding zero merges the two signs of zero.
  auto bits = [](double value) {
    return llvm::bit_cast<uint64_t>(value + 0.0);
  };
  llvm::hash_code hash = llvm::hash_combine(bits(offset.min), bits(offset.max),
                                            bits(period), identity);
  for (double slope : slopes)
    hash = llvm::hash_combine(hash, bits(slope));
  return hash;
}
