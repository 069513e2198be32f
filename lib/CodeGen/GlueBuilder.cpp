//===- GlueBuilder.cpp - Structured code in LLVM IR -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GlueBuilder.h"

#include "CodeGen/Interface.h"

namespace mlir::weft::glue {

static llvm::FunctionType *parseSignature(llvm::LLVMContext &context,
                                          StringRef signature) {
  auto types = llvm::map_to_vector(signature, [&](char letter) -> Type * {
    if (letter == 'v')
      return Type::getVoidTy(context);
    if (letter == 'p')
      return llvm::PointerType::getUnqual(context);
    if (letter == 'b')
      return Type::getInt1Ty(context);
    return Type::getIntNTy(context, letter == 'i' ? 32 : 64);
  });
  return llvm::FunctionType::get(types.front(), ArrayRef(types).drop_front(),
                                 /*isVarArg=*/false);
}

static std::string replaceAll(StringRef text, char from, StringRef to) {
  SmallVector<StringRef> parts;
  text.split(parts, from);
  return llvm::join(parts, to);
}

std::string escapeFormat(StringRef text) { return replaceAll(text, '%', "%%"); }

GlueBuilder::GlueBuilder(llvm::Module &module, const Twine &name,
                         StringRef signature)
    : GlueBuilder(module, name,
                  parseSignature(module.getContext(), signature)) {}

GlueBuilder::GlueBuilder(llvm::Module &module, const Twine &name,
                         llvm::FunctionType *type)
    : IRBuilder(module.getContext()), module(module),
      function(
          Function::Create(type, Function::InternalLinkage, name, module)) {
  function->setDoesNotThrow();
  SetInsertPoint(addBlock());
}

void GlueBuilder::exportAs(StringRef name) {
  if (llvm::GlobalValue *holder = module.getNamedValue(name)) {
    assert(holder->hasLocalLinkage() && "the caller has checked the name");
    holder->setName(name + ".local");
  }
  function->setName(name);
  function->setLinkage(Function::ExternalLinkage);
  function->setDSOLocal(false);
}

SmallVector<Value *> GlueBuilder::getArguments() const {
  return llvm::to_vector_of<Value *>(
      llvm::make_pointer_range(function->args()));
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

llvm::Constant *GlueBuilder::getText(const Twine &text) {
  return CreateGlobalString(replaceAll(text.str(), '\0', "\\00"), "weft.text");
}

llvm::Constant *GlueBuilder::getTable(Type *element,
                                      ArrayRef<llvm::Constant *> elements) {
  auto *type = llvm::ArrayType::get(element, elements.size());
  return new llvm::GlobalVariable(
      module, type, /*isConstant=*/true, llvm::GlobalValue::PrivateLinkage,
      llvm::ConstantArray::get(type, elements), "weft.table");
}

Value *GlueBuilder::allocateWords(int64_t count) {
  InsertPointGuard guard(*this);
  SetInsertPointPastAllocas(function);
  return CreateAlloca(llvm::ArrayType::get(getInt64Ty(), count));
}

Value *GlueBuilder::createVariable(Value *value) {
  Value *variable = allocateWords(1);
  CreateStore(value, variable);
  return variable;
}

Value *GlueBuilder::getWordAddress(Value *words, Value *index) {
  return CreateGEP(getInt64Ty(), words, index);
}

Value *GlueBuilder::loadWord(Value *words, Value *index) {
  return CreateLoad(getInt64Ty(), getWordAddress(words, index));
}

Value *GlueBuilder::loadWord(Value *words, int64_t index) {
  return loadWord(words, getWord(index));
}

Value *GlueBuilder::loadPointer(Value *words, Value *index) {
  return CreateLoad(getPtrTy(), getWordAddress(words, index));
}

Value *GlueBuilder::loadPointer(Value *words, int64_t index) {
  return loadPointer(words, getWord(index));
}

void GlueBuilder::storeWords(Value *words, ArrayRef<Value *> values,
                             int64_t first) {
  for (Value *value : values)
    CreateStore(value, getWordAddress(words, getWord(first++)));
}

Value *GlueBuilder::createMin(Value *lhs, Value *rhs) {
  return CreateBinaryIntrinsic(llvm::Intrinsic::smin, lhs, rhs);
}

Value *GlueBuilder::createMax(Value *lhs, Value *rhs) {
  return CreateBinaryIntrinsic(llvm::Intrinsic::smax, lhs, rhs);
}

//===----------------------------------------------------------------------===//
// Control
//===----------------------------------------------------------------------===//

llvm::BasicBlock *GlueBuilder::addBlock() {
  return llvm::BasicBlock::Create(getContext(), "", function);
}

void GlueBuilder::when(Value *condition, function_ref<void()> body) {
  llvm::BasicBlock *inside = addBlock(), *after = addBlock();
  CreateCondBr(condition, inside, after);
  SetInsertPoint(inside);
  body();
  if (!GetInsertBlock()->getTerminator())
    CreateBr(after);
  SetInsertPoint(after);
}

void GlueBuilder::forEach(Value *begin, Value *end,
                          function_ref<void(Value *)> body) {
  Value *counter = createVariable(begin);
  llvm::BasicBlock *head = addBlock();
  CreateBr(head);
  SetInsertPoint(head);
  Value *index = loadWord(counter);
  when(CreateICmpSLT(index, end), [&] {
    CreateStore(CreateAdd(index, getWord(1)), counter);
    body(index);
    if (!GetInsertBlock()->getTerminator())
      CreateBr(head);
  });
}

void GlueBuilder::returnIf(Value *condition, Value *result) {
  when(condition, [&] { CreateRet(result); });
}

void GlueBuilder::returnIfFailed(Value *status) {
  returnIf(CreateIsNotNull(status), status);
}

void GlueBuilder::fail(Value *status, Value *error, Value *format,
                       ArrayRef<Value *> values) {
  when(CreateIsNotNull(error), [&] {
    SmallVector<Value *> arguments = {error, getWord(messageBytes), format};
    llvm::append_range(arguments, values);
    auto *type = llvm::FunctionType::get(getInt32Ty(),
                                         {getPtrTy(), getInt64Ty(), getPtrTy()},
                                         /*isVarArg=*/true);
    CreateCall(module.getOrInsertFunction("snprintf", type), arguments);
  });
  CreateRet(status);
}

void GlueBuilder::failIf(Value *condition, Status status, Value *error,
                         const Twine &format, ArrayRef<Value *> values) {
  when(condition,
       [&] { fail(getStatus(status), error, getText(format), values); });
}

Value *GlueBuilder::callSystem(StringRef name, Type *result,
                               ArrayRef<Value *> arguments) {
  assert(llvm::is_contained(systemFunctions, name) && "unlisted function");
  auto *type = llvm::FunctionType::get(
      result, llvm::map_to_vector(arguments, std::mem_fn(&Value::getType)),
      /*isVarArg=*/false);
  return CreateCall(module.getOrInsertFunction(name, type), arguments);
}

} // namespace mlir::weft::glue
