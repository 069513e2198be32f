//===- Pipelines.cpp - From graphs to loops and to LLVM -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Pipelines.h"

#include "Conversion/GraphToNest/Passes.h"
#include "Conversion/NestToStandard/Passes.h"
#include "Conversion/TensorToGraph/Passes.h"
#include "Conversion/ToLLVM/Passes.h"
#include "Conversion/ToNVVM/Passes.h"
#include "Pipelines/Passes.h"
#include "Pipelines/Phases.h"
#include "Transforms/Arithmetic/Passes.h"
#include "Transforms/AutoSchedule/Passes.h"
#include "Transforms/Bounds/Passes.h"
#include "Transforms/Cpu/Passes.h"
#include "Transforms/Gpu/Passes.h"
#include "Transforms/Gradients/Passes.h"
#include "Transforms/Graph/Passes.h"
#include "Transforms/Instrument/Passes.h"
#include "Transforms/Kernels/Passes.h"
#include "Transforms/Loops/Passes.h"
#include "Transforms/Schedule/Passes.h"
#include "Transforms/Storage/Passes.h"
#include "Transforms/Vectorize/Passes.h"

using namespace mlir;
using namespace mlir::weft;

void weft::buildToLoopsPipeline(OpPassManager &pm,
                                const PipelineOptions &options) {
  addPhases(pm, Phase::Graph, Phase::Standard, options);
  pm.addPass(createWidenBooleansPass());
}

void weft::buildToLLVMPipeline(OpPassManager &pm,
                               const PipelineOptions &options) {
  addPhases(pm, Phase::Graph, Phase::LLVM, options);
}

void weft::buildCompileFunctionsPipeline(OpPassManager &pm,
                                         const PipelineOptions &options) {
  pm.addPass(createCompileInPlacePass(
      {options.schedule, options.cpu, options.triple, options.target,
       options.strict, options.explain, options.cores,
       options.selectInstructions, options.onFailure}));
}

namespace {
struct StageOptions : PassPipelineOptions<StageOptions> {
  Option<bool> strict{*this, "strict", llvm::cl::desc("As in weft-to-loops")};
};
} // namespace

void weft::registerPassesAndPipelines() {
  registerTensorToGraphPasses();
  registerGraphToNestPasses();
  registerNestToStandardPasses();
  registerToLLVMPasses();
  registerToNVVMPasses();
  registerArithmeticPasses();
  registerGradientsPasses();
  registerGraphPasses();
  registerSchedulePasses();
  registerAutoSchedulePasses();
  registerBoundsPasses();
  registerInstrumentPasses();
  registerStoragePasses();
  registerKernelsPasses();
  registerLoopsPasses();
  registerVectorizePasses();
  registerCpuPasses();
  registerGpuPasses();
  registerPipelinePasses();

  for (auto [position, name] : llvm::enumerate(phaseNames))
    PassPipelineRegistration<PipelineOptions>(
        ("weft-phase-" + name).str(), "Internal: one phase of weft-to-llvm",
        [phase = Phase(position)](OpPassManager &pm,
                                  const PipelineOptions &options) {
          addPhases(pm, phase, phase, options);
        });
  PassPipelineRegistration<StageOptions>(
      "weft-to-stages", "Turn functions on tensors and computes into stages",
      [](OpPassManager &pm, const StageOptions &options) {
        addImportPasses(pm, options.strict);
      });
  PassPipelineRegistration<PipelineOptions>(
      "weft-compile-functions",
      "Compile the parts of functions that Weft can take, in place",
      buildCompileFunctionsPipeline);
  PassPipelineRegistration<PipelineOptions>(
      "weft-to-loops", "Lower graphs to affine, vector and memref ops",
      buildToLoopsPipeline);
  PassPipelineRegistration<PipelineOptions>(
      "weft-to-llvm", "Lower graphs to the LLVM and OpenMP dialects",
      buildToLLVMPipeline);
  PassPipelineRegistration<PipelineOptions>(
      "weft-to-nvvm",
      "Lower graphs to the LLVM dialect, and their kernels to NVVM",
      [](OpPassManager &pm, const PipelineOptions &given) {
        PipelineOptions options;
        options.copyOptionValuesFrom(given);
        if (options.target.empty())
          options.target = "cuda";
        buildToLLVMPipeline(pm, options);
      });
}
