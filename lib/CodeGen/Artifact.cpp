//===- Artifact.cpp - Files of compiled code ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Artifact.h"

#include "CFunctions.h"
#include "CodeGen/Backend.h"
#include "CodeGen/Kernels.h"
#include "CodeGen/Ptx.h"
#include "GpuGlue.h"
#include "Linking.h"
#include "ParallelRuntime.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/Path.h"
#include "llvm/Transforms/IPO/ConstantMerge.h"

using namespace mlir;
using namespace mlir::weft;
using llvm::createStringError;
using llvm::Expected;
namespace sys = llvm::sys;

using Bytes = SmallVector<char, 0>;

Expected<ArtifactKind> weft::getArtifactKind(StringRef path) {
  StringRef extension = sys::path::extension(path);
  if (extension == ".a")
    return ArtifactKind::StaticLibrary;
  if (extension == ".so")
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
                           "in .a, .so, .o, .ll, .s or .ptx");
}

static Expected<Bytes> emitArtifact(const Backend &backend, llvm::Module &code,
                                    ArtifactKind kind) {
  if (kind == ArtifactKind::LLVMIR) {
    Bytes text;
    llvm::raw_svector_ostream(text) << code;
    return std::move(text);
  }
  if (kind == ArtifactKind::Assembly)
    return backend.emit(code, llvm::CodeGenFileType::AssemblyFile);
  Expected<Bytes> object =
      backend.emit(code, llvm::CodeGenFileType::ObjectFile);
  if (!object || kind == ArtifactKind::Object)
    return object;
  if (kind == ArtifactKind::StaticLibrary)
    return buildStaticLibrary(*object);
  bool needsOpenMP = llvm::any_of(code, [](const llvm::Function &function) {
    return function.isDeclaration() && function.getName().starts_with("omp_");
  });
  return linkSharedLibrary(*object, needsOpenMP);
}

static FailureOr<Bytes> emitPtx(ModuleOp module) {
  OwningOpRef<gpu::GPUModuleOp> kernels = takeKernels(module);
  if (!kernels)
    return emitError(module.getLoc(),
                     "there is no PTX to write: that needs --target cuda, and "
                     "a schedule with 'gpu_blocks'");
  FailureOr<std::string> ptx = compileToPtx(*kernels);
  if (failed(ptx))
    return failure();
  return Bytes(ptx->begin(), ptx->end());
}

FailureOr<Bytes> weft::compileArtifact(ArrayRef<ModuleOp> modules,
                                       const Interface &interface,
                                       ArtifactKind kind, OptLevel level) {
  if (kind == ArtifactKind::Ptx)
    return emitPtx(modules.front());
  Location loc = ModuleOp(modules.front()).getLoc();
  llvm::LLVMContext context;
  std::optional<glue::Variants> variants =
      glue::joinVariants(modules, level, context);
  if (!variants ||
      (!interface.empty() && failed(defineCFunctions(*variants, interface))))
    return failure();
  llvm::Module &code = *variants->code;
  if (interface.empty() && glue::keepsVariablesOnGpu(code))
    return emitError(loc, "on a GPU, a graph with variables needs --header: "
                          "only the C interface can read and free its state");
  if (llvm::Error error = glue::linkGpuRuntime(code))
    return emitError(loc, toString(std::move(error)));
  if (llvm::Error error = glue::useGnuOpenMP(code))
    return emitError(loc, toString(std::move(error)));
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
  auto backend = Backend::create(*baseline, level);
  if (!backend)
    return emitError(loc, toString(backend.takeError()));

  // At every level, the variants share their constants.
  llvm::ModuleAnalysisManager analyses;
  llvm::ConstantMergePass().run(code, analyses);
  (*backend)->optimize(code);
  Expected<Bytes> bytes = emitArtifact(**backend, code, kind);
  if (!bytes)
    return emitError(loc, toString(bytes.takeError()));
  return std::move(*bytes);
}
