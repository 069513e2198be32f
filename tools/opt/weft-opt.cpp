//===- weft-opt.cpp - Runs passes on .mlir files --------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../MlirTool.h"
#include "Support/LargeStack.h"
#include "Support/Mistakes.h"
#include "Support/OutputFile.h"
#include "Support/SourceFile.h"
#include "Transforms/Pipelines.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;

static LogicalResult fail(StringRef message) {
  llvm::WithColor::error() << message << "\n";
  return failure();
}

namespace {
/// Installs the explainer once parsing is under way. It then sees each error
/// before the handler that prints it.
struct Explain final : DialectExtension<Explain, arith::ArithDialect> {
  explicit Explain(const llvm::SourceMgr &sources) : sources(sources) {}
  void apply(MLIRContext *context, arith::ArithDialect *) const override {
    context->getDiagEngine().registerHandler(weft::makeExplainer(sources));
  }

  const llvm::SourceMgr &sources;
};
} // namespace

static LogicalResult checkNesting(const llvm::MemoryBuffer &text) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  ScopedDiagnosticHandler print(&context, [](Diagnostic &error) {
    auto loc = cast<FileLineColLoc>(error.getLocation());
    llvm::errs() << loc.getFilename().getValue() << ":" << loc.getLine() << ":"
                 << loc.getColumn() << ": error: " << error << "\n";
  });
  return weft::checkNesting(text, &context);
}

/// `MlirOptMain` could open the files, but would not skip a byte order mark.
static LogicalResult optimize(StringRef inputPath, StringRef outputPath,
                              DialectRegistry &registry) {
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  auto input = config.shouldShowDialects() || config.shouldListPasses()
                   ? llvm::MemoryBuffer::getMemBuffer("")
                   : weft::readSourceFile(inputPath);
  if (!input)
    return fail(toString(input.takeError()));
  if (llvm::Error error = weft::checkIsNoInput(outputPath, inputPath.str()))
    return fail(toString(std::move(error)));
  if (failed(checkNesting(**input)))
    return failure();
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(**input),
                             SMLoc());
  registry.addExtension(TypeID::get<llvm::SourceMgr>(),
                        std::make_unique<Explain>(sources));

  // The standard output gets each part of a split input as it is ready.
  if (outputPath == "-")
    return MlirOptMain(llvm::outs(), std::move(*input), registry, config);

  SmallString<0> result;
  llvm::raw_svector_ostream stream(result);
  if (failed(MlirOptMain(stream, std::move(*input), registry, config)))
    return failure();
  llvm::Error error = weft::writeOutputFile(outputPath, [&](raw_ostream &os) {
    os << result;
    return llvm::Error::success();
  });
  return error ? fail(toString(std::move(error))) : success();
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  DialectRegistry registry;
  weft::setUpMlirTool("weft-opt", registry);
  registerAllPasses();
  weft::registerPassesAndPipelines();
  std::pair<std::string, std::string> paths = registerAndParseCLIOptions(
      argc, argv, "Weft's optimizer driver\n", registry);
  LogicalResult result = failure();
  weft::runOnLargeStack(
      [&] { result = optimize(paths.first, paths.second, registry); });
  return asMainReturnCode(result);
}
