//===- weft-translate.cpp - Imports graphs of other formats ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Common/EntryFlags.h"
#include "Common/Tool.h"
#include "Session/Program.h"
#include "Support/OutputFile.h"

#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::weft;

namespace {
struct Options {
  bool importsGraphDef = false;
  bool printsLocations = false;
  std::string output;
  std::vector<tensorflow::Entry> entries;
};
} // namespace

static LogicalResult translate(Tool &tool, const Program &program,
                               const Options &options) {
  Location loc = program.module.get().getLoc();
  if (!options.importsGraphDef)
    return emitError(loc, "say what to do: --import-graphdef");
  if (!program.tensorFlow || !program.module.get().getBody()->empty())
    return emitError(loc, "--import-graphdef takes one file: a .pbtxt, a .pb, "
                          "a .meta or a SavedModel's folder");
  std::string output = options.output.empty() ? "-" : options.output;
  if (failed(tool.check(tool.checkOutput(output))))
    return failure();

  OwningOpRef<graph::GraphOp> graph =
      program.tensorFlow->translate(options.entries);
  if (!graph)
    return failure();
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  module->push_back(graph.release());
  if (failed(verify(*module)))
    return failure();

  OpPrintingFlags flags;
  flags.assumeVerified().enableDebugInfo(options.printsLocations);
  return tool.check(writeOutputFile(output, [&](raw_ostream &os) {
    module->print(os, flags);
    return llvm::Error::success();
  }));
}

int main(int argc, char **argv) {
  Tool tool("weft-translate",
            "--import-graphdef FILE [FLAG]... [-o OUT]\n\n"
            "Prints a TensorFlow graph as a graph.def: what the fetches need,\n"
            "or else every node that can be imported.",
            /*compiles=*/false);
  Options options;
  Flags &flags = tool.getFlags();
  flags.add("--import-graphdef", "Read a TensorFlow graph",
            options.importsGraphDef);
  flags.add("-o", "OUT", "The file to write (default: the standard output)",
            options.output);
  addEntryFlags(flags, options.entries);
  flags.add("--mlir-print-debuginfo", "Print locations",
            options.printsLocations);
  return tool.main(argc, argv, [&](Program &program) {
    return translate(tool, program, options);
  });
}
