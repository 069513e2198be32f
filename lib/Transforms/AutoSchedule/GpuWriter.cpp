//===- GpuWriter.cpp - Write a plan for a GPU -----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GpuWriter.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::autoschedule;

using Style = InnerLoops::Style;

void GpuWriter::finish(Directives &block, Kernel &kernel) {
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
}

/// The pure loops, with that of the warp last.
static SmallVector<unsigned> sortLoops(unsigned numPure, unsigned warpLoop) {
  auto loops = llvm::to_vector(llvm::seq(numPure));
  llvm::erase(loops, warpLoop);
  loops.push_back(warpLoop);
  return loops;
}

/// One thread for each point, 256 to a block, along the last of `pure`.
void GpuWriter::writeFlat(Directives &block, ArrayRef<StringAttr> pure,
                          ArrayRef<StringAttr> terms) {
  Kernel kernel;
  kernel.blocks.assign(pure.begin(), pure.end() - 1);
  kernel.blocks.push_back(block.split(pure.back(), "o", blockThreads));
  kernel.threads = {pure.back()};
  kernel.terms = llvm::to_vector(terms);
  finish(block, kernel);
}

/// A scalar, a scan, a scatter or a histogram. Even where one thread must do it
/// all, the data stays on the device.
void GpuWriter::writeWithoutPureLoops(Directives &block,
                                      const Definition &definition) {
  ArrayRef<StringAttr> loops = definition.loopNames;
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

/// The threads of a block cover a region in shared memory, in several rounds.
void GpuWriter::writeMember(Directives &block, ArrayRef<StringAttr> loops,
                            ArrayRef<double> lengths, unsigned warpLoop,
                            ArrayRef<unsigned> unrolled, double numOps) {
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
    if (count > 1 && numOps * count <= maxThreadOps / 2) {
      block.unroll(loop, count);
      numOps *= count;
    }
  }
}

void GpuWriter::writeInThread(Directives &block, const Definition &definition,
                              const Share &share, Kernel kernel) {
  for (auto [loop, dimension] :
       llvm::zip(definition.loopNames, definition.pureDimensions)) {
    double own = share.own[dimension];
    kernel.serial.push_back(own == 1 ? loop : block.split(loop, "o", own));
    if (own > 1 && dimension == share.vector)
      kernel.vector = loop;
    else if (own > 1)
      kernel.unrolled.push_back(loop);
  }
  finish(block, kernel);
}

void GpuWriter::writeAnchor(Directives &block, const Definition &anchor,
                            Kernel kernel) {
  const Body &body = plan[anchor];
  Share &share =
      shares[&anchor] = {Sizes(anchor.stage->getRank(), 1), std::nullopt};
  if (anchor.getNumPure() == 0) {
    finish(block, kernel);
    taskSites[&anchor] =
        tileSites[&anchor] = {block.getName(), block.mapToSingleBlock()};
    return;
  }

  const Sizes &sizes = plan.groups.at(anchor.index).tiling.sizes;
  unsigned warpLoop = *findWarpLoop(anchor, body.inner);
  auto loops = sortLoops(anchor.getNumPure(), warpLoop);
  llvm::erase_if(loops, [&](unsigned loop) {
    return llvm::is_contained(body.inner.unrolled, loop);
  });
  // Static loops are bounded in any run.
  for (unsigned loop : llvm::reverse(body.inner.unrolled))
    if (!anchor.isReduction(loop))
      kernel.unrolled.insert(kernel.unrolled.begin(), anchor.loopNames[loop]);

  // A thread takes a vector, and then rows, until 256 threads fill the block.
  double surplus = 1 / blockThreads;
  for (unsigned loop : loops)
    surplus *= sizes[loop];
  bool unrolls =
      unrollsInThreads(plan, anchor, plan.groups.at(anchor.index).tiling);
  Names terms = std::exchange(kernel.terms, {});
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
    kernel.threads.insert(kernel.threads.begin(),
                          own == 1 ? name : block.split(name, "t", own));
    if (own == 1)
      continue;
    if (!unrolls) {
      kernel.terms.push_back(name);
      continue;
    }
    share.own[anchor.pureDimensions[loop]] = own;
    if (isWarp) {
      kernel.vector = name;
      share.vector = anchor.pureDimensions[loop];
    } else {
      kernel.unrolled.push_back(name);
    }
  }
  StringAttr lastSerial = kernel.terms.empty() ? nullptr : kernel.terms.back();
  llvm::append_range(kernel.terms, terms);
  finish(block, kernel);
  taskSites[&anchor] = {block.getName(), kernel.blocks.back()};
  tileSites[&anchor] = {block.getName(),
                        lastSerial ? lastSerial : kernel.threads.back()};
}

void GpuWriter::writeLoops(Directives &block, const Definition &definition) {
  const Body &body = plan[definition];
  const InnerLoops &inner = body.inner;
  const Stage &stage = *definition.stage;
  const Placement &placement = plan[stage];
  // Rows of whole vectors need no test of their alignment, and no second
  // kernel.
  if (!definition.isUpdate && placement.kind == Placement::Kind::Root &&
      !stage.isRealized && stage.getRank() > 1 &&
      stage.region[placement.innermost].getLength() >= blockThreads / 4)
    block.add<schedule::AlignStorageOp>(
        definition.loopNames[placement.innermost],
        schedule::FactorAttr::get(
            stage.loc.getContext(),
            int64_t(threadVectorBytes / stage.narrowestBytes)));
  // These are the host's.
  if (stage.isConstant || stage.isParameter)
    return;

  writeCopies(block, definition);
  if (body.split || inner.style == Style::PartialLanes)
    return writeSharedSum(block, definition);
  if (inner.style == Style::RegisterTile)
    return writeRegisterTile(block, definition);
  if (placement.kind == Placement::Kind::Member)
    return writeMember(
        block, definition.loopNames,
        llvm::map_to_vector(placement.window, std::mem_fn(&Span::getLength)),
        *findWarpLoop(definition, inner), inner.unrolled, body.countOps());

  Kernel kernel;
  for (unsigned loop :
       llvm::seq(definition.getNumPure(), definition.getNumLoops()))
    (llvm::is_contained(inner.unrolled, loop) ? kernel.unrolled : kernel.terms)
        .push_back(definition.loopNames[loop]);
  if (placement.kind == Placement::Kind::Guest)
    return writeInThread(block, definition, shares.at(placement.host), kernel);
  if (definition.getNumPure() > 0 || body.guest)
    return writeAnchor(block, definition, kernel);
  writeWithoutPureLoops(block, definition);
}

std::unique_ptr<Writer> weft::autoschedule::createGpuWriter(
    const Plan &plan, schedule::ScheduleOp schedule, UniqueNames &names) {
  return std::make_unique<GpuWriter>(plan, schedule, names);
}
