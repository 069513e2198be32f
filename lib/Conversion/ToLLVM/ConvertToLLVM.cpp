//===- ConvertToLLVM.cpp - The last step to the LLVM dialect --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/ToLLVM/Passes.h"

#include "Conversion/ToLLVM/LLVMPatterns.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/OpenMPToLLVM/ConvertOpenMPToLLVM.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

namespace mlir::weft {
#define GEN_PASS_DEF_CONVERTTOLLVMPASS
#include "Conversion/ToLLVM/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;

/// Converts between an element and the integer that stands for its bytes.
static Value reinterpret(OpBuilder &builder, Value value, Type type) {
  Location loc = value.getLoc();
  if (type.isInteger(1))
    return LLVM::TruncOp::create(builder, loc, type, value);
  if (value.getType().isInteger(1))
    return LLVM::ZExtOp::create(builder, loc, type, value);
  return builder.createOrFold<LLVM::BitcastOp>(loc, type, value);
}

namespace {
/// LLVM has no atomic multiplication.
struct ExpandAtomicProduct final : OpRewritePattern<memref::AtomicRMWOp> {
  using Base::Base;

  LogicalResult matchAndRewrite(memref::AtomicRMWOp op,
                                PatternRewriter &rewriter) const override {
    if (op.getKind() != arith::AtomicRMWKind::mulf &&
        op.getKind() != arith::AtomicRMWKind::muli)
      return rewriter.notifyMatchFailure(op, "LLVM has this operation");
    Location loc = op.getLoc();
    auto generic = memref::GenericAtomicRMWOp::create(
        rewriter, loc, op.getMemref(), op.getIndices());
    rewriter.setInsertionPointToEnd(&generic.getRegion().front());
    memref::AtomicYieldOp::create(
        rewriter, loc,
        arith::getReductionOp(op.getKind(), rewriter, loc,
                              generic.getCurrentValue(), op.getValue()));
    rewriter.replaceOp(op, generic);
    return success();
  }
};

/// Upstream's pattern hands floats and `i1` to `cmpxchg`, which takes neither.
///
///   ^retry(%old):
///     %seen, %stored = cmpxchg %address, %old, body(%old)
///     cond_br %stored, ^done, ^retry(%seen)
struct LowerGenericAtomic final
    : ConvertOpToLLVMPattern<memref::GenericAtomicRMWOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(memref::GenericAtomicRMWOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    constexpr auto relaxed = LLVM::AtomicOrdering::monotonic;
    Location loc = op.getLoc();
    unsigned width = std::max(op.getType().getIntOrFloatBitWidth(), 8U);
    Type bits = rewriter.getIntegerType(width);
    Value address =
        getStridedElementPtr(rewriter, loc, op.getMemref().getType(),
                             adaptor.getMemref(), adaptor.getIndices());
    auto first = LLVM::LoadOp::create(rewriter, loc, bits, address, width / 8);
    first.setOrdering(relaxed);

    Block *before = op->getBlock();
    Block *done = rewriter.splitBlock(before, op->getIterator());
    Block *retry = rewriter.createBlock(done, bits, loc);
    Value old = reinterpret(rewriter, retry->getArgument(0), op.getType());
    Block &body = op.getRegion().front();
    Operation *yield = body.getTerminator();
    Value next = yield->getOperand(0);
    if (next == op.getCurrentValue())
      next = old;
    rewriter.eraseOp(yield);
    rewriter.mergeBlocks(&body, retry, old);

    rewriter.setInsertionPointToEnd(retry);
    Value pair = LLVM::AtomicCmpXchgOp::create(
        rewriter, loc, address, retry->getArgument(0),
        reinterpret(rewriter, next, bits), relaxed, relaxed);
    Value seen = LLVM::ExtractValueOp::create(rewriter, loc, pair, 0);
    Value stored = LLVM::ExtractValueOp::create(rewriter, loc, pair, 1);
    LLVM::CondBrOp::create(rewriter, loc, stored, done, ValueRange(), retry,
                           seen);

    rewriter.setInsertionPointToEnd(before);
    LLVM::BrOp::create(rewriter, loc, first.getResult(), retry);
    rewriter.replaceOp(op, old);
    return success();
  }
};

} // namespace

void weft::populateToLLVMPatterns(LLVMTypeConverter &converter,
                                  RewritePatternSet &patterns,
                                  SymbolTableCollection &symbols) {
  MLIRContext *context = patterns.getContext();
  patterns.add<ExpandAtomicProduct>(context, /*benefit=*/2);
  patterns.add<LowerGenericAtomic>(converter, /*benefit=*/2);
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns, &symbols);
  populateFuncToLLVMConversionPatterns(converter, patterns, &symbols);
  populateMathToLLVMConversionPatterns(converter, patterns);
}

LogicalResult weft::convertFully(Operation *root,
                                 const ConversionTarget &target,
                                 RewritePatternSet patterns) {
  if (failed(applyFullConversion(root, target, std::move(patterns))))
    return failure();
  SmallVector<UnrealizedConversionCastOp> casts;
  root->walk([&](UnrealizedConversionCastOp cast) { casts.push_back(cast); });
  reconcileUnrealizedCasts(casts);
  return success();
}

namespace {
struct ConvertToLLVMPass final
    : weft::impl::ConvertToLLVMPassBase<ConvertToLLVMPass> {
  void runOnOperation() override {
    MLIRContext *context = &getContext();
    LLVMTypeConverter converter(context);
    SymbolTableCollection symbols;
    RewritePatternSet patterns(context);
    weft::populateToLLVMPatterns(converter, patterns, symbols);
    populateOpenMPToLLVMConversionPatterns(converter, patterns);

    LLVMConversionTarget target(*context);
    target.addLegalOp<ModuleOp, omp::TerminatorOp>();
    configureOpenMPToLLVMConversionLegality(target, converter);
    target.addLegalOp<gpu::GPUModuleOp>();
    target.markOpRecursivelyLegal<gpu::GPUModuleOp>();
    if (failed(weft::convertFully(getOperation(), target, std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
