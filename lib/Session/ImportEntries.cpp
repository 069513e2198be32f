//===- ImportEntries.cpp - Joins a TensorFlow graph and schedules ---------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Session/Program.h"

#include "Dialect/Graph/Nodes.h"
#include "Dialect/Schedule/ScheduleOps.h"
#include "Frontend/TensorFlow.h"
#include "Transforms/Graph/PruneSchedule.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft;

/// A schedule is for the whole graph. The stages of the nodes that this import
/// has left out are pruned from it, as they are for a run.
static void dropPruned(schedule::ScheduleOp schedule, graph::GraphOp imported,
                       const tensorflow::Graph &source) {
  graph::Nodes nodes(imported);
  // For each derived stage, the block that derives it.
  llvm::StringMap<StringRef> origins;
  schedule.walk([&](Operation *directive) {
    TypeSwitch<Operation *>(directive)
        .Case<schedule::CacheOp, schedule::CloneOp, schedule::RFactorOp>(
            [&](auto op) {
              origins[op.getDerived()] =
                  cast<schedule::StageOp>(op->getParentOp()).getStage();
            });
  });
  // The updates of a derived stage have its name, an underscore, and more.
  auto findOrigin = [&](StringRef name) {
    while (!origins.contains(name) && name.contains('_'))
      name = name.rsplit('_').first;
    return origins.lookup(name);
  };

  auto isPruned = [&](StringRef name) {
    for (size_t left = origins.size(); left > 0 && !findOrigin(name).empty();
         --left)
      name = findOrigin(name);
    if (nodes.lookup(name))
      return false;
    // A stage has the name of its compute or result, a slash, and more.
    while (name.contains('/')) {
      name = name.rsplit('/').first;
      if (isa_and_present<graph::ComputeOp, graph::ResultOp>(
              nodes.lookup(name)))
        return false;
      if (source.hasNode(name.split(':').first))
        return true;
    }
    return false;
  };
  SmallVector<Attribute> live;
  schedule.getBody()->walk([&](Operation *directive) {
    directive->getAttrDictionary().walk([&](FlatSymbolRefAttr stage) {
      if (!isPruned(stage.getValue()))
        live.push_back(stage);
    });
  });
  pruneSchedule(schedule, nodes.getGraph(), live);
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
