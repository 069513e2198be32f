//===- GpuWriter.cpp - Directives for kernels -----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A loop `y` is cut into `yo` over blocks, `yt` over threads, and `y` within a
// thread. Every extent that must be constant comes from a split, so the
// schedule is legal at any size.
//
//===----------------------------------------------------------------------===//

#include "InnerLoops.h"
#include "Tilings.h"
#include "Writer.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::autoschedule;

using Style = InnerLoops::Style;
using Names = SmallVector<StringAttr>;
using Sizes = SmallVector<double, 6>;

static constexpr double blockThreads = 256, threadVectorBytes = 16;
/// A register tile has this many threads along both of its loops.
static constexpr double tileThreads = 16;
/// The terms of a contraction that pass through shared memory at a time.
static constexpr double stagedTerms = 16;
/// The most ops that unrolling may make of a thread's work.
static constexpr double maxThreadOps = 4000;
/// An operand may be an inlined stage.
static constexpr double likelyOperandOps = 50;

static double countOps(const Body &body) {
  return static_cast<double>(body.varying.numOps + body.uniform.numOps);
}

namespace {
/// The loops of one block of directives, sorted by what runs them.
struct Kernel {
  Names blocks, serial, threads, terms, unrolled, cores;
  StringAttr vector;
};

class GpuWriter final : public Writer {
public:
  using Writer::Writer;

private:
  void writeLoops(Directives &block, const Definition &definition) override;
  void writePartialLanes(Directives &block, const Definition &update);
  void writeInBlock(Directives &block, const Definition &update,
                    StringAttr merged, ArrayRef<StringAttr> terms,
                    double lanes);
  void writeWithoutPureLoops(Directives &block, const Definition &definition);
  void writeAnchor(Directives &block, const Definition &anchor);
  void writeRegisterTile(Directives &block, const Definition &definition);
  void stageOperands(Directives &block, const Definition &update,
                     Kernel &kernel, const Tiling &tiling);
  void writeMember(Directives &block, ArrayRef<double> lengths,
                   unsigned warpLoop, ArrayRef<unsigned> unrolled,
                   double numOps);
};
} // namespace

/// Orders and maps the loops, and returns the innermost over blocks.
static StringAttr finish(Directives &block, Kernel kernel) {
  Names order;
  for (const Names &loops : {kernel.blocks, kernel.serial, kernel.threads,
                             kernel.terms, kernel.unrolled, kernel.cores})
    llvm::append_range(order, loops);
  if (kernel.vector)
    order.push_back(kernel.vector);
  block.reorder(order);

  // A grid and a block have three dimensions.
  for (Names *loops : {&kernel.blocks, &kernel.threads}) {
    if (loops->size() <= 3)
      continue;
    StringAttr fused = block.fuse(ArrayRef(*loops).drop_back(2), "outer");
    loops->erase(loops->begin() + 1, loops->end() - 2);
    loops->front() = fused;
  }
  if (!kernel.blocks.empty())
    block.mapToBlocks(kernel.blocks);
  if (!kernel.threads.empty())
    block.mapToThreads(kernel.threads);
  if (!kernel.cores.empty())
    block.mapToCores(kernel.cores);
  for (StringAttr loop : kernel.unrolled)
    block.unroll(loop);
  if (kernel.vector)
    block.vectorize(kernel.vector);
  return kernel.blocks.empty() ? nullptr : kernel.blocks.back();
}

/// The pure loops, with that of the warp last.
static SmallVector<unsigned> sortLoops(unsigned numPure, unsigned warpLoop) {
  auto loops = llvm::to_vector(llvm::seq(numPure));
  llvm::erase(loops, warpLoop);
  loops.push_back(warpLoop);
  return loops;
}

