//===- Linking.h - Libraries from an object file ----------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_LIBRARY_LINKING_H
#define WEFT_LIB_LIBRARY_LINKING_H

#include "CodeGen/ObjectFile.h"

#include "Library/Artifact.h"

namespace mlir::weft {

/// Returns an archive of `object`, without a time or an owner.
llvm::Expected<Contents> buildStaticLibrary(const ObjectFile &object);

/// Links `object` with the system's C compiler, and returns the library.
llvm::Expected<Contents> linkSharedLibrary(ObjectFile object, bool hasExterns);

} // namespace mlir::weft

#endif // WEFT_LIB_LIBRARY_LINKING_H
