//===- TileDirectives.cpp - The directives of a register tile -------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RegisterTiles.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::graph;

/// Makes the update read a copy in which `dimension` is innermost.
static void emitTransposedCopy(OpBuilder &builder, AtOp read,
                               unsigned dimension, UniqueNames &names) {
  Location loc = read.getLoc();
  SmallVector<Attribute> loops;
  for (unsigned position : llvm::seq(read.getMap().getNumResults()))
    loops.push_back(builder.getStringAttr("d" + Twine(position)));
  auto copy =
      FlatSymbolRefAttr::get(names.take(read.getSource() + "/transposed"));
  schedule::CacheOp::create(builder, loc, read.getSourceAttr(),
                            builder.getArrayAttr(loops), copy);

  OpBuilder outside(builder.getBlock()->getParentOp());
  outside.setInsertionPointToEnd(
      schedule::StageOp::create(outside, loc, copy).getBody());
  schedule::ComputeRootOp::create(outside, loc);
  if (dimension + 1 == loops.size())
    return;
  std::rotate(loops.begin() + dimension, loops.begin() + dimension + 1,
              loops.end());
  schedule::ReorderStorageOp::create(outside, loc, builder.getArrayAttr(loops));
  schedule::ReorderOp::create(outside, loc, builder.getArrayAttr(loops));
}

static ArrayRef<Attribute> getReductionLoops(DefinitionOpInterface definition) {
  return definition.getLoopNames().getValue().drop_front(
      definition.getNumPureVariables());
}

/// What `definition` calls a pure loop of the update.
StringAttr RegisterTile::getLoopName(DefinitionOpInterface definition,
                                     unsigned loop) const {
  if (!isa<UpdateOp>(*definition))
    loop = update.getPureDimensions()[loop];
  return cast<StringAttr>(definition.getLoopNames()[loop]);
}

/// Orders the loops, the last of which span one tile.
void RegisterTile::emitVectors(OpBuilder &builder,
                               ArrayRef<Attribute> order) const {
  Location loc = update.getLoc();
  if (order.size() > 1)
    schedule::ReorderOp::create(builder, loc, builder.getArrayAttr(order));
  // Without masks on the accumulators, LLVM can keep them in registers.
  schedule::VectorizeOp::create(
      builder, loc, cast<StringAttr>(order.back()),
      schedule::FactorAttr::get(builder.getContext(), lanes), /*tail=*/nullptr)
      .setTail(schedule::Tail::RoundUp);
  for (Attribute loop : order.take_back(innerLoops.size()))
    schedule::UnrollOp::create(builder, loc, cast<StringAttr>(loop),
                               /*factor=*/nullptr, /*tail=*/nullptr);
}

/// Schedules the definition whose loops run over all tiles.
void RegisterTile::emitTileLoops(OpBuilder &builder,
                                 DefinitionOpInterface definition) const {
  Location loc = update.getLoc();
  SmallVector<Attribute> order;
  for (unsigned loop : outerLoops)
    order.push_back(getLoopName(definition, loop));
  llvm::append_range(order, getReductionLoops(definition));
  if (isBlocked()) {
    auto *serial = order.begin();
    if (!parallelLoops.empty())
      serial = llvm::find(order, getLoopName(update, parallelLoops.back())) + 1;
    auto *block = order.begin() + outerLoops.size();
    std::rotate(serial, block, block + 1);
  }
  for (unsigned loop : innerLoops) {
    StringAttr name = getLoopName(definition, loop), inner = name;
    while (llvm::is_contained(order, inner))
      inner = builder.getStringAttr(inner.getValue() + "_tile");
    order.push_back(inner);
    schedule::SplitOp::create(
        builder, loc, name, name, inner,
        schedule::FactorAttr::get(builder.getContext(), factors[loop]),
        /*tail=*/nullptr);
  }
  emitVectors(builder, order);
  if (parallelLoops.empty())
    return;

  // The inner loop's name survives, as it may be the compute level.
  StringAttr fused = getLoopName(definition, parallelLoops.front());
  for (unsigned loop : llvm::drop_begin(parallelLoops)) {
    StringAttr inner = getLoopName(definition, loop);
    schedule::FuseOp::create(builder, loc, fused, inner, inner);
    fused = inner;
  }
  schedule::ParallelOp::create(builder, loc, fused, /*factor=*/nullptr,
                               /*tail=*/nullptr);
}

/// Schedules a definition that is computed for one tile at a time.
void RegisterTile::emitOneTile(OpBuilder &builder,
                               DefinitionOpInterface definition) const {
  SmallVector<Attribute> order;
  for (unsigned loop : outerLoops)
    if (!llvm::is_contained(innerLoops, loop))
      order.push_back(getLoopName(definition, loop));
  llvm::append_range(order, getReductionLoops(definition));
  for (unsigned loop : innerLoops)
    order.push_back(getLoopName(definition, loop));
  emitVectors(builder, order);
}

void RegisterTile::emit(OpBuilder &builder, DefinitionOpInterface definition,
                        UniqueNames &names) const {
  if (isa<UpdateOp>(*definition)) {
    for (auto [read, dimension] : transposed)
      emitTransposedCopy(builder, read, dimension, names);
    return consumer ? emitOneTile(builder, definition)
                    : emitTileLoops(builder, definition);
  }

  Location loc = update.getLoc();
  if (definition == consumer) {
    schedule::ComputeRootOp::create(builder, loc);
    return emitTileLoops(builder, definition);
  }
  schedule::ComputeAtOp::create(builder, loc, Nodes::getRef(consumer),
                                getLoopName(consumer, outerLoops.back()));
  // Then no allocation can fail while the consumer runs.
  schedule::StoreInOp::create(builder, loc, schedule::Memory::Stack);
  emitOneTile(builder, definition);
}
