//===- Pipelines.cpp - From graphs to loops and to LLVM -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Pipelines.h"

#include "Transforms/Arithmetic/Passes.h"
#include "Transforms/Graph/Passes.h"
#include "Transforms/Loops/Passes.h"
#include "Transforms/Optimize/Passes.h"
#include "Transforms/Schedule/Passes.h"
#include "Transforms/Target/Passes.h"

using namespace mlir;

void weft::buildToLoopsPipeline(OpPassManager &pm,
                                const PipelineOptions &options) {}

void weft::buildToLLVMPipeline(OpPassManager &pm,
                               const PipelineOptions &options) {
  buildToLoopsPipeline(pm, options);
  buildTargetPipeline(pm);
}

void weft::registerPassesAndPipelines() {
  registerArithmeticPasses();
  registerGraphPasses();
  registerSchedulePasses();
  registerLoopsPasses();
  registerOptimizePasses();
  registerTargetPasses();
  PassPipelineRegistration<PipelineOptions>(
      "weft-to-loops", "Lower graphs to affine, vector and memref ops",
      buildToLoopsPipeline);
  PassPipelineRegistration<PipelineOptions>(
      "weft-to-llvm", "Lower graphs to the LLVM and OpenMP dialects",
      buildToLLVMPipeline);
}
