//===- LowerPrints.cpp - Lines on standard error --------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/NestToStandard/Passes.h"

#include "Transforms/EntryABI.h"
#include "Transforms/Utils/Externals.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::weft {
#define GEN_PASS_DEF_LOWERPRINTSPASS
#include "Conversion/NestToStandard/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// `dprintf` writes a line at once, so those of several threads do not mix.
static void lower(nest::PrintOp op, LLVM::LLVMFuncOp dprintf,
                  SymbolTable &symbols) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  SmallVector<Value> arguments = {arith::ConstantIntOp::create(builder, 2, 32),
                                  nullptr};
  std::string format;
  for (auto [position, text] :
       llvm::enumerate(op.getMessage().getAsValueRange<StringAttr>())) {
    bool hasNumber = position < op.getNumbers().size();
    int digits =
        hasNumber && !text.empty() ? weftGetMarkedDigits(text.back()) : 0;
    format += llvm::join(llvm::split(text.drop_back(digits != 0), '%'), "%%");
    if (!hasNumber)
      break;
    Value number = arith::IndexCastOp::create(builder, builder.getI64Type(),
                                              op.getNumbers()[position]);
    if (digits)
      number = arith::BitcastOp::create(builder, builder.getF64Type(), number);
    arguments.push_back(number);
    format += digits ? "%." + std::to_string(digits) + "g" : "%lld";
  }
  format += {'\n', '\0'};

  OpBuilder detached(op.getContext());
  auto global = LLVM::GlobalOp::create(
      detached, op.getLoc(),
      LLVM::LLVMArrayType::get(builder.getI8Type(), format.size()),
      /*isConstant=*/true, LLVM::Linkage::Private, "weft.format",
      builder.getStringAttr(format));
  symbols.insert(global);
  arguments[1] = LLVM::AddressOfOp::create(builder, global);
  LLVM::CallOp::create(builder, dprintf, arguments);
  op.erase();
}

namespace {
struct LowerPrintsPass final
    : weft::impl::LowerPrintsPassBase<LowerPrintsPass> {
  void runOnOperation() override {
    SmallVector<nest::PrintOp> prints;
    getOperation().walk([&](nest::PrintOp op) { prints.push_back(op); });
    for (nest::PrintOp op : prints) {
      if (op->getParentOfType<gpu::LaunchOp>()) {
        emitError(op.getLoc(), "a GPU's kernel cannot print; compute this "
                               "stage on the CPU, as 'auto' does");
        return signalPassFailure();
      }
    }
    if (prints.empty())
      return;
    SymbolTable symbols(getOperation());
    Type integer = IntegerType::get(&getContext(), 32);
    LLVM::LLVMFuncOp dprintf = declareExternal(
        symbols, "dprintf",
        LLVM::LLVMFunctionType::get(
            integer, {integer, LLVM::LLVMPointerType::get(&getContext())},
            /*isVarArg=*/true));
    if (!dprintf)
      return signalPassFailure();
    for (nest::PrintOp op : prints)
      lower(op, dprintf, symbols);
  }
};
} // namespace
