//===- Externals.h - Declares functions of other libraries ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_UTILS_EXTERNALS_H
#define WEFT_TRANSFORMS_UTILS_EXTERNALS_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::weft {

/// Returns the module's declaration of a library function, which it adds if
/// need be. Returns null after an error if the name means something else.
inline LLVM::LLVMFuncOp declareExternal(SymbolTable &module, StringRef name,
                                        LLVM::LLVMFunctionType type) {
  Operation *existing = module.lookup(name);
  if (!existing) {
    OpBuilder builder(type.getContext());
    auto function =
        LLVM::LLVMFuncOp::create(builder, module.getOp()->getLoc(), name, type);
    function.setNoUnwind(true);
    function.setWillReturn(true);
    module.insert(function);
    return function;
  }
  auto function = dyn_cast<LLVM::LLVMFuncOp>(existing);
  if (function && function.isExternal() && function.getFunctionType() == type)
    return function;
  emitError(existing->getLoc())
      << "the name '" << name
      << "' is that of a library function, which the compiled code calls";
  return nullptr;
}

/// The address of a stack slot for a `type`, which is taken once per call of
/// the enclosing function.
inline Value createStackSlot(ImplicitLocOpBuilder builder, Type type) {
  builder.setInsertionPointToStart(&builder.getBlock()
                                        ->getParent()
                                        ->getParentOfType<FunctionOpInterface>()
                                        .front());
  return LLVM::AllocaOp::create(
      builder, builder.getType<LLVM::LLVMPointerType>(), type,
      LLVM::ConstantOp::create(builder, builder.getI64Type(), 1));
}

/// Joins `value` to ops that want it in another dialect's type, until one of
/// the two sides is converted.
inline Value castUntilConverted(ImplicitLocOpBuilder &builder, Value value,
                                Type type) {
  if (value.getType() == type)
    return value;
  return UnrealizedConversionCastOp::create(builder, type, value).getResult(0);
}

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_UTILS_EXTERNALS_H
