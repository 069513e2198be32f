//===- NormalizeArithmetic.cpp - Makes bodies safe to fold ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Graph/GraphOps.h"
#include "Transforms/Arithmetic/Passes.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::weft {
#define GEN_PASS_DEF_NORMALIZEARITHMETICPASS
#include "Transforms/Arithmetic/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static void addFlags(arith::ArithFastMathInterface op,
                     arith::FastMathFlags flags) {
  if (arith::FastMathFlagsAttr own = op.getFastMathFlagsAttr())
    flags = flags | own.getValue();
  op->setAttr(op.getFastMathAttrName(),
              arith::FastMathFlagsAttr::get(op->getContext(), flags));
}

static void dropIntegerFlags(Operation *op) {
  TypeSwitch<Operation *>(op)
      .Case([](arith::ArithIntegerOverflowFlagsInterface wrapping) {
        wrapping->setAttr(
            wrapping.getIntegerOverflowAttrName(),
            arith::IntegerOverflowFlagsAttr::get(
                wrapping->getContext(), arith::IntegerOverflowFlags::none));
      })
      .Case<arith::DivSIOp, arith::DivUIOp, arith::ShRSIOp, arith::ShRUIOp>(
          [](auto rounding) { rounding.setIsExact(false); });
}

/// MLIR folds `math` ops with the compiler's own libm, and merges a truncation
/// with a conversion from an integer, which drops a rounding.
static bool foldsInexactly(Operation *op) {
  using namespace math;
  if (isa<arith::TruncFOp>(op))
    return true;
  return isa_and_present<MathDialect>(op->getDialect()) &&
         isa<FloatType>(op->getOperand(0).getType()) &&
         !isa<AbsFOp, CeilOp, FloorOp, FmaOp, IsFiniteOp, IsInfOp, IsNaNOp,
              IsNormalOp, RoundEvenOp, RoundOp, SqrtOp, TruncOp>(op);
}

/// MLIR cancels such a cast against a cast back to `index`.
static bool truncatesIndex(Operation *op) {
  if (!isa<arith::IndexCastOp, arith::IndexCastUIOp>(op))
    return false;
  auto type = dyn_cast<IntegerType>(op->getResult(0).getType());
  return type && type.getWidth() < IndexType::kInternalStorageBitWidth;
}

static void preventFolding(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  if (foldsInexactly(op) &&
      !op->getOperand(0).getDefiningOp<graph::OpaqueOp>()) {
    op->setOperand(0, graph::OpaqueOp::create(builder, op->getOperand(0)));
  } else if (truncatesIndex(op) &&
             !llvm::all_of(op->getUsers(), llvm::IsaPred<graph::OpaqueOp>)) {
    builder.setInsertionPointAfter(op);
    auto opaque = graph::OpaqueOp::create(builder, op->getResult(0));
    op->getResult(0).replaceAllUsesExcept(opaque, opaque);
  }
}

namespace {
struct NormalizeArithmeticPass final
    : weft::impl::NormalizeArithmeticPassBase<NormalizeArithmeticPass> {
  void runOnOperation() override {
    for (auto graph : getOperation().getOps<graph::GraphOp>()) {
      graph.walk(dropIntegerFlags);
      graph.walk(preventFolding);
      arith::FastMathFlags flags = graph.getFastmath();
      if (flags == arith::FastMathFlags::none)
        continue;
      graph.walk(
          [&](arith::ArithFastMathInterface op) { addFlags(op, flags); });
      graph.setFastmath(arith::FastMathFlags::none);
    }
  }
};
} // namespace
