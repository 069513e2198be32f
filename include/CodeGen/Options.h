//===- Options.h - How to generate machine code -----------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_OPTIONS_H
#define WEFT_CODEGEN_OPTIONS_H

#include "CodeGen/OptLevel.h"

#include "llvm/ADT/Twine.h"

#include <functional>

namespace mlir::weft {

struct CodeGenOptions {
  OptLevel optLevel = OptLevel::O2;
  /// Keeps machine code on disk, and uses what earlier processes have kept.
  bool useCache = true;
  /// Is told what a compilation is doing, on any thread, and an empty text when
  /// it has ended.
  std::function<void(const llvm::Twine &)> onProgress;
};

} // namespace mlir::weft

#endif // WEFT_CODEGEN_OPTIONS_H
