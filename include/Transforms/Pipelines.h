//===- Pipelines.h - From graphs to loops and to LLVM ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_PIPELINES_H
#define WEFT_TRANSFORMS_PIPELINES_H

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"

namespace mlir::weft {

struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  Option<std::string> schedule{
      *this, "schedule",
      llvm::cl::desc("A schedule's name, `none` or `auto`; by default the "
                     "graph's first schedule, else `auto`")};
  Option<std::string> cpu{
      *this, "cpu",
      llvm::cl::desc("LLVM's name for the processor; by default the host")};
  Option<std::string> triple{
      *this, "triple",
      llvm::cl::desc("The target triple; by default the host's")};
  Option<std::string> target{
      *this, "target",
      llvm::cl::desc("`cpu`, `cuda` or `gpu-sim`; by default `cpu`")};
  Option<std::string> chip{
      *this, "chip",
      llvm::cl::desc("The oldest GPU to run on; by default sm_75")};
  Option<unsigned> cores{
      *this, "cores",
      llvm::cl::desc("The number of threads that `auto` plans for")};
  Option<bool> strict{
      *this, "strict",
      llvm::cl::desc("Keep the order and the roundings of imported "
                     "reductions")};
  Option<bool> explain{
      *this, "explain",
      llvm::cl::desc("Describe the loop nest and missed optimizations in "
                     "remarks")};
  Option<bool> selectInstructions{
      *this, "select-instructions",
      llvm::cl::desc("For weft-compile-functions: use the processor's own "
                     "instructions, and mark the functions for it")};
  Option<std::string> onFailure{
      *this, "on-failure",
      llvm::cl::desc("For weft-compile-functions: the function to call when a "
                     "check fails, in place of an abort")};
  Option<bool> reportFailures{
      *this, "report-failures",
      llvm::cl::desc("Internal: entries also take a failure record")};
  Option<bool> countWork{
      *this, "count-work",
      llvm::cl::desc("Internal: entries also take work counters")};
  Option<bool> profile{
      *this, "profile",
      llvm::cl::desc("Internal: entries tell a profiler what they compute")};
  Option<bool> trace{
      *this, "trace",
      llvm::cl::desc("Internal: entries report the boxes that they compute")};
  Option<bool> assumeDense{
      *this, "assume-dense",
      llvm::cl::desc("Internal: callers pass only dense tensors")};
  Option<bool> checkStorage{
      *this, "check-storage",
      llvm::cl::desc("Internal: keep all intermediate storage on the heap, "
                     "and check each access to it")};
  Option<bool> useRuntime{
      *this, "use-runtime",
      llvm::cl::desc("Internal: take threads and memory from Weft's runtime, "
                     "rather than from OpenMP and malloc")};
  Option<bool> keepInGlobals{
      *this, "keep-in-globals",
      llvm::cl::desc(
          "Internal: a later pass gives prepared constants globals")};
  Option<bool> canonicalize{
      *this, "canonicalize",
      llvm::cl::desc("Internal: run upstream's canonicalize and cse after each "
                     "phase")};

  bool usesGpu() const { return !target.empty() && target != "cpu"; }
  /// Whether any memory lasts from one run to the next.
  bool preparesConstants() const {
    return useRuntime || (keepInGlobals && !usesGpu());
  }
};

/// Lowers every `graph.def` to functions in upstream dialects.
void buildToLoopsPipeline(OpPassManager &pm, const PipelineOptions &options);

/// Lowers every `graph.def` to functions in the LLVM and OpenMP dialects, and
/// for a GPU target, to kernels in the NVVM dialect.
void buildToLLVMPipeline(OpPassManager &pm, const PipelineOptions &options);

/// Replaces the largest parts of each `func.func` that Weft can take by calls
/// of its loops. Upstream's bufferization and lowering do the rest.
void buildCompileFunctionsPipeline(OpPassManager &pm,
                                   const PipelineOptions &options);

/// Registers each of Weft's passes and pipelines under its flag.
void registerPassesAndPipelines();

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_PIPELINES_H
