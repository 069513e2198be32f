//===- Phases.cpp - The order of the passes -------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Pipelines/Phases.h"

#include "Conversion/GraphToNest/Passes.h"
#include "Conversion/NestToStandard/Passes.h"
#include "Conversion/TensorToGraph/Passes.h"
#include "Conversion/ToLLVM/Passes.h"
#include "Conversion/ToNVVM/Passes.h"
#include "Pipelines/Passes.h"
#include "Transforms/Arithmetic/Passes.h"
#include "Transforms/AutoSchedule/Passes.h"
#include "Transforms/Bounds/Passes.h"
#include "Transforms/Cpu/Passes.h"
#include "Transforms/Gpu/Passes.h"
#include "Transforms/Gradients/Passes.h"
#include "Transforms/Graph/Passes.h"
#include "Transforms/Instrument/Passes.h"
#include "Transforms/JudgingPasses.h"
#include "Transforms/Kernels/Passes.h"
#include "Transforms/Loops/Passes.h"
#include "Transforms/Schedule/Passes.h"
#include "Transforms/Storage/Passes.h"
#include "Transforms/Vectorize/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::weft;

/// Adds passes for entries and kernels, which leave the user's functions alone.
static void addToFunctions(OpPassManager &pm,
                           function_ref<void(OpPassManager &)> add) {
  add(pm.nest<nest::EntryOp>());
  add(pm.nest<nest::KernelOp>());
}

void weft::addImportPasses(OpPassManager &pm, bool strict) {
  pm.addPass(createImportFunctionsPass());
  pm.addPass(createInlineCallsPass());
  pm.addPass(createExpandTensorOpsPass());
  pm.addPass(createDecomposeComputesPass({strict}));
  pm.addPass(createExpandRandomPass());
  pm.addPass(createExpandGradientsPass());
}

void weft::addRewritePasses(OpPassManager &pm) {
  pm.addPass(createFoldNormsPass());
  pm.addPass(createApplyWinogradPass());
  pm.addPass(createPackDotProductsPass());
  pm.addPass(createCascadeWindowsPass());
  pm.addPass(createExpandReductionsPass());
  pm.addPass(createSkewRecurrencesPass());
}

void weft::addPassesBeforeScheduling(OpPassManager &pm,
                                     const PipelineOptions &options) {
  pm.addPass(
      createSelectProcessorPass({options.cpu, options.triple, options.target}));
  addImportPasses(pm, options.strict);
  pm.addPass(createExpandVariablesPass());
  pm.addPass(createSelectSchedulePass({options.schedule}));
  pm.addPass(createExpandForLoopsPass());
  pm.addPass(createExpandPadsPass());
  pm.addPass(createNarrowSubscriptsPass());
  pm.addPass(createNormalizeArithmeticPass());
  if (options.preparesConstants() && !options.usesGpu())
    pm.addPass(createChooseRewritesPass());
  addRewritePasses(pm);
  if (!options.usesGpu())
    pm.addPass(createChooseStepTilesPass({options.cores}));
  pm.addPass(createTileStepsPass());
  // A stage that has lost its update may now be computed in several copies.
  pm.addPass(createPinDecisionsPass());
  pm.addPass(createResolveNativePass());
}

void weft::addJudgingPasses(OpPassManager &pm, const PipelineOptions &options) {
  addPassesBeforeScheduling(pm, options);
  pm.addPass(
      createAutoSchedulePass({options.cores, options.usesGpu(), options.chip,
                              options.preparesConstants()}));
  pm.addPass(createChooseTailsPass());
  pm.addPass(createCheckSchedulePass({options.usesGpu()}));
}

static void addGraphPasses(OpPassManager &pm, const PipelineOptions &options) {
  // Before pruning, so that legality does not depend on what is fetched.
  addJudgingPasses(pm, options);
  pm.addPass(createKeepCombinersPass());
  pm.addPass(createPruneToEntriesPass());
  pm.addPass(createOrderStatePass({options.usesGpu()}));
}

static void addEntryPasses(OpPassManager &pm, const PipelineOptions &options) {
  pm.addPass(createEmitEntriesPass({options.usesGpu()}));
  pm.addPass(createSplitPhasesPass());
  // Before the schedule touches the graph, so that it has no say in the
  // verdict.
  pm.addPass(createCheckBoundsPass());
  pm.addPass(createDeriveStagesPass());
  pm.addPass(createRelaxSchedulePass());
  if (options.usesGpu())
    pm.addPass(createKeepFactorsPass());
  pm.addPass(createLimitRegionsPass());
  pm.addPass(createInlineStagesPass());
  pm.addPass(createOrderRealizationsPass());
}

