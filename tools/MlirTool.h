//===- MlirTool.h - Setup of tools that have an upstream main ---*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_MLIRTOOL_H
#define WEFT_TOOLS_MLIRTOOL_H

#include "Dialect/TMTensor/TMTensorOps.h"
#include "Transforms/Dialects.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"

namespace mlir::weft {

/// Registers Weft's dialects and all of upstream's, and makes `--version` print
/// what the other tools print.
inline void setUpMlirTool(StringRef name, DialectRegistry &registry) {
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerDialects(registry);
  registry.insert<tm_tensor::TMTensorDialect>();
  llvm::cl::SetVersionPrinter([name](raw_ostream &os) {
    os << name << " " WEFT_VERSION " (LLVM " LLVM_VERSION_STRING ")\n";
  });
}

} // namespace mlir::weft

#endif // WEFT_TOOLS_MLIRTOOL_H
