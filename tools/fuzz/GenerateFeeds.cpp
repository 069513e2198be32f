//===- GenerateFeeds.cpp - Random inputs of awkward sizes -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Formulas.h"
#include "Generators.h"

namespace mlir::weft::fuzz {

static Array generateArray(Random &random, const Node &placeholder,
                           ArrayRef<int64_t> innerExtents,
                           ArrayRef<int64_t> outerExtents, bool isSmooth) {
  Array array = {placeholder.shape, {}};
  for (auto [depth, extent] : llvm::enumerate(llvm::reverse(array.shape))) {
    if (extent != dynamicExtent)
      continue;
    // Channels do not count.
    size_t place = depth - (placeholder.estimate.size() == 3);
    extent = random.pick(place == 0 ? innerExtents : outerExtents);
    if (place == 2)
      extent = std::min<int64_t>(extent, random.between(2, 5));
  }

  ScalarType type = placeholder.types[0];
  // NaNs and infinities spread, and would hide misplaced reads if always there.
  unsigned cornerChance = random.percent(20) ? 25 : 0;
  for (int64_t i = 0; i < countElements(array.shape); ++i) {
    if (auto range = placeholder.valueRange) {
      int64_t value = random.between(range->first, range->second);
      array.elements.push_back(isFloat(type) ? fromDouble(type, double(value))
                                             : fromInteger(type, value));
      continue;
    }
    // Small numbers keep derivatives finite, and coarse ones make ties.
    if (isSmooth && isFloat(type)) {
      int64_t steps = cornerChance ? 2 : 100;
      array.elements.push_back(fromDouble(
          type, double(random.between(-2 * steps, 2 * steps)) / double(steps)));
      continue;
    }
    if (random.percent(cornerChance))
      array.elements.push_back(generateCornerValue(random, type));
    else
      array.elements.push_back(generateValue(random, type));
  }
  return array;
}

std::vector<Arrays> generateFeeds(Random &random, const Graph &graph) {
  std::vector<Arrays> sets;
  auto addSet = [&](ArrayRef<int64_t> innerExtents,
                    ArrayRef<int64_t> outerExtents) {
    Arrays &feeds = sets.emplace_back();
    for (const Node &node : graph.nodes)
      if (node.kind == Node::Kind::Placeholder && !node.isVariable)
        feeds[node.name] = generateArray(random, node, innerExtents,
                                         outerExtents, graph.hasGradients());
  };
  addSet({0, 0, 1, 2}, {0, 1, 3});
  // Its shapes are static, so one more set is enough.
  if (graph.hasFastMath) {
    addSet({}, {});
    return sets;
  }
  addSet({1, 1, 2, 3}, {1, 1, 2, 5});
  addSet({3, 4, 5, 6}, {3, 4, 5, 6});
  addSet({7, 8, 9, 11, 13}, {2, 7, 8, 11});
  addSet({16, 17, 19, 23, 31, 37}, {5, 9, 13});
  if (graph.isImagePipeline()) {
    // A schedule that takes quadratic time must show that before the last set.
    addSet({47, 53}, {21, 23});
    addSet({64, 97, 130, 259}, {17, 40, 75});
  }
  return sets;
}

} // namespace mlir::weft::fuzz
