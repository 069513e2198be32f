//===- LowerExterns.cpp - Calls of the functions of extern stages ---------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/NestToStandard/Passes.h"

#include "Transforms/EntryABI.h"
#include "Transforms/Utils/Externals.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::weft {
#define GEN_PASS_DEF_LOWEREXTERNSPASS
#include "Conversion/NestToStandard/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static Value emitArray(ImplicitLocOpBuilder &b, Type element,
                       ValueRange values) {
  auto pointer = b.getType<LLVM::LLVMPointerType>();
  Value count = LLVM::ConstantOp::create(
      b, b.getI64Type(), std::max<int64_t>(int64_t(values.size()), 1));
  Value array = LLVM::AllocaOp::create(b, pointer, element, count);
  for (auto [position, value] : llvm::enumerate(values))
    LLVM::StoreOp::create(
        b, value,
        LLVM::GEPOp::create(b, pointer, element, array,
                            ArrayRef<LLVM::GEPArg>(int32_t(position))));
  return array;
}

static Type getPartType(Builder &b) {
  Type pointer = b.getType<LLVM::LLVMPointerType>(), integer = b.getI32Type();
  return LLVM::LLVMStructType::getLiteral(
      b.getContext(),
      {pointer, integer, integer, pointer, pointer, pointer, pointer});
}

/// A dense `weft_part`. `words` has its address, its extents and its origin.
static Value emitPart(ImplicitLocOpBuilder &b, int32_t type, ValueRange words) {
  Type word = b.getI64Type(), pointer = b.getType<LLVM::LLVMPointerType>();
  size_t rank = words.size() / 2;
  ValueRange shape = words.slice(1, rank);
  SmallVector<Value> strides(rank, LLVM::ConstantOp::create(b, word, 1));
  for (size_t dim = rank; dim > 1; --dim)
    strides[dim - 2] = LLVM::MulOp::create(b, strides[dim - 1], shape[dim - 1]);
  Value fields[] = {LLVM::IntToPtrOp::create(b, pointer, words.front()),
                    LLVM::ConstantOp::create(b, b.getI32Type(), type),
                    LLVM::ConstantOp::create(b, b.getI32Type(), int64_t(rank)),
                    emitArray(b, word, shape),
                    emitArray(b, word, strides),
                    emitArray(b, word, words.take_back(rank))};
  Value part = LLVM::ZeroOp::create(b, getPartType(b));
  for (auto [position, field] : llvm::enumerate(fields))
    part = LLVM::InsertValueOp::create(b, part, field, int64_t(position));
  return part;
}

static LogicalResult lower(nest::ExternOp op, SymbolTable &symbols) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Type pointer = b.getType<LLVM::LLVMPointerType>();
  LLVM::LLVMFuncOp callee = declareExternal(
      symbols, op.getFunction(),
      LLVM::LLVMFunctionType::get(b.getI32Type(), {pointer, pointer}));
  if (!callee)
    return failure();

  SmallVector<Value> words;
  SmallVector<size_t> counts;
  ValueRange origins = op.getOrigins();
  for (Value memref : op.getOperands().drop_back(origins.size())) {
    int64_t rank = cast<MemRefType>(memref.getType()).getRank();
    words.push_back(memref::ExtractAlignedPointerAsIndexOp::create(b, memref));
    for (int64_t dim : llvm::seq(rank))
      words.push_back(b.createOrFold<memref::DimOp>(memref, dim));
    llvm::append_range(words, origins.take_front(rank));
    origins = origins.drop_front(rank);
    counts.push_back(1 + 2 * rank);
  }
  for (Value &word : words)
    word = arith::IndexCastOp::create(b, b.getI64Type(), word);

  ImplicitLocOpBuilder inside(op.getLoc(), op.getContext());
  auto caller = LLVM::LLVMFuncOp::create(
      inside, (externCallerPrefix + op.getFunction()).str(),
      LLVM::LLVMFunctionType::get(
          b.getI32Type(), SmallVector<Type>(words.size(), b.getI64Type())),
      LLVM::Linkage::Internal);
  symbols.insert(caller);
  inside.setInsertionPointToEnd(caller.addEntryBlock(inside));
  SmallVector<Value> parts;
  ValueRange rest = caller.getArguments();
  for (auto [type, count] : llvm::zip_equal(op.getTypes(), counts)) {
    parts.push_back(emitPart(inside, type, rest.take_front(count)));
    rest = rest.drop_front(count);
  }
  size_t numInputs = op.getInputs().size();
  Value arrays[] = {
      emitArray(inside, getPartType(b), ArrayRef(parts).take_front(numInputs)),
      emitArray(inside, getPartType(b), ArrayRef(parts).drop_front(numInputs))};
  LLVM::ReturnOp::create(
      inside, LLVM::CallOp::create(inside, callee, arrays).getResult());

  op.replaceAllUsesWith(LLVM::CallOp::create(b, caller, words).getResult());
  op.erase();
  return success();
}

namespace {
struct LowerExternsPass final
    : weft::impl::LowerExternsPassBase<LowerExternsPass> {
  void runOnOperation() override {
    SmallVector<nest::ExternOp> calls;
    getOperation().walk([&](nest::ExternOp op) { calls.push_back(op); });
    SymbolTable symbols(getOperation());
    for (nest::ExternOp op : calls)
      if (failed(lower(op, symbols)))
        return signalPassFailure();
  }
};
} // namespace
