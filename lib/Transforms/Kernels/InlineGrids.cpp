//===- InlineGrids.cpp - Grids return to their entries --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Kernels/Passes.h"
#include "Transforms/Utils/GpuLoops.h"

namespace mlir::weft {
#define GEN_PASS_DEF_INLINEGRIDSPASS
#include "Transforms/Kernels/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
struct InlineGridsPass final
    : weft::impl::InlineGridsPassBase<InlineGridsPass> {
  void runOnOperation() override {
    DenseMap<StringRef, nest::KernelOp> kernels;
    for (auto kernel : getOperation().getOps<nest::KernelOp>())
      if (!findGrids(kernel).empty())
        kernels[kernel.getSymName()] = kernel;
    getOperation().walk([&](nest::CallOp call) {
      nest::KernelOp kernel = kernels.lookup(call.getKernel());
      if (!kernel)
        return;
      OpBuilder builder(call);
      IRMapping mapping;
      mapping.map(kernel.getArguments(), call->getOperands());
      for (Operation &op : kernel.front())
        builder.clone(op, mapping);
      call.erase();
    });
    for (nest::KernelOp kernel : kernels.values())
      kernel.erase();
  }
};
} // namespace
