//===- Artifact.h - Files of compiled code --------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_ARTIFACT_H
#define WEFT_CODEGEN_ARTIFACT_H

#include "CodeGen/OptLevel.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace mlir::weft {

enum class ArtifactKind : uint8_t { SharedLibrary, Object, LLVMIR, Assembly };

/// Returns the kind of file that the extension of `path` names.
llvm::Expected<ArtifactKind> getArtifactKind(StringRef path);

/// Compiles what `buildToLLVMPipeline` leaves, and returns the file's contents.
/// A shared library needs a C compiler to link it. Reports errors as
/// diagnostics.
FailureOr<SmallVector<char, 0>>
compileArtifact(ModuleOp module, ArtifactKind kind, OptLevel level);

} // namespace mlir::weft

#endif // WEFT_CODEGEN_ARTIFACT_H
