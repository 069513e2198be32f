//===- Artifact.cpp - Files of compiled code ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Library/Artifact.h"

#include "CFunctions.h"
#include "CodeGen/Backend.h"
#include "CodeGen/Compile.h"
#include "CodeGen/GpuModule.h"
#include "CodeGen/Ptx.h"
#include "Linking.h"
#include "Runtime.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/IPO/ConstantMerge.h"

using namespace mlir;
using namespace mlir::weft;
using llvm::createStringError;
using llvm::Expected;
namespace sys = llvm::sys;

Expected<ArtifactKind> weft::getArtifactKind(StringRef path) {
  StringRef extension = sys::path::extension(path);
  if (extension == ".a")
    return ArtifactKind::StaticLibrary;
  if (llvm::Regex(R"(\.so(\.[0-9]+)*$)").match(path))
    return ArtifactKind::SharedLibrary;
  if (extension == ".o")
    return ArtifactKind::Object;
  if (extension == ".ll")
    return ArtifactKind::LLVMIR;
  if (extension == ".s")
    return ArtifactKind::Assembly;
  if (extension == ".ptx")
    return ArtifactKind::Ptx;
  return createStringError("cannot write '" + path +
                           "': the format is not supported; the name must end "
                           "in .a, .so, .so.N, .o, .ll, .s or .ptx");
}

/// Text is for people, and for other compilers, so it is one module.
static Expected<Contents> emitText(llvm::Module &code,
                                   const Processor &baseline, ArtifactKind kind,
                                   OptLevel level) {
  auto runtime = loadRuntime(code);
  if (!runtime)
    return runtime.takeError();
  for (std::unique_ptr<llvm::Module> &part : *runtime)
    if (llvm::Linker::linkModules(code, std::move(part)))
      return createStringError("cannot link the runtime");
  for (llvm::GlobalValue &symbol : code.global_values()) {
    if (!symbol.hasHiddenVisibility() || symbol.isDeclaration())
      continue;
    symbol.setLinkage(llvm::GlobalValue::InternalLinkage);
    if (auto *function = dyn_cast<llvm::Function>(&symbol))
      function->addFnAttr(llvm::Attribute::NoInline);
  }
  auto backend = Backend::create(baseline, level);
  if (!backend)
    return backend.takeError();
  (*backend)->optimize(code);
  SmallVector<char, 0> text;
  if (kind == ArtifactKind::LLVMIR)
    llvm::raw_svector_ostream(text) << code;
  else if (llvm::Error error =
               (*backend)
                   ->emit(code, llvm::CodeGenFileType::AssemblyFile)
                   .moveInto(text))
    return error;
  return [text = std::move(text)](raw_ostream &os) { os << text; };
}

static Expected<Contents> emitBinary(llvm::Module &code,
                                     const Constants &constants,
                                     const Processor &baseline,
                                     ArtifactKind kind,
                                     const CodeGenOptions &options) {
  bool hasExterns = llvm::any_of(code, [](const llvm::Function &function) {
    return function.getName().contains(externCallerPrefix);
  });
  auto runtime = loadRuntime(code);
  if (!runtime)
    return runtime.takeError();
  auto parts = llvm::map_to_vector(
      *runtime, [](auto &part) -> const llvm::Module * { return part.get(); });
  Expected<ObjectFile> object = compileObject(code, parts, baseline, options);
  if (!object)
    return object.takeError();
  constants.addTo(*object);
  if (options.onProgress)
    options.onProgress("linking");
  if (kind == ArtifactKind::SharedLibrary)
    return linkSharedLibrary(std::move(*object), hasExterns);
  if (kind == ArtifactKind::StaticLibrary)
    return buildStaticLibrary(*object);
  return [object = std::move(*object)](raw_ostream &os) { object.write(os); };
}

static FailureOr<Contents> emitPtx(ModuleOp module) {
  OwningOpRef<gpu::GPUModuleOp> kernels = takeKernels(module);
  if (!kernels)
    return emitError(module.getLoc(),
                     "there is no PTX to write: that needs --target cuda, and "
                     "a schedule with 'gpu_blocks'");
  FailureOr<std::string> ptx = compileToPtx(*kernels);
  if (failed(ptx))
    return failure();
  return Contents([text = std::move(*ptx)](raw_ostream &os) { os << text; });
}

FailureOr<Contents> weft::compileArtifact(ArrayRef<ModuleOp> modules,
                                          const Interface &interface,
                                          ArtifactKind kind,
                                          const CodeGenOptions &options) {
  if (kind == ArtifactKind::Ptx)
    return emitPtx(modules.front());
  Location loc = ModuleOp(modules.front()).getLoc();
  llvm::LLVMContext context;
  bool isText = kind == ArtifactKind::LLVMIR || kind == ArtifactKind::Assembly;
  context.setDiscardValueNames(!isText);
  Constants constants;
  std::optional<glue::Variants> variants =
      glue::joinVariants(modules, isText ? nullptr : &constants, context);
  if (!variants ||
      (!interface.empty() && failed(defineCFunctions(*variants, interface))))
    return failure();
  llvm::Module &code = *variants->code;
  if (interface.empty() && (code.getFunction("weftGpuUseVariable") ||
                            code.getFunction("weftGpuCommitVariable")))
    return emitError(loc, "on a GPU, a graph with variables needs --header: "
                          "only the C interface can read and free its state");
  assert(!llvm::verifyModule(code, &llvm::errs()) && "the glue is malformed");

  const llvm::Triple &triple = code.getTargetTriple();
  if (kind == ArtifactKind::SharedLibrary &&
      triple.getArch() != Processor::getHost().getTriple().getArch())
    return emitError(loc)
           << "cannot link a shared library for " << triple.getArchName()
           << "; write a .o file, and link it with that system's compiler";

  // Each variant's functions name their processor. The rest must run anywhere.
  FailureOr<Processor> baseline = Processor::lookup(
      loc, triple.str(), triple.isX86() ? "x86-64" : "generic");
  if (failed(baseline))
    return failure();
  // At every level, the variants share their constants.
  llvm::ModuleAnalysisManager analyses;
  llvm::ConstantMergePass().run(code, analyses);
  Expected<Contents> contents =
      isText ? emitText(code, *baseline, kind, options.optLevel)
             : emitBinary(code, constants, *baseline, kind, options);
  if (!contents)
    return emitError(loc, toString(contents.takeError()));
  return std::move(*contents);
}
