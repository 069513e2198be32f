//===- Executable.cpp - Code that is compiled into this process -----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// `mlir::ExecutionEngine` would bring its own code generator, and the point of
// this class is to run the very object file that `weft-compile` would write.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Executable.h"

#include "Cache.h"
#include "CodeGen/Backend.h"
#include "CodeGen/Compile.h"
#include "CodeGen/Constants.h"
#include "Runtime/Runtime.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::weft;
using llvm::Error;
namespace orc = llvm::orc;

Executable::Executable() = default;
Executable::~Executable() { weftFreeLasting(&lasting); }

/// Every entry's name has an underscore, so none can be this.
static std::string getWrapperName(size_t position) {
  return "weft.export." + std::to_string(position);
}

static Error addWrappers(llvm::Module &module, ArrayRef<std::string> exports) {
  for (auto [position, name] : llvm::enumerate(exports)) {
    llvm::Function *callee = module.getFunction(name);
    if (!callee || !callee->getReturnType()->isIntegerTy() ||
        !llvm::all_of(callee->getFunctionType()->params(),
                      std::mem_fn(&llvm::Type::isPointerTy)))
      return llvm::createStringError("the compiled code has no function '" +
                                     name + "' from pointers to an integer");
    llvm::Function *wrapper = definePackedCall(*callee);
    wrapper->setName(getWrapperName(position));
    wrapper->setLinkage(llvm::Function::ExternalLinkage);
  }
  return Error::success();
}

static Error checkRunsHere(const Processor &processor) {
  const llvm::Triple &triple = processor.getTriple();
  if (triple.getArch() != Processor::getHost().getTriple().getArch())
    return llvm::createStringError("code for " + triple.getArchName() +
                                   " cannot run here; use weft-compile");
  if (StringRef missing = processor.findExtensionBeyondHost(); !missing.empty())
    return llvm::createStringError("code for '" + processor.getName() +
                                   "' cannot run here: this processor lacks " +
                                   missing);
  return Error::success();
}

namespace {
/// Finds symbols as the library that holds this code would. LLVM searches only
/// the process's global scope, which may lack libm if Weft was loaded
/// with `RTLD_LOCAL`, as Python does.
struct LinkedSymbols final : orc::DefinitionGenerator {
  Error tryToGenerate(orc::LookupState &, orc::LookupKind,
                      orc::JITDylib &library, orc::JITDylibLookupFlags,
                      const orc::SymbolLookupSet &wanted) override {
    orc::SymbolMap found;
    for (const auto &[name, flags] : wanted)
      if (void *address = dlsym(RTLD_DEFAULT, (*name).str().c_str()))
        found[name] = {orc::ExecutorAddr::fromPtr(address),
                       llvm::JITSymbolFlags::Exported};
    if (found.empty())
      return Error::success();
    return library.define(orc::absoluteSymbols(std::move(found)));
  }
};
} // namespace

Error Executable::load(SmallVector<char, 0> object, size_t numExports,
                       ArrayRef<Replacement> replacements) {
  if (Error error = orc::LLJITBuilder()
                        .setPlatformSetUp(orc::setUpInactivePlatform)
                        .create()
                        .moveInto(jit))
    return error;
  jit->getMainJITDylib().addGenerator(std::make_unique<LinkedSymbols>());
  // By default the cause of a failed lookup is printed.
  auto causes = std::make_shared<std::string>();
  jit->getExecutionSession().setErrorReporter(
      [causes](Error error) { *causes += "; " + toString(std::move(error)); });

  orc::SymbolMap symbols;
  const Replacement runtime[] = {
      {"__extendhfsf2", reinterpret_cast<void *>(weftWidenHalf)},
      {"__truncdfhf2", reinterpret_cast<void *>(weftNarrowDouble)},
      {"__truncsfhf2", reinterpret_cast<void *>(weftNarrowFloat)},
      {"weftAllocate", reinterpret_cast<void *>(weftAllocate)},
      {"weftBorrow", reinterpret_cast<void *>(weftBorrow)},
      {"weftBorrowFor", reinterpret_cast<void *>(weftBorrowFor)},
      {"weftEnter", reinterpret_cast<void *>(weftEnter)},
      {"weftEvict", reinterpret_cast<void *>(weftEvict)},
      {"weftLastingList", static_cast<void *>(&lasting)},
      {"weftLeave", reinterpret_cast<void *>(weftLeave)},
      {"weftParallelFor", reinterpret_cast<void *>(weftParallelFor)},
      {"weftRelease", reinterpret_cast<void *>(weftRelease)},
      {"weftRenew", reinterpret_cast<void *>(weftRenew)},
      {"weftReturn", reinterpret_cast<void *>(weftReturn)},
      {"weftReturnFor", reinterpret_cast<void *>(weftReturnFor)},
      {"weftStamp", reinterpret_cast<void *>(weftStamp)}};
  for (auto [symbol, address] :
       llvm::concat<const Replacement>(runtime, replacements))
    symbols[jit->mangleAndIntern(symbol)] = {
        orc::ExecutorAddr::fromPtr(address), llvm::JITSymbolFlags::Exported};
  if (Error error = jit->getMainJITDylib().define(
          orc::absoluteSymbols(std::move(symbols))))
    return error;
  if (Error error =
          jit->addObjectFile(std::make_unique<llvm::SmallVectorMemoryBuffer>(
              std::move(object), /*RequiresNullTerminator=*/false)))
    return error;

  for (size_t position = 0; position < numExports; ++position) {
    auto address = jit->lookup(getWrapperName(position));
    if (!address)
      return llvm::createStringError(toString(address.takeError()) + *causes);
    functions.push_back(address->toPtr<Function>());
  }
  return Error::success();
}

