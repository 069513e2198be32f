//===- Program.h - Loads graphs and schedules from files ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_SESSION_PROGRAM_H
#define WEFT_SESSION_PROGRAM_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/SourceMgr.h"

#include <string>

namespace mlir::weft {

/// Parses the files, text or bytecode, into one verified module. Their text is
/// added to `sources`, for diagnostics to quote. Returns null after reporting
/// an error.
OwningOpRef<ModuleOp> loadProgram(ArrayRef<std::string> paths,
                                  llvm::SourceMgr &sources,
                                  MLIRContext &context);

/// Returns a new module with one of the program's graphs and that graph's
/// schedules. A public function on tensors counts as a graph. An empty `name`
/// stands for the only graph. Returns null after reporting an error.
OwningOpRef<ModuleOp> extractGraph(ModuleOp program, StringRef name);

} // namespace mlir::weft

#endif // WEFT_SESSION_PROGRAM_H
