//===- Contractions.cpp - Sums of products, and their operands ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A contraction, such as a matrix product or a convolution, reads each operand
// many times. It pays to copy the one that fills its vectors into a layout
// where that is cheap. Each such copy enters the pipeline as a stage, so that
// it is placed like any other, or dropped.
//
//===----------------------------------------------------------------------===//

#include "Pipeline.h"

#include "llvm/ADT/BitVector.h"

#include <map>

using namespace mlir;
using namespace mlir::weft::autoschedule;

/// Less work does not repay the time to compile a register tile.
static constexpr double minPoints = 1 << 12;
/// The shortest loop that is worth a vector.
static constexpr double minVectorLength = 4;
/// A larger body leaves no registers for a tile.
static constexpr size_t maxOps = 16;

static bool isContraction(const Definition &update) {
  const Stage &stage = *update.stage;
  if (!update.accumulates() || stage.getRank() < 2 ||
      update.getNumPure() != stage.getRank() ||
      stage.constraint != Stage::Constraint::None ||
      stage.elementBytes != stage.narrowestBytes ||
      countPoints(update.loops) < minPoints || update.work.numOps > maxOps ||
      stage.region.back().getLength() < minVectorLength)
    return false;

  // Some operand is the same for several rows, and another for all lanes.
  unsigned vectorLoop = *update.findLoop(stage.getRank() - 1);
  bool sharesVectors = false, sharesScalars = false;
  for (const Access &read : update.reads) {
    if (llvm::any_of(read.subscripts, [](const Subscript &subscript) {
          return !subscript.irregular.empty();
        }))
      return false;
    if (!read.dependsOn(vectorLoop)) {
      sharesScalars = true;
      continue;
    }
    // Even one row gains if its operand lies in the order that it is read in.
    sharesVectors |= read.source->isConstant && !stage.isConstant;
    for (unsigned loop : llvm::seq(update.getNumPure()))
      sharesVectors |= update.getLength(loop) > 1 && !read.dependsOn(loop);
  }
  return sharesVectors && sharesScalars;
}

SmallVector<StringAttr>
weft::autoschedule::getCopyLoopNames(const Stage &source) {
  if (!source.isTensor())
    return source.definitions.front()->loopNames;
  return llvm::map_to_vector(
      llvm::seq(source.getRank()), [&](unsigned position) {
        return StringAttr::get(source.name.getContext(), "d" + Twine(position));
      });
}

/// The one dimension of `read` that moves with the vectors, if it moves with
/// nothing else.
static std::optional<unsigned> findBlockedDimension(const Definition &reader,
                                                    const Access &read) {
  unsigned vectorLoop = *reader.findLoop(reader.stage->getRank() - 1);
  std::optional<unsigned> found;
  for (auto [dimension, subscript] : llvm::enumerate(read.subscripts)) {
    if (!subscript.dependsOn(vectorLoop))
      continue;
    if (found || !subscript.getUnitLoop())
      return std::nullopt;
    found = dimension;
  }
  return found;
}

static bool hasStaticRegion(const Definition &reader, const Access &read) {
  return llvm::all_of(read.subscripts, [&](const Subscript &subscript) {
    return reader.staticLoops.contains(subscript.getLoops());
  });
}

/// Whether a warp would run down the columns of a constant tensor. A stage
/// chooses its own layout.
static bool needsTranspose(const Definition &reader, const Access &read) {
  std::optional<unsigned> dimension = findBlockedDimension(reader, read);
  return read.source->isTensor() && read.source->isConstant && dimension &&
         *dimension + 1 < read.source->getRank() &&
         hasStaticRegion(reader, read);
}

