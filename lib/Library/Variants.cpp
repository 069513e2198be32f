//===- Variants.cpp - One program for several processors ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Variants.h"

#include "CodeGen/Backend.h"
#include "CodeGen/GpuModule.h"
#include "CodeGen/Ptx.h"
#include "Dialect/Nest/NestOps.h"
#include "GlueBuilder.h"
#include "Library/Interface.h"
#include "Runtime/Gpu.h"
#include "Support/Extensions.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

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

/// Defines the `WeftGpuModule` that `code` declares, if it does.
static void embedKernels(llvm::Module &code, StringRef ptx) {
  llvm::GlobalVariable *record = code.getGlobalVariable(runtimeModuleName);
  if (!record)
    return;
  GlueBuilder b(code);
  static_assert(offsetof(WeftGpuModule, image) == 0);
  SmallVector<Constant *> words(sizeof(WeftGpuModule) / sizeof(void *),
                                b.getNull());
  words.front() = b.getText(ptx);
  record->replaceInitializer(llvm::ConstantStruct::getAnon(words));
  record->setLinkage(llvm::GlobalValue::InternalLinkage);
  record->setAlignment(llvm::Align::Of<WeftGpuModule>());

  Function *unload = b.startFunction(
      "weft.gpu.unload", llvm::FunctionType::get(b.getVoidTy(), false));
  b.callRuntime("weftGpuUnload", b.getVoidTy(), record);
  b.CreateRetVoid();
  llvm::appendToGlobalDtors(code, unload, /*Priority=*/65535);
}

static std::string escape(StringRef text) {
  return replaceAll(text, '%', "%%");
}

/// Leaves out the folder, so that a library does not depend on where it is
/// built.
static std::string formatLocation(Location loc) {
  auto place = loc->findInstanceOf<FileLineColLoc>();
  if (!place)
    return "";
  return escape(
      llvm::formatv("{0}:{1}:{2}: ",
                    llvm::sys::path::filename(place.getFilename().getValue()),
                    place.getLine(), place.getColumn())
          .str());
}

static std::string getFormat(nest::FailureAttr failure) {
  std::string format =
      formatLocation(failure.getLoc()) +
      llvm::join(
          llvm::map_to_vector(
              failure.getMessage().getAsValueRange<StringAttr>(), escape),
          "%d");
  if (NameLoc note = failure.getNote())
    format += "\n" + formatLocation(note.getChildLoc()) +
              "note: " + escape(note.getName());
  return format;
}

/// Returns a `WeftVariants`.
static Constant *describe(llvm::Module &code, ArrayRef<Variant> variants) {
  GlueBuilder b(code);
  SmallVector<Constant *> words;
  for (const Variant &variant : variants) {
    words.push_back(b.getText(variant.processor.getName()));
    for (uint64_t bits : getNeededBits(variant.processor))
      words.push_back(b.getInt64(bits));
    SmallVector<Constant *> formats;
    if (auto failures = variant.module->getAttrOfType<ArrayAttr>(
            nest::NestDialect::FailuresAttrHelper::getNameStr()))
      for (auto failure : failures.getAsRange<nest::FailureAttr>())
        formats.push_back(b.getText(getFormat(failure)));
    words.push_back(b.getTable(formats));
  }
  return b.getTable({b.getTable(words), b.getInt64(variants.size())});
}

static void defineDispatch(const Variants &variants, StringRef name,
                           ArrayRef<std::string> calleeNames) {
  llvm::Module &code = *variants.code;
  GlueBuilder b(code);
  Function *dispatch = b.startExport(
      name, code.getFunction(calleeNames.front())->getFunctionType());
  auto addBlock = [&] {
    return llvm::BasicBlock::Create(b.getContext(), "", dispatch);
  };
  llvm::SwitchInst *choice = b.CreateSwitch(
      b.callRuntime("weftChooseVariant", b.getInt64Ty(), variants.table),
      addBlock());
  b.SetInsertPoint(choice->getDefaultDest());
  b.CreateRet(b.getInt32(WEFT_UNSUPPORTED_CPU));
  for (auto [position, calleeName] : llvm::enumerate(calleeNames)) {
    Function *callee = code.getFunction(calleeName);
    callee->setLinkage(Function::InternalLinkage);
    // Its callers would each get a copy of the whole entry.
    callee->addFnAttr(llvm::Attribute::NoInline);
    b.SetInsertPoint(addBlock());
    choice->addCase(b.getInt64(position), b.GetInsertBlock());
    b.CreateRet(b.CreateCall(callee, b.getArguments()));
  }
}

FailureOr<Variants> joinVariants(ArrayRef<ModuleOp> modules,
                                 Constants *constants,
                                 llvm::LLVMContext &context) {
  std::optional<std::vector<Variant>> ranked = rank(modules);
  if (!ranked)
    return failure();

  Variants variants;
  VariantNames names;
  for (Variant &variant : *ranked) {
    Location loc = variant.module.getLoc();
    auto backend = Backend::create(variant.processor, OptLevel::O0);
    if (!backend)
      return emitError(loc, toString(backend.takeError()));
    OwningOpRef<gpu::GPUModuleOp> kernels = takeKernels(variant.module);
    FailureOr<std::string> ptx =
        kernels ? compileToPtx(*kernels) : std::string();
    if (failed(ptx))
      return failure();
    std::unique_ptr<llvm::Module> code =
        (*backend)->translate(variant.module, context, constants);
    if (!code)
      return failure();

    separate(*code, variant.processor.getName(), &variant == &ranked->back(),
             names);
    embedKernels(*code, *ptx);
    if (!variants.code)
      variants.code = std::move(code);
    else if (llvm::Linker::linkModules(*variants.code, std::move(code)))
      return emitError(loc, "cannot join the code for several processors");
  }

  variants.table = describe(*variants.code, *ranked);
  for (auto &[name, calleeNames] : names)
    defineDispatch(variants, name, calleeNames);
  return variants;
}

} // namespace mlir::weft::glue
