//===- MapOntoGpu.cpp - Random blocks and threads -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each loop is split into parts, each part gets a tier, and the parts are
// sorted by tier. So the loops of the grid are adjacent, and so are those of
// the threads.
//
//===----------------------------------------------------------------------===//

#include "LoopNest.h"

#include "llvm/ADT/StringExtras.h"

namespace mlir::weft::fuzz {

using Kind = Loop::Kind;

/// Larger blocks only take longer to simulate.
constexpr int64_t maxThreads = 256;
constexpr int64_t maxDimensions = 3;

/// The tiers of the parts of one loop, from its outermost part inwards.
std::vector<LoopNest::Tier> LoopNest::pickTiers(const Loop &loop,
                                                bool isInKernel) {
  constexpr Tier host = Tier::Host, blocks = Tier::Blocks,
                 inBlock = Tier::InBlock, threads = Tier::Threads,
                 inThread = Tier::InThread;
  using Tiers = std::vector<Tier>;
  if (!daring.allows(mayBeConcurrent(loop)) ||
      random->percent(loop.isReduction ? 35 : 8)) {
    if (!isInKernel && random->percent(20))
      return {host};
    return random->oneOf<Tiers>(
        {{inThread}, {inThread}, {inBlock}, {inBlock, inThread}});
  }
  if (isInKernel && loop.isReduction && loop.maxExtent == 0)
    return {inBlock, threads};
  if (isInKernel)
    return random->oneOf<Tiers>({{threads},
                                 {threads},
                                 {threads},
                                 {threads, inThread},
                                 {inBlock, threads},
                                 {inThread, threads}});
  if (loop.isReduction && random->percent(40))
    return random->oneOf<Tiers>({{inBlock, threads}, {inThread, threads}});
  return random->oneOf<Tiers>({{blocks, threads},
                               {blocks, threads},
                               {blocks, threads},
                               {blocks, threads},
                               {blocks, threads, inThread},
                               {blocks, threads, inThread},
                               {blocks, inThread, threads},
                               {blocks, inBlock, threads},
                               {blocks, inBlock},
                               {blocks, inThread},
                               {blocks},
                               {host, blocks, threads}});
}

/// Returns the tier of each loop that results.
std::vector<LoopNest::Tier> LoopNest::splitIntoTiers(bool isInKernel) {
  std::vector<Tier> tiers;
  int64_t numThreads = 1;
  while (tiers.size() < loops.size()) {
    size_t position = tiers.size();
    std::vector<Tier> parts = pickTiers(loops[position], isInKernel);
    for (Tier tier : llvm::reverse(llvm::drop_begin(parts))) {
      int64_t factor = random->oneOf({2, 2, 3, 4, 4});
      if (tier == Tier::Threads) {
        // Whole warps of a reduction combine their values with shuffles.
        factor = loops[position].isReduction && random->percent(65)
                     ? random->oneOf({32, 32, 64})
                     : random->oneOf({1, 2, 3, 4, 4, 5, 8, 8, 16, 32});
        factor = std::min(factor, maxThreads / numThreads);
        numThreads *= factor;
      }
      split(position, factor);
    }
    llvm::append_range(tiers, parts);
  }

  // What cannot stay in its tier becomes a serial loop just inside.
  std::map<Tier, int64_t> counts;
  Tier ofLastReduction = Tier::Host;
  for (auto [loop, tier] : llvm::zip_equal(loops, tiers)) {
    bool keepsOrder = loop.isReduction && freedom != Freedom::Commutative;
    bool isPushed = keepsOrder && tier < ofLastReduction;
    if (isPushed)
      tier = ofLastReduction;
    if ((tier == Tier::Blocks || tier == Tier::Threads) &&
        (isPushed || ++counts[tier] > maxDimensions))
      tier = tier == Tier::Blocks ? Tier::InBlock : Tier::InThread;
    if (keepsOrder)
      ofLastReduction = tier;
  }
  return tiers;
}

void LoopNest::sortByTier(std::vector<Tier> &tiers) {
  if (llvm::is_sorted(tiers))
    return;
  std::multimap<Tier, Loop> sorted;
  for (auto [tier, loop] : llvm::zip_equal(tiers, loops))
    sorted.emplace(tier, loop);
  llvm::sort(tiers);
  llvm::copy(llvm::make_second_range(sorted), loops.begin());
  add("reorder",
      llvm::join(llvm::map_range(loops, std::mem_fn(&Loop::name)), ", "));
}

/// Maps the loops of `tier`, which is that of the blocks or of the threads.
void LoopNest::mapTier(ArrayRef<Tier> tiers, Tier tier) {
  std::vector<std::string> names;
  Loop *previous = nullptr;
  for (auto [loop, own] : llvm::zip_equal(loops, tiers)) {
    if (own != tier)
      continue;
    prepareToBeConcurrent(loop);
    names.push_back(loop.name);
    loop.kind = tier == Tier::Blocks ? Kind::Blocks : Kind::Threads;
    if (previous && !daring.allows(false))
      previous->name.clear();
    previous = &loop;
  }
  if (!names.empty())
    add(tier == Tier::Blocks ? "gpu_blocks" : "gpu_threads",
        llvm::join(names, ", "));
}

/// The loops `y` and `x` make a tile, with the last terms of a product.
void LoopNest::mapOntoCores(bool isInKernel) {
  std::vector<Tier> tiers;
  std::vector<std::string> names;
  while (tiers.size() < loops.size()) {
    size_t position = tiers.size();
    const Loop &loop = loops[position];
    bool isInTile = loop.isReduction ? position + 1 == loops.size()
                                     : loop.name == "y" || loop.name == "x";
    bool isSerial = isInKernel || loop.isReduction ||
                    llvm::count(tiers, Tier::Blocks) == maxDimensions;
    tiers.push_back(isSerial || random->percent(10) ? Tier::InBlock
                                                    : Tier::Blocks);
    if (!isInTile)
      continue;
    split(position, random->oneOf({16, 16, 32, 32, 32, 64, 64, 24, 8}));
    names.push_back(loops[position + 1].name);
    tiers.push_back(Tier::Threads);
  }
  sortByTier(tiers);
  mapTier(tiers, Tier::Blocks);
  if (!isInKernel && !hasKind(loops, Kind::Blocks))
    addSingleBlock();
  add("tensor_cores", llvm::join(names, ", "));
  for (Loop &loop : MutableArrayRef(loops).take_back(names.size())) {
    loop.kind = Kind::Threads;
    loop.name.clear();
  }
}

void LoopNest::addSingleBlock() {
  loops.insert(loops.begin(),
               {makeName("b"), /*isReduction=*/false, 1, Kind::Blocks});
  add("gpu_single_block", loops.front().name);
}

void LoopNest::generateForGpu(ArrayRef<Loop> enclosing) {
  bool hasRoom = llvm::none_of(enclosing, [](const Loop &loop) {
    return loop.isConcurrent() && loop.kind != Kind::Blocks;
  });
  if (!daring.allows(hasRoom))
    return generate(enclosing);

  bool isInKernel = hasKind(enclosing, Kind::Blocks);
  bool hasTile = llvm::count_if(loops, [](const Loop &loop) {
                   return loop.name == "y" || loop.name == "x";
                 }) == 2;
  if (hasTile && loops.back().isReduction == isNarrowProduct &&
      random->percent(isNarrowProduct ? 85 : 2))
    return mapOntoCores(isInKernel);

  reshape(random->oneOf({0, 0, 0, 0, 1, 1}));
  std::vector<Tier> tiers = splitIntoTiers(isInKernel);
  bool lacksKernel = !isInKernel && !llvm::is_contained(tiers, Tier::Blocks);
  bool isSingle = lacksKernel && random->percent(60);
  if (!daring.allows(!lacksKernel || isSingle))
    llvm::replace(tiers, Tier::Threads, Tier::InBlock);
  sortByTier(tiers);
  mapTier(tiers, Tier::Blocks);
  mapTier(tiers, Tier::Threads);
  if (isSingle)
    addSingleBlock();
  if (random->percent(35))
    mark(Kind::Vector, enclosing);
  if (random->percent(22))
    mark(Kind::Unrolled, enclosing);
}

} // namespace mlir::weft::fuzz
