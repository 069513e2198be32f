//===- Artifact.cpp - Files of compiled code ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Artifact.h"

#include "CodeGen/Backend.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace mlir;
using namespace mlir::weft;
using llvm::createStringError;
using llvm::Expected;
namespace sys = llvm::sys;

using Bytes = SmallVector<char, 0>;

Expected<ArtifactKind> weft::getArtifactKind(StringRef path) {
  StringRef extension = sys::path::extension(path);
  if (extension == ".so")
    return ArtifactKind::SharedLibrary;
  if (extension == ".o")
    return ArtifactKind::Object;
  if (extension == ".ll")
    return ArtifactKind::LLVMIR;
  if (extension == ".s")
    return ArtifactKind::Assembly;
  return createStringError("cannot write '" + path +
                           "': the format is not supported; the name must end "
                           "in .so, .o, .ll or .s");
}

/// The C compiler knows where the system keeps its libraries.
static Expected<std::string> findLinkerDriver() {
  if (sys::fs::can_execute(WEFT_C_COMPILER))
    return WEFT_C_COMPILER;
  for (StringRef name : {"cc", "clang", "gcc"})
    if (llvm::ErrorOr<std::string> path = sys::findProgramByName(name))
      return *path;
  return createStringError("linking a shared library needs a C compiler, and "
                           "none is on PATH; install one, or write a .o file");
}

static Expected<Bytes> readFile(const Twine &path) {
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    return llvm::createFileError(path, file.getError());
  return Bytes((*file)->getBufferStart(), (*file)->getBufferEnd());
}

static Expected<Bytes> linkSharedLibrary(ArrayRef<char> object,
                                         bool needsOpenMP) {
  Expected<std::string> driver = findLinkerDriver();
  if (!driver)
    return driver.takeError();

  SmallString<128> folder;
  if (std::error_code code = sys::fs::createUniqueDirectory("weft", folder))
    return createStringError("cannot create a temporary folder: " +
                             code.message());
  llvm::scope_exit cleanUp(
      [&] { std::ignore = sys::fs::remove_directories(folder); });
  std::string input = (folder + "/code.o").str();
  std::string output = (folder + "/code.so").str();
  std::string log = (folder + "/log").str();
  std::error_code code;
  llvm::raw_fd_ostream stream(input, code);
  if (!code) {
    stream.write(object.data(), object.size());
    stream.close();
    code = stream.error();
    stream.clear_error();
  }
  if (code)
    return llvm::createFileError(input, code);

  // `-z defs` finds a missing symbol now, rather than when the library loads.
  SmallVector<StringRef> command = {
      *driver, "-shared", "-Wl,-z,defs,--as-needed", input, "-o",
      output,  "-lm"};
  if (needsOpenMP)
    command.append({WEFT_OPENMP_LIBRARY, "-Xlinker", "-rpath", "-Xlinker",
                    sys::path::parent_path(WEFT_OPENMP_LIBRARY)});
  if (sys::ExecuteAndWait(*driver, command, /*Env=*/std::nullopt,
                          {StringRef(), log, log}) == 0)
    return readFile(output);
  Bytes said = llvm::expectedToOptional(readFile(log)).value_or(Bytes());
  return createStringError("linking with '" + *driver + "' failed: " +
                           StringRef(said.data(), said.size()).trim());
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
  bool needsOpenMP = llvm::any_of(code, [](const llvm::Function &function) {
    return function.isDeclaration() &&
           (function.getName().starts_with("__kmpc_") ||
            function.getName().starts_with("omp_"));
  });
  return linkSharedLibrary(*object, needsOpenMP);
}

FailureOr<Bytes> weft::compileArtifact(ModuleOp module, ArtifactKind kind,
                                       OptLevel level) {
  FailureOr<Processor> processor = Processor::of(module);
  if (failed(processor))
    return failure();
  if (kind == ArtifactKind::SharedLibrary &&
      processor->getTriple().getArch() !=
          Processor::getHost().getTriple().getArch())
    return emitError(module.getLoc())
           << "cannot link a shared library for "
           << processor->getTriple().getArchName()
           << "; write a .o file, and link it with that system's compiler";
  auto backend = Backend::create(*processor, level);
  if (!backend)
    return emitError(module.getLoc(), toString(backend.takeError()));
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> code = (*backend)->translate(module, context);
  if (!code)
    return failure();
  (*backend)->optimize(*code);
  Expected<Bytes> bytes = emitArtifact(**backend, *code, kind);
  if (!bytes)
    return emitError(module.getLoc(), toString(bytes.takeError()));
  return std::move(*bytes);
}
