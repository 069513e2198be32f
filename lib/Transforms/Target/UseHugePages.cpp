//===- UseHugePages.cpp - Large allocations in huge pages -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Target/Externals.h"
#include "Transforms/Target/Passes.h"

#include "Support/Processor.h"

namespace mlir::weft {
#define GEN_PASS_DEF_USEHUGEPAGESPASS
#include "Transforms/Target/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

constexpr int64_t hugePageBytes = 2 << 20;
/// Linux's `MADV_HUGEPAGE`.
constexpr int64_t hugePageAdvice = 14;

///   void *allocate(size_t size) {
///     if (size < hugePageBytes)
///       return malloc(size);
///     size = roundUp(size, hugePageBytes);
///     void *block = aligned_alloc(hugePageBytes, size);
///     if (block)
///       madvise(block, size, MADV_HUGEPAGE);
///     return block;
///   }
static LLVM::LLVMFuncOp defineAllocate(SymbolTable &module,
                                       LLVM::LLVMFuncOp malloc) {
  using namespace LLVM;
  ImplicitLocOpBuilder builder(malloc.getLoc(), malloc.getContext());
  Type pointer = builder.getType<LLVMPointerType>();
  Type i32 = builder.getI32Type(), i64 = builder.getI64Type();
  LLVMFuncOp alignedAlloc = declareExternal(
      module, "aligned_alloc", LLVMFunctionType::get(pointer, {i64, i64}));
  LLVMFuncOp madvise = declareExternal(
      module, "madvise", LLVMFunctionType::get(i32, {pointer, i64, i32}));
  if (!alignedAlloc || !madvise)
    return nullptr;

  auto function = LLVMFuncOp::create(
      builder, "weft.allocate", malloc.getFunctionType(), Linkage::Internal);
  function.setNoInline(true);
  function.setResultAttr(0, LLVMDialect::getNoAliasAttrName(),
                         builder.getUnitAttr());
  module.insert(function);
  Block *entry = function.addEntryBlock(builder);
  Block *small = function.addBlock(), *large = function.addBlock();
  Block *advise = function.addBlock(), *done = function.addBlock();
  auto constant = [&](int64_t value) -> Value {
    return ConstantOp::create(builder, i64, value);
  };

  builder.setInsertionPointToEnd(entry);
  Value size = entry->getArgument(0), page = constant(hugePageBytes);
  CondBrOp::create(builder,
                   ICmpOp::create(builder, ICmpPredicate::ult, size, page),
                   small, large);

  builder.setInsertionPointToEnd(small);
  ReturnOp::create(builder, CallOp::create(builder, malloc, size).getResult());

  builder.setInsertionPointToEnd(large);
  size = AddOp::create(builder, size, constant(hugePageBytes - 1));
  size = AndOp::create(builder, size, constant(-hugePageBytes));
  Value block =
      CallOp::create(builder, alignedAlloc, ValueRange{page, size}).getResult();
  Value null = ZeroOp::create(builder, pointer);
  CondBrOp::create(builder,
                   ICmpOp::create(builder, ICmpPredicate::ne, block, null),
                   advise, done);

  // The advice may fail; the block works either way.
  builder.setInsertionPointToEnd(advise);
  Value advice = ConstantOp::create(builder, i32, hugePageAdvice);
  CallOp::create(builder, madvise, ValueRange{block, size, advice});
  BrOp::create(builder, done);

  builder.setInsertionPointToEnd(done);
  ReturnOp::create(builder, block);
  return function;
}

namespace {
struct UseHugePagesPass final
    : weft::impl::UseHugePagesPassBase<UseHugePagesPass> {
  void runOnOperation() override {
    FailureOr<Processor> processor = Processor::of(getOperation());
    if (failed(processor))
      return signalPassFailure();
    SymbolTable module(getOperation());
    auto malloc = module.lookup<LLVM::LLVMFuncOp>("malloc");
    Builder builder(&getContext());
    auto type = LLVM::LLVMFunctionType::get(
        builder.getType<LLVM::LLVMPointerType>(), builder.getI64Type());
    if (!malloc || malloc.getFunctionType() != type ||
        !processor->getTriple().isOSLinux())
      return;

    SmallVector<LLVM::CallOp> calls;
    getOperation().walk([&](LLVM::CallOp call) {
      if (call.getCallee() == "malloc")
        calls.push_back(call);
    });
    LLVM::LLVMFuncOp allocate = defineAllocate(module, malloc);
    if (!allocate)
      return signalPassFailure();
    for (LLVM::CallOp call : calls)
      call.setCallee(allocate.getSymName());
  }
};
} // namespace
