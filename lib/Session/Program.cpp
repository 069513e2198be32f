//===- Program.cpp - Loads graphs and schedules from files ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Session/Program.h"

#include "Conversion/TensorToGraph/Functions.h"
#include "Dialect/Graph/GraphOps.h"
#include "Dialect/Schedule/ScheduleOps.h"
#include "Dialect/TMTensor/TMTensorOps.h"
#include "Frontend/TensorFlow.h"
#include "Support/Mistakes.h"
#include "Support/SourceFile.h"
#include "Transforms/Graph/Calls.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/VirtualFileSystem.h"

#include <sys/mman.h>

using namespace mlir;
using namespace mlir::weft;

/// Appends the ops in one file to `program`. They are not verified yet, since a
/// schedule's graph may be in a later file.
static LogicalResult parseInto(ModuleOp program,
                               const llvm::MemoryBuffer *text) {
  if (failed(checkNesting(*text, program.getContext())))
    return failure();
  Block parsed;
  // Only then are its attributes verified on the ops of other dialects.
  program.getContext()->loadDialect<graph::GraphDialect>();
  // A host may have the original.
  if (!program.getContext()->getOrLoadDialect(
          tm_tensor::TMTensorDialect::getDialectNamespace()))
    program.getContext()->loadDialect<tm_tensor::TMTensorDialect>();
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

static LogicalResult addFile(Program &program,
                             std::unique_ptr<llvm::MemoryBuffer> file,
                             llvm::SourceMgr &sources,
                             llvm::vfs::FileSystem *disk) {
  const llvm::MemoryBuffer *text = sources.getMemoryBuffer(
      sources.AddNewSourceBuffer(std::move(file), SMLoc()));
  StringRef path = text->getBufferIdentifier();
  if (!tensorflow::Graph::isGraphFile(path))
    return parseInto(*program.module, text);
  if (program.tensorFlow)
    return emitError(program.module->getLoc())
           << "'" << path << "' is a second TensorFlow graph; give only one";
  program.tensorFlow =
      tensorflow::Graph::parse(*text, *program.module->getContext(), disk);
  return success(program.tensorFlow != nullptr);
}

static FailureOr<Program> checkProgram(Program program) {
  if (!program.tensorFlow) {
    if (failed(verify(*program.module)))
      return failure();
    return program;
  }
  StringRef name = program.tensorFlow->getName();
  for (Operation &op : *program.module->getBody()) {
    if (!isa<schedule::ScheduleOp>(op))
      return emitError(op.getLoc(), "only schedules can go with a TensorFlow "
                                    "graph");
    if (failed(verify(&op)))
      return failure();
    if (cast<schedule::ScheduleOp>(op).getGraph() != name)
      return emitError(op.getLoc())
             << "this schedule is for another graph; the TensorFlow graph is "
                "called '"
             << name << "', after its file or folder";
  }
  return program;
}

/// A SavedModel's folder stands for the file in it that has the graph.
static std::string findFile(StringRef path) {
  for (StringRef name : {"saved_model.pb", "saved_model.pbtxt"}) {
    SmallString<128> inside = path;
    llvm::sys::path::append(inside, name);
    if (!path.empty() && llvm::sys::fs::exists(inside))
      return std::string(inside);
  }
  return path.str();
}

FailureOr<Program> weft::loadProgram(ArrayRef<std::string> paths,
                                     llvm::SourceMgr &sources,
                                     MLIRContext &context) {
  Program program = {ModuleOp::create(UnknownLoc::get(&context)), nullptr};
  ScopedDiagnosticHandler explain(&context, makeExplainer(sources));
  auto disk = llvm::vfs::getRealFileSystem();
  for (StringRef path : paths) {
    auto file = readSourceFile(program.files.emplace_back(findFile(path)));
    if (!file)
      return emitError(program.module->getLoc(), toString(file.takeError()));
    llvm::MemoryBuffer &text = **file;
    if (failed(addFile(program, std::move(*file), sources, disk.get())))
      return failure();
    // Only a diagnostic will read it again, and weights make it large.
    // LLVM's `dontNeedIfMmap` gives advice that glibc ignores.
    if (text.getBufferKind() == llvm::MemoryBuffer::MemoryBuffer_MMap)
      madvise(const_cast<char *>(text.getBufferStart()), text.getBufferSize(),
              MADV_DONTNEED);
  }
  if (program.tensorFlow)
    llvm::append_range(program.files, program.tensorFlow->getWeightFiles());
  return checkProgram(std::move(program));
}

FailureOr<Program> weft::loadProgram(std::unique_ptr<llvm::MemoryBuffer> file,
                                     llvm::SourceMgr &sources,
                                     MLIRContext &context) {
  Program program = {ModuleOp::create(UnknownLoc::get(&context)), nullptr};
  ScopedDiagnosticHandler explain(&context, makeExplainer(sources));
  if (failed(addFile(program, removeByteOrderMark(std::move(file)), sources,
                     /*disk=*/nullptr)))
    return failure();
  return checkProgram(std::move(program));
}

/// Returns a `graph.def`, or a function that stands for one.
static Operation *selectGraph(ModuleOp program, StringRef name, Location loc) {
  SmallVector<SymbolOpInterface> graphs;
  for (auto symbol : program.getOps<SymbolOpInterface>()) {
    auto function = dyn_cast<func::FuncOp>(*symbol);
    if (function ? function.isPublic() && isTensorFunction(function)
                 : isa<graph::GraphOp>(*symbol))
      graphs.push_back(symbol);
  }
  // A graph that another calls is chosen only by name.
  DenseSet<Attribute> called;
  for (auto graph : program.getOps<graph::GraphOp>())
    for (StringAttr callee : getCallees(graph))
      if (callee != graph.getSymNameAttr())
        called.insert(callee);
  auto roots = llvm::filter_to_vector(graphs, [&](SymbolOpInterface graph) {
    return !called.contains(graph.getNameAttr());
  });
  if (name.empty() && roots.size() == 1)
    return roots.front();
  for (SymbolOpInterface graph : graphs)
    if (!name.empty() && graph.getName() == name)
      return graph;

  InFlightDiagnostic diag = emitError(loc);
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
  Operation *source = selectGraph(program, name, program.getLoc());
  if (!source)
    return nullptr;
  for (auto schedule : program.getOps<schedule::ScheduleOp>())
    if (!selectGraph(program, schedule.getGraph(), schedule.getLoc()))
      return nullptr;
  auto function = dyn_cast<func::FuncOp>(source);
  graph::GraphOp graph =
      function ? importFunction(function, SymbolTable(program)).release()
               : cast<graph::GraphOp>(source).clone();
  if (!graph)
    return nullptr;
  OwningOpRef<ModuleOp> module = ModuleOp::create(program.getLoc());
  module->push_back(graph);
  SetVector<StringAttr> needed;
  needed.insert(graph.getSymNameAttr());
  needed.insert_range(getCallees(graph));
  for (size_t next = 1; next < needed.size(); ++next) {
    if (auto callee = program.lookupSymbol<graph::GraphOp>(needed[next])) {
      module->push_back(callee.clone());
      needed.insert_range(getCallees(callee));
    }
  }
  for (auto schedule : program.getOps<schedule::ScheduleOp>())
    if (needed.contains(schedule.getGraphAttr().getAttr()))
      module->push_back(schedule->clone());
  if (getCallees(graph).empty())
    return module;

  // Only then is each callee removed.
  for (auto callee : llvm::drop_begin(module->getOps<graph::GraphOp>()))
    for (auto entry :
         llvm::make_early_inc_range(callee.getOps<graph::EntryOp>()))
      entry.erase();
  program.getContext()->loadDialect<schedule::ScheduleDialect>();
  return succeeded(inlineCalls(*module)) ? std::move(module) : nullptr;
}
