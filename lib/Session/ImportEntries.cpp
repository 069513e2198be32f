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
#include "Support/Suggestions.h"
#include "Transforms/Graph/PruneSchedule.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft;

/// A schedule is for the whole graph. The stages of the nodes that this import
/// has left out are pruned from it, as they are for a run.
static LogicalResult dropPruned(schedule::ScheduleOp schedule,
                                graph::GraphOp imported,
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

  // Placeholders and variables have no stages.
  SmallVector<StringRef> owners;
  for (const tensorflow::Endpoint &endpoint : source.getEndpoints())
    if (endpoint.kind == tensorflow::Endpoint::Kind::OtherTensor ||
        endpoint.kind == tensorflow::Endpoint::Kind::Action)
      owners.push_back(endpoint.name);
  DenseSet<StringRef> isOwner(llvm::from_range, owners);

  SmallVector<Attribute> live;
  auto judge = [&](Operation *directive,
                   FlatSymbolRefAttr stage) -> WalkResult {
    StringRef name = stage.getValue();
    for (size_t left = origins.size(); left > 0 && !findOrigin(name).empty();
         --left)
      name = findOrigin(name);
    // A stage has the name of its compute or result, a slash, and one more
    // part.
    StringRef compute = name.rsplit('/').first, owner = compute;
    if (!name.contains('/') || nodes.lookup(name) ||
        isa_and_present<graph::ComputeOp, graph::ResultOp>(
            nodes.lookup(compute))) {
      live.push_back(stage);
      return success();
    }
    // The importer adds computes to a node, and numbers names that clash.
    for (StringRef added : {"/new", "/check", "/done", "/runs/next"}) {
      StringRef node = owner.rtrim("0123456789").rtrim('_');
      if (!isOwner.contains(owner) && node.consume_back(added))
        owner = node;
    }
    // A directive may also name what a stage reads, such as a variable's value.
    if (source.hasNode(name) || isOwner.contains(owner) ||
        (stage == directive->getAttr("source") && source.hasNode(compute)))
      return success();
    InFlightDiagnostic error = emitError(directive->getLoc());
    error << "there is no stage '" << name << "': the graph has no node '"
          << owner << "' that computes anything";
    suggestNames(error, owner, owners, "nodes that do");
    return LogicalResult(error);
  };
  WalkResult judged = schedule.getBody()->walk([&](Operation *directive) {
    return directive->getAttrDictionary().walk(
        [&](FlatSymbolRefAttr stage) { return judge(directive, stage); });
  });
  if (judged.wasInterrupted())
    return failure();
  pruneSchedule(schedule, nodes.getGraph(), live);
  return success();
}

OwningOpRef<ModuleOp> weft::importEntries(const Program &program,
                                          ArrayRef<tensorflow::Entry> entries,
                                          tensorflow::Weights weights) {
  OwningOpRef<graph::GraphOp> graph =
      program.tensorFlow->import(entries, weights);
  if (!graph)
    return nullptr;
  OwningOpRef<ModuleOp> module = program.module.get().clone();
  for (auto schedule : module->getOps<schedule::ScheduleOp>())
    if (failed(dropPruned(schedule, *graph, *program.tensorFlow)))
      return nullptr;
  module->getBody()->push_front(graph.release());
  if (failed(verify(*module)))
    return nullptr;
  return module;
}
