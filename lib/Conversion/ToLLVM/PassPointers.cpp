//===- PassPointers.cpp - The calling convention of kernels ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/ToLLVM/Passes.h"
#include "Transforms/Utils/Externals.h"

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"

namespace mlir::weft {
#define GEN_PASS_DEF_PASSPOINTERSPASS
#include "Conversion/ToLLVM/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
enum Member : uint8_t { Allocated, Aligned, Offset, Sizes, Strides };

/// A field of a memref's descriptor.
struct Field {
  SmallVector<int64_t, 2> position;
  /// `ShapedType::kDynamic` if it must be passed.
  int64_t value = ShapedType::kDynamic;
};
} // namespace

/// Empty if `type` is passed as it is.
static SmallVector<Field> getFields(Type type,
                                    const LLVMTypeConverter &converter) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref || !memref.isStrided() || !converter.convertType(memref))
    return {};
  auto [strides, offset] = memref.getStridesAndOffset();
  SmallVector<Field> fields = {{{Allocated}}, {{Aligned}}, {{Offset}, offset}};
  for (int64_t dim : llvm::seq(memref.getRank())) {
    fields.push_back({{Sizes, dim}, memref.getDimSize(dim)});
    fields.push_back({{Strides, dim}, strides[dim]});
  }
  return fields;
}

static void rewrite(func::CallOp call, const LLVMTypeConverter &converter) {
  ImplicitLocOpBuilder builder(call.getLoc(), call);
  SmallVector<Value> operands;
  for (Value operand : call.getOperands()) {
    SmallVector<Field> fields = getFields(operand.getType(), converter);
    if (fields.empty()) {
      operands.push_back(operand);
      continue;
    }
    Value descriptor = castUntilConverted(
        builder, operand, converter.convertType(operand.getType()));
    for (const Field &field : fields)
      if (ShapedType::isDynamic(field.value))
        operands.push_back(
            LLVM::ExtractValueOp::create(builder, descriptor, field.position));
  }
  call->setOperands(operands);
  call.removeArgAttrsAttr();
}

static void rewrite(func::FuncOp function, const LLVMTypeConverter &converter) {
  Block &body = function.front();
  auto builder = ImplicitLocOpBuilder::atBlockBegin(function.getLoc(), &body);
  SmallVector<DictionaryAttr> attrs;
  auto addArgument = [&](Type type, DictionaryAttr own) {
    attrs.push_back(own ? own : builder.getDictionaryAttr({}));
    return body.addArgument(type, builder.getLoc());
  };
  unsigned numOld = body.getNumArguments();
  for (unsigned position : llvm::seq(numOld)) {
    Value old = body.getArgument(position);
    DictionaryAttr own = function.getArgAttrDict(position);
    SmallVector<Field> fields = getFields(old.getType(), converter);
    if (fields.empty()) {
      old.replaceAllUsesWith(addArgument(old.getType(), own));
      continue;
    }
    auto type =
        cast<LLVM::LLVMStructType>(converter.convertType(old.getType()));
    Value descriptor = LLVM::PoisonOp::create(builder, type);
    for (const auto &[place, known] : fields) {
      Type fieldType =
          place.size() == 1 ? type.getBody()[place[0]] : builder.getI64Type();
      Value value;
      if (ShapedType::isStatic(known))
        value = LLVM::ConstantOp::create(builder, fieldType, known);
      else
        value = addArgument(fieldType, place[0] == Aligned ? own : nullptr);
      descriptor =
          LLVM::InsertValueOp::create(builder, descriptor, value, place);
    }
    old.replaceAllUsesWith(
        castUntilConverted(builder, descriptor, old.getType()));
  }
  body.eraseArguments(0, numOld);
  function.setType(builder.getFunctionType(body.getArgumentTypes(),
                                           function.getResultTypes()));
  function.setAllArgAttrs(attrs);
}

namespace {
struct PassPointersPass final
    : weft::impl::PassPointersPassBase<PassPointersPass> {
  void runOnOperation() override {
    LLVMTypeConverter converter(&getContext());
    SymbolTableCollection symbols;
    SymbolUserMap users(symbols, getOperation());
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      ArrayRef<Operation *> calls = users.getUsers(function);
      if (!function.isPrivate() || function.isExternal() ||
          !function.getNoInline() || calls.empty() ||
          function->hasAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName()) ||
          !llvm::all_of(calls, llvm::IsaPred<func::CallOp>))
        continue;
      rewrite(function, converter);
      for (Operation *call : calls)
        rewrite(cast<func::CallOp>(call), converter);
    }
  }
};
} // namespace
