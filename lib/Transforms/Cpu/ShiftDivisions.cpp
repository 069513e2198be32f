//===- ShiftDivisions.cpp - Floor divisions as shifts ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Cpu/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

namespace mlir::weft {
#define GEN_PASS_DEF_SHIFTDIVISIONSPASS
#include "Transforms/Cpu/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// If `value` is `isNegative ? -1 - x : x`, returns `x`.
static Value getComplemented(Value value, Value isNegative) {
  auto select = value.getDefiningOp<arith::SelectOp>();
  auto complement =
      select ? select.getTrueValue().getDefiningOp<arith::SubIOp>() : nullptr;
  return complement && select.getCondition() == isNegative &&
                 getConstantIntValue(complement.getLhs()) == -1 &&
                 complement.getRhs() == select.getFalseValue()
             ? complement.getRhs()
             : Value();
}

static void shiftDivision(arith::SelectOp result) {
  auto isNegative = result.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!isNegative || !result.getType().isIndex() ||
      isNegative.getPredicate() != arith::CmpIPredicate::slt ||
      !isZeroInteger(isNegative.getRhs()))
    return;
  Value quotient = getComplemented(result, isNegative);
  auto division = quotient ? quotient.getDefiningOp<arith::DivSIOp>() : nullptr;
  int64_t divisor =
      division ? getConstantIntValue(division.getRhs()).value_or(0) : 0;
  if (divisor <= 0 || !llvm::isPowerOf2_64(divisor) ||
      getComplemented(division.getLhs(), isNegative) != isNegative.getLhs())
    return;

  ImplicitLocOpBuilder builder(result.getLoc(), result);
  Value amount =
      arith::ConstantIndexOp::create(builder, llvm::Log2_64(divisor));
  result->replaceAllUsesWith(
      arith::ShRSIOp::create(builder, isNegative.getLhs(), amount));
  result.erase();
}

namespace {
struct ShiftDivisionsPass final
    : weft::impl::ShiftDivisionsPassBase<ShiftDivisionsPass> {
  void runOnOperation() override { getOperation()->walk(shiftDivision); }
};
} // namespace
