//===- Pipelines.cpp - From graphs to loops and to LLVM -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Pipelines.h"

#include "Transforms/Arithmetic/Passes.h"
#include "Transforms/AutoSchedule/Passes.h"
#include "Transforms/Gpu/Passes.h"
#include "Transforms/Graph/Passes.h"
#include "Transforms/Import/Passes.h"
#include "Transforms/JudgingPasses.h"
#include "Transforms/Loops/Passes.h"
#include "Transforms/Offload/Passes.h"
#include "Transforms/Optimize/Passes.h"
#include "Transforms/Schedule/Passes.h"
#include "Transforms/Target/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::weft;

/// Leaves graphs without computes.
static void addImportPhase(OpPassManager &pm, bool strict) {
  pm.addPass(createImportFunctionsPass());
  pm.addPass(createExpandTensorOpsPass());
  pm.addPass(createDecomposeComputesPass({strict}));
}

void weft::addPassesBeforeScheduling(OpPassManager &pm,
                                     const PipelineOptions &options) {
  pm.addPass(
      createSelectProcessorPass({options.cpu, options.triple, options.target}));
  addImportPhase(pm, options.strict);
  pm.addPass(createExpandVariablesPass());
  pm.addPass(createSelectSchedulePass({options.schedule}));
  pm.addPass(createExpandPadsPass());
  pm.addPass(createPropagateFastMathPass());
  pm.addPass(createResolveNativePass());
}

void weft::addJudgingPasses(OpPassManager &pm, const PipelineOptions &options) {
  addPassesBeforeScheduling(pm, options);
  pm.addPass(createAutoSchedulePass({options.cores, options.usesGpu()}));
  pm.addPass(createChooseTailsPass());
  pm.addPass(createCheckSchedulePass({options.usesGpu()}));
}

/// Leaves one graph of pure dataflow for each entry, with a legal schedule.
static void addGraphPhase(OpPassManager &pm, const PipelineOptions &options) {
  // Before pruning, so that legality does not depend on what is fetched.
  addJudgingPasses(pm, options);
  pm.addPass(createPruneToEntriesPass());
  pm.addPass(createOrderStatePass());
}

/// Leaves functions whose loops and storage follow the schedule.
static void addLoopsPhase(OpPassManager &pm, const PipelineOptions &options) {
  pm.addPass(createEmitEntriesPass({options.usesGpu()}));
  pm.addPass(createSplitPhasesPass());
  // Before the schedule touches the graph, so that it has no say in the
  // verdict.
  pm.addPass(createCheckBoundsPass());
  pm.addPass(createDeriveStagesPass());
  pm.addPass(createRelaxSchedulePass());
  pm.addPass(createLimitRegionsPass());
  pm.addPass(createInlineStagesPass());
  pm.addPass(createOrderRealizationsPass());
  pm.addPass(createMaterializeLoopsPass());

  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(createInferBoundsPass());
  functions.addPass(createRewindLoopsPass());
  functions.addPass(createSlideWindowsPass({options.explain}));
  if (options.explain)
    functions.addPass(createExplainLoopsPass());
  if (options.countWork)
    functions.addPass(createCountWorkPass());
  if (options.profile)
    pm.addPass(createMarkStagesPass());
}

/// Leaves launches in place of block loops.
static void addLaunchPasses(OpPassManager &functions) {
  functions.addPass(createScalarizeRegistersPass());
  functions.addPass(createReduceInWarpsPass());
  functions.addPass(createPlaceBarriersPass());
  functions.addPass(createReportKernelChecksPass());
  functions.addPass(createLaunchKernelsPass());
  functions.addPass(createPlaceBuffersPass());
  functions.addPass(createAlignVectorsPass());
}

/// Leaves one module of kernels, in the NVVM dialect.
static void addKernelPhase(OpPassManager &pm, const PipelineOptions &options) {
  pm.addPass(createOutlineKernelsPass({options.chip}));
  OpPassManager &kernels = pm.nest<gpu::GPUModuleOp>();
  kernels.addPass(createInlineMathPass());
  kernels.addPass(createLowerAffinePass());
  kernels.addPass(createShiftDivisionsPass());
  ConvertVectorToLLVMPassOptions vectorOptions;
  vectorOptions.force32BitVectorIndices = false;
  kernels.addPass(createConvertVectorToLLVMPass(vectorOptions));
  kernels.addPass(createSCFToControlFlowPass({/*allowPatternRollback=*/false}));
  kernels.addPass(createConvertToNVVMPass());
  pm.addPass(createCallRuntimePass());
}