/// One thread for each point, 256 to a block, along the last of `pure`.
static void writeFlat(Directives &block, ArrayRef<StringAttr> pure,
                      ArrayRef<StringAttr> terms) {
  Kernel kernel;
  kernel.blocks.assign(pure.begin(), pure.end() - 1);
  kernel.blocks.push_back(block.split(pure.back(), "o", blockThreads));
  kernel.threads = {pure.back()};
  kernel.terms = llvm::to_vector(terms);
  finish(block, kernel);
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

/// The threads of a block sum into lanes in shared memory, and one of them
/// merges the lanes of each point.
void GpuWriter::writeInBlock(Directives &block, const Definition &update,
                             StringAttr merged, ArrayRef<StringAttr> terms,
                             double lanes) {
  ArrayRef<StringAttr> pure =
      ArrayRef(update.loopNames).take_front(update.getNumPure());
  Partial partial = factor(block, merged, "lane",
                           update.stage->definitions.front()->loopNames);
  for (StringAttr loop : terms)
    block.forget(loop);
  double points = std::min(
      std::floor(blockThreads / lanes),
      std::ceil(countPoints(update.stage->region) / plan.machine.cores));
  StringAttr level;
  if (pure.empty()) {
    level = block.mapToSingleBlock();
  } else {
    Kernel kernel;
    kernel.blocks = llvm::to_vector(pure);
    kernel.blocks.back() = block.split(pure.back(), "o", points);
    kernel.threads = {pure.back()};
    kernel.terms = {merged};
    level = finish(block, kernel);
  }

  auto write = [&](Directives &own, ArrayRef<StringAttr> outer, unsigned last,
                   ArrayRef<StringAttr> inner) {
    Kernel kernel;
    kernel.serial = llvm::to_vector(outer);
    if (!pure.empty()) {
      kernel.serial[last] = own.split(outer[last], "o", points);
      kernel.threads.push_back(outer[last]);
    }
    kernel.threads.push_back(partial.dimension);
    kernel.terms = llvm::to_vector(inner);
    finish(own, kernel);
  };
  Location loc = update.stage->loc;
  Directives stage(schedule, loc, partial.stage, partial.stageLoops);
  stage.computeAt(block.getName(), level);
  stage.storeInnermost(partial.stageLoops, 0);
  write(stage, ArrayRef(partial.stageLoops).drop_front(),
        pure.empty() ? 0 : update.pureDimensions.back(), {});
  Directives sums(schedule, loc, partial.update, partial.updateLoops);
  write(sums, pure, pure.size() - 1, terms);
}

/// If there are more lanes than one block has, a kernel of its own sums into
/// those.
void GpuWriter::writePartialLanes(Directives &block, const Definition &update) {
  const InnerLoops &inner = plan[update].inner;
  ArrayRef<StringAttr> loops = update.loopNames;
  ArrayRef<StringAttr> pure = loops.take_front(update.getNumPure());
  ArrayRef<StringAttr> terms = loops.drop_front(pure.size());
  double lanes = inner.getLanes() * inner.getRows();
  StringAttr merged = block.splitInner(loops.back(), "l", inner.getLanes());
  if (inner.rowLoop) {
    Names both = {block.splitInner(loops[*inner.rowLoop], "l", inner.getRows()),
                  merged};
    block.reorder(
        llvm::to_vector(llvm::concat<const StringAttr>(loops, ArrayRef(both))));
    merged = block.fuse(both, "lanes");
  }
  // The compiler must see that a block has few points.
  bool isPlain = pure.empty() || update.hasPlainBounds;
  if (lanes <= blockThreads && isPlain)
    return writeInBlock(block, update, merged, terms, lanes);

  Partial partial = factor(block, merged, "lane",
                           update.stage->definitions.front()->loopNames);
  for (StringAttr loop : terms)
    block.forget(loop);
  if (isPlain) {
    double fewer = std::min(lanes / 8, blockThreads);
    writeInBlock(block, update, block.splitInner(merged, "l", fewer), merged,
                 fewer);
  } else {
    writeFlat(block, pure, merged);
  }

  auto write = [&](Directives &own, ArrayRef<StringAttr> outer,
                   ArrayRef<StringAttr> inner) {
    Kernel kernel;
    kernel.blocks = llvm::to_vector(outer);
    if (!outer.empty() && lanes < blockThreads) {
      kernel.blocks.back() = own.split(outer.back(), "o", blockThreads / lanes);
      kernel.threads.push_back(outer.back());
    }
    kernel.blocks.push_back(
        own.split(partial.dimension, "o", std::min(lanes, blockThreads)));
    kernel.threads.push_back(partial.dimension);
    kernel.terms = llvm::to_vector(inner);
    finish(own, kernel);
  };
  Location loc = update.stage->loc;
  Directives stage(schedule, loc, partial.stage, partial.stageLoops);
  stage.storeInnermost(partial.stageLoops, 0);
  write(stage, ArrayRef(partial.stageLoops).drop_front(), {});
  Directives sums(schedule, loc, partial.update, partial.updateLoops);
  write(sums, pure, terms);
}

/// A scalar, a scan, a scatter or a histogram. Even where one thread must do it
/// all, the data stays on the device.
void GpuWriter::writeWithoutPureLoops(Directives &block,
                                      const Definition &definition) {
  ArrayRef<StringAttr> loops = definition.loopNames;
  if (definition.stage->isParameter)
    return;
  bool isLong = definition.countTerms() >= blockThreads;
  if (isLong && definition.endsIndependently && loops.size() == 1)
    return writeFlat(block, loops, {});
  if (isLong && definition.isCommutative) {
    block.add<schedule::AtomicOp>();
    return writeFlat(block, loops, {});
  }
  block.mapToSingleBlock();
  if (isLong && definition.endsIndependently && !definition.accumulates()) {
    block.split(loops.back(), "o", blockThreads);
    block.mapToThreads(loops.back());
  }
}

//===----------------------------------------------------------------------===//
// Register tiles
//===----------------------------------------------------------------------===//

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
    StringAttr name = names.take(source.name.getValue() + "/shared");
    block.cache(source.name, loops, name);
    Directives copy(schedule, update.stage->loc, name, loops);
    copy.computeAt(block.getName(), kernel.serial.back());
    // A thread loads its rows, or its columns, as one vector.
    for (auto [dimension, subscript] : llvm::enumerate(read->subscripts))
      if (subscript.dependsOn(read->dependsOn(inner.vectorLoop)
                                  ? inner.vectorLoop
                                  : *inner.rowLoop) &&
          dimension + 1 < loops.size()) {
        copy.storeInnermost(loops, dimension);
        // An odd number of vectors spreads a column over the banks.
        copy.add<schedule::AlignStorageOp>(
            loops[dimension],
            schedule::FactorAttr::get(name.getContext(),
                                      static_cast<int64_t>(lengths[dimension]) +
                                          4));
        break;
      }
    writeMember(copy, lengths, lengths.size() - 1, {}, likelyOperandOps);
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
  tileSites[&definition] = {block.getName(), finish(block, kernel)};
}

