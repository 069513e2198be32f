//===- DerivedNodes.cpp - What directives add to a graph ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/DerivedNodes.h"

#include "Dialect/Graph/Nodes.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::schedule;

llvm::MapVector<Attribute, DerivedNode>
weft::findDerivedNodes(graph::GraphOp graph, ScheduleOp schedule) {
  llvm::MapVector<Attribute, SmallVector<FlatSymbolRefAttr>> updates;
  for (auto update : graph.getOps<graph::UpdateOp>())
    updates[update.getStageAttr()].push_back(graph::Nodes::getRef(update));

  llvm::MapVector<Attribute, DerivedNode> derived;
  DenseMap<Attribute, SmallVector<CloneOp>> clones;
  for (StageOp block : schedule.getOps<StageOp>()) {
    FlatSymbolRefAttr owner = block.getStageAttr();
    for (auto cache : block.getOps<CacheOp>())
      derived.try_emplace(cache.getDerivedAttr(),
                          DerivedNode{owner, cache.getSourceAttr()});
    for (auto clone : block.getOps<CloneOp>())
      if (derived
              .try_emplace(clone.getDerivedAttr(),
                           DerivedNode{owner, clone.getSourceAttr()})
              .second)
        clones[clone.getSourceAttr()].push_back(clone);
    for (auto factor : block.getOps<RFactorOp>()) {
      for (Attribute name :
           {factor.getDerivedAttr(), factor.getDerivedUpdateAttr()})
        derived.try_emplace(name, DerivedNode{owner, owner});
      updates[factor.getDerivedAttr()].push_back(factor.getDerivedUpdateAttr());
    }
  }

  // A clone joins the list, and may have clones in turn.
  for (size_t next = 0; next < updates.size(); ++next) {
    auto [stage, originals] = updates.begin()[next];
    for (CloneOp clone : clones.lookup(stage)) {
      for (FlatSymbolRefAttr update : originals) {
        FlatSymbolRefAttr name = clone.getDerivedUpdateAttr(update.getValue());
        derived.try_emplace(name, derived.lookup(clone.getDerivedAttr()));
        updates[clone.getDerivedAttr()].push_back(name);
      }
    }
  }
  return derived;
}
