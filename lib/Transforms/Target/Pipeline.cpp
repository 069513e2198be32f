//===- Pipeline.cpp - From loops to the LLVM dialect ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Target/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

void weft::buildTargetPipeline(OpPassManager &pm) {
  // First, since the passes below fold what they can.
  pm.addPass(createCallLibmPass());
  pm.addPass(createPermuteWindowsPass());
  pm.addPass(createZipTransposesPass());
  pm.addPass(createMaskOddVectorsPass());
  pm.addPass(createNarrowMasksPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createShiftDivisionsPass());
  pm.addPass(createSpillDistantValuesPass());
  pm.addPass(createSplitFunctionsPass());
  pm.addPass(createShareLoopsPass());

  // A mask's bound may be any 64-bit index.
  ConvertVectorToLLVMPassOptions vectorOptions;
  vectorOptions.force32BitVectorIndices = false;
  pm.addPass(createConvertVectorToLLVMPass(vectorOptions));

  // A `memref.generic_atomic_rmw` becomes several blocks, which no `scf` op
  // can hold.
  pm.addPass(createSCFToControlFlowPass({/*allowPatternRollback=*/false}));
  pm.addPass(weft::createConvertToLLVMPass());

  pm.addPass(createAdjustAccessesPass());
  pm.addPass(createMoveBfloatsAsBitsPass());
  pm.addPass(createPinMaskedLoadsPass());
  pm.addPass(createSeparateBuffersPass());
}
