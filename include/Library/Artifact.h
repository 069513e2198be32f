//===- Artifact.h - Files of compiled code --------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIBRARY_ARTIFACT_H
#define WEFT_LIBRARY_ARTIFACT_H

#include "CodeGen/Options.h"
#include "Library/Interface.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::weft {

enum class ArtifactKind : uint8_t {
  StaticLibrary,
  SharedLibrary,
  Object,
  LLVMIR,
  Assembly,
  /// The kernels alone.
  Ptx
};

/// Returns the kind of file that the extension of `path` names.
llvm::Expected<ArtifactKind> getArtifactKind(StringRef path);

/// Compiles what `buildToLLVMPipeline` leaves of one program for each of
/// several processors, and returns the file's contents. If `interface` is not
/// empty, the lowering must have reported failures, and the file also has what
/// `buildHeader` declares. A shared library needs a C compiler to link it.
/// Reports errors as diagnostics.
FailureOr<std::unique_ptr<llvm::MemoryBuffer>>
compileArtifact(ArrayRef<ModuleOp> modules, const Interface &interface,
                ArtifactKind kind, const CodeGenOptions &options);

} // namespace mlir::weft

#endif // WEFT_LIBRARY_ARTIFACT_H
