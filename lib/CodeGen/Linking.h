//===- Linking.h - Libraries from an object file ----------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CODEGEN_LINKING_H
#define WEFT_LIB_CODEGEN_LINKING_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

namespace mlir::weft {

/// Returns an archive of `object`, without a time or an owner.
llvm::Expected<SmallVector<char, 0>> buildStaticLibrary(ArrayRef<char> object);

/// Links `object` with the system's C compiler, and returns the library.
llvm::Expected<SmallVector<char, 0>> linkSharedLibrary(ArrayRef<char> object,
                                                       bool needsOpenMP);

} // namespace mlir::weft

#endif // WEFT_LIB_CODEGEN_LINKING_H
