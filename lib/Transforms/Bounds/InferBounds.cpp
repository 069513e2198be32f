//===- InferBounds.cpp - Narrowing regions to what is read ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Bounds/Passes.h"

#include "RegionInference.h"

namespace mlir::weft {
#define GEN_PASS_DEF_INFERBOUNDSPASS
#include "Transforms/Bounds/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
struct InferBoundsPass final
    : weft::impl::InferBoundsPassBase<InferBoundsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(RegionInference().run(getOperation())))
      signalPassFailure();
  }
};
} // namespace