//===----------------------------------------------------------------------===//
// Other kernels
//===----------------------------------------------------------------------===//

/// The threads of a block cover a region in shared memory, in several rounds.
void GpuWriter::writeMember(Directives &block, ArrayRef<double> lengths,
                            unsigned warpLoop, ArrayRef<unsigned> unrolled,
                            double numOps) {
  Names loops(block.getLoops());
  Kernel kernel;
  // One more warp makes room for a halo.
  double room = blockThreads + 32;
  SmallVector<std::pair<StringAttr, double>> rounds;
  auto sorted = sortLoops(loops.size(), warpLoop);
  for (unsigned loop : llvm::reverse(sorted)) {
    // Rounds of equal size leave the fewest threads idle.
    double threads =
        std::ceil(lengths[loop] / std::ceil(lengths[loop] / std::floor(room)));
    if (llvm::is_contained(unrolled, loop)) {
      kernel.terms.push_back(block.split(loops[loop], "r", lengths[loop]));
      kernel.unrolled.push_back(loops[loop]);
    } else if (threads > 1 || loop == warpLoop) {
      kernel.terms.insert(kernel.terms.begin(),
                          block.split(loops[loop], "r", threads));
      kernel.threads.insert(kernel.threads.begin(), loops[loop]);
      rounds.emplace_back(kernel.terms.front(),
                          std::ceil(lengths[loop] / threads));
      room /= threads;
    } else {
      kernel.terms.insert(kernel.terms.begin(), loops[loop]);
      rounds.emplace_back(loops[loop], lengths[loop]);
    }
  }
  finish(block, kernel);

  // Unrolled, the rounds wait for their loads together.
  for (auto [loop, count] : rounds) {
    if (count > 1 && numOps * count <= maxThreadOps / 4) {
      block.unroll(loop, count);
      numOps *= count;
    }
  }
}

