//===- Convolutions.cpp - Updates that are 3x3 convolutions ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/Convolutions.h"

#include "Analysis/Products.h"
#include "Support/Diagnostics.h"

using namespace mlir;
using namespace mlir::weft;

using Loops = SmallVector<unsigned, 2>;

ConvolutionFinder::ConvolutionFinder(const NodeGraph &graph)
    : graph(graph), tensors(graph.getNodes(), context) {}

const Box *ConvolutionFinder::findRegion(graph::UpdateOp update) {
  if (!regions) {
    tensors.addUnknowns();
    // Only a run that needs a region without bounds reports it.
    ThreadDiagnosticHandler silence(update.getContext());
    regions =
        RootRegions::compute(graph, tensors, /*schedule=*/nullptr, [&](Expr) {
          return context.createSymbol({});
        }).value_or(RootRegions());
  }
  const auto *found = regions->regions.find(update);
  return found == regions->regions.end() ? nullptr : &found->second;
}

/// Adds the loops of which `expr` is the sum, apart from a constant.
static bool addTerms(AffineExpr expr, ValueRange indices, Loops &loops) {
  if (auto sum = dyn_cast<AffineBinaryOpExpr>(expr))
    return expr.getKind() == AffineExprKind::Add &&
           addTerms(sum.getLHS(), indices, loops) &&
           addTerms(sum.getRHS(), indices, loops);
  auto dim = dyn_cast<AffineDimExpr>(expr);
  if (!dim)
    return isa<AffineConstantExpr>(expr);
  auto loop = dyn_cast<BlockArgument>(indices[dim.getPosition()]);
  if (loop)
    loops.push_back(loop.getArgNumber());
  return bool(loop);
}

/// The loops in each subscript, in order, if all are such sums.
static std::optional<SmallVector<Loops>> getTerms(graph::AtOp read) {
  SmallVector<Loops> terms;
  for (AffineExpr subscript : read.getMap().getResults()) {
    if (!addTerms(subscript, read.getIndices(), terms.emplace_back()))
      return std::nullopt;
    llvm::sort(terms.back());
  }
  return terms;
}

static size_t countUses(ArrayRef<Loops> terms, unsigned loop) {
  size_t count = 0;
  for (const Loops &loops : terms)
    count += llvm::count(loops, loop);
  return count;
}

/// Fills in the reads and the loops.
static bool findLoops(Convolution &found, graph::AtOp input,
                      graph::AtOp filter) {
  auto inputTerms = getTerms(input), filterTerms = getTerms(filter);
  if (!inputTerms || !filterTerms ||
      llvm::any_of(*filterTerms,
                   [](const Loops &loops) { return loops.size() > 1; }))
    return false;
  unsigned numPure = found.update.getNumPureVariables();
  SmallVector<Convolution::Axis, 2> axes;
  Loops moving;
  for (const Loops &loops : *inputTerms) {
    if (loops.size() < 2)
      continue;
    if (loops.size() > 2 || loops[0] >= numPure || loops[1] < numPure ||
        countUses(*inputTerms, loops[0]) != 1 ||
        countUses(*inputTerms, loops[1]) != 1 ||
        countUses(*filterTerms, loops[0]) != 0)
      return false;
    axes.push_back({loops[0], loops[1], 0});
    llvm::append_range(moving, loops);
  }
  if (axes.size() != 2)
    return false;
  found.input = input;
  found.filter = filter;
  llvm::copy(axes, found.axes.begin());
  for (unsigned loop : llvm::seq<unsigned>(found.update.getLoopNames().size()))
    if (!llvm::is_contained(moving, loop))
      (loop >= numPure                ? found.channels
       : countUses(*inputTerms, loop) ? found.batches
                                      : found.outputs)
          .push_back(loop);
  return true;
}

std::optional<Convolution> ConvolutionFinder::match(graph::UpdateOp update,
                                                    StringRef &obstacle) {
  auto refuse = [&](StringRef why) {
    obstacle = why;
    return std::nullopt;
  };
  std::optional<std::array<graph::AtOp, 2>> factors =
      findRegroupedFactors(graph.getNodes(), update, obstacle);
  if (!factors)
    return std::nullopt;

  Convolution found;
  found.update = update;
  if (!findLoops(found, factors->front(), factors->back()) &&
      !findLoops(found, factors->back(), factors->front()))
    return refuse("one operand must be read at 'y + ky' and 'x + kx', and all "
                  "other subscripts must be loops or constants");

  const Box *region = findRegion(update);
  std::optional<Box> space;
  if (region)
    space = getIterationSpace(update, *region, tensors);
  auto getExtent = [&](unsigned loop) -> int64_t {
    if (!space || !space->dims[loop].isBounded() ||
        space->dims[loop].min.getConstant() != 0)
      return 0;
    return std::max<int64_t>(
        space->dims[loop].max.getConstant().value_or(-1) + 1, 0);
  };
  for (Convolution::Axis &axis : found.axes) {
    axis.extent = getExtent(axis.loop);
    if (axis.extent == 0 || axis.extent > maxTensorExtent)
      return refuse("its height and its width must be static, and start at 0");
    if (getExtent(axis.tapLoop) != 3)
      return refuse("its window must run from 0 to 3 in both directions");
  }
  for (unsigned loop : found.outputs)
    found.numOutputs *= double(getExtent(loop));
  for (unsigned loop : found.channels)
    found.numChannels *= double(getExtent(loop));
  if (found.numChannels == 0)
    return refuse("its other reduction loops must be static, start at 0 and "
                  "not be empty");
  return found;
}
