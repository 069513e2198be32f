//===- Variants.cpp - The code for one list of names ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Variants.h"

using namespace mlir;
using namespace mlir::weft;
using Dependence = GraphSource::Dependence;

static std::optional<ArrayRef<int64_t>> getShape(const Endpoint &feed,
                                                 const Tensor *value) {
  return value ? value->getShape() : feed.shape;
}

/// Whether one automatic schedule serves both shapes well enough.
static bool areOfLikeSize(ArrayRef<int64_t> lhs, ArrayRef<int64_t> rhs) {
  // Below this many elements, no schedule makes up for compiling it.
  constexpr double smallSize = 1 << 12, maxRatio = 16;
  double left = std::max(llvm::product_of(lhs, 1.0), smallSize);
  double right = std::max(llvm::product_of(rhs, 1.0), smallSize);
  return left <= right * maxRatio && right <= left * maxRatio;
}

Variants::Entry Variants::find(ArrayRef<Endpoint> feeds,
                               ArrayRef<const Tensor *> values) {
  auto isMet = [&](const Condition &condition) {
    const Tensor *value = values[condition.feed];
    if (condition.dependence == Dependence::Size)
      return !value || areOfLikeSize(value->getShape(), condition.shape);
    if (condition.dependence == Dependence::Channels)
      return value && areOfLikeSize(value->getShape(), condition.shape) &&
             value->getShape().take_back() ==
                 ArrayRef(condition.shape).take_back();
    return getShape(feeds[condition.feed], value) ==
               ArrayRef(condition.shape) &&
           (!condition.bytes || (value && value->getBytes().data() &&
                                 value->getBytes() == *condition.bytes));
  };
  std::scoped_lock lock(mutex);
  auto found = llvm::find_if(variants, [&](const Variant &variant) {
    return llvm::all_of(variant.conditions, isMet);
  });
  if (found == variants.end())
    return nullptr;
  variants.splice(variants.begin(), variants, found);
  return found->entry;
}

void Variants::add(Entry entry, const GraphSource::Request &request,
                   ArrayRef<Dependence> dependences) {
  Variant variant = {std::move(entry), {}};
  for (auto [position, feed, value, dependence] :
       llvm::enumerate(request.feeds, request.values, dependences)) {
    if (dependence == Dependence::None)
      continue;
    Condition &condition = variant.conditions.emplace_back();
    condition.feed = position;
    condition.dependence = dependence;
    condition.shape.assign(getShape(feed, value).value_or(ArrayRef<int64_t>()));
    if (dependence == Dependence::Value)
      condition.bytes = value->getBytes().str();
  }
  std::scoped_lock lock(mutex);
  variants.push_front(std::move(variant));
  if (variants.size() > capacity)
    variants.pop_back();
}
