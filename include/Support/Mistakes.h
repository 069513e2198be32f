//===- Mistakes.h - Common mistakes in MLIR text ----------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_SUPPORT_MISTAKES_H
#define WEFT_SUPPORT_MISTAKES_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::weft {

/// Refuses text whose brackets and operators nest deeper than MLIR's parser,
/// which recurses, can take. Bytecode passes.
LogicalResult checkNesting(const llvm::MemoryBuffer &text,
                           MLIRContext *context);

/// Returns a handler that replaces MLIR's errors for some mistakes in `sources`
/// by ones that give the cause and the remedy.
std::function<LogicalResult(Diagnostic &)>
makeExplainer(const llvm::SourceMgr &sources);

} // namespace mlir::weft

#endif // WEFT_SUPPORT_MISTAKES_H