static Stage &addCopy(Pipeline &pipeline, const Definition &reader,
                      const Access &read) {
  const Stage &source = *read.source;
  Stage &stage = pipeline.stages.emplace_back(reader.stage->loc);
  stage.index = pipeline.stages.size() - 1;
  stage.elementBytes = source.elementBytes;
  stage.narrowestBytes = source.narrowestBytes;
  stage.copied = &source;
  stage.copyReader = &reader;
  if (!reader.stage->isConstant)
    stage.blockedDimension = findBlockedDimension(reader, read);
  stage.isConstant = reader.stage->isConstant ||
                     (stage.blockedDimension && source.isConstant &&
                      hasStaticRegion(reader, read));

  Definition &copy = pipeline.definitions.emplace_back();
  copy.index = pipeline.definitions.size() - 1;
  copy.stage = copy.store.source = &stage;
  stage.definitions.push_back(&copy);
  for (auto [dimension, subscript] : llvm::enumerate(read.subscripts)) {
    stage.region.push_back(subscript.getSpan(reader.loops));
    copy.pureDimensions.push_back(dimension);
    copy.store.subscripts.push_back(
        Subscript::getLoop(source.getRank(), dimension));
  }
  copy.loopNames = getCopyLoopNames(source);
  copy.writtenLoops = source.isTensor()
                          ? copy.loopNames
                          : source.definitions.front()->writtenLoops;
  copy.loops = stage.region;
  copy.reads.push_back({&source, copy.store.subscripts});
  return stage;
}

bool weft::autoschedule::hasPackedOperand(const Definition &update) {
  return llvm::any_of(
      update.reads, [](const Access &read) { return read.source->isPacked(); });
}

bool weft::autoschedule::canCache(const Definition &update,
                                  const Access &operand) {
  return operand.source != update.stage && !operand.isGuarded &&
         operand.source->constraint == Stage::Constraint::None &&
         llvm::count_if(update.reads, [&](const Access &read) {
           return read.source == operand.source;
         }) == 1;
}

static bool isPointwise(const Definition &reader, const Access &read) {
  return !reader.stage->hasUpdates() &&
         reader.getNumLoops() == read.subscripts.size() &&
         llvm::all_of(llvm::enumerate(read.subscripts), [&](auto entry) {
           return entry.value().getUnitLoop() == entry.index();
         });
}

static void findEpilogues(Pipeline &pipeline, const Machine &machine) {
  std::vector<SmallVector<Stage *, 2>> readers(pipeline.stages.size());
  llvm::BitVector isReadOtherwise(pipeline.stages.size());
  for (Stage *stage : llvm::reverse(pipeline.order))
    for (const Definition *definition : stage->definitions)
      for (const Access &read : definition->reads) {
        if (read.source == stage)
          continue;
        readers[read.source->index].push_back(stage);
        if (!isPointwise(*definition, read))
          isReadOtherwise.set(read.source->index);
      }

  // The chain may fork, as in `x * sigmoid(x)`. It ends at the last stage that
  // all its paths pass through.
  constexpr size_t maxSteps = 32;
  std::vector<size_t> ranks(pipeline.stages.size());
  for (auto [rank, stage] : llvm::enumerate(llvm::reverse(pipeline.order)))
    ranks[stage->index] = rank;
  for (Stage *stage : pipeline.order) {
    if (!stage->hasUpdates() ||
        !(machine.isGpu ? stage->definitions.back()->accumulates()
                        : stage->definitions.back()->isContraction))
      continue;
    std::map<size_t, Stage *> front = {{0, stage}};
    Stage *end = stage;
    for (size_t step = 0; step < maxSteps && !front.empty(); ++step) {
      Stage *next = front.extract(front.begin()).mapped();
      if (front.empty())
        end = next;
      if (next->isRealized || isReadOtherwise.test(next->index))
        break;
      for (Stage *reader : readers[next->index])
        front[ranks[reader->index]] = reader;
    }
    end->isEpilogue |= end != stage;
  }
}

void weft::autoschedule::findContractions(Pipeline &pipeline,
                                          const Machine &machine) {
  std::vector<Stage *> order;
  for (Stage *stage : pipeline.order) {
    order.push_back(stage);
    for (Definition *update : stage->definitions) {
      update->isContraction = isContraction(*update);
      if (!update->isContraction)
        continue;
      unsigned vectorLoop = *update->findLoop(stage->getRank() - 1);
      for (Access &read : update->reads)
        if (read.dependsOn(vectorLoop) && canCache(*update, read) &&
            (!machine.isGpu || needsTranspose(*update, read)))
          read.source = order.emplace_back(&addCopy(pipeline, *update, read));
    }
  }
  pipeline.order = std::move(order);
  findEpilogues(pipeline, machine);
}
