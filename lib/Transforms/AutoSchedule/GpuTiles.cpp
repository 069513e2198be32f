//===- GpuTiles.cpp - Write register tiles for a GPU ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GpuWriter.h"
#include "InnerLoops.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::autoschedule;

/// A register tile has this many threads along both of its loops.
static constexpr double tileThreads = 16;
/// The terms of a contraction that pass through shared memory at a time.
static constexpr double stagedTerms = 16;
/// An operand may be an inlined stage.
static constexpr double likelyOperandOps = 50;

/// Sends slabs of the operands through shared memory.
void GpuWriter::stageOperands(Directives &block, const Definition &update,
                              Kernel &kernel, const Tiling &tiling) {
  const InnerLoops &inner = plan[update].inner;
  unsigned last = update.getNumLoops() - 1;
  if (!update.hasPlainBounds || update.getLength(last) < stagedTerms / 2)
    return;
  Spans slab(update.getNumLoops());
  slab[last].max = stagedTerms - 1;
  for (unsigned loop : {inner.vectorLoop, *inner.rowLoop})
    slab[loop].max = tiling.sizes[loop] - 1;

  SmallVector<std::pair<const Access *, Sizes>> operands;
  double bytes = 0;
  for (const Access &read : update.reads) {
    if (!canCache(update, read) || read.subscripts.empty() ||
        !llvm::all_of(read.subscripts, std::mem_fn(&Subscript::isAffine)))
      continue;
    Sizes lengths;
    for (const Subscript &subscript : read.subscripts)
      lengths.push_back(std::ceil(subscript.getSpan(slab).getLength()));
    double more = read.source->elementBytes;
    for (double length : lengths)
      more *= length + (length > 1 ? 4 : 0);
    constexpr double maxBytes = 40 << 10;
    if (bytes + more > maxBytes ||
        llvm::any_of(read.subscripts, [](const Subscript &subscript) {
          return llvm::any_of(subscript.slopes, [](double slope) {
            return slope != std::floor(slope);
          });
        }))
      continue;
    bytes += more;
    operands.emplace_back(&read, lengths);
  }
  if (operands.empty())
    return;

  StringAttr term = kernel.terms.pop_back_val();
  kernel.serial = std::exchange(kernel.terms, {});
  kernel.serial.push_back(block.split(term, "o", stagedTerms));
  kernel.unrolled.insert(kernel.unrolled.begin(), term);
  for (const auto &[read, lengths] : operands) {
    const Stage &source = *read->source;
    Names loops = getCopyLoopNames(source);
    Names written =
        source.isTensor() ? loops : source.definitions.front()->writtenLoops;
    StringAttr original = source.copied ? copyNames.at(&source) : source.name;
    StringAttr name = names.take(original.getValue() + "/shared");
    block.cache(original, written, name);
    Directives copy(schedule, update.stage->loc, name, written);
    copy.computeAt(block.getName(), kernel.serial.back());
    // A thread loads its rows, or its columns, as one vector.
    unsigned loop =
        read->dependsOn(inner.vectorLoop) ? inner.vectorLoop : *inner.rowLoop;
    unsigned innermost = llvm::find_if(llvm::drop_end(read->subscripts),
                                       [&](const Subscript &subscript) {
                                         return subscript.dependsOn(loop);
                                       }) -
                         read->subscripts.begin();
    copy.storeInnermost(loops, innermost);
    // An odd number of vectors spreads a column over the banks.
    if (innermost != plan[source].innermost)
      copy.add<schedule::AlignStorageOp>(
          loops[innermost],
          schedule::FactorAttr::get(
              name.getContext(), static_cast<int64_t>(lengths[innermost]) + 4));
    writeMember(copy, loops, lengths, plan[source].innermost, {},
                likelyOperandOps);
  }
}

/// A contraction, the stage that it starts from, or the one that hosts it. All
/// three are cut alike, so that each thread keeps its sums.
void GpuWriter::writeRegisterTile(Directives &block,
                                  const Definition &definition) {
  const InnerLoops &inner = plan[definition].inner;
  const Placement &placement = plan[*definition.stage];
  bool isGuest = placement.kind == Placement::Kind::Guest;
  const Definition &anchor = isGuest ? *placement.host : definition;
  const Tiling &hosts = plan.groups.at(anchor.index).tiling;
  Tiling tiling;
  tiling.sizes.resize(definition.getNumLoops());
  tiling.sizes[inner.vectorLoop] = hosts.sizes[plan[anchor].inner.vectorLoop];
  tiling.sizes[*inner.rowLoop] = hosts.sizes[*plan[anchor].inner.rowLoop];

  const Stage &product =
      plan[definition].guest ? *plan[definition].guest : *definition.stage;
  const Definition &update =
      definition.isUpdate ? definition : *product.definitions.back();
  std::optional<unsigned> coreLoop = findCoreLoop(update, plan[update].inner);

  Kernel kernel;
  for (auto [loop, name] : llvm::enumerate(definition.loopNames)) {
    if (definition.isReduction(loop))
      kernel.terms.push_back(name);
    else if (tiling.sizes[loop] == 0)
      (isGuest ? kernel.serial : kernel.blocks).push_back(name);
  }
  for (unsigned loop : {*inner.rowLoop, inner.vectorLoop}) {
    StringAttr name = definition.loopNames[loop];
    if (!isGuest)
      kernel.blocks.push_back(block.split(name, "o", tiling.sizes[loop]));
    if (coreLoop) {
      if (isGuest)
        kernel.serial.push_back(block.split(name, "o", tiling.sizes[loop]));
      kernel.cores.push_back(name);
      continue;
    }
    // Neighbouring threads take neighbouring vectors.
    double own = std::min(tiling.sizes[loop] / tileThreads, 4.0);
    kernel.unrolled.push_back(block.split(name, "h", own * tileThreads));
    kernel.threads.push_back(block.split(name, "t", own));
    if (loop == inner.vectorLoop)
      kernel.vector = name;
    else
      kernel.unrolled.push_back(name);
  }
  if (definition.isUpdate && coreLoop) {
    // Small tiles have room for deeper slabs, and so need fewer barriers.
    double bytes =
        tiling.sizes[inner.vectorLoop] + tiling.sizes[*inner.rowLoop] > 128
            ? 64
            : 128;
    while (bytes > 32 &&
           bytes >= 2 * update.factorBytes * update.getLength(*coreLoop))
      bytes /= 2;
    StringAttr term = definition.loopNames[*coreLoop];
    llvm::erase(kernel.terms, term);
    kernel.terms.push_back(block.split(term, "o", bytes / update.factorBytes));
    kernel.cores.push_back(term);
  } else if (definition.isUpdate) {
    Names single = std::exchange(kernel.serial, {});
    stageOperands(block, definition, kernel, tiling);
    kernel.serial.insert(kernel.serial.begin(), single.begin(), single.end());
  }
  finish(block, kernel);
  if (!isGuest)
    tileSites[&definition] = {block.getName(), kernel.blocks.back()};
}
