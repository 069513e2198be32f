//===- ConvertToNVVM.cpp - Kernels in the NVVM dialect --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/ToLLVM/LLVMPatterns.h"
#include "Conversion/ToNVVM/Passes.h"
#include "Dialect/Offload/OffloadOps.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Conversion/NVGPUToNVVM/NVGPUToNVVM.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"

namespace mlir::weft {
#define GEN_PASS_DEF_CONVERTTONVVMPASS
#include "Conversion/ToNVVM/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;

/// Upstream drops `noalias` and its like from a memref that it takes apart.
/// This removes the marks, and returns each with its kernel and the position
/// that the pointer will have.
static SmallVector<std::tuple<StringAttr, unsigned, DictionaryAttr>>
takeMarks(gpu::GPUModuleOp kernels) {
  SmallVector<std::tuple<StringAttr, unsigned, DictionaryAttr>> marks;
  for (auto kernel : kernels.getOps<gpu::GPUFuncOp>()) {
    unsigned position = 0;
    for (auto [number, type] : llvm::enumerate(kernel.getArgumentTypes())) {
      auto memref = dyn_cast<MemRefType>(type);
      if (DictionaryAttr own = kernel.getArgAttrDict(number); own && memref) {
        marks.emplace_back(kernel.getNameAttr(), position + 1, own);
        kernel.setArgAttrs(number, ArrayRef<NamedAttribute>());
      }
      position += memref ? 3 + 2 * memref.getRank() : 1;
    }
  }
  return marks;
}

namespace {
struct LowerClaim final : ConvertOpToLLVMPattern<weft::offload::ClaimOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(weft::offload::ClaimOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Location loc = op.getLoc();
    Value address = MemRefDescriptor(adaptor.getRecord())
                        .bufferPtr(rewriter, loc, *getTypeConverter(),
                                   op.getRecord().getType());
    Value one =
        LLVM::ConstantOp::create(rewriter, loc, rewriter.getI64Type(), 1);
    auto earlier = LLVM::AtomicRMWOp::create(
        rewriter, loc, LLVM::AtomicBinOp::max, address, one,
        LLVM::AtomicOrdering::monotonic);
    weft::offload::OffloadDialect::ClaimsAttrHelper(getContext())
        .setAttr(earlier, rewriter.getUnitAttr());
    rewriter.replaceOpWithNewOp<LLVM::ICmpOp>(op, LLVM::ICmpPredicate::ne,
                                              earlier, one);
    return success();
  }
};

/// Upstream's pattern knows no `bf16`, takes all bytes as signed, and
/// saturates.
struct LowerOtherMma final : ConvertOpToLLVMPattern<nvgpu::MmaSyncOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(nvgpu::MmaSyncOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    using NVVM::MMATypes;
    std::array types = {MMATypes::bf16, MMATypes::bf16};
    std::optional<NVVM::MMAIntOverflow> overflow;
    if (DenseBoolArrayAttr isUnsigned =
            weft::offload::OffloadDialect::IsUnsignedAttrHelper(getContext())
                .getAttr(op)) {
      for (auto [type, own] : llvm::zip(types, isUnsigned.asArrayRef()))
        type = own ? MMATypes::u8 : MMATypes::s8;
      overflow = NVVM::MMAIntOverflow::wrapped;
    } else if (!op.getMatrixA().getType().getElementType().isBF16()) {
      return failure();
    }

    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    auto getRegisters = [&](Value rows) {
      return llvm::map_to_vector(
          llvm::seq<int64_t>(
              cast<LLVM::LLVMArrayType>(rows.getType()).getNumElements()),
          [&](int64_t row) -> Value {
            return LLVM::BitcastOp::create(
                b, b.getI32Type(), LLVM::ExtractValueOp::create(b, rows, row));
          });
    };
    auto getIndex = [&](int64_t sum) {
      return LLVM::ConstantOp::create(b, b.getI32Type(), sum % 2);
    };
    SmallVector<Value> sums;
    Value tile = adaptor.getMatrixC();
    for (int64_t sum : llvm::seq(4))
      sums.push_back(LLVM::ExtractElementOp::create(
          b, LLVM::ExtractValueOp::create(b, tile, sum / 2), getIndex(sum)));
    Value results = NVVM::MmaOp::create(
        b,
        LLVM::LLVMStructType::getLiteral(
            getContext(), SmallVector<Type>(4, sums.front().getType())),
        getRegisters(adaptor.getMatrixA()), getRegisters(adaptor.getMatrixB()),
        sums, op.getMmaShapeAsArray(), /*b1Op=*/std::nullopt, overflow, types,
        std::array{NVVM::MMALayout::row, NVVM::MMALayout::col});
    for (int64_t sum : llvm::seq(4))
      tile = LLVM::InsertValueOp::create(
          b, tile,
          LLVM::InsertElementOp::create(
              b, LLVM::ExtractValueOp::create(b, tile, sum / 2),
              LLVM::ExtractValueOp::create(b, results, sum), getIndex(sum)),
          sum / 2);
    rewriter.replaceOp(op, tile);
    return success();
  }
};

struct ConvertToNVVMPass final
    : weft::impl::ConvertToNVVMPassBase<ConvertToNVVMPass> {
  void runOnOperation() override {
    MLIRContext *context = &getContext();
    LLVMTypeConverter converter(context);
    configureGpuToNVVMTypeConverter(converter);
    RewritePatternSet patterns(context);
    // Among these are calls of libdevice, which must lose to the others.
    populateGpuToNVVMConversionPatterns(converter, patterns, /*benefit=*/0);
    patterns.add<LowerClaim>(converter);
    converter.addConversion([&](nvgpu::DeviceAsyncTokenType) {
      return IntegerType::get(context, 32);
    });
    populateNVGPUToNVVMConversionPatterns(converter, patterns);
    patterns.add<LowerOtherMma>(converter, /*benefit=*/2);
    SymbolTableCollection symbols;
    weft::populateToLLVMPatterns(converter, patterns, symbols);
    LLVMConversionTarget target(*context);
    target.addLegalDialect<NVVM::NVVMDialect>();
    target.addLegalOp<gpu::GPUModuleOp>();
    auto marks = takeMarks(getOperation());
    if (failed(weft::convertFully(getOperation(), target, std::move(patterns))))
      return signalPassFailure();

    SymbolTable converted(getOperation());
    for (auto [kernel, position, own] : marks)
      converted.lookup<LLVM::LLVMFuncOp>(kernel).setArgAttrs(position, own);

    // Barriers and the end of the kernel order all that needs it.
    getOperation().walk([](Operation *op) {
      if (auto update = dyn_cast<LLVM::AtomicRMWOp>(op))
        update.setOrdering(LLVM::AtomicOrdering::monotonic);
      llvm::TypeSwitch<Operation *>(op)
          .Case<LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp>(
              [](auto atomic) { atomic.setSyncscope("device"); });
    });
  }
};
} // namespace
