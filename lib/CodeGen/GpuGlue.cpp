//===- GpuGlue.cpp - Kernels and their runtime in a library ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GpuGlue.h"

#include "Runtime.h"
#include "Transforms/Offload/Passes.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace mlir::weft::glue {

Value *callRuntime(GlueBuilder &b, StringRef name, Type *result,
                   ArrayRef<Value *> arguments) {
  auto *type = llvm::FunctionType::get(
      result, llvm::map_to_vector(arguments, std::mem_fn(&Value::getType)),
      /*isVarArg=*/false);
  return b.CreateCall(
      b.getFunction()->getParent()->getOrInsertFunction(name, type), arguments);
}

void embedKernels(llvm::Module &code, StringRef ptx) {
  llvm::GlobalVariable *record = code.getGlobalVariable(runtimeModuleName);
  if (!record)
    return;
  GlueBuilder b(code, "weft.gpu.unload", "v");
  static_assert(offsetof(WeftGpuModule, image) == 0);
  SmallVector<llvm::Constant *> words(sizeof(WeftGpuModule) / sizeof(void *),
                                      b.getNull());
  words.front() = b.getText(ptx);
  record->replaceInitializer(llvm::ConstantStruct::getAnon(words));
  record->setLinkage(llvm::GlobalValue::InternalLinkage);
  record->setAlignment(llvm::Align::Of<WeftGpuModule>());

  callRuntime(b, "weftGpuUnload", b.getVoidTy(), record);
  b.CreateRetVoid();
  llvm::appendToGlobalDtors(code, b.getFunction(), /*Priority=*/65535);
}

bool keepsVariablesOnGpu(const llvm::Module &code) {
  return code.getFunction("weftGpuUseVariable") ||
         code.getFunction("weftGpuCommitVariable");
}

static Value *getReportField(GlueBuilder &b, size_t offset) {
  return b.CreatePtrAdd(callRuntime(b, "weftGpuGetReport", b.getPtrTy()),
                        b.getWord(int64_t(offset)));
}

Value *getGpuMessage(GlueBuilder &b) {
  return getReportField(b, offsetof(WeftGpuReport, message));
}

void defineKernelTimer(llvm::Module &code, StringRef name) {
  GlueBuilder b(code, "", "vp");
  b.exportAs(name);
  b.CreateStore(b.getArgument(0),
                getReportField(b, offsetof(WeftGpuReport, milliseconds)));
  b.CreateRetVoid();
}

alignas(4) static constexpr uint8_t runtimeBitcode[] = {
#include "RuntimeBitcode.inc"
};

llvm::Error linkGpuRuntime(llvm::Module &code) {
  if (llvm::none_of(code, [](const Function &function) {
        return function.isDeclaration() &&
               function.getName().starts_with("weftGpu");
      }))
    return llvm::Error::success();

  std::unique_ptr<llvm::Module> runtime = llvm::cantFail(llvm::parseBitcodeFile(
      {llvm::toStringRef(ArrayRef(runtimeBitcode)), "runtime"},
      code.getContext()));
  if (runtime->getTargetTriple().getArch() != code.getTargetTriple().getArch())
    return llvm::createStringError(
        "code that uses a GPU cannot be compiled for another architecture; "
        "build Weft for " +
        code.getTargetTriple().getArchName());
  runtime->setTargetTriple(code.getTargetTriple());
  runtime->setDataLayout(code.getDataLayout());

  SmallVector<std::string> names;
  for (llvm::GlobalValue &symbol : runtime->global_values()) {
    llvm::GlobalValue *holder = code.getNamedValue(symbol.getName());
    if (holder && !holder->isDeclaration() && !holder->hasLocalLinkage() &&
        !symbol.hasLocalLinkage())
      return llvm::createStringError("the GPU's runtime needs the name '" +
                                     symbol.getName() +
                                     "'; rename the graph or the entry");
    if (symbol.isDeclaration() || symbol.hasLocalLinkage())
      continue;
    names.push_back(symbol.getName().str());
    if (auto *function = dyn_cast<Function>(&symbol))
      function->addFnAttr(llvm::Attribute::NoInline);
  }
  if (llvm::Linker::linkModules(code, std::move(runtime),
                                llvm::Linker::LinkOnlyNeeded))
    return llvm::createStringError("cannot link the GPU's runtime");
  for (StringRef name : names)
    if (llvm::GlobalValue *symbol = code.getNamedValue(name))
      symbol->setLinkage(llvm::GlobalValue::InternalLinkage);
  return llvm::Error::success();
}

} // namespace mlir::weft::glue
