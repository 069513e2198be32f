//===- PackDotProducts.cpp - Packs narrow factors into words --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The update stays a sum over i32 words, so tiles, packing and layouts treat it
// like any other. weft-select-dot-products picks the instruction.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Schedule/Passes.h"

#include "Analysis/DotProducts.h"
#include "Rewrites.h"
#include "Transforms/Utils/Graphs.h"

namespace mlir::weft {
#define GEN_PASS_DEF_PACKDOTPRODUCTSPASS
#include "Transforms/Schedule/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static std::array<Packing, 2> getPackings(schedule::DotOp directive) {
  auto get = [](Type type) {
    return Packing{type.getIntOrFloatBitWidth(), !type.isUnsignedInteger()};
  };
  return {get(directive.getLeft()), get(directive.getRight())};
}

namespace {
class Packer {
public:
  Packer(graph::Nodes &nodes, const NarrowSum &sum,
         std::array<Packing, 2> packings)
      : nodes(nodes), sum(sum), update(sum.update), packings(packings),
        builder(update.getLoc(), update),
        stage(nodes.lookup<graph::StageOp>(update.getStageAttr())) {}

  void run();

private:
  Value getInteger(int64_t value) {
    return arith::ConstantIntOp::create(builder, int32_t(value), 32);
  }
  Value getIndex(int64_t value) {
    return arith::ConstantIndexOp::create(builder, value);
  }
  int64_t getShift(size_t side) const {
    return sum.factors[side].findShift(packings[side]).value_or(0);
  }
  StringRef getSuffix(size_t side, size_t node) const {
    return dotSuffixes[side * dotSuffixes.size() / 2 + node];
  }

  Value packWord(size_t side, ValueRange point);
  Value readWord(size_t side, IRMapping mapping);
  Value readSums(size_t side, const IRMapping &inStage);
  Value getOffset(size_t side, const IRMapping &inStage);
  void correctStage();

  graph::Nodes &nodes;
  const NarrowSum &sum;
  graph::UpdateOp update;
  std::array<Packing, 2> packings;
  ImplicitLocOpBuilder builder;
  graph::StageOp stage;
  std::array<graph::StageOp, 2> words;
};
} // namespace

/// The last word is filled up with zeros.
Value Packer::packWord(size_t side, ValueRange point) {
  using namespace arith;
  graph::AtOp read = sum.factors[side].read;
  Packing packing = packings[side];
  unsigned dim = *findDimension(read, update.getBody()->getArgument(sum.loop));
  SmallVector<Value> subscripts(point);
  Value first =
      MulIOp::create(builder, point[dim], getIndex(packing.getCount()));
  Value word;
  for (int64_t position : llvm::seq(packing.getCount())) {
    Value index = AddIOp::create(builder, first, getIndex(position));
    bool mayBeMissing = position > (sum.extent - 1) % packing.getCount();
    subscripts[dim] =
        mayBeMissing ? MinSIOp::create(builder, index, getIndex(sum.extent - 1))
                     : index;
    Value part = graph::AtOp::create(builder, read.getType(0),
                                     read.getSourceAttr(), subscripts)
                     .getResult(0);
    if (Operation *extension = sum.factors[side].value.getDefiningOp();
        extension != read) {
      IRMapping mapping;
      mapping.map(read.getResult(0), part);
      part = builder.clone(*extension, mapping)->getResult(0);
    }
    part = builder.createOrFold<SubIOp>(part, getInteger(getShift(side)));
    part = AndIOp::create(builder, part,
                          getInteger(int64_t(llvm::maxUIntN(packing.bits))));
    if (mayBeMissing)
      part = SelectOp::create(builder,
                              CmpIOp::create(builder, CmpIPredicate::slt, index,
                                             getIndex(sum.extent)),
                              part, getInteger(0));
    part =
        builder.createOrFold<ShLIOp>(part, getInteger(position * packing.bits));
    word = word ? OrIOp::create(builder, word, part) : part;
  }
  return word;
}

Value Packer::readWord(size_t side, IRMapping mapping) {
  graph::AtOp original = sum.factors[side].read;
  auto indices = llvm::map_to_vector(original.getIndices(), [&](Value index) {
    return recompute(builder, index, mapping);
  });
  auto read = cast<graph::AtOp>(builder.clone(*original));
  read.getIndicesMutable().assign(indices);
  read.setSourceAttr(graph::Nodes::getRef(words[side]));
  read.getResult(0).setType(builder.getI32Type());
  return read.getResult(0);
}

