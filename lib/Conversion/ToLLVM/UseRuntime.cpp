//===- UseRuntime.cpp - Pooled storage and a known float mode -------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/ToLLVM/Passes.h"
#include "Dialect/Nest/NestOps.h"
#include "RuntimeCalls.h"
#include "Transforms/Utils/Buffers.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"

namespace mlir::weft {
#define GEN_PASS_DEF_USERUNTIMEPASS
#include "Conversion/ToLLVM/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static bool fitsPool(memref::AllocOp alloc) {
  MemRefType type = alloc.getType();
  return type.getRank() == 1 && type.getLayout().isIdentity() &&
         !type.getMemorySpace() && type.getElementType().isIntOrFloat() &&
         llvm::isPowerOf2_64(getElementBytes(type.getElementType())) &&
         alloc.getAlignment().value_or(1) <= WeftAlignment;
}

/// The argument that `nest.state` names, if any.
static Value findState(memref::AllocOp alloc) {
  IntegerAttr position =
      nest::NestDialect::StateAttrHelper(alloc.getContext()).getAttr(alloc);
  ValueRange arguments = alloc->getParentOfType<func::FuncOp>().getArguments();
  return position && position.getValue().ult(arguments.size())
             ? arguments[position.getInt()]
             : Value();
}

static void usePool(memref::AllocOp alloc, memref::DeallocOp release,
                    RuntimeCalls &runtime, const LLVMTypeConverter &converter) {
  Location loc = alloc.getLoc();
  ImplicitLocOpBuilder builder(loc, alloc);
  MemRefType type = alloc.getType();
  auto getWord = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(builder, value, 64);
  };
  Value count = type.hasStaticShape()
                    ? getWord(type.getNumElements())
                    : builder.createOrFold<arith::IndexCastOp>(
                          builder.getI64Type(), alloc.getDynamicSizes()[0]);
  Value bytes = builder.createOrFold<arith::MulIOp>(
      count, getWord(getElementBytes(type.getElementType())));
  bool lasts = nest::NestDialect::LastingAttrHelper(builder.getContext())
                   .isAttrPresent(alloc);
  Value state = findState(alloc);
  Value owner =
      lasts ? runtime.addLastingSlots(builder, state ? WeftSlotsForStates : 1)
            : runtime.getHost(builder);
  SmallVector<Value, 3> arguments = {owner, bytes};
  if (state)
    arguments.push_back(arith::IndexCastOp::create(
        builder, builder.getI64Type(),
        memref::ExtractAlignedPointerAsIndexOp::create(builder, state)));
  Value block = runtime
                    .call(builder,
                          !lasts  ? "weftAllocate"
                          : state ? "weftBorrowFor"
                                  : "weftBorrow",
                          builder.getType<LLVM::LLVMPointerType>(), arguments)
                    .getResult();
  auto descriptor =
      MemRefDescriptor::poison(builder, loc, converter.convertType(type));
  descriptor.setAllocatedPtr(builder, loc, block);
  descriptor.setAlignedPtr(builder, loc, block);
  descriptor.setConstantOffset(builder, loc, 0);
  descriptor.setSize(builder, loc, 0, count);
  descriptor.setConstantStride(builder, loc, 0, 1);
  alloc.replaceAllUsesWith(castUntilConverted(builder, descriptor, type));
  alloc.erase();

  builder.setInsertionPoint(release);
  if (lasts && state)
    runtime.call(builder, "weftReturnFor", nullptr,
                 {block, runtime.getGlobal(builder, lastingListName)});
  else if (lasts)
    runtime.call(builder, "weftReturn", nullptr,
                 {owner, block, runtime.getGlobal(builder, lastingListName)});
  else
    runtime.call(builder, "weftRelease", nullptr, {owner, block, bytes});
  release.erase();
}

static void useDefaultMode(func::FuncOp function, RuntimeCalls &runtime) {
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(function.getLoc(), &function.front());
  Value mode =
      runtime.call(builder, "weftEnter", builder.getI64Type(), {}).getResult();
  for (auto exit : function.getOps<func::ReturnOp>()) {
    builder.setInsertionPoint(exit);
    runtime.call(builder, "weftLeave", nullptr, mode);
  }
}

namespace {
struct UseRuntimePass final : weft::impl::UseRuntimePassBase<UseRuntimePass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    RuntimeCalls runtime(symbols);
    LLVMTypeConverter converter(&getContext());
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      function.walk([&](memref::DeallocOp release) {
        if (auto alloc = release.getMemref().getDefiningOp<memref::AllocOp>();
            alloc && alloc->getBlock() == release->getBlock() &&
            fitsPool(alloc))
          usePool(alloc, release, runtime, converter);
      });
      if (function.isPublic() && !function.isExternal())
        useDefaultMode(function, runtime);
    }
    if (runtime.hasFailed())
      return signalPassFailure();
    if (auto allocate = symbols.lookup<LLVM::LLVMFuncOp>("weftAllocate"))
      allocate.setResultAttr(0, LLVM::LLVMDialect::getNoAliasAttrName(),
                             UnitAttr::get(&getContext()));
  }
};
} // namespace
