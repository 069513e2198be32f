//===- weft-lsp-server.cpp - A language server for Weft's dialects --------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../MlirTool.h"
#include "Support/LargeStack.h"

#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"
#include "llvm/Support/InitLLVM.h"

#include <cstdlib>

using namespace mlir;

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  DialectRegistry registry;
  weft::setUpMlirTool("weft-lsp-server", registry);
  LogicalResult result = failure();
  weft::runOnLargeStack(
      [&] { result = MlirLspServerMain(argc, argv, registry); });
  return succeeded(result) ? EXIT_SUCCESS : EXIT_FAILURE;
}
