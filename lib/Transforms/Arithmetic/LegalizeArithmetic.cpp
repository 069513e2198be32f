//===- LegalizeArithmetic.cpp - One result for every op -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A schedule decides whether an op meets constants, stays scalar or becomes a
// vector. This pass removes everything that could tell those apart. It applies
// its patterns in plain walks, because the greedy driver would fold ops that
// are not yet safe to fold.
//
//===----------------------------------------------------------------------===//

#include "Analysis/IndexReader.h"
#include "Dialect/Graph/Nodes.h"
#include "Dialect/Nest/NestOps.h"
#include "Patterns.h"
#include "ScalarBuilder.h"
#include "Transforms/Arithmetic/Passes.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::weft {
#define GEN_PASS_DEF_LEGALIZEARITHMETICPASS
#include "Transforms/Arithmetic/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static bool isSupported(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return integer.getWidth() >= 1 && integer.getWidth() <= 64;
  return type.isIndex() || isHalfFloat(type) || type.isF32() || type.isF64();
}

static LogicalResult checkSupported(Operation *op) {
  if (!isa_and_present<arith::ArithDialect, math::MathDialect>(
          op->getDialect()) ||
      isa<arith::ConstantOp, arith::SelectOp>(op))
    return success();

  for (TypeRange types :
       {TypeRange(op->getOperandTypes()), TypeRange(op->getResultTypes())})
    for (Type type : types)
      if (!isSupported(type))
        return emitError(op->getLoc())
               << "'" << op->getName() << "' is not supported on " << type
               << "; expected a scalar of i1 to i64, index, f16, bf16, f32 or "
                  "f64";

  if (isa<arith::ScalingExtFOp, arith::ScalingTruncFOp>(op))
    return emitError(op->getLoc())
           << "'" << op->getName()
           << "' is not supported; convert and scale in two ops";

  if (auto truncation = dyn_cast<arith::TruncFOp>(op)) {
    std::optional<arith::RoundingMode> mode = truncation.getRoundingmode();
    if (mode && mode != arith::RoundingMode::to_nearest_even)
      return emitError(op->getLoc())
             << "the rounding mode '" << stringifyRoundingMode(*mode)
             << "' is not supported; floats round 'to_nearest_even'";
  }
  return success();
}

/// To LLVM, a NaN or an infinity under these flags is poison, which could
/// reach an address or a branch.
static void dropPoisonFlags(arith::ArithFastMathInterface op) {
  arith::FastMathFlagsAttr flags = op.getFastMathFlagsAttr();
  if (!flags)
    return;
  arith::FastMathFlags kept =
      bitEnumClear(flags.getValue(),
                   arith::FastMathFlags::nnan | arith::FastMathFlags::ninf);
  op->setAttr(op.getFastMathAttrName(),
              arith::FastMathFlagsAttr::get(op->getContext(), kept));
}

/// Few processors convert vectors of `i64`, but a coordinate has fewer bits.
static void convertCoordinate(arith::SIToFPOp op, IndexReader &indices,
                              bool mayRegroup) {
  using namespace arith;
  auto cast = op.getIn().getDefiningOp<IndexCastOp>();
  if (!cast || !cast.getType().isInteger(64) || isHalfFloat(op.getType()))
    return;
  Expr coordinate = indices.read(cast.getIn());
  auto fits = [&](unsigned bits) {
    return llvm::isIntN(
               bits, getConstantLowerBound(coordinate).value_or(INT64_MIN)) &&
           llvm::isIntN(bits,
                        getConstantUpperBound(coordinate).value_or(INT64_MAX));
  };
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  if (fits(32)) {
    op.getInMutable().assign(
        IndexCastOp::create(builder, builder.getI32Type(), cast.getIn()));
  } else if (fits(52) && !(mayRegroup && op.getType().isF64())) {
    // Around this number, the last bit of an `f64` is worth 1. LLVM must not
    // regroup the subtraction with what follows.
    constexpr double base = 0x1.8p52;
    Value bits = AddIOp::create(
        builder, cast,
        ConstantIntOp::create(builder, llvm::bit_cast<int64_t>(base), 64));
    Value exact = SubFOp::create(
        builder, BitcastOp::create(builder, builder.getF64Type(), bits),
        ConstantOp::create(builder, builder.getF64FloatAttr(base)));
    op.replaceAllUsesWith(op.getType().isF64()
                              ? exact
                              : TruncFOp::create(builder, op.getType(), exact));
    op.erase();
  }
}

namespace {
struct LegalizeArithmeticPass final
    : weft::impl::LegalizeArithmeticPassBase<LegalizeArithmeticPass> {
  using Base::Base;

  LogicalResult initialize(MLIRContext *context) override {
    steps.clear();
    for (auto populate :
         {populateWidenHalfFloatPatterns, populateDecomposeMathPatterns,
          populateExtendDomainPatterns, populateTranscendentalPatterns,
          populateFloatConversionPatterns, populateFloatPatterns,
          populateIntegerPatterns}) {
      RewritePatternSet patterns(context);
      populate(patterns);
      steps.emplace_back(std::move(patterns));
    }
    return success();
  }

  void runOnOperation() override {
    Operation *function = getOperation();
    function->walk([](graph::OpaqueOp opaque) {
      opaque.replaceAllUsesWith(opaque.getValue());
      opaque.erase();
    });
    function->walk([](arith::SelectOp select) {
      select->removeAttr(graph::likelyAttrName);
    });
    WalkResult checked = function->walk(
        [](Operation *op) { return WalkResult(checkSupported(op)); });
    if (checked.wasInterrupted())
      return signalPassFailure();

    IndexReader indices;
    bool mayRegroup = false;
    function->walk([&](arith::ArithFastMathInterface op) {
      arith::FastMathFlagsAttr flags = op.getFastMathFlagsAttr();
      mayRegroup |= flags && bitEnumContainsAny(flags.getValue(),
                                                arith::FastMathFlags::reassoc);
    });
    function->walk([&](arith::SIToFPOp op) {
      if (llvm::any_of(nest::getEnclosingLoops(op), [](nest::ForOp loop) {
            return loop.getKind() == nest::LoopKind::Vector;
          }))
        convertCoordinate(op, indices, mayRegroup);
    });

    for (const FrozenRewritePatternSet &patterns : steps)
      walkAndApplyPatterns(function, patterns);
    function->walk(dropPoisonFlags);
  }

  SmallVector<FrozenRewritePatternSet> steps;
};
} // namespace
