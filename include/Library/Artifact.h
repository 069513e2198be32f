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
#include "llvm/ADT/FunctionExtras.h"
#include "llvm/Support/Error.h"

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

/// Writes a file's contents. It may read the constants of the modules' context.
using Contents = llvm::unique_function<void(raw_ostream &) const>;

/// Returns the kind of file that the extension of `path` names.
llvm::Expected<ArtifactKind> getArtifactKind(StringRef path);

/// Compiles what `buildToLLVMPipeline` leaves of one program for each of
/// several processors, and returns the file's contents. If `interface` is not
/// empty, the lowering must have reported failures, and the file also has what
/// `buildHeader` declares. A shared library needs a C compiler to link it.
/// Reports errors as diagnostics.
FailureOr<Contents> compileArtifact(ArrayRef<ModuleOp> modules,
                                    const Interface &interface,
                                    ArtifactKind kind,
                                    const CodeGenOptions &options);

} // namespace mlir::weft

#endif // WEFT_LIBRARY_ARTIFACT_H
