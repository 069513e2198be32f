//===- weft-compile.cpp - Compiles graphs ahead of time -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Common/EntryFlags.h"
#include "Common/ScheduleText.h"
#include "Common/Tool.h"
#include "Conversion/TensorToGraph/Functions.h"
#include "Dialect/Graph/GraphOps.h"
#include "Library/Artifact.h"
#include "Library/Header.h"
#include "Session/Program.h"
#include "Support/OutputFile.h"
#include "Support/Processor.h"
#include "Transforms/JudgingPasses.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace mlir;
using namespace mlir::weft;
using llvm::Error;

namespace {
struct OutputPaths {
  std::string code, header;
};
} // namespace

/// Functions count as entries, so that loops edited by hand can be compiled.
static LogicalResult checkHasEntry(ModuleOp program) {
  auto graphs = program.getOps<graph::GraphOp>();
  if (!program.getOps<FunctionOpInterface>().empty() ||
      llvm::any_of(graphs, [](graph::GraphOp graph) {
        return !graph.getOps<graph::EntryOp>().empty();
      }))
    return success();
  return emitError(graphs.empty() ? program.getLoc()
                                  : (*graphs.begin()).getLoc(),
                   "there is nothing to compile; add a 'graph.entry'");
}

static bool isSchedulePath(StringRef path) { return path.ends_with(".mlir"); }

static Error checkPaths(const Tool &tool, const OutputPaths &paths) {
  if (paths.code.empty())
    return llvm::createStringError("no output file; name one with -o");
  if (Error error = tool.checkOutput(paths.code))
    return error;
  if (paths.header.empty())
    return Error::success();
  if (llvm::sys::path::extension(paths.code) == ".ptx")
    return llvm::createStringError(
        "PTX has no C interface; leave out --header");
  if (isSchedulePath(paths.code))
    return llvm::createStringError(
        "a schedule has no C interface; leave out --header");
  if (llvm::sys::path::extension(paths.header) != ".h")
    return llvm::createStringError("cannot write '" + paths.header +
                                   "': a header's name must end in .h");
  if (getCanonicalPath(paths.header) == getCanonicalPath(paths.code))
    return llvm::createStringError("-o and --header name the same file");
  return tool.checkOutput(paths.header);
}

/// Replaces neither file unless both are whole.
static Error writeFiles(const OutputPaths &paths, const Contents &code,
                        StringRef header) {
  std::string headerError;
  Error error = writeOutputFile(paths.code, [&](raw_ostream &os) -> Error {
    code(os);
    os.flush();
    if (paths.header.empty() ||
        static_cast<llvm::raw_fd_ostream &>(os).has_error())
      return Error::success();
    headerError = toString(writeOutputFile(paths.header, [&](raw_ostream &os) {
      os << header;
      return Error::success();
    }));
    return headerError.empty() ? Error::success()
                               : llvm::createStringError(headerError);
  });
  if (headerError.empty())
    return error;
  consumeError(std::move(error));
  return llvm::createStringError(headerError);
}

/// Lowers a copy of `program` for each processor that `--cpu` lists. Fills
/// `interface` unless it is null.
static FailureOr<SmallVector<OwningOpRef<ModuleOp>>>
lowerVariants(Tool &tool, ModuleOp program, Interface *interface) {
  const Tool::Options &options = tool.getOptions();
  SmallVector<StringRef> names;
  StringRef(options.cpu).split(names, ',');
  for (StringRef name : names) {
    if (name.empty() && names.size() > 1)
      return emitError(program.getLoc(), "--cpu: a name in the list is empty");
    if (failed(Processor::lookup(program.getLoc(), options.triple, name)))
      return failure();
  }

  // Each lowering would repeat the warnings of the first.
  std::set<std::pair<const void *, std::string>> warnings;
  ScopedDiagnosticHandler dropRepeats(
      program.getContext(), [&](Diagnostic &diagnostic) {
        return success(
            diagnostic.getSeverity() == DiagnosticSeverity::Warning &&
            !warnings
                 .emplace(diagnostic.getLocation().getAsOpaquePointer(),
                          diagnostic.str())
                 .second);
      });

  SmallVector<OwningOpRef<ModuleOp>> variants;
  for (StringRef name : names) {
    if (options.explain && names.size() > 1)
      emitRemark(program.getLoc(), "the variant for ") << name << ":";
    auto lower = [&](PassManager &passes, PipelineOptions &pipeline) {
      pipeline.cpu = name.str();
      pipeline.reportFailures = interface != nullptr;
      if (interface && variants.size() == 1)
        recordInterface(passes, *interface);
      buildToLLVMPipeline(passes, pipeline);
    };
    if (failed(tool.runPasses(*variants.emplace_back(program.clone()), lower)))
      return failure();
  }
  return variants;
}

static LogicalResult checkEntry(const tensorflow::Graph &graph,
                                const tensorflow::Entry &entry) {
  if (entry.fetches.empty())
    return emitError(graph.getLoc())
           << "the entry '" << entry.name << "' has no --fetch";
  for (const tensorflow::Variable &variable : graph.getVariables())
    if (variable.name == entry.name)
      return emitError(variable.loc)
             << "the entry '" << entry.name << "' has the name of a variable";
  return success();
}

/// Replaces a TensorFlow graph by the entries that the flags name.
static LogicalResult importGraph(Program &program,
                                 ArrayRef<tensorflow::Entry> entries) {
  Location loc = program.module->getLoc();
  if (!program.tensorFlow)
    return entries.empty()
               ? success()
               : emitError(loc, "--entry, --feed and --fetch are for a "
                                "TensorFlow graph; add a 'graph.entry'");
  if (entries.empty())
    return emitError(loc, "there is nothing to compile; name what the "
                          "TensorFlow graph should compute with --fetch");
  for (const tensorflow::Entry &entry : entries)
    if (failed(checkEntry(*program.tensorFlow, entry)))
      return failure();
  program.module =
      importEntries(program, entries, tensorflow::Weights::Included);
  return success(bool(program.module));
}

static LogicalResult writeSchedules(Tool &tool, ModuleOp program,
                                    StringRef path) {
  if (failed(tool.runPasses(program, addJudgingPasses)))
    return failure();
  return tool.check(writeOutputFile(path, [&](raw_ostream &os) {
    for (auto schedule : program.getOps<schedule::ScheduleOp>())
      os << printSchedule(schedule, "kept");
    return Error::success();
  }));
}

static LogicalResult compile(Tool &tool, ModuleOp program,
                             const OutputPaths &paths) {
  StringRef target = tool.getOptions().target;
  bool writesSchedule = isSchedulePath(paths.code);
  if (target == "gpu-sim" && !writesSchedule)
    return tool.check(llvm::createStringError(
        "a library cannot hold the simulator; give --target gpu-sim to "
        "weft-run"));
  ArtifactKind kind{};
  if (failed(tool.check(checkPaths(tool, paths))) ||
      (!writesSchedule &&
       failed(tool.check(getArtifactKind(paths.code).moveInto(kind)))))
    return failure();

  OwningOpRef<ModuleOp> selected;
  if (!tool.getOptions().graph.empty()) {
    selected = extractGraph(program, tool.getOptions().graph);
    program = *selected;
  }
  if (!program || failed(importAllFunctions(program)) ||
      failed(checkHasEntry(program)))
    return failure();

  if (writesSchedule)
    return writeSchedules(tool, program, paths.code);

  bool hasHeader = !paths.header.empty();
  Interface interface;
  auto variants =
      lowerVariants(tool, program, hasHeader ? &interface : nullptr);
  if (failed(variants))
    return failure();
  if (hasHeader && interface.empty())
    return emitError(program.getLoc(), "a header declares the entries of "
                                       "graphs, and there is none");

  for (GraphSignature &graph : interface)
    graph.usesGpu = target == "cuda";
  SmallVector<ModuleOp> modules;
  SmallVector<std::string> processors;
  for (OwningOpRef<ModuleOp> &variant : *variants) {
    modules.push_back(*variant);
    processors.push_back(Processor::of(*variant)->getName().str());
  }
  tool.getOptions().onProgress("translating to LLVM IR");
  auto code = compileArtifact(modules, interface, kind, tool.getOptions());
  tool.getOptions().onProgress("");
  if (failed(code))
    return failure();
  return tool.check(
      writeFiles(paths, *code, buildHeader(interface, processors)));
}

int main(int argc, char **argv) {
  Tool tool(
      "weft-compile",
      "FILE... [FLAG]... -o OUT.{a,so,o,ll,s,ptx,mlir} [--header OUT.h]\n\n"
      "Compiles each graph.entry to a function. If --cpu lists several\n"
      "processors, as in A,B,C, the code picks one when it runs.\n"
      "An .mlir file receives the schedule instead, named 'kept'.");
  OutputPaths paths;
  tool.getFlags().add("-o", "OUT", "The file to write", paths.code);
  tool.getFlags().add("--header", "OUT.h",
                      "Add a C interface, and declare it in this file",
                      paths.header);
  tool.addCoresFlag("--cores", "The number of threads that 'auto' plans for");
  std::vector<tensorflow::Entry> entries;
  addEntryFlags(tool.getFlags(), entries);
  return tool.main(argc, argv, [&](Program &program) {
    if (failed(importGraph(program, entries)))
      return failure();
    return compile(tool, *program.module, paths);
  });
}
