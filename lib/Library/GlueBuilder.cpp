//===- GlueBuilder.cpp - What surrounds a library's entries ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GlueBuilder.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::weft::glue {

std::string replaceAll(StringRef text, char from, StringRef to) {
  SmallVector<StringRef> parts;
  text.split(parts, from);
  return llvm::join(parts, to);
}

Function *GlueBuilder::startFunction(const Twine &name,
                                     llvm::FunctionType *type) {
  Function *function =
      Function::Create(type, Function::InternalLinkage, name, module);
  function->setDoesNotThrow();
  SetInsertPoint(llvm::BasicBlock::Create(getContext(), "", function));
  return function;
}

Function *GlueBuilder::startExport(StringRef name, llvm::FunctionType *type) {
  if (llvm::GlobalValue *holder = module.getNamedValue(name)) {
    assert(holder->hasLocalLinkage() && "the caller has checked the name");
    holder->setName(name + ".local");
  }
  Function *function = startFunction(name, type);
  function->setLinkage(Function::ExternalLinkage);
  function->setDSOLocal(false);
  return function;
}

SmallVector<Value *> GlueBuilder::getArguments() const {
  return llvm::to_vector_of<Value *>(
      llvm::make_pointer_range(GetInsertBlock()->getParent()->args()));
}

Value *GlueBuilder::callRuntime(StringRef name, Type *result,
                                ArrayRef<Value *> arguments) {
  auto *type = llvm::FunctionType::get(
      result, llvm::map_to_vector(arguments, std::mem_fn(&Value::getType)),
      /*isVarArg=*/false);
  return CreateCall(module.getOrInsertFunction(name, type), arguments);
}

Constant *GlueBuilder::getText(const Twine &text) {
  return CreateGlobalString(replaceAll(text.str(), '\0', "\\00"), "weft.text",
                            /*AddressSpace=*/0, &module);
}

Constant *GlueBuilder::getTable(ArrayRef<Constant *> words) {
  Constant *value = llvm::ConstantStruct::getAnon(getContext(), words);
  return new llvm::GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                  llvm::GlobalValue::PrivateLinkage, value,
                                  "weft.table");
}

} // namespace mlir::weft::glue
