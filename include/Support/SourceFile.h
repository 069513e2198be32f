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

/// Text with a byte order mark becomes UTF-8 without one.
std::unique_ptr<llvm::MemoryBuffer>
removeByteOrderMark(std::unique_ptr<llvm::MemoryBuffer> file);

/// Reads a program's file in that way, or the standard input for `-`.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readSourceFile(StringRef path);

} // namespace mlir::weft

#endif // WEFT_SUPPORT_SOURCEFILE_H
