//===- Activity.cpp - What lies between the inputs and the output ---------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Activity.h"

#include "Analysis/NodeGraph.h"
#include "Pullback.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::gradients;
using namespace mlir::weft::graph;

static SmallVector<Operation *> lookupAll(const Nodes &nodes, ArrayAttr names) {
  SmallVector<Operation *> found;
  if (names)
    for (auto name : names.getAsRange<FlatSymbolRefAttr>())
      found.push_back(nodes.lookup(name));
  return found;
}

static DenseMap<Operation *, Operation *>
findNexts(const Nodes &nodes, ArrayRef<Operation *> some) {
  DenseMap<Operation *, Operation *> nexts;
  for (Operation *node : some)
    if (auto repeat = dyn_cast<RepeatOp>(node))
      for (auto [carry, next] :
           llvm::zip_equal(lookupAll(nodes, repeat.getCarries()),
                           lookupAll(nodes, repeat.getNexts())))
        nexts[carry] = next;
  return nexts;
}

//===----------------------------------------------------------------------===//
// Orders
//===----------------------------------------------------------------------===//

SmallVector<Operation *> gradients::listInOrder(
    ArrayRef<Operation *> roots,
    function_ref<SmallVector<Operation *>(Operation *)> getNeeds) {
  SmallVector<Operation *> order;
  DenseSet<Operation *> seen;
  SmallVector<std::pair<Operation *, bool>> pending;
  for (Operation *root : llvm::reverse(roots))
    pending.emplace_back(root, false);
  while (!pending.empty()) {
    auto [node, isReady] = pending.pop_back_val();
    if (isReady) {
      order.push_back(node);
    } else if (seen.insert(node).second) {
      pending.emplace_back(node, true);
      for (Operation *need : getNeeds(node))
        pending.emplace_back(need, false);
    }
  }
  return order;
}

SmallVector<Operation *> gradients::getNeeds(const Nodes &nodes,
                                             Operation *node) {
  return llvm::map_to_vector(findDependencies(nodes, node),
                             std::mem_fn(&Dependency::node));
}

DenseSet<Operation *> gradients::findNeeded(const Nodes &nodes,
                                            ArrayRef<Operation *> roots,
                                            const DenseSet<Operation *> &fed) {
  auto nexts = findNexts(nodes, llvm::to_vector(llvm::make_pointer_range(
                                    nodes.getGraph().getOps())));
  for (RepeatOp repeat : nodes.getGraph().getOps<RepeatOp>())
    nexts[nodes.lookup(repeat.getLoopAttr())] = repeat;
  SmallVector<Operation *> order = listInOrder(roots, [&](Operation *node) {
    SmallVector<Operation *> needs;
    if (fed.contains(node))
      return needs;
    for (const Dependency &edge : findDependencies(nodes, node))
      if (edge.kind != Dependency::Kind::Carried &&
          edge.kind != Dependency::Kind::Next)
        needs.push_back(edge.node);
    if (Operation *next = nexts.lookup(node))
      needs.push_back(next);
    return needs;
  });
  return {order.begin(), order.end()};
}

