//===- Siblings.cpp - Members that share their loops ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Costs.h"

using namespace mlir;
using namespace mlir::weft::autoschedule;

/// Whether the two can run in one loop nest. Having the same readers, neither
/// can depend on the other.
static bool areAlike(const Plan &plan, const Stage &lhs, const Stage &rhs) {
  const Placement &left = plan[lhs], &right = plan[rhs];
  const InnerLoops &inner = plan[*lhs.definitions.front()].inner;
  const InnerLoops &other = plan[*rhs.definitions.front()].inner;
  return left.level == right.level && left.slides == right.slides &&
         left.host == right.host && left.window == right.window &&
         lhs.region == rhs.region && llvm::equal(left.readers, right.readers) &&
         inner.vectorLoop == other.vectorLoop &&
         inner.factors == other.factors &&
         inner.channelLoop == other.channelLoop && inner.phased.empty() &&
         other.phased.empty();
}

/// The share of the loads of `body` that `other` has too.
static double getSharedLoads(const Body &body, const Body &other) {
  double shared = 0, all = 0;
  for (const auto &[source, reads] : body.reads) {
    all += static_cast<double>(reads.size());
    const auto *others = other.reads.find(source);
    if (others == other.reads.end())
      continue;
    for (const Access &read : reads)
      shared += llvm::any_of(others->second, [&](const Access &twin) {
        return llvm::equal(read.subscripts, twin.subscripts,
                           [](const Subscript &lhs, const Subscript &rhs) {
                             return lhs.getHash() == rhs.getHash();
                           });
      });
  }
  return shared / std::max(all, 1.0);
}

void weft::autoschedule::planSiblings(Plan &plan) {
  if (plan.machine.isGpu)
    return;
  // The stages that lead a fused group, or could, by their anchors.
  DenseMap<const Definition *, SmallVector<const Stage *>> leaders;
  for (const Stage *stage : plan.pipeline.order) {
    Placement &placement = plan[*stage];
    if (placement.kind != Placement::Kind::Member || stage->hasUpdates() ||
        stage->copied)
      continue;
    const Definition &definition = *stage->definitions.front();
    const Body &body = plan[definition];
    if (body.inner.style != InnerLoops::Style::Vector)
      continue;

    SmallVector<const Stage *> &others = leaders[placement.anchor];
    const auto *leader = llvm::find_if(others, [&](const Stage *other) {
      return areAlike(plan, *stage, *other);
    });
    if (leader != others.end()) {
      double cost = LoopCosts(definition, body.inner, plan.machine)
                        .getCost(definition.loops, body.cost);
      double shared =
          getSharedLoads(body, plan[*(*leader)->definitions.front()]);
      if (plan.choices.choose({Question::Topic::Siblings, stage->index},
                              {cost, cost * (1.1 - shared / 2)}))
        placement.sibling = *leader;
    }
    if (!placement.sibling)
      others.push_back(stage);
  }
}
