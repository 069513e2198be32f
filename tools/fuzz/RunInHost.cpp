//===- RunInHost.cpp - Compare with upstream's plain loops ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host.h"

#include "CodeGen/Executable.h"
#include "Transforms/Dialects.h"
#include "Transforms/Pipelines.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/ExecutionEngine/CRunnerUtils.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::weft::fuzz {

static MLIRContext &getContext() {
  static MLIRContext *context = [] {
    registerAllPasses();
    registerPassesAndPipelines();
    DialectRegistry registry;
    registerAllDialects(registry);
    registerAllExtensions(registry);
    registerDialects(registry);
    auto *own = new MLIRContext(registry, MLIRContext::Threading::DISABLED);
    for (StringRef name : {"bufferization", "linalg", "memref", "scf"})
      own->getOrLoadDialect(name);
    return own;
  }();
  return *context;
}

LogicalResult runPasses(ModuleOp module, const Twine &pipeline) {
  PassManager passes(module.getContext(), ModuleOp::getOperationName());
  return failure(failed(parsePassPipeline(pipeline.str(), passes)) ||
                 failed(passes.run(module)));
}

static void replaceCopies(ModuleOp module) {
  module.walk([](memref::CopyOp copy) {
    OpBuilder builder(copy);
    linalg::CopyOp::create(builder, copy.getLoc(), copy.getSource(),
                           copy.getTarget());
    copy.erase();
  });
}

LogicalResult bufferize(ModuleOp module, StringRef layout) {
  if (failed(runPasses(
          module,
          "func.func(tosa-to-linalg), convert-elementwise-to-linalg,"
          "one-shot-bufferize{bufferize-function-boundaries "
          "allow-return-allocs-from-loops function-boundary-type-conversion=" +
              layout + "-layout-map}")))
    return failure();
  replaceCopies(module);
  return success();
}

static std::string generatePipeline(Random &random, const HostProgram &program,
                                    const Settings &settings) {
  return llvm::formatv(
      "weft-compile-functions{{cpu={0} strict={1} select-instructions={2}}{3}",
      settings.cpu.empty() ? "native" : settings.cpu,
      program.overlaps || random.percent(30), random.percent(50),
      random.oneOf({"", ",cse,canonicalize", ",inline,sccp,cse,canonicalize",
                    ",loop-invariant-code-motion,cse"}));
}

static LogicalResult lower(ModuleOp module, StringRef layout, bool frees) {
  if (failed(bufferize(module, layout)) ||
      (frees && failed(runPasses(module, "buffer-deallocation-pipeline,"
                                         "convert-bufferization-to-memref"))))
    return failure();
  replaceCopies(module);
  return runPasses(
      module,
      "convert-linalg-to-loops, convert-vector-to-scf,"
      "expand-strided-metadata, lower-affine, arith-expand, convert-scf-to-cf,"
      "convert-vector-to-llvm, convert-to-llvm, reconcile-unrealized-casts");
}

/// Returns the arena, which starts with small integers, or nothing.
template <typename T>
static std::vector<double> execute(ModuleOp module, int64_t size,
                                   OptLevel level) {
  CodeGenOptions options;
  options.optLevel = level;
  options.useCache = false;
  auto code = Executable::compile(module, {"_mlir_ciface_main"}, options);
  if (!code)
    return {};
  Random random(0, 0);
  std::vector<T> arena(size);
  for (T &number : arena)
    number = T(random.between(-3, 3));
  StridedMemRefType<T, 1> view = {arena.data(), arena.data(), 0, {size}, {1}};
  void *arguments[] = {&view, &view};
  code->getExport(0)(arguments);
  return {arena.begin(), arena.end()};
}

std::string printHostProgram(const Graph &graph, const Settings &settings) {
  Random random(*settings.hostSeed, 0);
  HostProgram program = generateHostProgram(graph, random, getContext());
  std::string text = "// --pass-pipeline='builtin.module(" +
                     generatePipeline(random, program, settings) + ")'\n";
  llvm::raw_string_ostream stream(text);
  if (program.module)
    program.module->print(stream);
  return text;
}

Verdict judgeInHost(const Graph &graph, const Settings &settings,
                    bool sabotage) {
  std::string error;
  ScopedDiagnosticHandler handler(&getContext(), [&](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() == DiagnosticSeverity::Error && error.empty())
      error = StringRef(diagnostic.str()).split('\n').first;
  });
  Random random(*settings.hostSeed, 0);
  HostProgram program = generateHostProgram(graph, random, getContext());
  if (!program.module)
    return {Outcome::InvalidProgram, 0, error};
  std::string pipeline = generatePipeline(random, program, settings);
  StringRef layout = random.percent(70) ? "infer" : "identity";
  auto run = graph.nodes.front().types[0] == ScalarType::F32 ? execute<float>
                                                             : execute<double>;

  OwningOpRef<ModuleOp> plain = program.module->clone();
  std::vector<double> expected, actual;
  if (succeeded(lower(*plain, layout, /*frees=*/false)))
    expected = run(*plain, program.size, OptLevel::O0);
  if (expected.empty())
    return {Outcome::InvalidProgram, 0, error};
  if (sabotage)
    program.module->walk(
        [](arith::NegFOp op) { op.replaceAllUsesWith(op.getOperand()); });
  if (succeeded(runPasses(*program.module, pipeline)) &&
      succeeded(lower(*program.module, layout, random.percent(50))))
    actual = run(*program.module, program.size, settings.optLevel);
  if (actual.empty())
    return {Outcome::InternalError, 0, error};

  for (int64_t i : llvm::seq(program.firstDefined, program.size))
    if (actual[i] != expected[i] &&
        !(std::isnan(actual[i]) && std::isnan(expected[i])))
      return {Outcome::WrongResult, 0,
              llvm::formatv(
                  "element {0} of the arena is {1}, but plain loops give {2}",
                  i, actual[i], expected[i])};
  return {Outcome::Passed, 1, ""};
}

} // namespace mlir::weft::fuzz
