//===- ListStages.cpp - A plugin that uses Weft's ops ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Graph/GraphOps.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;

namespace {
struct ListStagesPass final
    : PassWrapper<ListStagesPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ListStagesPass)

  StringRef getArgument() const override { return "list-stages"; }
  void runOnOperation() override {
    getOperation().walk([](weft::graph::StageOp stage) {
      emitRemark(stage.getLoc(), "found ") << stage.getSymName();
    });
  }
};
} // namespace

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "ListStages", "1",
          [] { PassRegistration<ListStagesPass>(); }};
}
