//===- Runtime.cpp - A library's copy of the runtime ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Runtime.h"

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace mlir;
using Modules = std::vector<std::unique_ptr<llvm::Module>>;

alignas(4) static constexpr uint8_t x86Bitcode[] = {
#include "X86.inc"
};
alignas(4) static constexpr uint8_t aarch64Bitcode[] = {
#include "AArch64.inc"
};
alignas(4) static constexpr uint8_t gpuBitcode[] = {
#include "Gpu.inc"
};

static void parseInto(Modules &parts, ArrayRef<uint8_t> bitcode,
                      llvm::LLVMContext &context) {
  for (llvm::BitcodeModule &part : llvm::cantFail(
           llvm::getBitcodeModuleList({llvm::toStringRef(bitcode), "runtime"})))
    parts.push_back(llvm::cantFail(part.parseModule(context)));
}

static llvm::Error checkNames(llvm::Module &code, llvm::Module &part) {
  for (llvm::GlobalValue &symbol : part.global_values()) {
    llvm::GlobalValue *holder = code.getNamedValue(symbol.getName());
    if (holder && !holder->isDeclaration() && !holder->hasLocalLinkage() &&
        !holder->hasAppendingLinkage() && !symbol.hasLocalLinkage())
      return llvm::createStringError("the runtime needs the name '" +
                                     symbol.getName() +
                                     "'; rename the graph or the entry");
  }
  return llvm::Error::success();
}

static bool usesHalves(llvm::Module &code) {
  auto isHalf = [](llvm::Value *value) {
    return value->getType()->getScalarType()->isHalfTy();
  };
  for (llvm::Function &function : code)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (isHalf(&instruction) || llvm::any_of(instruction.operands(), isHalf))
        return true;
  return false;
}

/// Gives the conversions the names that the code generator will call.
static void exposeHelpers(llvm::Module &part) {
  for (auto [own, called] : {std::pair("weftWidenHalf", "__extendhfsf2"),
                             std::pair("weftNarrowDouble", "__truncdfhf2"),
                             std::pair("weftNarrowFloat", "__truncsfhf2")})
    if (llvm::Function *helper = part.getFunction(own)) {
      helper->setName(called);
      llvm::appendToCompilerUsed(part, helper);
    }
}

llvm::Expected<Modules> weft::loadRuntime(llvm::Module &code) {
  llvm::StringSet<> wanted;
  auto addWishes = [&](llvm::Module &module) {
    for (llvm::GlobalValue &symbol : module.global_values())
      if (symbol.isDeclaration())
        wanted.insert(symbol.getName());
  };
  auto isWanted = [&](const std::unique_ptr<llvm::Module> &part) {
    return part &&
           llvm::any_of(part->global_values(), [&](llvm::GlobalValue &symbol) {
             return !symbol.isDeclaration() && !symbol.hasLocalLinkage() &&
                    wanted.contains(symbol.getName());
           });
  };
  addWishes(code);

  const llvm::Triple &triple = code.getTargetTriple();
  if (triple.isX86() && usesHalves(code))
    wanted.insert("weftWidenHalf");
  Modules parts, needed;
  parseInto(parts, triple.isX86() ? ArrayRef(x86Bitcode) : aarch64Bitcode,
            code.getContext());
  if (llvm::any_of(wanted.keys(),
                   [](StringRef name) { return name.starts_with("weftGpu"); }))
    parseInto(parts, gpuBitcode, code.getContext());
  for (auto part = llvm::find_if(parts, isWanted); part != parts.end();
       part = llvm::find_if(parts, isWanted)) {
    llvm::Module &module = *needed.emplace_back(std::move(*part));
    if (module.getTargetTriple().getArch() != triple.getArch())
      return llvm::createStringError(
          "code that uses a GPU cannot be compiled for another architecture; "
          "build Weft for " +
          triple.getArchName());
    if (llvm::Error error = checkNames(code, module))
      return error;
    module.setTargetTriple(triple);
    module.setDataLayout(code.getDataLayout());
    // It would record where Weft was built.
    module.setSourceFileName("weft");
    exposeHelpers(module);
    addWishes(module);
  }
  return needed;
}
