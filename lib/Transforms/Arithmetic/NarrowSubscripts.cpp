//===- NarrowSubscripts.cpp - Subscripts without i64 ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Arithmetic/Passes.h"

#include "Analysis/ValueRanges.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

namespace mlir::weft {
#define GEN_PASS_DEF_NARROWSUBSCRIPTSPASS
#include "Transforms/Arithmetic/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

using namespace mlir::arith;

/// It fits `i32`, and is exact in `f32`.
constexpr int64_t maxSmall = 1 << 30;
/// How many ops deep a subscript is followed.
constexpr unsigned maxDepth = 6;

static std::optional<int64_t> getSmallConstant(Value value) {
  APInt number;
  if (!matchPattern(value, m_ConstantInt(&number)) || number.sgt(maxSmall) ||
      number.slt(-maxSmall))
    return std::nullopt;
  return number.getSExtValue();
}

/// Rewrites `outer(inner(fptosi x, a), b)`, where one op bounds each side.
template <typename InnerOp, typename OuterOp>
static void narrowClamp(OuterOp outer) {
  auto inner = outer.getLhs().template getDefiningOp<InnerOp>();
  auto cast =
      inner ? inner.getLhs().template getDefiningOp<FPToSIOp>() : nullptr;
  if (!cast || !outer.getType().isInteger(64) ||
      cast.getIn().getType().getIntOrFloatBitWidth() < 32 ||
      !getSmallConstant(inner.getRhs()) || !getSmallConstant(outer.getRhs()))
    return;

  ImplicitLocOpBuilder builder(outer.getLoc(), outer);
  // Under fast math, a conversion does not saturate.
  Value real = cast.getIn();
  for (auto [limit, isBeyond] : {std::pair(maxSmall, CmpFPredicate::OGT),
                                 std::pair(-maxSmall, CmpFPredicate::OLT)}) {
    Value end = ConstantOp::create(
        builder, builder.getFloatAttr(real.getType(), double(limit)));
    real = SelectOp::create(
        builder, CmpFOp::create(builder, isBeyond, real, end), end, real);
  }
  auto narrow = [&](Value constant) -> Value {
    return ConstantIntOp::create(builder, *getSmallConstant(constant), 32);
  };
  Value value = FPToSIOp::create(builder, builder.getI32Type(), real);
  value = InnerOp::create(builder, value, narrow(inner.getRhs()));
  value = OuterOp::create(builder, value, narrow(outer.getRhs()));
  outer.replaceAllUsesWith(
      ExtSIOp::create(builder, outer.getType(), value).getResult());
}

/// Whether `value` is a coordinate, or counts the steps of a loop from 0.
static bool isCounter(Value value) {
  if (std::optional<Counter> counter = Counter::match(value))
    return getSmallConstant(counter->start).has_value();
  return isa<BlockArgument>(value) &&
         isa<graph::DefinitionOpInterface>(
             value.getParentBlock()->getParentOp());
}

/// Whether `value` stays far from the ends of `i64`.
static bool isModest(Value value, unsigned depth) {
  Operation *op = value.getDefiningOp();
  if (!op || depth > maxDepth)
    return isCounter(value);
  if (isa<ExtSIOp, ExtUIOp, graph::DimOp>(op) || getSmallConstant(value))
    return true;
  // A coordinate times a constant is limited as any other in a subscript.
  bool isScaled =
      isa<MulIOp>(op) && value.getType().isIndex() &&
      isCounter(op->getOperand(0)) &&
      getSmallConstant(op->getOperand(1)).value_or(maxSmall) < 1 << 12;
  return isScaled || (isa<AddIOp, SubIOp, MinSIOp, MaxSIOp, IndexCastOp>(op) &&
                      llvm::all_of(op->getOperands(), [&](Value operand) {
                        return isModest(operand, depth + 1);
                      }));
}

static Value toIndex(ImplicitLocOpBuilder &builder, Value value,
                     unsigned depth) {
  Type index = builder.getIndexType();
  Operation *op = value.getDefiningOp();
  if (std::optional<int64_t> constant = getSmallConstant(value))
    return ConstantIndexOp::create(builder, *constant);
  if (!op)
    return IndexCastOp::create(builder, index, value);
  if (isa<IndexCastOp>(op))
    return op->getOperand(0);
  if (isa<ExtSIOp>(op) && !op->getOperand(0).getType().isInteger(1))
    return IndexCastOp::create(builder, index, op->getOperand(0));
  if (depth < maxDepth && (isa<MinSIOp, MaxSIOp>(op) ||
                           (isa<AddIOp, SubIOp>(op) && isModest(value, 0)))) {
    Value lhs = toIndex(builder, op->getOperand(0), depth + 1);
    Value rhs = toIndex(builder, op->getOperand(1), depth + 1);
    return builder
        .create(op->getLoc(), op->getName().getIdentifier(), {lhs, rhs}, index)
        ->getResult(0);
  }
  return IndexCastOp::create(builder, index, value);
}

static void narrowSubscripts(graph::DefinitionOpInterface definition) {
  SmallVector<Operation *> ops;
  definition.getBody()->walk([&](Operation *op) { ops.push_back(op); });
  for (Operation *op : ops) {
    if (auto least = dyn_cast<MinSIOp>(op))
      narrowClamp<MaxSIOp>(least);
    if (auto most = dyn_cast<MaxSIOp>(op))
      narrowClamp<MinSIOp>(most);
    auto cast = dyn_cast<IndexCastOp>(op);
    if (!cast || !cast.getIn().getType().isInteger(64) ||
        !isa_and_present<AddIOp, SubIOp, MinSIOp, MaxSIOp, ExtSIOp>(
            cast.getIn().getDefiningOp()))
      continue;
    ImplicitLocOpBuilder builder(cast.getLoc(), cast);
    cast.replaceAllUsesWith(toIndex(builder, cast.getIn(), 0));
  }
  // A read stays even if nothing uses it, as it may be out of bounds.
  for (Operation *op : llvm::reverse(ops))
    if (op->use_empty() && isa<ArithDialect>(op->getDialect()))
      op->erase();
}

namespace {
struct NarrowSubscriptsPass final
    : weft::impl::NarrowSubscriptsPassBase<NarrowSubscriptsPass> {
  void runOnOperation() override {
    for (auto graph : getOperation().getOps<graph::GraphOp>())
      llvm::for_each(graph.getOps<graph::DefinitionOpInterface>(),
                     narrowSubscripts);
  }
};
} // namespace