void GpuWriter::writeAnchor(Directives &block, const Definition &anchor) {
  const Body &body = plan[anchor];
  const Sizes &sizes = plan.groups.at(anchor.index).tiling.sizes;
  unsigned warpLoop = *findWarpLoop(anchor, body.inner);
  auto loops = sortLoops(anchor.getNumPure(), warpLoop);
  llvm::erase_if(loops, [&](unsigned loop) {
    return llvm::is_contained(body.inner.unrolled, loop);
  });

  // A thread takes a vector, and then rows, until 256 threads fill the block.
  double surplus = 1 / blockThreads;
  for (unsigned loop : loops)
    surplus *= sizes[loop];
  bool unrolls = surplus * countOps(body) <= maxThreadOps;
  Kernel kernel;
  for (unsigned loop : llvm::reverse(loops)) {
    StringAttr name = anchor.loopNames[loop];
    bool isWarp = loop == warpLoop;
    if (sizes[loop] == 1 && !isWarp) {
      kernel.blocks.insert(kernel.blocks.begin(), name);
      continue;
    }
    kernel.blocks.insert(kernel.blocks.begin(),
                         block.split(name, "o", sizes[loop]));
    double own = std::clamp(surplus, 1.0, sizes[loop]);
    if (isWarp && loop != loops.front())
      own = std::min({own, threadVectorBytes / anchor.stage->narrowestBytes,
                      std::max(sizes[loop] / 16, 1.0)});
    surplus /= own;
    if (own == 1) {
      kernel.threads.insert(kernel.threads.begin(), name);
      continue;
    }
    kernel.threads.insert(kernel.threads.begin(), block.split(name, "t", own));
    if (isWarp && unrolls)
      kernel.vector = name;
    else
      (unrolls ? kernel.unrolled : kernel.terms).push_back(name);
  }
  Names points = std::exchange(kernel.unrolled, {});
  for (auto [loop, name] : llvm::enumerate(anchor.loopNames)) {
    if (!llvm::is_contained(body.inner.unrolled, loop)) {
      if (anchor.isReduction(loop))
        kernel.terms.push_back(name);
      continue;
    }
    // Static loops are bounded in any run.
    kernel.unrolled.push_back(name);
  }
  llvm::append_range(kernel.unrolled, points);
  taskSites[&anchor] = {block.getName(), finish(block, kernel)};
}

void GpuWriter::writeLoops(Directives &block, const Definition &definition) {
  const InnerLoops &inner = plan[definition].inner;
  const Placement &placement = plan[*definition.stage];
  // Rows of whole vectors need no test of their alignment, and no second
  // kernel.
  const Stage &stage = *definition.stage;
  if (!definition.isUpdate && placement.kind == Placement::Kind::Root &&
      !stage.isRealized && stage.getRank() > 1 &&
      stage.region[placement.innermost].getLength() >= blockThreads / 4)
    block.add<schedule::AlignStorageOp>(
        definition.loopNames[placement.innermost],
        schedule::FactorAttr::get(
            stage.loc.getContext(),
            int64_t(threadVectorBytes / stage.narrowestBytes)));
  if (inner.style == Style::RegisterTile)
    return writeRegisterTile(block, definition);
  if (inner.style == Style::PartialLanes)
    return writePartialLanes(block, definition);
  if (placement.kind == Placement::Kind::Member)
    return writeMember(
        block,
        llvm::map_to_vector(placement.window, std::mem_fn(&Span::getLength)),
        *findWarpLoop(definition, inner), inner.unrolled,
        countOps(plan[definition]));
  if (definition.getNumPure() > 0)
    return writeAnchor(block, definition);
  writeWithoutPureLoops(block, definition);
}

std::unique_ptr<Writer> weft::autoschedule::createGpuWriter(
    const Plan &plan, schedule::ScheduleOp schedule, UniqueNames &names) {
  return std::make_unique<GpuWriter>(plan, schedule, names);
}
