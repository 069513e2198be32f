//===- SourceFile.h - Reads .mlir files as editors save them --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_SUPPORT_SOURCEFILE_H
#define WEFT_SUPPORT_SOURCEFILE_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::weft {

/// Reads a file for MLIR's parser, or the standard input for `-`. Text with a
/// byte order mark becomes UTF-8 without one.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readSourceFile(StringRef path);

} // namespace mlir::weft

#endif // WEFT_SUPPORT_SOURCEFILE_H
