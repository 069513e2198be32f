//===- ConvertToNVVM.cpp - Kernels in the NVVM dialect --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Gpu/Passes.h"
#include "Transforms/Target/LLVMPatterns.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

namespace mlir::weft {
#define GEN_PASS_DEF_CONVERTTONVVMPASS
#include "Transforms/Gpu/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;

/// Upstream drops `noalias` from a memref that it takes apart. This removes the
/// marks, and returns each kernel with the position that the pointer will have.
static SmallVector<std::pair<StringAttr, unsigned>>
takeNoAliasMarks(gpu::GPUModuleOp kernels) {
  SmallVector<std::pair<StringAttr, unsigned>> marks;
  for (auto kernel : kernels.getOps<gpu::GPUFuncOp>()) {
    unsigned position = 0;
    for (auto [number, type] : llvm::enumerate(kernel.getArgumentTypes())) {
      auto memref = dyn_cast<MemRefType>(type);
      if (memref &&
          kernel.removeArgAttr(number, LLVM::LLVMDialect::getNoAliasAttrName()))
        marks.emplace_back(kernel.getNameAttr(), position + 1);
      position += memref ? 3 + 2 * memref.getRank() : 1;
    }
  }
  return marks;
}

namespace {
struct ConvertToNVVMPass final
    : weft::impl::ConvertToNVVMPassBase<ConvertToNVVMPass> {
  void runOnOperation() override {
    MLIRContext *context = &getContext();
    LLVMTypeConverter converter(context);
    configureGpuToNVVMTypeConverter(converter);
    RewritePatternSet patterns(context);
    // Among these are calls of libdevice, which must lose to the others.
    populateGpuToNVVMConversionPatterns(converter, patterns, /*benefit=*/0);
    SymbolTableCollection symbols;
    weft::populateToLLVMPatterns(converter, patterns, symbols);
    LLVMConversionTarget target(*context);
    target.addLegalDialect<NVVM::NVVMDialect>();
    target.addLegalOp<gpu::GPUModuleOp>();
    auto marks = takeNoAliasMarks(getOperation());
    if (failed(weft::convertFully(getOperation(), target, std::move(patterns))))
      return signalPassFailure();

    SymbolTable converted(getOperation());
    for (auto [kernel, position] : marks)
      converted.lookup<LLVM::LLVMFuncOp>(kernel).setArgAttr(
          position, LLVM::LLVMDialect::getNoAliasAttrName(),
          UnitAttr::get(context));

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
