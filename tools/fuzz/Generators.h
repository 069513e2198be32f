//===- Generators.h - Random graphs, feeds and schedules ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_FUZZ_GENERATORS_H
#define WEFT_TOOLS_FUZZ_GENERATORS_H

#include "Program.h"
#include "Random.h"

namespace mlir::weft::fuzz {

constexpr size_t maxSmallStages = 100;

/// A graph of 2 to 8 stages, or else of more than `maxSmallStages`. It is in
/// bounds unless an input is very small.
Graph generateGraph(Random &random, bool isLarge, bool hasLoops);

/// Such a graph in `f64`, with the gradients of one output for all inputs, and
/// at times a gradient of one of those.
Graph generateGradients(Random &random, bool hasLoops);

/// Layers as in a neural network, on static shapes and under fast math. They
/// are written in linalg if `isFunction`.
Graph generateNetwork(Random &random, bool isLarge, bool isFunction);

/// Such a network of products and padded convolutions of `f16`, `bf16` or
/// bytes, large enough for tensor cores.
Graph generateNarrowNetwork(Random &random);

/// Filters, resamplings and reductions of a gray or an interleaved picture,
/// which is estimated at 1920 by 1080. The result has the input's type.
Graph generateImagePipeline(Random &random);

/// Adds random numbers, prints, asserts and extern stages to a graph from
/// `generateGraph`.
void addCalls(Random &random, Graph &graph);

/// Sets of feeds, from empty or tiny ones to ones wider than a vector.
std::vector<Arrays> generateFeeds(Random &random, const Graph &graph);

/// Directives that are usually legal, and sometimes doubtful on purpose.
std::vector<Directive> generateDirectives(Random &random, Graph graph,
                                          bool targetsGpu);

/// Often adds `tile_steps`, or replaces all `directives` by a `wavefront`.
void addLoopDirectives(Random &random, const Graph &graph,
                       std::vector<Directive> &directives);

} // namespace mlir::weft::fuzz

#endif // WEFT_TOOLS_FUZZ_GENERATORS_H
