//===- Units.cpp - Parts of a module that compile alone -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Units.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace mlir;
using namespace mlir::weft;
using llvm::Function;
using llvm::GlobalValue;
using llvm::GlobalVariable;

constexpr StringLiteral kernelAttribute = "weft-kernel";

void weft::markKernels(llvm::Module &module) {
  auto isPublicCall = [](const llvm::Use &use) {
    auto *call = dyn_cast<llvm::CallInst>(use.getUser());
    return call && call->isCallee(&use) &&
           !call->getFunction()->hasLocalLinkage();
  };
  for (Function &function : module)
    if (function.hasLocalLinkage() &&
        function.hasFnAttribute(llvm::Attribute::NoInline) &&
        llvm::all_of(function.uses(), isPublicCall))
      function.addFnAttr(kernelAttribute);
}

/// Lets other units use a private symbol, under a name that no library has.
static void share(GlobalValue &symbol) {
  if (!symbol.hasLocalLinkage())
    return;
  symbol.setName("weft." + symbol.getName());
  symbol.setLinkage(GlobalValue::ExternalLinkage);
  symbol.setVisibility(GlobalValue::HiddenVisibility);
}

namespace {
/// Copies a kernel, and all that it needs, into a module of its own.
class Extractor final : llvm::ValueMaterializer {
public:
  explicit Extractor(Function &kernel)
      : kernel(kernel), unit("", kernel.getContext()) {}

  Unit run();

private:
  llvm::Value *materialize(llvm::Value *value) override;
  GlobalValue *declare(GlobalValue &symbol);
  void define(GlobalValue &source, GlobalValue &copy);

  Function &kernel;
  llvm::Module unit;
  llvm::ValueToValueMapTy mapping;
  SmallVector<std::pair<GlobalValue *, GlobalValue *>> copies;
};
} // namespace

GlobalValue *Extractor::declare(GlobalValue &symbol) {
  if (auto *function = dyn_cast<Function>(&symbol)) {
    Function *copy = Function::Create(function->getFunctionType(),
                                      GlobalValue::ExternalLinkage, "", unit);
    copy->copyAttributesFrom(function);
    return copy;
  }
  auto *variable = cast<GlobalVariable>(&symbol);
  auto *copy = new GlobalVariable(
      unit, variable->getValueType(), variable->isConstant(),
      GlobalValue::ExternalLinkage, nullptr, "", nullptr,
      variable->getThreadLocalMode(), variable->getAddressSpace());
  copy->copyAttributesFrom(variable);
  return copy;
}

llvm::Value *Extractor::materialize(llvm::Value *value) {
  auto *symbol = dyn_cast<GlobalValue>(value);
  if (!symbol)
    return nullptr;
  auto *variable = dyn_cast<GlobalVariable>(symbol);
  bool isCopied = symbol == &kernel || (symbol->hasLocalLinkage() &&
                                        (!variable || variable->isConstant()));
  if (!isCopied)
    share(*symbol);
  GlobalValue *copy = declare(*symbol);
  if (!isCopied) {
    copy->setName(symbol->getName());
    return copy;
  }
  copy->setName(symbol == &kernel ? Twine(unitPrefix)
                                  : unitPrefix + "." + Twine(copies.size()));
  copies.emplace_back(symbol, copy);
  return copy;
}

void Extractor::define(GlobalValue &source, GlobalValue &copy) {
  if (auto *variable = dyn_cast<GlobalVariable>(&source)) {
    cast<GlobalVariable>(copy).setInitializer(llvm::MapValue(
        variable->getInitializer(), mapping, llvm::RF_None, nullptr, this));
  } else {
    auto &from = cast<Function>(source);
    auto &to = cast<Function>(copy);
    for (auto [old, own] : llvm::zip_equal(from.args(), to.args()))
      mapping[&old] = &own;
    SmallVector<llvm::ReturnInst *> returns;
    llvm::CloneFunctionInto(&to, &from, mapping,
                            llvm::CloneFunctionChangeType::DifferentModule,
                            returns, "", nullptr, nullptr, this);
  }
  copy.setLinkage(source.getLinkage());
}

Unit Extractor::run() {
  llvm::Module &module = *kernel.getParent();
  unit.setTargetTriple(module.getTargetTriple());
  unit.setDataLayout(module.getDataLayout());
  unit.setPICLevel(module.getPICLevel());
  mapping[&kernel] = materialize(&kernel);
  // Defining one may add more.
  for (size_t next = 0; next < copies.size();) {
    auto [source, copy] = copies[next++];
    define(*source, *copy);
  }
  // Cloning adds an empty list, about which the reader would warn.
  if (llvm::NamedMDNode *list = unit.getNamedMetadata("llvm.dbg.cu"))
    list->eraseFromParent();
  return {toUnit(unit).bitcode, kernel.getName().str()};
}

Unit weft::toUnit(const llvm::Module &module) {
  Unit unit = {"", unitPrefix.str()};
  SmallVector<char, 0> bytes;
  llvm::BitcodeWriter writer(bytes);
  writer.writeModule(module);
  writer.writeStrtab();
  unit.bitcode.assign(bytes.begin(), bytes.end());
  return unit;
}

std::vector<Unit> weft::splitIntoUnits(llvm::Module &module) {
  SmallVector<Function *> kernels;
  for (Function &function : module) {
    if (function.hasFnAttribute(kernelAttribute) && !function.use_empty()) {
      share(function);
      kernels.push_back(&function);
    }
  }
  std::vector<Unit> units;
  llvm::StringMap<Function *> firsts;
  for (Function *kernel : kernels) {
    Unit unit = Extractor(*kernel).run();
    kernel->deleteBody();
    auto [first, isNew] = firsts.try_emplace(unit.bitcode, kernel);
    if (isNew)
      units.push_back(std::move(unit));
    else
      kernel->replaceAllUsesWith(first->second);
  }
  llvm::ModuleAnalysisManager analyses;
  llvm::GlobalDCEPass().run(module, analyses);
  units.push_back(toUnit(module));
  return units;
}
