//===- ExpandTensorOps.cpp - Upstream patterns for composite ops ----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Nothing is canonicalized here: a folder would give poison where Weft's
// arithmetic has a result, and would merge ops that the user has named.
//
//===----------------------------------------------------------------------===//

#include "Conversion/TensorToGraph/Computes.h"
#include "Conversion/TensorToGraph/Passes.h"
#include "Decomposer.h"
#include "StageNames.h"
#include "Support/Diagnostics.h"
#include "TosaPatterns.h"
#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToSCF/TosaToSCF.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::weft {
#define GEN_PASS_DEF_EXPANDTENSOROPSPASS
#include "Conversion/TensorToGraph/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
template <typename IndexOpT, typename ArithOpT>
struct IndexToArith final : OpRewritePattern<IndexOpT> {
  using OpRewritePattern<IndexOpT>::OpRewritePattern;

  LogicalResult matchAndRewrite(IndexOpT op,
                                PatternRewriter &rewriter) const override {
    rewriter.replaceOpWithNewOp<ArithOpT>(op, op->getResultTypes(),
                                          op->getOperands());
    return success();
  }
};
} // namespace

static LogicalResult expandIndexConstant(index::ConstantOp op,
                                         PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<arith::ConstantOp>(op, op.getValueAttr());
  return success();
}

static LogicalResult expandIndexComparison(index::CmpOp op,
                                           PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<arith::CmpIOp>(
      op, *arith::symbolizeCmpIPredicate(stringifyEnum(op.getPred())),
      op.getLhs(), op.getRhs());
  return success();
}

static LogicalResult expandSoftmax(linalg::SoftmaxOp op,
                                   PatternRewriter &rewriter) {
  if (!op.hasPureTensorSemantics() ||
      !isa<FloatType>(op.getInputOperandType().getElementType()))
    return rewriter.notifyMatchFailure(op, "not a tensor of floats");
  Operation *previous = op->getPrevNode();
  FailureOr<SmallVector<Value>> results = op.decomposeOperation(rewriter);
  if (failed(results))
    return failure();
  // The maximum starts from NaN, which fast math would let through.
  for (Operation *added = op->getPrevNode(); added != previous;
       added = added->getPrevNode())
    if (auto seed = dyn_cast<arith::ConstantFloatOp>(added);
        seed && seed.value().isNaN())
      seed.setValueAttr(rewriter.getFloatAttr(
          seed.getType(),
          APFloat::getInf(seed.value().getSemantics(), /*Negative=*/true)));
  rewriter.replaceOp(op, *results);
  return success();
}

/// Upstream's pattern takes all integers for signed.
static LogicalResult expandUnsignedCast(tosa::CastOp op,
                                        PatternRewriter &rewriter) {
  auto from = cast<RankedTensorType>(op.getInput().getType());
  Type to = getStoredType(getElementTypeOrSelf(op.getType()));
  if (!from.getElementType().isUnsignedInteger())
    return rewriter.notifyMatchFailure(op, "the source is signed");
  Location loc = op.getLoc();
  Value value =
      UnrealizedConversionCastOp::create(
          rewriter, loc, from.clone(getStoredType(from.getElementType())),
          op.getInput())
          .getResult(0);
  if (isa<FloatType>(to))
    value = arith::UIToFPOp::create(rewriter, loc, from.clone(to), value);
  else if (to.getIntOrFloatBitWidth() > from.getElementTypeBitWidth())
    value = arith::ExtUIOp::create(rewriter, loc, from.clone(to), value);
  else if (to != getElementTypeOrSelf(value))
    value = tosa::CastOp::create(rewriter, loc, from.clone(to), value);
  rewriter.replaceOpWithNewOp<UnrealizedConversionCastOp>(op, op.getType(),
                                                          value);
  return success();
}

static RewritePatternSet getPatterns(MLIRContext *context,
                                     TypeConverter &converter) {
  RewritePatternSet patterns(context);
  tosa::populateTosaTypeConversion(converter);
  tosa::populateTosaDecomposeTransposeConv(context, patterns);
  tosa::populateTosaToLinalgNamedConversionPatterns(converter, &patterns, {});
  tosa::populateTosaToLinalgConversionPatterns(converter, &patterns);
  tosa::populateTosaToArithConversionPatterns(&patterns);
  tosa::populateTosaRescaleToArithConversionPatterns(&patterns);
  tosa::populateTosaToTensorConversionPatterns(converter, &patterns);
  tosa::populateTosaToSCFConversionPatterns(&patterns);
  populateTosaPatterns(patterns);
  patterns.add(expandSoftmax);
  patterns.add(expandIndexConstant).add(expandIndexComparison);
  patterns.add(expandUnsignedCast, /*benefit=*/2);
  patterns.add<IndexToArith<index::AddOp, arith::AddIOp>,
               IndexToArith<index::SubOp, arith::SubIOp>,
               IndexToArith<index::MulOp, arith::MulIOp>,
               IndexToArith<index::DivSOp, arith::DivSIOp>,
               IndexToArith<index::DivUOp, arith::DivUIOp>,
               IndexToArith<index::CeilDivSOp, arith::CeilDivSIOp>,
               IndexToArith<index::CeilDivUOp, arith::CeilDivUIOp>,
               IndexToArith<index::FloorDivSOp, arith::FloorDivSIOp>,
               IndexToArith<index::RemSOp, arith::RemSIOp>,
               IndexToArith<index::RemUOp, arith::RemUIOp>,
               IndexToArith<index::MaxSOp, arith::MaxSIOp>,
               IndexToArith<index::MaxUOp, arith::MaxUIOp>,
               IndexToArith<index::MinSOp, arith::MinSIOp>,
               IndexToArith<index::MinUOp, arith::MinUIOp>,
               IndexToArith<index::CastSOp, arith::IndexCastOp>,
               IndexToArith<index::CastUOp, arith::IndexCastUIOp>>(context);
  return patterns;
}

