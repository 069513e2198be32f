//===- Runtime.h - A library's copy of the runtime --------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_LIBRARY_RUNTIME_H
#define WEFT_LIB_LIBRARY_RUNTIME_H

#include "llvm/Support/Error.h"

#include <memory>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::weft {

/// Returns the parts of the runtime that `code` needs, directly or through
/// another part. All that they define is hidden.
llvm::Expected<std::vector<std::unique_ptr<llvm::Module>>>
loadRuntime(llvm::Module &code);

} // namespace mlir::weft

#endif // WEFT_LIB_LIBRARY_RUNTIME_H
