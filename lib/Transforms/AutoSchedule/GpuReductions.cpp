//===- GpuReductions.cpp - Write sums that threads share ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// `rfactor` gives each of several threads a lane of the terms. It sums those in
// registers, inside a copy that then holds all lanes in shared memory. The
// update itself only merges them.
//
//===----------------------------------------------------------------------===//

#include "GpuWriter.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::autoschedule;

using Style = InnerLoops::Style;

schedule::StageOp GpuWriter::sumInThreads(Directives &block,
                                          const Definition &update,
                                          StringAttr lanes,
                                          ArrayRef<StringAttr> terms,
                                          const Split &split, bool isAtRoot) {
  const Definition &first = *update.stage->definitions.front();
  const InnerLoops &inner = plan[update].inner;
  Partial partial = factor(block, lanes, "lane", first.writtenLoops);
  for (StringAttr loop : terms)
    block.forget(loop);
  StringAttr name = names.take(partial.stage.getValue() + "/done");
  block.cache(partial.stage, partial.stageLoops, name);

  bool isAlongWarp = inner.style == Style::PartialLanes;
  Share share = {split.own, std::nullopt};
  Names order = first.loopNames;
  if (!isAlongWarp) {
    share.vector = update.pureDimensions[inner.vectorLoop];
    std::rotate(order.begin() + *share.vector,
                order.begin() + *share.vector + 1, order.end());
  }
  order.insert(isAtRoot ? order.end() : order.begin(), partial.dimension);

  Location loc = update.stage->loc;
  Directives copy(schedule, loc, name, partial.stageLoops);
  auto result = cast<schedule::StageOp>(schedule.getBody()->back());
  copy.storeInnermost(order, order.size() - 1);
  Kernel kernel;
  Names &outer = isAtRoot ? kernel.blocks : kernel.serial;
  for (auto [dimension, loop, size, own] :
       llvm::enumerate(first.loopNames, split.block, split.own)) {
    outer.push_back(size == 1 ? loop : copy.split(loop, "o", size));
    if (size > own)
      kernel.threads.push_back(own == 1 ? loop : copy.split(loop, "t", own));
    if (own > 1 && dimension == share.vector)
      kernel.vector = loop;
    else if (own > 1)
      kernel.unrolled.push_back(loop);
  }
  if (isAtRoot)
    outer.push_back(copy.split(partial.dimension, "o", blockThreads));
  kernel.threads.insert(isAlongWarp ? kernel.threads.end()
                                    : kernel.threads.begin(),
                        partial.dimension);
  finish(copy, kernel);

  Directives start(schedule, loc, partial.stage, partial.stageLoops);
  start.computeAt(name, kernel.threads.back());
  start.storeInnermost(order, order.size() - 1);
  kernel = {};
  kernel.serial = {partial.dimension};
  writeInThread(start, first, share, kernel);
  Directives sums(schedule, loc, partial.update, partial.updateLoops);
  kernel.terms = llvm::to_vector(terms);
  writeInThread(sums, update, share, kernel);
  return result;
}

/// Where a block's points have no bound, the partial sums lie in device memory.
void GpuWriter::writeLanesAtRoot(Directives &block, const Definition &update,
                                 StringAttr lanes, ArrayRef<StringAttr> terms) {
  const Definition &first = *update.stage->definitions.front();
  const InnerLoops &inner = plan[update].inner;
  auto pure = ArrayRef(update.loopNames).take_front(update.getNumPure());
  Partial partial = factor(block, lanes, "lane", first.writtenLoops);
  for (StringAttr loop : terms)
    block.forget(loop);
  writeFlat(block, pure, lanes);

  double count = std::min(inner.getLanes() * inner.getRows(), blockThreads);
  auto write = [&](Directives &own, ArrayRef<StringAttr> outer,
                   ArrayRef<StringAttr> rest) {
    Kernel kernel;
    kernel.blocks = llvm::to_vector(outer);
    if (count < blockThreads) {
      kernel.blocks.back() = own.split(outer.back(), "o", blockThreads / count);
      kernel.threads.push_back(outer.back());
    }
    kernel.blocks.push_back(own.split(partial.dimension, "o", count));
    kernel.threads.push_back(partial.dimension);
    kernel.terms = llvm::to_vector(rest);
    finish(own, kernel);
  };
  Location loc = update.stage->loc;
  Directives start(schedule, loc, partial.stage, partial.stageLoops);
  start.storeInnermost(partial.stageLoops, 0);
  write(start, first.loopNames, {});
  Directives sums(schedule, loc, partial.update, partial.updateLoops);
  write(sums, pure, terms);
}

void GpuWriter::writeSharedSum(Directives &block, const Definition &update) {
  const Body &body = plan[update];
  const InnerLoops &inner = body.inner;
  Names terms(ArrayRef(update.loopNames).drop_front(update.getNumPure()));
  bool isAlongWarp = inner.style == Style::PartialLanes;
  StringAttr lanes = isAlongWarp
                         ? block.splitInner(terms.back(), "l", inner.getLanes())
                         : block.splitInner(update.loopNames[body.split->loop],
                                            "l", body.split->lanes);
  if (isAlongWarp && inner.rowLoop) {
    Names both = {block.splitInner(update.loopNames[*inner.rowLoop], "l",
                                   inner.getRows()),
                  lanes};
    block.reorder(llvm::to_vector(llvm::concat<const StringAttr>(
        ArrayRef(update.loopNames), ArrayRef(both))));
    lanes = block.fuse(both, "lanes");
  }
  if (!body.split)
    return writeLanesAtRoot(block, update, lanes, terms);

  if (isAlongWarp && inner.getLanes() * inner.getRows() > blockThreads) {
    Split single = *body.split;
    single.block = single.own;
    Directives(
        sumInThreads(block, update, lanes, terms, single, /*isAtRoot=*/true),
        {})
        .add<schedule::ComputeRootOp>();
    terms = {lanes};
    lanes = block.splitInner(lanes, "l", body.split->lanes);
  }
  schedule::StageOp copy = sumInThreads(block, update, lanes, terms,
                                        *body.split, /*isAtRoot=*/false);

  Kernel kernel;
  kernel.terms = {lanes};
  const Placement &placement = plan[*update.stage];
  bool isGuest = placement.kind == Placement::Kind::Guest;
  if (isGuest)
    writeInThread(block, update, shares.at(placement.host), kernel);
  else
    writeAnchor(block, update, kernel);
  Site site = taskSites.at(isGuest ? placement.host : &update);
  Directives(copy, {}).computeAt(site.consumer, site.loop);
}
