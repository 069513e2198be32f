//===- tiny-compiler.cpp - A compiler with Weft in its pipeline -----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Lowers a program to the LLVM dialect. Weft schedules what it can, and
// upstream's passes do the rest:
//
//   tiny-compiler program.mlir | mlir-runner --entry-point-result=i32
//
// Parallel loops use OpenMP, and so need `--shared-libs` with LLVM's libomp.so.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Dialects.h"
#include "Transforms/Pipelines.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"

#include <cstdlib>

using namespace mlir;
namespace cl = llvm::cl;

static cl::opt<std::string> input(cl::Positional, cl::Required,
                                  cl::desc("FILE"));
static cl::opt<std::string> schedule("schedule",
                                     cl::desc("The schedule for Weft"));
static cl::opt<bool> explain("explain", cl::desc("Describe Weft's loops"));

/// Weft leaves only upstream dialects, so nothing here knows about it.
constexpr llvm::StringLiteral toBuffers = R"(
  convert-elementwise-to-linalg,
  one-shot-bufferize{bufferize-function-boundaries
                     function-boundary-type-conversion=identity-layout-map},
  drop-equivalent-buffer-results,
  canonicalize)";
constexpr llvm::StringLiteral backEnd = R"(
  convert-bufferization-to-memref,
  convert-linalg-to-loops,
  scf-forall-to-parallel,
  convert-vector-to-scf,
  expand-strided-metadata,
  lower-affine,
  convert-scf-to-openmp,
  finalize-memref-to-llvm,
  convert-scf-to-cf,
  convert-vector-to-llvm,
  convert-to-llvm,
  reconcile-unrealized-casts)";

static LogicalResult lower(ModuleOp module) {
  // Upstream's deallocation takes only programs that free nothing themselves.
  bool frees =
      module.walk([](memref::DeallocOp) { return WalkResult::interrupt(); })
          .wasInterrupted();
  PassManager passes(module.getContext());
  weft::PipelineOptions options;
  options.schedule = schedule.getValue();
  options.explain = explain.getValue();
  options.selectInstructions = true;
  weft::buildCompileFunctionsPipeline(passes, options);
  if (failed(parsePassPipeline(toBuffers, passes)) ||
      (!frees &&
       failed(parsePassPipeline("buffer-deallocation-pipeline", passes))) ||
      failed(parsePassPipeline(backEnd, passes)))
    return failure();
  return passes.run(module);
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  cl::ParseCommandLineOptions(argc, argv, "A tiny compiler\n");

  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllPasses();
  weft::registerDialects(registry);

  MLIRContext context(registry);
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler diagnostics(sources, &context);
  auto module = parseSourceFile<ModuleOp>(input, sources, &context);
  if (!module || failed(lower(*module)))
    return EXIT_FAILURE;
  module->print(llvm::outs());
  return EXIT_SUCCESS;
}