static bool needsExpansion(Operation *op) {
  // Patterns read the shapes, which are then unused. Tiles and scatters become
  // stages directly.
  return (isa_and_present<tosa::TosaDialect, index::IndexDialect>(
              op->getDialect()) &&
          !isa<tosa::ConstShapeOp, tosa::TileOp, tosa::ScatterOp>(op)) ||
         isa<linalg::SoftmaxOp>(op);
}

static bool givesTensor(Operation &op) {
  return llvm::any_of(op.getResultTypes(), llvm::IsaPred<TensorType>);
}

static void eraseDeadOps(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    if (isOpTriviallyDead(&op)) {
      op.erase();
      continue;
    }
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        eraseDeadOps(inner);
  }
}

/// A body computes on scalars, but StableHLO's lowering wraps each in a tensor,
/// and a table may be written where it is used.
static void takeTensorsOutOfBodies(graph::ComputeOp compute) {
  compute.walk([&](tensor::ExtractOp extract) {
    Operation *source = extract.getTensor().getDefiningOp();
    if (isa_and_present<tensor::FromElementsOp, tensor::SplatOp>(source) &&
        extract.getIndices().empty())
      extract.replaceAllUsesWith(source->getOperand(0));
  });
  compute.walk([&](arith::ConstantOp constant) {
    if (givesTensor(*constant) && constant->getParentOp() != compute)
      constant->moveBefore(compute.getBody()->findAncestorOpInBlock(*constant));
  });
}

/// Converts `op`, and names what takes its place.
static LogicalResult expand(Operation *op, const ConversionTarget &target,
                            const FrozenRewritePatternSet &patterns) {
  if (failed(verifyNameAttributes(op)))
    return failure();
  if (op->walk([](Operation *inner) -> WalkResult {
          return prepareTosaOp(inner);
        }).wasInterrupted())
    return failure();
  // Patterns may erase the op in front.
  OpBuilder builder(op);
  OwningOpRef<UnrealizedConversionCastOp> start =
      UnrealizedConversionCastOp::create(builder, op->getLoc(), TypeRange(),
                                         ValueRange());
  Operation *next = op->getNextNode();
  auto getAdded = [&] {
    return llvm::make_range(std::next((*start)->getIterator()),
                            next->getIterator());
  };
  bool isReplaced = needsExpansion(op);
  std::string name = getStageName(op);
  Attribute loops = op->getDiscardableAttr(loopNamesAttrName);

  // Upstream's message would name an op that the user never wrote.
  InFlightDiagnostic error = refuse(op)
                             << ": upstream MLIR has no lowering to 'linalg' "
                                "for it, with these types and shapes";
  {
    ThreadDiagnosticHandler silence(op->getContext());
    ConversionConfig config;
    config.foldingMode = DialectConversionFoldingMode::Never;
    // Patterns give invalid ops for some types and shapes.
    if (failed(applyPartialConversion(op, target, patterns, config)) ||
        llvm::any_of(getAdded(),
                     [](Operation &added) { return failed(verify(&added)); }))
      return failure();
  }
  error.abandon();
  if (!isReplaced)
    return success();

  bool isLast = true;
  for (Operation &added : llvm::reverse(getAdded())) {
    if (!givesTensor(added) || added.use_empty() ||
        isa<tensor::CastOp, UnrealizedConversionCastOp>(added))
      continue;
    std::string own =
        isLast ? name : (name + "_" + added.getName().stripDialect()).str();
    added.setDiscardableAttr(stageNameAttrName,
                             StringAttr::get(added.getContext(), own));
    if (std::exchange(isLast, false) && loops)
      added.setDiscardableAttr(loopNamesAttrName, loops);
  }
  return success();
}

LogicalResult weft::expandTensorOps(Operation *root) {
  SmallVector<Operation *> ops;
  SmallVector<graph::ComputeOp> computes;
  root->walk<WalkOrder::PreOrder>([&](graph::ComputeOp compute) {
    computes.push_back(compute);
    takeTensorsOutOfBodies(compute);
    eraseDeadOps(*compute.getBody());
    for (Operation &op : compute.getBody()->without_terminator())
      if (op.walk([](Operation *inner) {
              return needsExpansion(inner) ? WalkResult::interrupt()
                                           : WalkResult::advance();
            }).wasInterrupted())
        ops.push_back(&op);
    return WalkResult::skip();
  });
  auto finish = [&] {
    return success(llvm::all_of(computes, [](graph::ComputeOp compute) {
      eraseDeadOps(*compute.getBody());
      return succeeded(normalizeLoops(compute));
    }));
  };
  if (ops.empty())
    return finish();

  MLIRContext *context = root->getContext();
  ConversionTarget target(*context);
  target.markUnknownOpDynamicallyLegal(
      [](Operation *op) { return !needsExpansion(op); });
  TypeConverter converter;
  FrozenRewritePatternSet patterns = getPatterns(context, converter);
  // One run lists all the ops that fail.
  bool hasFailed = false;
  for (Operation *op : ops)
    hasFailed |= failed(expand(op, target, patterns));
  return hasFailed ? failure() : finish();
}

namespace {
struct ExpandTensorOpsPass final
    : weft::impl::ExpandTensorOpsPassBase<ExpandTensorOpsPass> {
  void runOnOperation() override {
    if (failed(expandTensorOps(getOperation())))
      signalPassFailure();
  }
};
} // namespace
