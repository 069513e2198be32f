//===- RealizationOrder.cpp - Producers before consumers ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/SchedulePlan.h"

using namespace mlir;
using namespace mlir::weft;

/// Extents are known before anything is computed, and `after` orders only
/// state, so neither constrains the loops.
static bool carriesValues(const Dependency &edge) {
  return edge.kind == Dependency::Kind::Data ||
         edge.kind == Dependency::Kind::Update;
}

static StringRef getName(Operation *node) {
  return graph::Nodes::getName(node);
}

LogicalResult
SchedulePlan::verifyIndependence(FusedGroup &group,
                                 const DenseMap<Operation *, size_t> &ranks) {
  DenseMap<Operation *, DefinitionPlan *> members;
  size_t lowestRank = ranks.size();
  auto blameFusionOf = [&](DefinitionPlan *one, DefinitionPlan *other) {
    return blame(one->computeWith ? one->computeWith : other->computeWith)
           << "'" << one->getName() << "' cannot share loops with '"
           << other->getName() << "', ";
  };
  for (DefinitionPlan *member : group.members) {
    auto [entry, isFirst] = members.try_emplace(member->stage->op, member);
    if (!isFirst)
      return blameFusionOf(member, entry->second)
             << "as both define '" << member->stage->getName() << "'";
    lowestRank = std::min(lowestRank, ranks.at(member->stage->op));
  }

  // One search serves all members, as it ends at the first that it meets.
  DenseMap<Operation *, std::pair<Operation *, Operation *>> reachedFrom;
  for (DefinitionPlan *member : group.members) {
    for (SmallVector<Operation *> pending = {member->stage->op};
         !pending.empty();) {
      Operation *node = pending.pop_back_val();
      for (const Dependency &edge : graph.getDependencies(node)) {
        if (!carriesValues(edge) || ranks.at(edge.node) < lowestRank ||
            !reachedFrom.try_emplace(edge.node, node, edge.user).second)
          continue;
        pending.push_back(edge.node);
        DefinitionPlan *needed = members.lookup(edge.node);
        if (!needed)
          continue;
        InFlightDiagnostic error =
            blameFusionOf(member, needed)
            << "which it depends on; use 'compute_at' instead";
        for (Operation *step = edge.node; step != member->stage->op;) {
          auto [from, user] = reachedFrom.at(step);
          error.attachNote(user->getLoc())
              << "'" << getName(from) << "' needs '" << getName(step) << "'";
          step = from;
        }
        return error;
      }
    }
  }
  return success();
}

namespace {
/// That `from` runs after `to`, because of `user`.
struct Edge {
  Operation *from, *to, *user;
};
} // namespace

/// What must run before the nodes of `step`, in declaration order.
static SmallVector<Edge> getEdges(const SchedulePlan &plan,
                                  SchedulePlan::Step step) {
  SmallVector<Edge> edges;
  auto addEdges = [&](Operation *node) {
    for (const Dependency &edge : plan.getGraph().getDependencies(node)) {
      if (edge.kind != Dependency::Kind::Data)
        continue;
      // A stage is complete after its last update.
      DefinitionPlan *producer = plan.lookup(edge.node);
      edges.push_back(
          {node, producer ? producer->stage->definitions.back()->op : edge.node,
           edge.user});
    }
  };
  if (auto *group = dyn_cast<FusedGroup *>(step)) {
    for (DefinitionPlan *member : group->members) {
      addEdges(member->op);
      ArrayRef<DefinitionPlan *> siblings = member->stage->definitions;
      if (const auto *place = llvm::find(siblings, member);
          place != siblings.begin())
        edges.push_back({member->op, place[-1]->op, member->op});
    }
  } else {
    addEdges(cast<Operation *>(step));
  }
  auto getKey = [&](const Edge &edge) {
    return std::pair(plan.getGraph().getPosition(edge.to),
                     plan.getGraph().getPosition(edge.from));
  };
  llvm::sort(edges, [&](const Edge &lhs, const Edge &rhs) {
    return getKey(lhs) < getKey(rhs);
  });
  return edges;
}

LogicalResult SchedulePlan::findRealizationOrder() {
  DenseMap<Operation *, size_t> ranks;
  for (auto [rank, node] : llvm::enumerate(graph.getOrder()))
    ranks[node] = rank;
  for (FusedGroup &group : groups)
    if (group.members.size() > 1 && failed(verifyIndependence(group, ranks)))
      return failure();

  struct Frame {
    Step step;
    SmallVector<Edge> edges;
    size_t numTaken = 0;
  };
  std::vector<Frame> stack;
  DenseMap<Step, bool> isFinished;

  // The stages alone have no cycle, so fusion made this one.
  auto reportCycle = [&](Step start) {
    ArrayRef<Frame> cycle = ArrayRef(stack).drop_until(
        [&](const Frame &frame) { return frame.step == start; });
    Operation *fusion = nullptr;
    for (const Frame &frame : cycle)
      if (auto *group = dyn_cast<FusedGroup *>(frame.step))
        if (group->members.size() > 1)
          fusion = group->members.back()->computeWith;
    InFlightDiagnostic error =
        blame(fusion) << "sharing these loops makes a cycle of fused groups";
    for (const Frame &frame : cycle) {
      Edge edge = frame.edges[frame.numTaken - 1];
      error.attachNote(edge.user->getLoc())
          << "'" << getName(edge.from) << "' needs '" << getName(edge.to)
          << "'";
    }
    return error;
  };
  auto enter = [&](Operation *node) -> LogicalResult {
    DefinitionPlan *definition = lookup(node);
    Step step =
        definition && definition->group ? Step(definition->group) : node;
    auto [entry, isNew] = isFinished.try_emplace(step, false);
    if (isNew)
      stack.push_back({step, getEdges(*this, step)});
    else if (!entry->second)
      return reportCycle(step);
    return success();
  };

  SmallVector<Operation *> roots = llvm::to_vector_of<Operation *>(
      getNodes().getGraph().getOps<graph::RealizeOp>());
  for (DefinitionPlan &definition : definitions)
    roots.push_back(definition.op);
  for (Operation *root : roots) {
    if (failed(enter(root)))
      return failure();
    while (!stack.empty()) {
      Frame &top = stack.back();
      if (top.numTaken < top.edges.size()) {
        if (failed(enter(top.edges[top.numTaken++].to)))
          return failure();
        continue;
      }
      isFinished[top.step] = true;
      if (isa<FusedGroup *>(top.step) ||
          isa<graph::RealizeOp>(cast<Operation *>(top.step)))
        order.push_back(top.step);
      stack.pop_back();
    }
  }
  return success();
}

ArrayAttr SchedulePlan::getOrderAttr() const {
  Builder builder(getNodes().getGraph());
  return builder.getArrayAttr(
      llvm::map_to_vector(order, [&](Step step) -> Attribute {
        SmallVector<Attribute> names;
        if (auto *group = dyn_cast<FusedGroup *>(step))
          for (DefinitionPlan *member : group->members)
            names.push_back(graph::Nodes::getRef(member->op));
        else
          names.push_back(graph::Nodes::getRef(cast<Operation *>(step)));
        return builder.getArrayAttr(names);
      }));
}