static void addLoopPasses(OpPassManager &pm, const PipelineOptions &options) {
  if (options.profile)
    pm.addPass(createCountFlopsPass());
  pm.addPass(createMaterializeLoopsPass());
  OpPassManager &entries = pm.nest<nest::EntryOp>();
  entries.addPass(createInferBoundsPass());
  entries.addPass(createRewindLoopsPass());
  entries.addPass(createSlideWindowsPass({options.explain}));
  if (options.explain)
    entries.addPass(createExplainLoopsPass());
  if (options.countWork)
    entries.addPass(createCountWorkPass());
  if (options.profile)
    pm.addPass(createMarkStagesPass());
  if (options.trace)
    pm.addPass(createTraceStoresPass());
}

static void addStoragePasses(OpPassManager &pm,
                             const PipelineOptions &options) {
  OpPassManager &entries = pm.nest<nest::EntryOp>();
  entries.addPass(createFlattenStoragePass());
  entries.addPass(createSimplifyIndicesPass());
  if (options.usesGpu()) {
    // Before loops are copied, while their bounds are still those of the
    // schedule.
    entries.addPass(createMapThreadsPass());
    entries.addPass(createUseTensorCoresPass({options.chip}));
    entries.addPass(createDivideRegistersPass());
    entries.addPass(createPlaceKernelStoragePass());
  } else {
    // A launch can fail, and so must not write a variable.
    entries.addPass(createReadInPlacePass());
    entries.addPass(createPatchInPlacePass());
    entries.addPass(createUpdateInPlacePass());
  }
  entries.addPass(createHoistAllocationsPass());
  if (options.countWork)
    entries.addPass(createCountStoragePass());
  SpecializeStridesPassOptions strides;
  strides.assumeDense = options.assumeDense;
  entries.addPass(createSpecializeStridesPass(strides));
}

static void addKernelPasses(OpPassManager &pm, const PipelineOptions &options) {
  pm.addPass(createOutlineKernelsPass());
  // Each stage gets its own remarks.
  if (!options.explain)
    pm.addPass(createMergeKernelsPass());
  pm.addPass(createHoistCallsPass());
  if (options.preparesConstants())
    pm.addPass(createPrepareConstantsPass({options.usesGpu()}));
  // Checks are about each stage's own storage, and a copy to or from the GPU
  // needs the same shape on both sides.
  if (!options.checkStorage && !options.usesGpu()) {
    OpPassManager &entries = pm.nest<nest::EntryOp>();
    entries.addPass(createPlanMemoryPass());
    entries.addPass(createReuseAllocationsPass());
  }
}

static void addVectorPasses(OpPassManager &pm, const PipelineOptions &options) {
  OpPassManager &kernels = pm.nest<nest::KernelOp>();
  if (!options.usesGpu()) {
    kernels.addPass(createPromoteAccumulatorsPass());
    kernels.addPass(createPrefetchPanelsPass());
  }
  kernels.addPass(createTrimLoopsPass());
  kernels.addPass(createPartitionLoopsPass());
  kernels.addPass(createUnrollLoopsPass());
  kernels.addPass(createSimplifyIndicesPass());
  if (!options.usesGpu())
    kernels.addPass(createUnswitchTilesPass());
  kernels.addPass(createScalarizeTailsPass());
  if (options.usesGpu()) {
    kernels.addPass(createUnrollLoopsPass());
    kernels.addPass(createSimplifyIndicesPass());
  }
  addToFunctions(pm, [&](OpPassManager &functions) {
    if (options.checkStorage)
      functions.addPass(createCheckStoragePass());
    // While the arithmetic is still scalar.
    functions.addPass(createLegalizeArithmeticPass());
  });
  OpPassManager &legal = pm.nest<nest::KernelOp>();
  legal.addPass(createNarrowSaturationPass());
  legal.addPass(createVectorizeLoopsPass({options.explain}));
  legal.addPass(createCSEPass());
  legal.addPass(createMergeLoadsPass());
  legal.addPass(createFactorStencilsPass());
  legal.addPass(createCSEPass());
  legal.addPass(createReuseVectorsPass());
  legal.addPass(createStreamStoresPass());
  if (options.explain && !options.usesGpu())
    legal.addPass(createExplainLossesPass());
}

static void addLaunchPasses(OpPassManager &pm, const PipelineOptions &options) {
  if (!options.usesGpu())
    return;
  OpPassManager &kernels = pm.nest<nest::KernelOp>();
  kernels.addPass(createScalarizeRegistersPass());
  kernels.addPass(createShareRowsPass());
  kernels.addPass(createReduceInWarpsPass());
  kernels.addPass(createPlaceBarriersPass());
  pm.addPass(createInlineGridsPass());
  OpPassManager &entries = pm.nest<nest::EntryOp>();
  entries.addPass(createReportKernelChecksPass());
  entries.addPass(createLaunchKernelsPass());
  entries.addPass(createPlaceBuffersPass());
  entries.addPass(createAlignVectorsPass());
}

