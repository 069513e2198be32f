//===- Program.cpp - Loads graphs and schedules from files ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Session/Program.h"

#include "Dialect/Graph/GraphOps.h"
#include "Dialect/Schedule/ScheduleOps.h"
#include "IO/SourceFile.h"
#include "Transforms/Import/Functions.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::weft;

/// Appends the ops in one file to `program`. They are not verified yet, since a
/// schedule's graph may be in a later file.
static LogicalResult parseInto(ModuleOp program, StringRef path,
                               llvm::SourceMgr &sources) {
  if (llvm::is_contained({".pb", ".pbtxt"}, llvm::sys::path::extension(path)))
    return emitError(program.getLoc())
           << "cannot read '" << path
           << "': TensorFlow graphs are not supported";
  auto file = readSourceFile(path);
  if (!file)
    return emitError(program.getLoc(), toString(file.takeError()));

  const llvm::MemoryBuffer *text = sources.getMemoryBuffer(
      sources.AddNewSourceBuffer(std::move(*file), SMLoc()));
  Block parsed;
  ParserConfig config(program.getContext(), /*verifyAfterParse=*/false);
  if (failed(parseSourceString(text->getBuffer(), &parsed, config,
                               text->getBufferIdentifier())))
    return failure();

  // Unwrap a module, unless it is malformed: the verifier will report that.
  Block *source = &parsed;
  if (llvm::hasSingleElement(parsed) && isa<ModuleOp>(parsed.front())) {
    MutableArrayRef<Region> regions = parsed.front().getRegions();
    if (regions.size() == 1 && regions[0].hasOneBlock() &&
        regions[0].getNumArguments() == 0 &&
        parsed.front().getNumResults() == 0)
      source = &regions[0].front();
  }
  program.getBody()->getOperations().splice(program.end(),
                                            source->getOperations());
  return success();
}

OwningOpRef<ModuleOp> weft::loadProgram(ArrayRef<std::string> paths,
                                        llvm::SourceMgr &sources,
                                        MLIRContext &context) {
  OwningOpRef<ModuleOp> program = ModuleOp::create(UnknownLoc::get(&context));
  for (StringRef path : paths)
    if (failed(parseInto(*program, path, sources)))
      return nullptr;
  if (failed(verify(*program)))
    return nullptr;
  return program;
}

/// Returns a `graph.def`, or a function that stands for one.
static Operation *selectGraph(ModuleOp program, StringRef name) {
  SmallVector<SymbolOpInterface> graphs;
  for (auto symbol : program.getOps<SymbolOpInterface>()) {
    auto function = dyn_cast<func::FuncOp>(*symbol);
    if (function ? function.isPublic() && isTensorFunction(function)
                 : isa<graph::GraphOp>(*symbol))
      graphs.push_back(symbol);
  }
  if (name.empty() && graphs.size() == 1)
    return graphs.front();
  for (SymbolOpInterface graph : graphs)
    if (!name.empty() && graph.getName() == name)
      return graph;

  InFlightDiagnostic diag = emitError(program.getLoc());
  if (graphs.empty())
    diag << "the program has no 'graph.def', and no public function on tensors";
  else if (name.empty())
    diag << "the program has several graphs; name one with --graph";
  else
    diag << "the program has no graph '" << name << "'";
  for (SymbolOpInterface graph : graphs)
    diag.attachNote(graph.getLoc())
        << "it has the graph '" << graph.getName() << "'";
  return nullptr;
}

OwningOpRef<ModuleOp> weft::extractGraph(ModuleOp program, StringRef name) {
  Operation *source = selectGraph(program, name);
  if (!source)
    return nullptr;
  auto function = dyn_cast<func::FuncOp>(source);
  graph::GraphOp graph =
      function ? importFunction(function, SymbolTable(program)).release()
               : cast<graph::GraphOp>(source).clone();
  if (!graph)
    return nullptr;
  OwningOpRef<ModuleOp> module = ModuleOp::create(program.getLoc());
  module->push_back(graph);
  for (auto schedule : program.getOps<schedule::ScheduleOp>())
    if (schedule.getGraph() == graph.getSymName())
      module->push_back(schedule->clone());
  return module;
}