/// Adds the stage that sums one side's packed values, and reads it.
Value Packer::readSums(size_t side, const IRMapping &inStage) {
  graph::AtOp read = sum.factors[side].read;
  llvm::SmallBitVector loops = getLoops(read.getResult(0));
  loops.set(update.getNumPureVariables(), loops.size());
  SmallVector<Attribute> names;
  SmallVector<Value> variables;
  for (unsigned loop : loops.set_bits()) {
    names.push_back(update.getLoopNames()[loop]);
    variables.push_back(update.getBody()->getArgument(loop));
  }
  size_t rank = names.size() - update.getLowerBounds().size();

  graph::StageOp sums = addStage(nodes, builder, update, getSuffix(side, 1),
                                 ArrayRef(names).take_front(rank),
                                 [&](ValueRange) { return getInteger(0); });
  builder.setInsertionPoint(update);
  auto terms = graph::UpdateOp::create(
      builder, (update.getStage() + getSuffix(side, 2)).str(),
      graph::Nodes::getRef(sums), builder.getArrayAttr(names),
      update.getLowerBounds(), update.getUpperBounds());
  nodes.insert(terms);
  builder.setInsertionPointToEnd(terms.getBody());
  IRMapping mapping;
  mapping.map(variables, terms.getBody()->getArguments());
  ValueRange point = terms.getBody()->getArguments().take_front(rank);
  Value old = readStage(builder, sums, point);
  DotProduct dot = {{}, packings};
  dot.words[side] = readWord(side, mapping);
  dot.words[1 - side] =
      getInteger(packings[side].bits == 8 ? 0x01010101 : 0x00010001);
  Value total = arith::AddIOp::create(builder, old, dot.emit(builder));
  graph::StoreOp::create(builder, total, builder.getMultiDimIdentityMap(rank),
                         point, /*condition=*/nullptr);

  builder.setInsertionPoint(stage.getYield());
  return readStage(
      builder, sums,
      llvm::map_to_vector(ArrayRef(variables).take_front(rank),
                          [&](Value loop) { return inStage.lookup(loop); }));
}

/// By how much a factor exceeds its packed value. Null stands for 0.
Value Packer::getOffset(size_t side, const IRMapping &inStage) {
  Value offset = getInteger(getShift(side));
  if (Operation *op = sum.factors[side].offset) {
    Value zeroPoint = recompute(builder, op->getOperand(1), inStage);
    offset = isa<arith::AddIOp>(op)
                 ? builder.createOrFold<arith::AddIOp>(offset, zeroPoint)
                 : builder.createOrFold<arith::SubIOp>(offset, zeroPoint);
  }
  return isZeroInteger(offset) ? Value() : offset;
}

/// The sum of `(l + a) * (r + b)` is that of `l * r`, plus `b` times that of
/// `l`, plus `a` times that of `r + b`.
void Packer::correctStage() {
  IRMapping inStage = mapPureLoops(update, stage.getBody()->getArguments());
  graph::YieldOp yield = stage.getYield();
  builder.setInsertionPoint(yield);
  std::array<Value, 2> offsets = {getOffset(0, inStage), getOffset(1, inStage)};
  auto addProduct = [&](Value start, Value lhs, Value rhs) -> Value {
    return arith::AddIOp::create(builder, start,
                                 arith::MulIOp::create(builder, lhs, rhs));
  };
  Value start = yield.getOperand(0);
  if (offsets[1])
    start = addProduct(start, offsets[1], readSums(0, inStage));
  if (offsets[0]) {
    Value right = readSums(1, inStage);
    if (offsets[1])
      right = addProduct(right, offsets[1], getInteger(sum.numTerms));
    start = addProduct(start, offsets[0], right);
  }
  yield->setOperand(0, start);
  eraseUnused(*stage.getBody());
}

void Packer::run() {
  SmallVector<Attribute> ends(update.getUpperBounds().getValue());
  ends[sum.loop - update.getNumPureVariables()] = graph::ExtentAttr::get(
      builder.getContext(),
      llvm::divideCeilSigned(sum.extent, packings[0].getCount()));
  update.setUpperBoundsAttr(builder.getArrayAttr(ends));
  for (size_t side : {0, 1})
    words[side] =
        addStage(nodes, builder, update, getSuffix(side, 0),
                 getNumberedLoops(sum.factors[side].read),
                 [&](ValueRange point) { return packWord(side, point); });
  correctStage();

  graph::StoreOp store = update.getStore();
  builder.setInsertionPoint(store);
  IRMapping same;
  same.map(update.getBody()->getArguments(), update.getBody()->getArguments());
  DotProduct dot = {{readWord(0, same), readWord(1, same)}, packings};
  SetVector<Operation *> moved = getSlice(store.getValues().front());
  store.getValuesMutable().assign(arith::AddIOp::create(
      builder, update.getSelfReads().front().getResult(0), dot.emit(builder)));
  eraseUnused(*update.getBody(), moved);
}

static LogicalResult packDotProducts(graph::GraphOp graph,
                                     schedule::ScheduleOp schedule) {
  if (schedule.getOps<schedule::DotOp>().empty())
    return success();
  graph::Nodes nodes(graph);
  ExprContext context;
  TensorTable tensors(nodes, context);
  tensors.addUnknowns();
  ValueRanges ranges(tensors);
  auto match = [&](schedule::DotOp directive, graph::UpdateOp update,
                   StringRef &obstacle) {
    std::optional<NarrowSum> sum =
        NarrowSum::match(update, tensors, ranges, obstacle);
    if (!sum ||
        llvm::equal(sum->factors, getPackings(directive),
                    [](const NarrowSum::Factor &factor, Packing packing) {
                      return factor.findShift(packing).has_value();
                    }))
      return sum;
    obstacle = "a factor has more values than its type here";
    return std::optional<NarrowSum>();
  };
  auto matches =
      matchRewrites<schedule::DotOp, NarrowSum>(nodes, schedule, match);
  if (failed(matches))
    return failure();
  for (auto &[directive, sum] : *matches)
    Packer(nodes, sum, getPackings(directive)).run();
  return success();
}

namespace {
struct PackDotProductsPass final
    : weft::impl::PackDotProductsPassBase<PackDotProductsPass> {
  void runOnOperation() override {
    if (failed(forEachScheduledGraph(getOperation(), packDotProducts)))
      signalPassFailure();
  }
};
} // namespace
