//===- Tool.h - What weft-run and weft-compile share ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_COMMON_TOOL_H
#define WEFT_TOOLS_COMMON_TOOL_H

#include "Common/CompileProgress.h"
#include "Common/Flags.h"
#include "Session/SessionOptions.h"
#include "Support/LargeStack.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::weft {

struct Program;

/// The context, the diagnostics and the flags of a command that compiles.
class Tool {
public:
  /// What the common flags have set.
  struct Options : SessionOptions {
    std::string triple;
    /// As in `PipelineOptions`.
    unsigned cores = 0;
  };
  using Body = function_ref<LogicalResult(Program &program)>;

  /// A command that only reads its files gets none of the compiler's flags.
  Tool(StringRef name, StringRef usage, bool compiles = true);

  /// Add the command's own flags here, before `main`.
  Flags &getFlags() { return flags; }
  Options &getOptions() { return options; }
  const Options &getOptions() const { return options; }

  /// Parses the command line, loads its files, and passes them to `body`.
  /// Returns the exit status. From here on, any failure of the process is an
  /// `error:` line and status 1.
  int main(int argc, char **argv, Body body);

  /// Prints `error`, if it is one.
  LogicalResult check(llvm::Error error);

  /// Refuses a file that cannot be written, or that is part of the program.
  llvm::Error checkOutput(StringRef path) const;

  /// Adds a flag for the number of threads that `auto` plans for.
  void addCoresFlag(StringRef flag, StringRef help);

  /// Runs the passes of `build` under the common flags.
  LogicalResult
  runPasses(ModuleOp module,
            function_ref<void(PassManager &, PipelineOptions &)> build) const;

private:
  void addCompilerFlags();
  void instrument(PassManager &passes) const;
  LogicalResult run(ArrayRef<const char *> arguments, Body body);
  void print(Diagnostic &diagnostic);

  StringRef name;
  StringRef usage;
  Flags flags;
  Options options;
  /// As they were typed, and all files that they led to.
  std::vector<std::string> paths, inputs;
  bool printIR = false;
  bool timePasses = false;
  bool showHelp = false;
  bool showVersion = false;

  LargeStackThreads threads;
  MLIRContext context;
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler printer;
  std::optional<CompileProgress> progress;
};

} // namespace mlir::weft

#endif // WEFT_TOOLS_COMMON_TOOL_H
