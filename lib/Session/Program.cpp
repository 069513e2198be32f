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
#include "mlir/IR/Verifier.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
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

static LogicalResult refuseTensorFunctions(ModuleOp program) {
  for (auto function : program.getOps<FunctionOpInterface>())
    if (llvm::any_of(function.getArgumentTypes(), llvm::IsaPred<TensorType>) ||
        llvm::any_of(function.getResultTypes(), llvm::IsaPred<TensorType>))
      return emitError(function.getLoc(), "a function on tensors is not "
                                          "supported; write a 'graph.def'");
  return success();
}

OwningOpRef<ModuleOp> weft::loadProgram(ArrayRef<std::string> paths,
                                        llvm::SourceMgr &sources,
                                        MLIRContext &context) {
  OwningOpRef<ModuleOp> program = ModuleOp::create(UnknownLoc::get(&context));
  for (StringRef path : paths)
    if (failed(parseInto(*program, path, sources)))
      return nullptr;
  if (failed(verify(*program)) || failed(refuseTensorFunctions(*program)))
    return nullptr;
  return program;
}

static graph::GraphOp selectGraph(ModuleOp program, StringRef name) {
  auto graphs = llvm::to_vector(program.getOps<graph::GraphOp>());
  if (name.empty() && graphs.size() == 1)
    return graphs.front();
  for (graph::GraphOp graph : graphs)
    if (!name.empty() && graph.getSymName() == name)
      return graph;

  InFlightDiagnostic diag = emitError(program.getLoc());
  if (graphs.empty())
    diag << "the program has no 'graph.def'";
  else if (name.empty())
    diag << "the program has several graphs; name one with --graph";
  else
    diag << "the program has no graph '" << name << "'";
  for (graph::GraphOp graph : graphs)
    diag.attachNote(graph.getLoc())
        << "it has the graph '" << graph.getSymName() << "'";
  return nullptr;
}

OwningOpRef<ModuleOp> weft::extractGraph(ModuleOp program, StringRef name) {
  graph::GraphOp graph = selectGraph(program, name);
  if (!graph)
    return nullptr;
  OwningOpRef<ModuleOp> module = ModuleOp::create(program.getLoc());
  module->push_back(graph->clone());
  for (auto schedule : program.getOps<schedule::ScheduleOp>())
    if (schedule.getGraph() == graph.getSymName())
      module->push_back(schedule->clone());
  return module;
}
