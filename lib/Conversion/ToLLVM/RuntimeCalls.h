//===- RuntimeCalls.h - Calls of Weft's runtime -----------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CONVERSION_TOLLVM_RUNTIMECALLS_H
#define WEFT_LIB_CONVERSION_TOLLVM_RUNTIMECALLS_H

#include "Transforms/EntryABI.h"
#include "Transforms/Utils/Externals.h"

namespace mlir::weft {

/// Builds calls of what Runtime/Runtime.h declares.
class RuntimeCalls {
public:
  explicit RuntimeCalls(SymbolTable &module) : module(module) {}

  /// `result` is null if there is none.
  LLVM::CallOp call(ImplicitLocOpBuilder &builder, StringRef name, Type result,
                    ValueRange arguments) {
    auto type = LLVM::LLVMFunctionType::get(
        result ? result : builder.getType<LLVM::LLVMVoidType>(),
        llvm::to_vector(arguments.getTypes()));
    isValid = isValid && declareExternal(module, name, type);
    return LLVM::CallOp::create(builder, type, name, arguments);
  }

  /// The address of a variable that whoever loads the code defines.
  Value getGlobal(ImplicitLocOpBuilder &builder, StringRef name) {
    if (Operation *holder = module.lookup(name); !holder) {
      OpBuilder detached(builder.getContext());
      module.insert(LLVM::GlobalOp::create(
          detached, module.getOp()->getLoc(), builder.getI8Type(),
          /*isConstant=*/false, LLVM::Linkage::External, name, Attribute()));
    } else if (!isa<LLVM::GlobalOp>(holder) && std::exchange(isValid, false)) {
      emitError(holder->getLoc(), "the runtime needs this symbol's name");
    }
    return LLVM::AddressOfOp::create(
        builder, builder.getType<LLVM::LLVMPointerType>(), name);
  }

  /// The address of the `weft_host` that serves this module.
  Value getHost(ImplicitLocOpBuilder &builder) {
    return getGlobal(builder, hostName);
  }

  /// The address of `count` new slots for lasting memory.
  Value addLastingSlots(ImplicitLocOpBuilder &builder, unsigned count) {
    OpBuilder detached(builder.getContext());
    auto slot = LLVM::GlobalOp::create(
        detached, builder.getLoc(),
        LLVM::LLVMArrayType::get(builder.getI64Type(), count * WeftSlotWords),
        /*isConstant=*/false, LLVM::Linkage::Internal, "weft.slot",
        builder.getAttr<LLVM::ZeroAttr>());
    module.insert(slot);
    return LLVM::AddressOfOp::create(builder, slot);
  }

  /// Whether an error was reported.
  bool hasFailed() const { return !isValid; }

private:
  SymbolTable &module;
  bool isValid = true;
};

} // namespace mlir::weft

#endif // WEFT_LIB_CONVERSION_TOLLVM_RUNTIMECALLS_H
