//===- SelectProcessor.cpp - Name the target ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Schedule/Passes.h"

#include "Support/Processor.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::weft {
#define GEN_PASS_DEF_SELECTPROCESSORPASS
#include "Transforms/Schedule/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
struct SelectProcessorPass final
    : weft::impl::SelectProcessorPassBase<SelectProcessorPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (!llvm::is_contained({"", "cpu", "cuda", "gpu-sim"},
                            StringRef(target))) {
      emitError(module.getLoc())
          << "no target named '" << StringRef(target)
          << "'; the targets are 'cpu', 'cuda' and 'gpu-sim'";
      return signalPassFailure();
    }
    bool isNamed = !triple.empty() || !cpu.empty();
    FailureOr<Processor> processor =
        isNamed ? Processor::lookup(module.getLoc(), triple, cpu)
                : Processor::of(module);
    if (failed(processor))
      return signalPassFailure();
    if (isNamed)
      processor->attachTo(module);
  }
};
} // namespace
