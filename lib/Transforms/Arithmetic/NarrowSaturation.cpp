//===- NarrowSaturation.cpp - Clamped sums stay narrow --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Nest/NestOps.h"
#include "Transforms/Arithmetic/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::weft {
#define GEN_PASS_DEF_NARROWSATURATIONPASS
#include "Transforms/Arithmetic/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::arith;

/// If one operand of `clamp` is a constant, the other and that constant.
static std::optional<std::pair<Value, APInt>> matchClamp(Operation *clamp) {
  for (unsigned side : {1, 0})
    if (APInt limit;
        matchPattern(clamp->getOperand(side), m_ConstantInt(&limit)))
      return std::pair(clamp->getOperand(1 - side), limit);
  return std::nullopt;
}

/// The operands of `op`, if they are extensions of one unsigned type or
/// constants that fit it, and `op` cannot wrap.
static std::optional<std::array<Value, 2>>
narrowOperands(Operation *op, unsigned width, PatternRewriter &rewriter) {
  auto type = dyn_cast<IntegerType>(op->getResult(0).getType());
  if (!type || width < 8 || type.getWidth() < width + 2)
    return std::nullopt;
  Type narrow = rewriter.getIntegerType(width);
  auto fits = [&](Value operand) {
    if (auto extension = operand.getDefiningOp<ExtUIOp>())
      return extension.getIn().getType() == narrow;
    APInt constant;
    return matchPattern(operand, m_ConstantInt(&constant)) &&
           constant.isIntN(width);
  };
  if (!llvm::all_of(op->getOperands(), fits))
    return std::nullopt;
  Value lhs =
      TruncIOp::create(rewriter, op->getLoc(), narrow, op->getOperand(0));
  Value rhs =
      TruncIOp::create(rewriter, op->getLoc(), narrow, op->getOperand(1));
  return std::array{lhs, rhs};
}

/// min(a + b, 255) => a + min(b, ~a)
template <typename MinOpT>
static LogicalResult narrowSum(MinOpT clamp, PatternRewriter &rewriter) {
  auto match = matchClamp(clamp);
  if (!match || !match->second.isMask())
    return rewriter.notifyMatchFailure(clamp, "the limit is no type's largest");
  Value value = match->first;
  if (auto floor = value.getDefiningOp<MaxSIOp>())
    if (auto inner = matchClamp(floor); inner && inner->second.isZero())
      value = inner->first;
  unsigned width = match->second.countr_one();
  auto sum = value.getDefiningOp<AddIOp>();
  auto operands = sum ? narrowOperands(sum, width, rewriter) : std::nullopt;
  if (!operands)
    return rewriter.notifyMatchFailure(clamp, "it clamps no narrow sum");

  ImplicitLocOpBuilder builder(clamp.getLoc(), rewriter);
  auto [lhs, rhs] = *operands;
  Value room =
      XOrIOp::create(builder, lhs, ConstantIntOp::create(builder, -1, width));
  rewriter.replaceOpWithNewOp<ExtUIOp>(
      clamp, clamp.getType(),
      AddIOp::create(builder, lhs, MinUIOp::create(builder, rhs, room)));
  return success();
}

/// max(a - b, 0) => max(a, b) - b
static LogicalResult narrowDifference(MaxSIOp clamp,
                                      PatternRewriter &rewriter) {
  auto match = matchClamp(clamp);
  if (!match || !match->second.isZero())
    return rewriter.notifyMatchFailure(clamp, "the limit is not 0");
  Value value = match->first;
  auto difference = value.getDefiningOp<SubIOp>();
  auto first =
      difference ? difference.getLhs().getDefiningOp<ExtUIOp>() : nullptr;
  auto operands =
      first && first.getIn().getType().isInteger()
          ? narrowOperands(difference,
                           first.getIn().getType().getIntOrFloatBitWidth(),
                           rewriter)
          : std::nullopt;
  if (!operands)
    return rewriter.notifyMatchFailure(clamp, "it clamps no narrow difference");

  ImplicitLocOpBuilder builder(clamp.getLoc(), rewriter);
  auto [lhs, rhs] = *operands;
  rewriter.replaceOpWithNewOp<ExtUIOp>(
      clamp, clamp.getType(),
      SubIOp::create(builder, MaxUIOp::create(builder, lhs, rhs), rhs));
  return success();
}

namespace {
struct NarrowSaturationPass final
    : weft::impl::NarrowSaturationPassBase<NarrowSaturationPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(narrowSum<MinUIOp>);
    patterns.add(narrowSum<MinSIOp>);
    patterns.add(narrowDifference);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace
