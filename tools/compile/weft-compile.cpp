//===- weft-compile.cpp - Compiles graphs ahead of time -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Artifact.h"
#include "Dialect/Graph/GraphOps.h"
#include "Driver/Tool.h"
#include "IO/OutputFile.h"
#include "Session/Program.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::weft;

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

static LogicalResult compile(Tool &tool, ModuleOp program, StringRef path) {
  if (path.empty())
    return emitError(program.getLoc(), "no output file; name one with -o");
  ArtifactKind kind{};
  if (failed(tool.check(getArtifactKind(path).moveInto(kind))) ||
      failed(tool.check(checkOutputFile(path))))
    return failure();

  OwningOpRef<ModuleOp> selected;
  if (!tool.getOptions().graph.empty()) {
    selected = extractGraph(program, tool.getOptions().graph);
    program = *selected;
  }
  if (!program || failed(checkHasEntry(program)) || failed(tool.lower(program)))
    return failure();
  auto bytes = compileArtifact(program, kind, tool.getOptions().optLevel);
  if (failed(bytes))
    return failure();
  return tool.check(writeOutputFile(path, [&](raw_ostream &os) {
    os.write(bytes->data(), bytes->size());
    return llvm::Error::success();
  }));
}

int main(int argc, char **argv) {
  Tool tool("weft-compile", "FILE... [FLAG]... -o OUT.{so,o,ll,s}\n\n"
                            "Compiles each graph.entry to a function.");
  std::string output;
  tool.getFlags().add("-o", "OUT", "The file to write", output);
  tool.getFlags().add("--header", "OUT.h", "Not supported", [](StringRef) {
    return llvm::createStringError("writing a C header is not supported; "
                                   "docs/tools.md shows the declarations");
  });
  return tool.main(argc, argv, [&](ModuleOp program) {
    return compile(tool, program, output);
  });
}
