//===- DotProducts.cpp - Sums of products of narrow integers --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/DotProducts.h"

#include "Analysis/Products.h"
#include "Support/Diagnostics.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::weft;

//===----------------------------------------------------------------------===//
// Words
//===----------------------------------------------------------------------===//

Value DotProduct::emit(ImplicitLocOpBuilder &builder) const {
  auto getPart = [&](size_t side, int64_t position) -> Value {
    auto [bits, isSigned] = packings[side];
    Value part = words[side];
    if (int64_t above = 32 - (position + 1) * bits)
      part = arith::ShLIOp::create(
          builder, part, arith::ConstantIntOp::create(builder, above, 32));
    Value below = arith::ConstantIntOp::create(builder, 32 - bits, 32);
    if (isSigned)
      return arith::ShRSIOp::create(builder, part, below);
    return arith::ShRUIOp::create(builder, part, below);
  };
  Value sum;
  for (int64_t position : llvm::seq(packings[0].getCount())) {
    Value left = getPart(0, position);
    Value product = arith::MulIOp::create(builder, left, getPart(1, position));
    sum = sum ? arith::AddIOp::create(builder, sum, product) : product;
  }
  return sum;
}

static bool isShiftBy(Operation *shift, int64_t distance) {
  Value operand = shift->getOperand(1);
  if (auto splat = operand.getDefiningOp<vector::BroadcastOp>())
    operand = splat.getSource();
  APInt value;
  return matchPattern(operand, m_ConstantInt(&value)) && value == distance;
}

/// The word of which `part` is the one at `position`, or null.
static Value findWord(Value part, int64_t position, Packing &packing) {
  if (auto splat = part.getDefiningOp<vector::BroadcastOp>();
      splat && splat.getSourceType().isInteger())
    part = splat.getSource();
  Operation *down = part.getDefiningOp();
  if (!isa_and_present<arith::ShRSIOp, arith::ShRUIOp>(down) ||
      !isShiftBy(down, 32 - packing.bits))
    return nullptr;
  packing.isSigned = isa<arith::ShRSIOp>(down);
  int64_t above = 32 - (position + 1) * packing.bits;
  if (above == 0)
    return down->getOperand(0);
  auto up = down->getOperand(0).getDefiningOp<arith::ShLIOp>();
  return up && isShiftBy(up, above) ? up.getLhs() : Value();
}

std::optional<DotProduct> DotProduct::match(Value sum) {
  if (!getElementTypeOrSelf(sum).isInteger(32))
    return std::nullopt;
  SmallVector<Value, 4> terms = {sum};
  while (auto add = terms.front().getDefiningOp<arith::AddIOp>()) {
    if (terms.size() == 4)
      return std::nullopt;
    terms.front() = add.getRhs();
    terms.insert(terms.begin(), add.getLhs());
  }
  if (terms.size() != 2 && terms.size() != 4)
    return std::nullopt;

  DotProduct dot = {};
  for (auto [position, term] : llvm::enumerate(terms)) {
    auto product = term.getDefiningOp<arith::MulIOp>();
    if (!product)
      return std::nullopt;
    for (unsigned side : {0, 1}) {
      Packing packing = {unsigned(32 / terms.size()), false};
      Value word =
          findWord(product.getOperand(side), int64_t(position), packing);
      if (!word ||
          (position > 0 && (word != dot.words[side] ||
                            packing.isSigned != dot.packings[side].isSigned)))
        return std::nullopt;
      dot.words[side] = word;
      dot.packings[side] = packing;
    }
  }
  return dot;
}

//===----------------------------------------------------------------------===//
// Updates
//===----------------------------------------------------------------------===//

std::optional<int64_t> NarrowSum::Factor::findShift(Packing packing) const {
  int64_t first = packing.getLeast(), room = llvm::maxUIntN(packing.bits);
  if (greatest - least > room)
    return std::nullopt;
  return least >= first && greatest <= first + room ? 0 : least - first;
}

static std::optional<NarrowSum::Factor>
matchFactor(Value value, unsigned numPure, ValueRanges &ranges) {
  Operation *offset = value.getDefiningOp();
  if (isa_and_present<arith::AddIOp, arith::SubIOp>(offset) &&
      getLoops(offset->getOperand(1)).find_last() < int(numPure))
    value = offset->getOperand(0);
  else
    offset = nullptr;

  Value narrow = value;
  if (isa_and_present<arith::ExtSIOp, arith::ExtUIOp>(value.getDefiningOp()))
    narrow = value.getDefiningOp()->getOperand(0);
  auto read = narrow.getDefiningOp<graph::AtOp>();
  if (!read || read->getNumResults() != 1 || read.getFill() ||
      !llvm::all_of(read.getIndices(), [](Value index) {
        return isa<BlockArgument>(index) || matchPattern(index, m_Constant());
      }))
    return std::nullopt;
  IntegerRange range = ranges.getRange(value);
  return {{read, value, getConstantLowerBound(range.min).value_or(INT32_MIN),
           getConstantUpperBound(range.max).value_or(INT32_MAX), offset}};
}

/// Whether `variable` is one whole subscript of `read`, and in no other.
static bool runsAlongOneDimension(graph::AtOp read, Value variable) {
  size_t count = 0;
  for (auto [position, index] : llvm::enumerate(read.getIndices()))
    for (AffineExpr subscript : read.getMap().getResults())
      count += index == variable && subscript.isFunctionOfDim(position);
  return count == 1 && findDimension(read, variable);
}

std::optional<NarrowSum> NarrowSum::match(graph::UpdateOp update,
                                          const TensorTable &tensors,
                                          ValueRanges &ranges,
                                          StringRef &obstacle) {
  auto refuse = [&](StringRef why) {
    obstacle = why;
    return std::nullopt;
  };
  const graph::Nodes &nodes = tensors.getNodes();
  if (nodes.getUpdates(nodes.lookup(update.getStageAttr())).front() != update)
    return refuse("it is not the first update of its stage");
  std::optional<std::array<Value, 2>> values = findFactors(update);
  if (!values || !values->front().getType().isInteger(32))
    return refuse("it must only add a product to each point, in 'i32'");
  if (hasUnusedReads(update))
    return refuse("it has a read whose value it does not use");

  NarrowSum sum = {update, {}, 0, 0, 1};
  unsigned numPure = update.getNumPureVariables();
  for (auto [factor, value] : llvm::zip_equal(sum.factors, *values)) {
    std::optional<Factor> found = matchFactor(value, numPure, ranges);
    if (!found)
      return refuse("each factor must be a read at affine subscripts, apart "
                    "from an extension and a zero point");
    factor = *found;
  }

  ThreadDiagnosticHandler silence(update.getContext());
  for (auto [position, lower, upper] :
       llvm::enumerate(update.getLowerBounds(), update.getUpperBounds())) {
    std::optional<Interval> range =
        tensors.evaluate(lower, upper, update.getLoc());
    int64_t last = range ? range->max.getConstant().value_or(-1) : -1;
    if (last < 0 || last >= maxTensorExtent || range->min.getConstant() != 0)
      return refuse("its reduction loops must be static, start at 0 and not "
                    "be empty");
    sum.numTerms *= uint32_t(last + 1);
    Value variable = update.getBody()->getArgument(numPure + position);
    if (last + 1 >= sum.extent &&
        llvm::all_of(sum.factors, [&](const Factor &factor) {
          return runsAlongOneDimension(factor.read, variable);
        })) {
      sum.loop = numPure + position;
      sum.extent = last + 1;
    }
  }
  if (sum.extent == 0)
    return refuse("some reduction loop must be a whole subscript of both "
                  "factors");
  return sum;
}
