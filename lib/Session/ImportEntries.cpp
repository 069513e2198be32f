//===- ImportEntries.cpp - Joins a TensorFlow graph and schedules ---------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Session/Program.h"

#include "Dialect/Schedule/ScheduleOps.h"
#include "Import/TensorFlow.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::weft;

/// A schedule is for the whole graph. The directives that name a stage of a
/// node which this import has left out lapse, as they do when a run prunes it.
static void dropPruned(schedule::ScheduleOp schedule, graph::GraphOp imported,
                       const tensorflow::Graph &source) {
  llvm::StringSet<> computes;
  for (auto compute : imported.getOps<graph::ComputeOp>())
    computes.insert(compute.getSymName());

  // A stage has the name of its compute, a slash, and more.
  auto isPruned = [&](StringRef name) {
    while (name.contains('/')) {
      name = name.rsplit('/').first;
      if (computes.contains(name))
        return false;
      if (source.hasNode(name))
        return true;
    }
    return false;
  };
  schedule.getBody()->walk([&](Operation *directive) {
    bool lapses = false;
    directive->getAttrDictionary().walk(
        [&](FlatSymbolRefAttr stage) { lapses |= isPruned(stage.getValue()); });
    if (lapses)
      directive->erase();
  });
}

OwningOpRef<ModuleOp> weft::importEntries(const Program &program,
                                          ArrayRef<tensorflow::Entry> entries) {
  OwningOpRef<graph::GraphOp> graph = program.tensorFlow->import(entries);
  if (!graph)
    return nullptr;
  OwningOpRef<ModuleOp> module = program.module.get().clone();
  for (auto schedule : module->getOps<schedule::ScheduleOp>())
    dropPruned(schedule, *graph, *program.tensorFlow);
  module->getBody()->push_front(graph.release());
  if (failed(verify(*module)))
    return nullptr;
  return module;
}
