//===- Rings.cpp - Where a loop keeps what it carries ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/Rings.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::graph;

AtOp weft::getCopiedRead(StageOp stage) {
  YieldOp yield = stage.getYield();
  auto read = yield.getOperand(0).getDefiningOp<AtOp>();
  if (!read || yield.getNumOperands() != 1 || read.getFill() ||
      getReads(stage).size() != 1 ||
      read.getMap().getNumResults() != stage.getRank())
    return nullptr;
  for (BlockArgument variable : stage.getBody()->getArguments())
    if (!isBareSubscript(read.getMap(), read.getIndices(),
                         variable.getArgNumber(), variable))
      return nullptr;
  return read;
}

Rings::Rings(const LoopScopes &scopes)
    : scopes(scopes), nodes(scopes.getGraph().getNodes()) {
  if (!scopes.hasLoops())
    return;
  const NodeGraph &graph = scopes.getGraph();
  for (Operation *node : graph.getOrder())
    for (const Dependency &edge : graph.getDependencies(node))
      if (!isa<AliasOp>(node) && (edge.kind == Dependency::Kind::Data ||
                                  edge.kind == Dependency::Kind::Next))
        ++numUses[skipAliases(nodes, edge.node)];
  for (Operation *node : graph.getOrder())
    if (auto repeat = dyn_cast<RepeatOp>(node))
      findRings(repeat);
}

void Rings::findRings(RepeatOp repeat) {
  auto loop = nodes.lookup<LoopOp>(repeat.getLoopAttr());
  llvm::MapVector<CarryOp, Operation *> nexts;
  for (auto [carry, next] :
       llvm::zip_equal(repeat.getCarries().getAsRange<FlatSymbolRefAttr>(),
                       repeat.getNexts().getAsRange<FlatSymbolRefAttr>()))
    nexts[nodes.lookup<CarryOp>(carry)] =
        skipAliases(nodes, nodes.lookup(next));

  DenseMap<Operation *, CarryOp> followers;
  DenseSet<Operation *> follows, taken;
  for (auto [carry, next] : nexts)
    if (next != carry && nexts.contains(dyn_cast<CarryOp>(next)) &&
        followers.try_emplace(next, carry).second)
      follows.insert(carry);

  SmallVector<Ring> &all = rings[loop];
  // The second round cuts cycles, such as a swap.
  for (bool isCutting : {false, true}) {
    for (auto [first, next] : nexts) {
      if (taken.contains(first) || (!isCutting && follows.contains(first)))
        continue;
      Ring &ring = all.emplace_back();
      for (CarryOp carry = first; carry && taken.insert(carry).second;
           carry = followers.lookup(carry))
        ring.carries.push_back(carry);
      ring.next = next;
      if (next == first && ring.carries.size() == 1)
        ring.kind = Ring::Kind::Unchanged;
      else if (isa<RealizeOp>(next) && scopes.getLoop(next) == loop &&
               taken.insert(next).second)
        ring.kind = Ring::Kind::Fresh;
      else if (!repeat.getUntil() && isLent(ring))
        ring.kind = Ring::Kind::Lent;
    }
  }
  if (loop.getTiles().empty())
    findPatches(loop);
}

bool Rings::isLent(const Ring &ring) const {
  auto final = dyn_cast<FinalOp>(ring.next);
  CarryOp carry = ring.carries.front();
  if (!final || ring.carries.size() != 1 || numUses.lookup(carry) != 1 ||
      scopes.getLoop(final) != nodes.lookup(carry.getLoopAttr()))
    return false;
  auto inner = nodes.lookup<CarryOp>(final.getCarryAttr());
  return skipAliases(nodes, nodes.lookup(inner.getStartAttr())) == carry &&
         llvm::any_of(get(nodes.lookup<LoopOp>(inner.getLoopAttr())),
                      [&](const Ring &other) {
                        return other.carries.front() == inner &&
                               other.isInPlace();
                      });
}

/// Whether the next value is the carry with some updates, and nothing else in
/// the step needs it.
bool Rings::isPatch(const Ring &ring) const {
  if (ring.kind != Ring::Kind::Fresh || ring.carries.size() != 1 ||
      numUses.lookup(ring.next) != 1)
    return false;
  auto stage = nodes.lookup<StageOp>(cast<RealizeOp>(ring.next).getStageAttr());
  AtOp read = stage ? getCopiedRead(stage) : nullptr;
  return read && numUses.lookup(stage) == 1 &&
         skipAliases(nodes, nodes.lookup(read.getSourceAttr())) ==
             ring.carries.front();
}

void Rings::findPatches(LoopOp loop) {
  DenseSet<Operation *> candidates;
  for (const Ring &ring : rings[loop])
    if (isPatch(ring))
      candidates.insert(ring.carries.front());

  // The updates run side by side, so none may need the old value of any.
  for (Ring &ring : rings[loop]) {
    if (!candidates.contains(ring.carries.front()))
      continue;
    SetVector<Operation *> needed(
        llvm::from_range, nodes.getUpdates(nodes.lookup(
                              cast<RealizeOp>(ring.next).getStageAttr())));
    size_t next = 0;
    while (next < needed.size())
      if (Operation *node = needed[next++]; !Nodes::isTensor(node))
        for (const Dependency &edge : scopes.getGraph().getDependencies(node))
          if (edge.kind != Dependency::Kind::Shape)
            needed.insert(skipAliases(nodes, edge.node));
    if (llvm::none_of(
            needed, [&](Operation *node) { return candidates.contains(node); }))
      ring.kind = Ring::Kind::Patched;
  }
}
