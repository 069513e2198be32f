//===- Directives.cpp - Writes the block of one definition ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Directives.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::autoschedule;

static FlatSymbolRefAttr refer(StringAttr name) {
  return FlatSymbolRefAttr::get(name);
}

Directives::Directives(schedule::ScheduleOp schedule, Location loc,
                       StringAttr name, ArrayRef<StringAttr> loops,
                       ArrayRef<StringAttr> reserved)
    : builder(ImplicitLocOpBuilder::atBlockEnd(loc, schedule.getBody())),
      name(name), block(schedule::StageOp::create(builder, refer(name))),
      loops(loops), taken(loops) {
  llvm::append_range(taken, reserved);
  builder.setInsertionPointToEnd(block.getBody());
}

Directives::Directives(schedule::StageOp block, ArrayRef<StringAttr> loops)
    : builder(
          ImplicitLocOpBuilder::atBlockEnd(block.getLoc(), block.getBody())),
      name(block.getStageAttr().getAttr()), block(block), loops(loops),
      taken(loops) {}

Directives::~Directives() {
  if (block.getBody()->empty())
    block.erase();
}

StringAttr Directives::takeName(const Twine &wanted) {
  StringAttr unique = builder.getStringAttr(wanted);
  for (unsigned number = 2; llvm::is_contained(taken, unique); ++number)
    unique = builder.getStringAttr(wanted + Twine(number));
  return taken.emplace_back(unique);
}

ArrayAttr Directives::getArray(ArrayRef<StringAttr> names) {
  return builder.getArrayAttr(llvm::to_vector_of<Attribute>(names));
}

schedule::FactorAttr Directives::getFactor(double factor) {
  if (factor == 0)
    return {};
  return schedule::FactorAttr::get(builder.getContext(),
                                   static_cast<int64_t>(factor));
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

void Directives::split(StringAttr loop, StringAttr outer, StringAttr inner,
                       double factor, Tail tail) {
  schedule::SplitOp::create(builder, loop, outer, inner, getFactor(factor),
                            /*tail=*/nullptr)
      .setTail(tail);
  StringAttr *position = llvm::find(loops, loop);
  *position = inner;
  loops.insert(position, outer);
}

StringAttr Directives::split(StringAttr loop, StringRef suffix, double factor,
                             Tail tail) {
  StringAttr outer = takeName(loop.getValue() + suffix);
  split(loop, outer, loop, factor, tail);
  return outer;
}

StringAttr Directives::splitInner(StringAttr loop, StringRef suffix,
                                  double factor) {
  StringAttr inner = takeName(loop.getValue() + suffix);
  split(loop, loop, inner, factor, std::nullopt);
  return inner;
}

StringAttr Directives::fuse(ArrayRef<StringAttr> adjacent, StringRef wanted) {
  StringAttr outer = adjacent.front();
  StringAttr fused = adjacent.size() > 1 ? takeName(wanted) : outer;
  for (StringAttr inner : adjacent.drop_front()) {
    schedule::FuseOp::create(builder, outer, inner, fused);
    llvm::erase(loops, inner);
    outer = *llvm::find(loops, outer) = fused;
  }
  return fused;
}

void Directives::reorder(ArrayRef<StringAttr> order) {
  assert(std::is_permutation(order.begin(), order.end(), loops.begin(),
                             loops.end()) &&
         "a loop is missing");
  size_t same = llvm::mismatch(order, loops).first - order.begin();
  if (same < order.size())
    schedule::ReorderOp::create(builder, getArray(order.drop_front(same)));
  loops = llvm::to_vector(order);
}

void Directives::vectorize(StringAttr loop, double factor, Tail tail) {
  schedule::VectorizeOp::create(builder, loop, getFactor(factor),
                                /*tail=*/nullptr)
      .setTail(tail);
}

void Directives::unroll(StringAttr loop, double factor) {
  schedule::UnrollOp::create(builder, loop, getFactor(factor),
                             /*tail=*/nullptr);
}

void Directives::parallel(StringAttr loop) {
  schedule::ParallelOp::create(builder, loop, /*factor=*/nullptr,
                               /*tail=*/nullptr);
}

void Directives::mapToBlocks(ArrayRef<StringAttr> adjacent) {
  schedule::GpuBlocksOp::create(builder, getArray(adjacent));
}

void Directives::mapToCores(ArrayRef<StringAttr> innermost) {
  schedule::TensorCoresOp::create(builder, getArray(innermost));
}

StringAttr Directives::mapToSingleBlock() {
  StringAttr loop = takeName("block");
  schedule::GpuSingleBlockOp::create(builder, loop);
  loops.insert(loops.begin(), loop);
  return loop;
}

void Directives::mapToThreads(ArrayRef<StringAttr> adjacent) {
  schedule::GpuThreadsOp::create(builder, getArray(adjacent));
}

//===----------------------------------------------------------------------===//
// Placement and derived stages
//===----------------------------------------------------------------------===//

void Directives::computeAt(StringAttr consumer, StringAttr loop) {
  schedule::ComputeAtOp::create(builder, refer(consumer), loop);
}

void Directives::storeAt(StringAttr consumer, StringAttr loop) {
  schedule::StoreAtOp::create(builder, refer(consumer), loop);
}

void Directives::computeWith(StringAttr other, StringAttr loop) {
  schedule::ComputeWithOp::create(builder, other.getValue(), loop.getValue(),
                                  schedule::Alignment::None);
}

void Directives::storeInnermost(ArrayRef<StringAttr> dimensions,
                                unsigned innermost) {
  SmallVector<StringAttr> order(dimensions);
  if (innermost < order.size())
    std::rotate(order.begin() + innermost, order.begin() + innermost + 1,
                order.end());
  if (order != loops)
    schedule::ReorderStorageOp::create(builder, getArray(order));
}

void Directives::splitStorage(StringAttr dimension, double factor) {
  schedule::SplitStorageOp::create(builder, dimension, getFactor(factor));
}

void Directives::cache(StringAttr source, ArrayRef<StringAttr> loops,
                       StringAttr copy) {
  schedule::CacheOp::create(builder, refer(source), getArray(loops),
                            refer(copy));
}

StringAttr Directives::rfactor(StringAttr loop, StringAttr partial,
                               StringAttr dimension) {
  return schedule::RFactorOp::create(builder, loop, refer(partial), dimension)
      .getDerivedUpdateAttr()
      .getAttr();
}