static void addStandardPasses(OpPassManager &pm,
                              const PipelineOptions &options) {
  addToFunctions(pm, [](OpPassManager &functions) {
    functions.addPass(createLowerAllocationsPass());
    functions.addPass(createLowerAccumulatesPass());
  });
  if (options.usesGpu())
    pm.addNestedPass<nest::EntryOp>(createUseNativeAtomicsPass());
  pm.addPass(createLowerExternsPass());
  pm.addPass(createLowerPrintsPass());
  pm.addPass(createLowerChecksPass({options.reportFailures}));
  addToFunctions(pm, [](OpPassManager &functions) {
    functions.addPass(createConvertToAffinePass());
    functions.addPass(createCSEPass());
  });
  pm.addPass(createConvertToFuncPass());
}

static void addVectorAndControlLowering(OpPassManager &pm) {
  // A mask's bound may be any 64-bit index.
  ConvertVectorToLLVMPassOptions vectorOptions;
  vectorOptions.force32BitVectorIndices = false;
  pm.addPass(createConvertVectorToLLVMPass(vectorOptions));
  // A `memref.generic_atomic_rmw` becomes several blocks, which no `scf` op
  // can hold.
  pm.addPass(createSCFToControlFlowPass({/*allowPatternRollback=*/false}));
}

/// Leaves one module of the GPU's functions, in the NVVM dialect.
static void addNVVMPasses(OpPassManager &pm, const PipelineOptions &options) {
  pm.addPass(createOutlineLaunchesPass({options.chip}));
  OpPassManager &device = pm.nest<gpu::GPUModuleOp>();
  device.addPass(createInlineMathPass({/*gpu=*/true}));
  OpPassManager &kernels = device.nestAny();
  kernels.addPass(createLowerAffinePass());
  kernels.addPass(createShiftDivisionsPass());
  addVectorAndControlLowering(kernels);
  device.addPass(createConvertToNVVMPass());
  pm.addPass(createCallRuntimePass());
}

void weft::addSelectionPasses(OpPassManager &pm) {
  OpPassManager &selection = pm.nest<func::FuncOp>();
  selection.addPass(createSelectDotProductsPass());
  selection.addPass(createPermuteWindowsPass());
  selection.addPass(createZipTransposesPass());
  selection.addPass(createSplitOddVectorsPass());
  selection.addPass(createMaskOddVectorsPass());
  selection.addPass(createBypassFullMasksPass());
  selection.addPass(createNarrowMasksPass());
  selection.addPass(createLowerAffinePass());
  selection.addPass(createShiftDivisionsPass());
}

static void addLLVMPasses(OpPassManager &pm, const PipelineOptions &options) {
  if (options.usesGpu())
    addNVVMPasses(pm, options);
  // First, since the passes below fold what they can.
  pm.addPass(createInlineMathPass());
  addSelectionPasses(pm);
  pm.addPass(createOutlineTasksPass({options.useRuntime, /*keepLoops=*/false}));
  if (options.useRuntime)
    pm.addPass(createUseRuntimePass());
  pm.addPass(createPassPointersPass());
  addVectorAndControlLowering(pm.nest<func::FuncOp>());
  pm.addPass(weft::createConvertToLLVMPass());

  OpPassManager &workarounds = pm.nestAny();
  workarounds.addPass(createAdjustAccessesPass());
  workarounds.addPass(createMoveBfloatsAsBitsPass());
  workarounds.addPass(createPinMaskedLoadsPass());
}

static void addPhase(OpPassManager &pm, Phase phase,
                     const PipelineOptions &options) {
  constexpr std::array builders = {
      addGraphPasses,   addEntryPasses,    addLoopPasses,
      addStoragePasses, addKernelPasses,   addVectorPasses,
      addLaunchPasses,  addStandardPasses, addLLVMPasses};
  static_assert(builders.size() == std::size(phaseNames));
  builders[size_t(phase)](pm, options);
  pm.addPass(createVerifyPhasePass({phaseNames[size_t(phase)].str()}));
  if (options.canonicalize) {
    pm.addPass(createCanonicalizerPass());
    pm.addPass(createCSEPass());
  }
}

void weft::addPhases(OpPassManager &pm, Phase first, Phase last,
                     const PipelineOptions &options) {
  for (size_t phase : llvm::seq_inclusive(size_t(first), size_t(last)))
    addPhase(pm, Phase(phase), options);
}
