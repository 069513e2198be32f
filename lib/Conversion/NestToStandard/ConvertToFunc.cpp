//===- ConvertToFunc.cpp - Entries and kernels become functions -----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/NestToStandard/Passes.h"
#include "Transforms/EntryABI.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::weft {
#define GEN_PASS_DEF_CONVERTTOFUNCPASS
#include "Conversion/NestToStandard/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// Replaces `source` by a function with its body, which returns `results`.
static func::FuncOp replaceWithFunction(FunctionOpInterface source,
                                        ValueRange results) {
  ImplicitLocOpBuilder builder(source.getLoc(), source);
  auto function = func::FuncOp::create(
      builder, source.getName(),
      builder.getFunctionType(source.front().getArgumentTypes(), results));
  function->setDiscardableAttrs(source->getDiscardableAttrDictionary());
  function->removeDiscardableAttr(SymbolTable::getVisibilityAttrName());
  function.getBody().takeBody(source.getFunctionBody());
  builder.setInsertionPointToEnd(&function.front());
  func::ReturnOp::create(builder, results);
  source.erase();
  return function;
}

static void convert(nest::KernelOp kernel) {
  Builder builder(kernel);
  NamedAttribute noAlias(LLVM::LLVMDialect::getNoAliasAttrName(),
                         builder.getUnitAttr());
  auto attrs = llvm::map_to_vector(kernel.getArgumentTypes(), [&](Type type) {
    return isa<MemRefType>(type) ? builder.getDictionaryAttr(noAlias)
                                 : builder.getDictionaryAttr({});
  });
  func::FuncOp function = replaceWithFunction(kernel, {});
  function.setAllArgAttrs(attrs);
  function.setPrivate();
  function.setNoInline(true);
  function->setAttr("llvm.linkage", builder.getAttr<LLVM::LinkageAttr>(
                                        LLVM::Linkage::Internal));
}

static void convert(nest::EntryOp entry, bool reportsFailures) {
  Block &body = entry.front();
  auto builder = ImplicitLocOpBuilder::atBlockBegin(entry.getLoc(), &body);
  auto getSlot = [&](int64_t slot) -> Value {
    return arith::ConstantIndexOp::create(builder, slot);
  };
  BlockArgument argument = entry.findArgument(nest::Role::Failures);
  Value record = argument;
  if (argument && !reportsFailures) {
    auto type = cast<MemRefType>(argument.getType());
    record = memref::AllocaOp::create(builder, type);
    Value zero = arith::ConstantIntOp::create(builder, 0, 64);
    for (int64_t slot : llvm::seq(type.getNumElements()))
      memref::StoreOp::create(builder, zero, record, getSlot(slot));
    argument.replaceAllUsesWith(record);
    body.eraseArgument(argument.getArgNumber());
  }

  builder.setInsertionPointToEnd(&body);
  Value status;
  if (record)
    status = arith::TruncIOp::create(
        builder, builder.getI32Type(),
        memref::LoadOp::create(builder, record, getSlot(WeftFailureStatus)));
  else
    status = arith::ConstantIntOp::create(builder, WEFT_OK, 32);
  replaceWithFunction(entry, status)
      ->setAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName(),
                builder.getUnitAttr());
}

namespace {
struct ConvertToFuncPass final
    : weft::impl::ConvertToFuncPassBase<ConvertToFuncPass> {
  void runOnOperation() override {
    bool reportsFailures = nest::NestDialect::FailuresAttrHelper(&getContext())
                               .isAttrPresent(getOperation());
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](Operation *op) {
      rewriter.setInsertionPoint(op);
      TypeSwitch<Operation *>(op)
          .Case([&](nest::CallOp call) {
            rewriter.replaceOpWithNewOp<func::CallOp>(
                call, call.getKernelAttr(), TypeRange(), call->getOperands());
          })
          .Case([&](nest::VariableOp variable) {
            Value offset = arith::ConstantIndexOp::create(
                rewriter, op->getLoc(), variable.getOffsetAttr().getInt());
            rewriter.replaceOpWithNewOp<memref::ViewOp>(
                variable, variable.getType(), variable.getState(), offset,
                ValueRange());
          })
          .Case([](nest::KernelOp kernel) { convert(kernel); })
          .Case([&](nest::EntryOp entry) { convert(entry, reportsFailures); });
    });
  }
};
} // namespace
