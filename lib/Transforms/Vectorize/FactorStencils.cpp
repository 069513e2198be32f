//===- FactorStencils.cpp - Separable sums as equal columns ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Vectorize/Passes.h"

#include "ShiftedVectors.h"
#include "mlir/IR/Matchers.h"

#include <numeric>
#include <set>

namespace mlir::weft {
#define GEN_PASS_DEF_FACTORSTENCILSPASS
#include "Transforms/Vectorize/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

using arith::FastMathFlags;

/// Integer weights up to this are exact in a `double`, and so are their sums.
constexpr double maxWeight = 1 << 30;

/// Vectors with their weights.
using Terms = SmallVector<std::pair<Value, double>>;

static bool mayRegroup(Operation *op) {
  if (!isa_and_present<arith::AddIOp, arith::SubIOp, arith::MulIOp,
                       arith::AddFOp, arith::SubFOp, arith::MulFOp>(op) ||
      !isa<VectorType>(op->getResult(0).getType()))
    return false;
  auto floating = dyn_cast<arith::ArithFastMathInterface>(op);
  if (!floating)
    return !getElementTypeOrSelf(op->getResult(0)).isInteger(1);
  return floating.getFastMathFlagsAttr() &&
         bitEnumContainsAll(floating.getFastMathFlagsAttr().getValue(),
                            FastMathFlags::reassoc | FastMathFlags::nsz);
}

static std::optional<double> getSplatConstant(Value vector) {
  if (auto broadcast = vector.getDefiningOp<vector::BroadcastOp>())
    vector = broadcast.getSource();
  if (APInt integer; matchPattern(vector, m_ConstantInt(&integer)))
    return integer.signedRoundToDouble();
  if (APFloat real(0.0); matchPattern(vector, m_ConstantFloat(&real)))
    return real.convertToDouble();
  return std::nullopt;
}

namespace {
/// A tree of additions, subtractions and multiplications by constants.
struct WeightedSum {
  explicit WeightedSum(Operation *root) { addOperands(root, 1); }

  Terms terms;
  SmallVector<Operation *> ops;
  FastMathFlags flags = FastMathFlags::fast;

private:
  void add(Value value, double weight, Block *block);
  bool addOperands(Operation *op, double weight);
};

/// The terms of a sum that lie at one shift, as a multiple of a pattern.
struct Column {
  Terms terms;
  double scale = 1;
  SmallVector<std::pair<unsigned, double>> pattern;
};
} // namespace

void WeightedSum::add(Value value, double weight, Block *block) {
  Operation *op = value.getDefiningOp();
  if (!value.hasOneUse() || !mayRegroup(op) || op->getBlock() != block ||
      !addOperands(op, weight))
    terms.emplace_back(value, weight);
}

bool WeightedSum::addOperands(Operation *op, double weight) {
  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  if (isa<arith::MulIOp, arith::MulFOp>(op)) {
    if (getSplatConstant(lhs))
      std::swap(lhs, rhs);
    // This also leaves out infinities, and weights that would lose precision.
    weight *= getSplatConstant(rhs).value_or(0);
    if (!(std::abs(weight) <= maxWeight && std::abs(weight) >= 1 / maxWeight))
      return false;
    add(lhs, weight, op->getBlock());
  } else {
    add(lhs, weight, op->getBlock());
    add(rhs, isa<arith::SubIOp, arith::SubFOp>(op) ? -weight : weight,
        op->getBlock());
  }
  ops.push_back(op);
  if (auto floating = dyn_cast<arith::ArithFastMathInterface>(op))
    flags = flags & floating.getFastMathFlagsAttr().getValue();
  return true;
}

static void findPattern(Column &column, const ShiftedVectors &vectors) {
  llvm::sort(column.terms, [&](const auto &lhs, const auto &rhs) {
    return std::pair(vectors.lookup(lhs.first)->family, lhs.second) <
           std::pair(vectors.lookup(rhs.first)->family, rhs.second);
  });
  auto [first, firstWeight] = column.terms.front();
  column.scale = firstWeight;
  if (!isa<FloatType>(getElementTypeOrSelf(first))) {
    int64_t divisor = 0;
    for (double weight : llvm::make_second_range(column.terms))
      divisor = std::gcd(divisor, int64_t(weight));
    column.scale = std::copysign(double(divisor), firstWeight);
  }
  for (auto &[value, weight] : column.terms) {
    weight /= column.scale;
    column.pattern.emplace_back(vectors.lookup(value)->family, weight);
  }
}

static Value emitSum(ImplicitLocOpBuilder &builder, const Terms &terms,
                     FastMathFlags flags) {
  auto type = cast<VectorType>(terms.front().first.getType());
  Type element = type.getElementType();
  bool isFloat = isa<FloatType>(element);
  Value total;
  for (auto [value, weight] : terms) {
    if (weight != 1) {
      unsigned width = element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
      Attribute number =
          isFloat
              ? Attribute(builder.getFloatAttr(element, weight))
              : builder.getIntegerAttr(
                    element,
                    APInt(64, int64_t(weight), /*isSigned=*/true).trunc(width));
      Value factor = arith::ConstantOp::create(
          builder, DenseElementsAttr::get(type, number));
      value = isFloat
                  ? Value(arith::MulFOp::create(builder, value, factor, flags))
                  : arith::MulIOp::create(builder, value, factor);
    }
    if (total)
      value = isFloat
                  ? Value(arith::AddFOp::create(builder, total, value, flags))
                  : arith::AddIOp::create(builder, total, value);
    total = value;
  }
  return total;
}

/// Returns the regrouped sum, or null if no two columns have one pattern.
static Value factor(const WeightedSum &sum, const ShiftedVectors &vectors) {
  std::map<int64_t, Column> columns;
  Terms outer;
  for (auto term : sum.terms) {
    if (auto member = vectors.lookup(term.first))
      columns[member->shift].terms.push_back(term);
    else
      outer.push_back(term);
  }
  std::set<decltype(Column::pattern)> patterns;
  bool repeats = false;
  for (Column &column : llvm::make_second_range(columns)) {
    findPattern(column, vectors);
    repeats |=
        column.terms.size() > 1 && !patterns.insert(column.pattern).second;
  }
  if (!repeats)
    return {};

  ImplicitLocOpBuilder builder(sum.ops.back()->getLoc(), sum.ops.back());
  for (const Column &column : llvm::make_second_range(columns))
    outer.emplace_back(emitSum(builder, column.terms, sum.flags), column.scale);
  return emitSum(builder, outer, sum.flags);
}

static void factorStencils(Block &block) {
  IndexReader indices;
  ShiftedVectors vectors(block, indices);
  DenseSet<Operation *> seen;
  SmallVector<Operation *> replaced;
  // Backwards, so that each sum is met at its root.
  for (Operation *op :
       llvm::to_vector(llvm::make_pointer_range(llvm::reverse(block)))) {
    if (!mayRegroup(op) || seen.contains(op))
      continue;
    WeightedSum sum(op);
    seen.insert_range(sum.ops);
    if (Value regrouped = factor(sum, vectors)) {
      op->getResult(0).replaceAllUsesWith(regrouped);
      llvm::append_range(replaced, llvm::reverse(sum.ops));
    }
  }
  for (Operation *op : replaced)
    op->erase();
}

namespace {
struct FactorStencilsPass final
    : weft::impl::FactorStencilsPassBase<FactorStencilsPass> {
  using Base::Base;

  void runOnOperation() override {
    for (Block *block : findStencilBlocks(getOperation()))
      factorStencils(*block);
  }
};
} // namespace