Step::Step(const Nodes &nodes, RepeatOp repeat)
    : loop(nodes.lookup<LoopOp>(repeat.getLoopAttr())),
      nexts(lookupAll(nodes, repeat.getNexts())),
      checks(lookupAll(nodes, repeat.getAfterAttr())) {
  DenseSet<Operation *> own = {loop};
  for (Operation *carry : lookupAll(nodes, repeat.getCarries())) {
    own.insert(carry);
    carries.push_back(cast<CarryOp>(carry));
    starts.push_back(nodes.lookup(carries.back().getStartAttr()));
  }
  DenseMap<Operation *, SmallVector<Operation *>> needs, users;
  SmallVector<Operation *> roots = nexts;
  roots.append(checks);
  listInOrder(roots, [&](Operation *node) {
    if (!own.contains(node))
      needs[node] = getNeeds(nodes, node);
    for (Operation *need : needs[node])
      users[need].push_back(node);
    return needs[node];
  });

  SetVector<Operation *> inside(llvm::from_range, own);
  for (size_t next = 0; next < inside.size(); ++next) {
    inside.insert_range(users.lookup(inside[next]));
    if (auto inner = dyn_cast<RepeatOp>(inside[next]))
      inside.insert(nodes.lookup(inner.getLoopAttr()));
  }
  for (size_t next = 0; next < inside.size(); ++next)
    for (Operation *need : needs.lookup(inside[next]))
      if (isa<StageOp, PadOp, UpdateOp>(need))
        inside.insert(need);

  auto sorted = llvm::filter_to_vector(
      inside, [&](Operation *node) { return !own.contains(node); });
  llvm::sort(sorted,
             [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  members.insert_range(sorted);
  inputs.insert_range(starts);
  inputs.insert_range(roots);
  for (Operation *member : members)
    inputs.insert_range(needs[member]);
  inputs.remove_if([&](Operation *node) { return inside.contains(node); });
}

SmallVector<Operation *>
gradients::listOutsideLoops(const Nodes &nodes, ArrayRef<Operation *> roots,
                            function_ref<bool(Operation *)> isWithin) {
  SmallVector<Operation *> order =
      listInOrder(roots, [&](Operation *node) -> SmallVector<Operation *> {
        if (!isWithin(node) || isa<CarryOp>(node))
          return {};
        if (auto final = dyn_cast<FinalOp>(node))
          return {nodes.lookup(final.getRepeatAttr())};
        if (auto repeat = dyn_cast<RepeatOp>(node))
          return llvm::to_vector(Step(nodes, repeat).inputs);
        return getNeeds(nodes, node);
      });
  return llvm::filter_to_vector(order, isWithin);
}

//===----------------------------------------------------------------------===//
// Activity
//===----------------------------------------------------------------------===//

Activity::Activity(const Nodes &nodes, ArrayRef<Operation *> cone,
                   ArrayRef<Operation *> inputs)
    : nodes(nodes), nexts(findNexts(nodes, cone)) {
  for (Operation *input : inputs)
    varied[input] = llvm::SmallBitVector(1, true);
  for (bool hasChanged = true; std::exchange(hasChanged, false);)
    for (Operation *node : cone)
      hasChanged |= update(node) && !nexts.empty();
}

SmallVector<Operation *> Activity::getSources(Operation *node) const {
  using List = SmallVector<Operation *>;
  return TypeSwitch<Operation *, List>(node)
      .Case<AliasOp, PadOp>(
          [&](auto op) { return List{nodes.lookup(op.getSourceAttr())}; })
      .Case([&](RealizeOp op) { return List{nodes.lookup(op.getStageAttr())}; })
      .Case([&](FinalOp op) { return List{nodes.lookup(op.getCarryAttr())}; })
      .Case([&](CarryOp op) {
        Operation *next = nexts.lookup(op);
        return next ? List{nodes.lookup(op.getStartAttr()), next} : List();
      })
      .Case([&](AssignOp op) { return List{nodes.lookup(op.getValueAttr())}; })
      .Case<AssignAddOp, AssignSubOp>([&](auto op) {
        return List{nodes.lookup(op.getValueAttr()),
                    nodes.lookup(op.getVariableAttr())};
      })
      .Case([&](PlaceholderOp op) { return getNeeds(nodes, op); })
      .Case([&](ReadOp op) {
        List assigns = llvm::filter_to_vector(
            listInOrder(lookupAll(nodes, op.getAfterAttr()),
                        [&](Operation *one) { return getNeeds(nodes, one); }),
            [&](Operation *earlier) {
              auto assign = dyn_cast<AssignOpInterface>(earlier);
              return assign && assign.getVariableAttr() == op.getVariableAttr();
            });
        return assigns.empty() ? List{nodes.lookup(op.getVariableAttr())}
                               : assigns;
      })
      .Default(List());
}

DenseSet<Value> Activity::findVaried(Block &body) const {
  SmallVector<Value> seeds;
  body.walk([&](AtOp read) {
    for (OpResult result : read.getResults())
      if (isVaried(nodes.lookup(read.getSourceAttr()),
                   result.getResultNumber()))
        seeds.push_back(result);
  });
  return spread(seeds);
}

static SmallVector<Block *> getBodies(const Nodes &nodes, StageOp stage) {
  SmallVector<Block *> bodies = {stage.getBody()};
  for (UpdateOp update : nodes.getUpdates(stage))
    bodies.push_back(update.getBody());
  return bodies;
}

bool Activity::update(Operation *node) {
  auto stage = dyn_cast<StageOp>(node);
  if (!stage) {
    if (isVaried(node) ||
        llvm::none_of(getSources(node),
                      [&](Operation *source) { return isVaried(source); }))
      return false;
    varied[node] = llvm::SmallBitVector(1, true);
    return true;
  }
  size_t count = stage.getValueTypes().size();
  varied[stage].resize(count);
  size_t before = varied[stage].count();
  for (size_t last = SIZE_MAX;
       std::exchange(last, varied[stage].count()) != varied[stage].count();) {
    for (Block *body : getBodies(nodes, stage)) {
      DenseSet<Value> values = findVaried(*body);
      for (unsigned position : llvm::seq(count))
        if (values.contains(body->back().getOperand(position)))
          varied[stage].set(position);
    }
  }
  return varied[stage].count() != before;
}

DenseSet<Operation *> Activity::findConnected(Operation *output) const {
  SmallVector<Operation *> order = listInOrder(output, [&](Operation *node) {
    auto stage = dyn_cast<StageOp>(node);
    if (!stage)
      return getSources(node);
    SmallVector<Operation *> sources;
    SetVector<Operation *> ops;
    for (Block *body : getBodies(nodes, stage))
      ops.insert(&body->back());
    for (size_t next = 0; next < ops.size(); ++next) {
      Operation *op = ops[next];
      if (auto read = dyn_cast<AtOp>(op))
        sources.push_back(nodes.lookup(read.getSourceAttr()));
      for (Region &region : op->getRegions())
        ops.insert(&region.front().back());
      for (Value operand : op->getOperands())
        if (operand.getType().isFloat() && operand.getDefiningOp())
          ops.insert(operand.getDefiningOp());
    }
    return sources;
  });
  return {order.begin(), order.end()};
}