static FailureOr<ObjectFile> generateCode(ModuleOp module,
                                          ArrayRef<std::string> exports,
                                          const Processor &processor,
                                          const CodeGenOptions &options,
                                          Constants &constants) {
  auto report = [&](Error error) -> LogicalResult {
    return emitError(module.getLoc(), toString(std::move(error)));
  };
  auto backend = Backend::create(processor, options.optLevel);
  if (!backend)
    return report(backend.takeError());
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  std::unique_ptr<llvm::Module> code =
      (*backend)->translate(module, context, &constants);
  if (!code)
    return failure();
  if (Error error = addWrappers(*code, exports))
    return report(std::move(error));
  llvm::Expected<ObjectFile> object =
      compileObject(*code, {}, processor, options);
  if (!object)
    return report(object.takeError());
  return std::move(*object);
}

/// Spells all that decides the code of `module`, but for the processor.
static std::string describe(ModuleOp module, ArrayRef<std::string> exports,
                            PassManager &remaining,
                            const Constants &constants) {
  std::string text;
  llvm::raw_string_ostream os(text);
  remaining.printAsTextualPipeline(os);
  os << "\n" << getDigest(llvm::to_vector_of<StringRef>(exports)) << "\n";
  constants.describe(os);
  // A failed run quotes locations.
  module.print(os, OpPrintingFlags().printGenericOpForm().enableDebugInfo());
  return text;
}

/// The cache keeps a line with the module's attributes, and then the object.
static FailureOr<ObjectFile>
lowerOrRecall(ModuleOp module, ArrayRef<std::string> exports,
              PassManager &remaining, const Processor &processor,
              const CodeGenOptions &options, Constants &constants) {
  constants.takeFrom(module);
  Cache cache(options.useCache);
  std::string key = getCodeKey(describe(module, exports, remaining, constants),
                               processor, options.optLevel);
  if (std::optional<std::string> kept = cache.load(key)) {
    auto [attributes, bytes] = StringRef(*kept).split('\n');
    module->setAttrs(
        cast<DictionaryAttr>(parseAttribute(attributes, module.getContext())));
    ObjectFile object;
    llvm::cantFail(object.add(bytes, "", ""));
    return object;
  }

  if (failed(remaining.run(module)))
    return failure();
  size_t numConstants = constants.size();
  FailureOr<ObjectFile> object =
      generateCode(module, exports, processor, options, constants);
  // A hit would lack any constant that the passes have added.
  if (succeeded(object) && constants.size() == numConstants) {
    std::string kept;
    llvm::raw_string_ostream os(kept);
    os << module->getAttrDictionary() << "\n";
    object->write(os);
    cache.store(key, kept);
  }
  return object;
}

std::unique_ptr<Executable>
Executable::compile(ModuleOp module, ArrayRef<std::string> exports,
                    const CodeGenOptions &options,
                    ArrayRef<Replacement> replacements,
                    PassManager *remaining) {
  auto report = [&](Error error) {
    emitError(module.getLoc(), toString(std::move(error)));
    return nullptr;
  };
  FailureOr<Processor> processor = Processor::of(module);
  if (failed(processor))
    return nullptr;
  if (Error error = checkRunsHere(*processor))
    return report(std::move(error));

  Constants constants;
  FailureOr<ObjectFile> object =
      remaining ? lowerOrRecall(module, exports, *remaining, *processor,
                                options, constants)
                : generateCode(module, exports, *processor, options, constants);
  if (failed(object))
    return nullptr;
  constants.addTo(*object);

  std::unique_ptr<Executable> executable(new Executable());
  if (Error error =
          executable->load(object->getBytes(), exports.size(), replacements))
    return report(std::move(error));
  return executable;
}