/// Leaves upstream dialects only.
static void addOptimizePhase(OpPassManager &pm,
                             const PipelineOptions &options) {
  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(createFlattenStoragePass());
  functions.addPass(createSimplifyIndicesPass());
  // It would move loops away from the profiler's marks. A kernel can fail, and
  // so must not write a variable.
  if (!options.profile && !options.usesGpu())
    functions.addPass(createUpdateInPlacePass());
  // Before loops are copied, while their bounds are still those of the
  // schedule.
  if (options.usesGpu()) {
    functions.addPass(createMapThreadsPass());
    functions.addPass(createDivideRegistersPass());
    functions.addPass(createPlaceKernelStoragePass());
  }
  functions.addPass(createHoistAllocationsPass());
  SpecializeStridesPassOptions strides;
  strides.assumeDense = options.assumeDense;
  functions.addPass(createSpecializeStridesPass(strides));
  functions.addPass(createPartitionLoopsPass());
  functions.addPass(createUnrollLoopsPass());
  functions.addPass(createSimplifyIndicesPass());
  functions.addPass(createScalarizeTailsPass());
  if (options.usesGpu()) {
    functions.addPass(createUnrollLoopsPass());
    functions.addPass(createSimplifyIndicesPass());
  }
  if (options.checkStorage)
    functions.addPass(createCheckStoragePass());
  // While the arithmetic is still scalar, and before anything folds it.
  functions.addPass(createLegalizeArithmeticPass({/*onlyLoopNests=*/true}));
  functions.addPass(createNarrowSaturationPass());
  functions.addPass(createVectorizeLoopsPass({options.explain}));
  functions.addPass(createCSEPass());
  functions.addPass(createMergeLoadsPass());
  functions.addPass(createFactorStencilsPass());
  functions.addPass(createCSEPass());
  functions.addPass(createReuseVectorsPass());
  functions.addPass(createStreamStoresPass());

  if (options.usesGpu())
    addLaunchPasses(functions);
  // Counts and checks are about each stage's own storage, and a copy to or from
  // the GPU needs the same shape on both sides.
  if (!options.countWork && !options.checkStorage && !options.usesGpu())
    functions.addPass(createReuseAllocationsPass());
  // Checked storage ends right at a guard page, with no room for alignment.
  LowerAllocationsPassOptions allocations;
  if (options.checkStorage)
    allocations.alignment = 0;
  functions.addPass(createLowerAllocationsPass(allocations));
  functions.addPass(createLowerAccumulatesPass());
  if (options.usesGpu())
    functions.addPass(createUseNativeAtomicsPass());
  pm.addPass(createLowerChecksPass({options.reportFailures}));
  pm.addNestedPass<func::FuncOp>(createConvertToAffinePass());
  pm.addNestedPass<func::FuncOp>(createCSEPass());
}

void weft::buildToLoopsPipeline(OpPassManager &pm,
                                const PipelineOptions &options) {
  addGraphPhase(pm, options);
  addLoopsPhase(pm, options);
  addOptimizePhase(pm, options);
}

void weft::buildToLLVMPipeline(OpPassManager &pm,
                               const PipelineOptions &options) {
  buildToLoopsPipeline(pm, options);
  if (options.usesGpu())
    addKernelPhase(pm, options);
  buildTargetPipeline(pm);
  // Checked storage has pages of its own, from a replaced `malloc`.
  if (!options.checkStorage)
    pm.addPass(createUseHugePagesPass());
}

void weft::buildCompileFunctionsPipeline(OpPassManager &pm,
                                         const PipelineOptions &options) {
  pm.addPass(createCompileInPlacePass({options.schedule, options.cpu,
                                       options.triple, options.strict,
                                       options.explain, options.cores}));
}

namespace {
struct StageOptions : PassPipelineOptions<StageOptions> {
  Option<bool> strict{*this, "strict", llvm::cl::desc("As in weft-to-loops")};
};
} // namespace

void weft::registerPassesAndPipelines() {
  registerImportPasses();
  registerArithmeticPasses();
  registerGraphPasses();
  registerSchedulePasses();
  registerAutoSchedulePasses();
  registerLoopsPasses();
  registerOptimizePasses();
  registerGpuPasses();
  registerOffloadPasses();
  registerTargetPasses();
  PassPipelineRegistration<StageOptions>(
      "weft-to-stages", "Turn functions on tensors and computes into stages",
      [](OpPassManager &pm, const StageOptions &options) {
        addImportPhase(pm, options.strict);
      });
  PassPipelineRegistration<PipelineOptions>(
      "weft-compile-functions",
      "Compile functions on tensors, and keep their signatures",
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
