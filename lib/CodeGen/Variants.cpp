//===- Variants.cpp - One program for several processors ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Variants.h"

#include "CodeGen/Backend.h"
#include "CodeGen/Interface.h"
#include "CodeGen/Kernels.h"
#include "CodeGen/Ptx.h"
#include "GpuGlue.h"
#include "ProcessorChoice.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Linker/Linker.h"

namespace mlir::weft::glue {
namespace {
struct Variant {
  ModuleOp module;
  Processor processor;
  SmallVector<StringRef> extensions;
  /// Breaks ties.
  int64_t position;
};
} // namespace

/// Maps a function's name to those of its variants.
using VariantNames = llvm::MapVector<std::string, SmallVector<std::string>,
                                     llvm::StringMap<unsigned>>;

/// Puts wider vectors first, and then more extensions. So no variant follows
/// one that runs wherever it does.
static FailureOr<std::vector<Variant>> rank(ArrayRef<ModuleOp> modules) {
  std::vector<Variant> variants;
  for (ModuleOp module : modules) {
    std::optional<Processor> processor = Processor::of(module);
    if (!processor)
      return failure();
    SmallVector<StringRef> extensions = getUsedExtensions(*processor);
    for (const Variant &other : variants)
      if (other.extensions == extensions)
        return emitError(module.getLoc())
               << "the code for '" << processor->getName()
               << "' would never run: '" << other.processor.getName()
               << "' needs the same instructions";
    variants.push_back(
        {module, *processor, extensions, int64_t(variants.size())});
  }
  auto getMerit = [](const Variant &variant) {
    return std::tuple(variant.processor.getVectorBits(),
                      variant.extensions.size(), -variant.position);
  };
  llvm::sort(variants, [&](const Variant &lhs, const Variant &rhs) {
    return getMerit(lhs) > getMerit(rhs);
  });
  return variants;
}

/// Whether `function` is one of the two forms of an entry, perhaps one that was
/// edited by hand. How vectors are passed depends on the processor.
static bool returnsStatus(const Function &function) {
  StringRef name = function.getName();
  constexpr StringLiteral prefix = "_mlir_ciface_";
  bool hasTwin = name.consume_front(prefix)
                     ? function.getParent()->getFunction(name)
                     : function.getParent()->getFunction((prefix + name).str());
  return hasTwin && function.getReturnType()->isIntegerTy(32) &&
         llvm::none_of(function.getFunctionType()->params(),
                       std::mem_fn(&Type::isVectorTy));
}

/// Makes the symbols of `code` fit beside those of the other variants.
static void separate(llvm::Module &code, StringRef processor, bool isLeast,
                     VariantNames &names) {
  SmallVector<Function *> entries;
  for (Function &function : code) {
    if (function.isDeclaration() || function.hasLocalLinkage())
      continue;
    if (returnsStatus(function))
      entries.push_back(&function);
    else if (!isLeast)
      function.setLinkage(Function::InternalLinkage);
  }
  for (Function *entry : entries) {
    std::string name = entry->getName().str();
    entry->setName(name + "." + processor);
    names[name].push_back(entry->getName().str());
  }

  for (llvm::GlobalVariable &global : code.globals()) {
    // This lets equal constants merge.
    if (global.hasLocalLinkage() && global.isConstant())
      global.setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
    else if (!global.hasLocalLinkage() && !isLeast)
      global.setInitializer(nullptr);
  }
}

static void defineDispatch(const Variants &variants, StringRef name,
                           ArrayRef<std::string> calleeNames) {
  llvm::Module &code = *variants.code;
  GlueBuilder b(code, "",
                code.getFunction(calleeNames.front())->getFunctionType());
  b.exportAs(name);
  Value *choice = b.CreateCall(variants.choose);
  for (auto [position, calleeName] : llvm::enumerate(calleeNames)) {
    Function *callee = code.getFunction(calleeName);
    callee->setLinkage(Function::InternalLinkage);
    b.when(b.CreateICmpEQ(choice, b.getWord(position)),
           [&] { b.CreateRet(b.CreateCall(callee, b.getArguments())); });
  }
  b.CreateRet(b.getStatus(unsupportedProcessorStatus));
}

static LogicalResult checkSystemNames(llvm::Module &code, ModuleOp module) {
  for (StringRef name : systemFunctions) {
    llvm::GlobalValue *holder = code.getNamedValue(name);
    if (holder && holder->hasLocalLinkage())
      holder->setName(name + ".local");
    else if (holder && (!holder->isDeclaration() || !isa<Function>(holder)))
      return emitError(module.lookupSymbol(name)->getLoc())
             << "compiled code needs the system's '" << name
             << "'; rename this";
  }
  return success();
}

FailureOr<Variants> joinVariants(ArrayRef<ModuleOp> modules, OptLevel level,
                                 llvm::LLVMContext &context) {
  std::optional<std::vector<Variant>> ranked = rank(modules);
  if (!ranked)
    return failure();

  Variants variants;
  VariantNames names;
  for (Variant &variant : *ranked) {
    Location loc = variant.module.getLoc();
    auto backend = Backend::create(variant.processor, level);
    if (!backend)
      return emitError(loc, toString(backend.takeError()));
    OwningOpRef<gpu::GPUModuleOp> kernels = takeKernels(variant.module);
    FailureOr<std::string> ptx =
        kernels ? compileToPtx(*kernels) : std::string();
    if (failed(ptx))
      return failure();
    std::unique_ptr<llvm::Module> code =
        (*backend)->translate(variant.module, context);
    if (!code || failed(checkSystemNames(*code, variant.module)))
      return failure();

    separate(*code, variant.processor.getName(), &variant == &ranked->back(),
             names);
    embedKernels(*code, *ptx);
    if (!variants.code)
      variants.code = std::move(code);
    else if (llvm::Linker::linkModules(*variants.code, std::move(code)))
      return emitError(loc, "cannot join the code for several processors");
    variants.processors.push_back(variant.processor);
    variants.failures.push_back(
        variant.module->getAttrOfType<ArrayAttr>(failuresAttrName));
  }

  variants.choose = defineChoice(*variants.code, variants.processors);
  for (auto &[name, calleeNames] : names)
    defineDispatch(variants, name, calleeNames);
  return variants;
}

} // namespace mlir::weft::glue
