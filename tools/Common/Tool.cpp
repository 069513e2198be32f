//===- Tool.cpp - What weft-run and weft-compile share --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Common/Tool.h"

#include "Pipelines/Phases.h"
#include "Session/Program.h"
#include "Support/OutputFile.h"
#include "Transforms/Dialects.h"
#include "Transforms/Pipelines.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

#include <csignal>
#include <cstdlib>
#include <new>
#include <unistd.h>

using namespace mlir;
using namespace mlir::weft;
using llvm::Error;

//===----------------------------------------------------------------------===//
// Failures of the process
//===----------------------------------------------------------------------===//

/// Safe in a signal handler, and without memory.
[[noreturn]] static void exitWithError(std::initializer_list<StringRef> parts) {
  for (StringRef part : parts)
    std::ignore = write(STDERR_FILENO, part.data(), part.size());
  llvm::sys::RunInterruptHandlers();
  std::_Exit(EXIT_FAILURE);
}

static void handleProcessFailures(StringRef executable) {
  llvm::sys::PrintStackTraceOnErrorSignal(executable);
  // A sanitizer's finding must not pass for an ordinary error in a test.
  if (!LLVM_ADDRESS_SANITIZER_BUILD)
    llvm::sys::AddSignalHandler(
        [](void *) {
          exitWithError(
              {"error: internal error: Weft crashed; please report it "
               "with the trace above\n"});
        },
        nullptr);
  llvm::install_fatal_error_handler([](void *, const char *reason, bool) {
    exitWithError({"error: internal error: ", reason, "\n"});
  });
  // The write then fails, and is reported like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

//===----------------------------------------------------------------------===//
// Diagnostics
//===----------------------------------------------------------------------===//

static void printWithoutLocation(const Diagnostic &diagnostic) {
  switch (diagnostic.getSeverity()) {
  case DiagnosticSeverity::Error:
    llvm::WithColor::error();
    break;
  case DiagnosticSeverity::Warning:
    llvm::WithColor::warning();
    break;
  case DiagnosticSeverity::Remark:
    llvm::WithColor::remark();
    break;
  case DiagnosticSeverity::Note:
    llvm::WithColor::note();
    break;
  }
  llvm::errs() << diagnostic << "\n";
}

void Tool::print(Diagnostic &diagnostic) {
  // Remarks come by the dozen, and read better without the source in between.
  bool quotes = diagnostic.getSeverity() != DiagnosticSeverity::Remark;
  FileLineColLoc previous;
  auto printOne = [&](const Diagnostic &part) {
    auto loc = part.getLocation()->findInstanceOf<FileLineColLoc>();
    if (!loc)
      return printWithoutLocation(part);
    constexpr unsigned maxQuotedColumns = 1000;
    printer.emitDiagnostic(loc, part.str(), part.getSeverity(),
                           /*displaySourceLine=*/quotes && loc != previous &&
                               loc.getColumn() <= maxQuotedColumns);
    previous = loc;
  };
  printOne(diagnostic);
  llvm::for_each(diagnostic.getNotes(), printOne);
}

LogicalResult Tool::check(Error error) {
  if (!error)
    return success();
  return emitError(UnknownLoc::get(&context), toString(std::move(error)));
}

//===----------------------------------------------------------------------===//
// Running
//===----------------------------------------------------------------------===//

Tool::Tool(StringRef name, StringRef usage, bool compiles)
    : name(name), usage(usage), context(MLIRContext::Threading::DISABLED),
      printer(sources, &context) {
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler(
      [this](Diagnostic &diagnostic) { print(diagnostic); });
  progress.emplace(&context);
  options.instrument = [this](PassManager &passes) { instrument(passes); };
  options.onProgress = [this](const Twine &activity) {
    if (!printIR && !timePasses)
      progress->report(activity);
  };

  if (compiles)
    addCompilerFlags();
  flags.add("--help", "Print this text", showHelp);
  flags.add("--version", "Print the version", showVersion);
}

void Tool::addCompilerFlags() {
  flags.add("--graph", "NAME", "The graph, if the files hold several",
            options.graph);
  flags.add("--schedule", "NAME",
            "A schedule, 'none' or 'auto' (default: the first, else 'auto')",
            options.schedule);
  flags.add("--target", "NAME", "cpu, cuda or gpu-sim (default: cpu)",
            options.target);
  flags.add("--chip", "sm_NN", "The oldest GPU to run on (default: sm_75)",
            options.chip);
  flags.add("--cpu", "NAME", "LLVM's name for the processor (default: native)",
            options.cpu);
  flags.add("--triple", "TRIPLE", "The target triple (default: the host's)",
            options.triple);
  flags.add("--opt-level", "0|1|2", "How hard LLVM optimizes (default: 2)",
            [this](StringRef text) {
              unsigned level = 0;
              Error error = Flags::parseCount(text, 0, 2, level);
              options.optLevel = static_cast<OptLevel>(level);
              return error;
            });
  flags.add("--strict", "Neither regroup imported reductions nor use FMA there",
            options.strict);
  flags.add("--explain", "Describe the loop nest and missed optimizations",
            options.explain);
  flags.add("--mlir-print-ir-after-all", "Print the IR after each pass",
            printIR);
  flags.add("--canonicalize-phases",
            "Run canonicalize and cse after each phase", options.canonicalize);
  flags.add("--mlir-timing", "Print the time of each pass", timePasses);
}

namespace {
struct ReportPasses final : PassInstrumentation {
  explicit ReportPasses(const CodeGenOptions &options) : options(options) {}
  void runBeforePass(Pass *pass, Operation *) override {
    if (!pass->getArgument().empty())
      options.onProgress(pass->getArgument());
  }
  const CodeGenOptions &options;
};
} // namespace

void Tool::instrument(PassManager &passes) const {
  passes.addInstrumentation(std::make_unique<ReportPasses>(options));
  if (printIR)
    passes.enableIRPrinting(
        /*shouldPrintBeforePass=*/nullptr,
        /*shouldPrintAfterPass=*/[](Pass *, Operation *) { return true; },
        /*printModuleScope=*/false);
  if (timePasses)
    passes.enableTiming();
}

Error Tool::checkOutput(StringRef path) const {
  Error error = checkIsNoInput(path, inputs);
  return error ? std::move(error) : checkOutputFile(path);
}

void Tool::addCoresFlag(StringRef flag, StringRef help) {
  flags.add(flag, "N", help, [this](StringRef text) {
    return Flags::parseCount(text, 1, SessionOptions::maxThreads,
                             options.cores);
  });
}

LogicalResult Tool::runPasses(
    ModuleOp module,
    function_ref<void(PassManager &, PipelineOptions &)> build) const {
  PipelineOptions pipeline;
  options.configure(pipeline);
  pipeline.triple = options.triple;
  pipeline.cores = options.cores;
  PassManager passes(module.getContext());
  verifyByPhase(passes);
  instrument(passes);
  build(passes, pipeline);
  LogicalResult result = passes.run(module);
  options.onProgress("");
  return result;
}

LogicalResult Tool::run(ArrayRef<const char *> arguments, Body body) {
  if (failed(check(flags.parse(arguments, paths))))
    return failure();
  if (showHelp) {
    llvm::outs() << "usage: " << name << " " << usage << "\n\n";
    flags.printHelp(llvm::outs());
    return success();
  }
  if (showVersion) {
    llvm::outs() << name
                 << " " WEFT_VERSION " (LLVM " LLVM_VERSION_STRING ")\n";
    return success();
  }
  // Passes that the cache saves would be missing from these reports.
  options.useCache &= !printIR && !timePasses;
  if (!options.chip.empty() &&
      (options.target.empty() || options.target == "cpu"))
    return check(llvm::createStringError("--chip needs --target cuda"));
  if (paths.empty())
    return check(llvm::createStringError("no input file; see --help"));
  // Threads would print the kernels in any order.
  if (!printIR)
    context.setThreadPool(threads);
  // The user may be typing the input.
  if (!llvm::is_contained(paths, "-"))
    options.onProgress("reading the files");
  FailureOr<Program> program = loadProgram(paths, sources, context);
  options.onProgress("");
  if (failed(program))
    return failure();
  inputs = program->files;
  return body(*program);
}

int Tool::main(int argc, char **argv, Body body) {
  // Otherwise a file that we open could take a closed stream's place.
  std::ignore = llvm::sys::Process::FixupStandardFileDescriptors();
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) {
    exitWithError({"error: out of memory\n"});
  });
  llvm::install_out_of_memory_new_handler();
  bool isOk = false;
  runOnLargeStack([&] {
    handleProcessFailures(argv[0]);
    isOk = succeeded(run({argv + 1, argv + argc}, body));
  });
  isOk &= succeeded(check(flushStandardOutput()));
  // There is nowhere to report that the reports were lost.
  llvm::errs().clear_error();
  return isOk ? EXIT_SUCCESS : EXIT_FAILURE;
}
