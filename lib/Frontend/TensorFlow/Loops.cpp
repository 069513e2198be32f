//===- Loops.cpp - Frames, and the lists that they fill -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Importer.h"

#include "Dialect/Graph/Nodes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

//===----------------------------------------------------------------------===//
// Lists
//===----------------------------------------------------------------------===//

void Output::settle(RankedTensorType like) {
  if (!reshape || like.getElementType() != type.getElementType() ||
      like.getShape().take_front() != type.getShape())
    return;
  symbol = std::exchange(reshape, nullptr)(like);
  type = like;
  original = nullptr;
  isOwn = false;
}

void Importer::leaveItemsOpen(const Node &node, Output &list) {
  list.reshape = [this, &node](RankedTensorType type) {
    ComputeBuilder compute(node.loc, node.name + "/zeros");
    auto body = ImplicitLocOpBuilder::atBlockEnd(node.loc, &compute.getBody());
    Value zeros =
        arith::ConstantOp::create(body, body.getZeroAttr(getSignless(type)));
    return builder.add(compute.finish(zeros, {type}).release(),
                       NameKind::Generated);
  };
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

Importer::Loop &Importer::getLoop(const Frame *frame) {
  Loop &loop = loops[frame];
  if (loop.counter)
    return loop;
  for (const Node *enter : frame->enters)
    loop.flow.join(flows.lookup(enter));
  const Node &first = frame->test ? *frame->test : *frame->enters.front();
  loop.counter = builder.add(graph::LoopOp::create(builder, first.loc,
                                                   (first.name + "/loop").str(),
                                                   /*steps=*/nullptr),
                             NameKind::Generated);
  return loop;
}

FlatSymbolRefAttr Importer::getCarry(const Node &merge, const Output &start) {
  Loop &loop = getLoop(merge.frame);
  if (graph::CarryOp carry = loop.carries.lookup(&merge))
    return graph::Nodes::getRef(carry);
  auto carry = graph::CarryOp::create(
      builder, merge.loc, builder.getStringAttr(merge.name), start.symbol,
      loop.counter, TypeAttr::get(start.type));
  loop.carries[&merge] = carry;
  return builder.add(carry, NameKind::Own);
}

void Importer::importLoopMerge(const Node &node, Flow &flow) {
  flow.join(getLoop(node.frame).flow);
  if (flow.isDead)
    return;
  Output value = outputs.at({node.getLoopInput(Role::Enter), 0});
  if (value.reshape && !node.isInvariant) {
    // The carry waits for its type, which the first write decides.
    getLoop(node.frame).lists.push_back(&node);
    value.reshape = [this, &node, start = value](RankedTensorType type) {
      Output settled = start;
      settled.settle(type);
      // Once the loop has ended, it has written nothing to this list.
      const Loop &loop = loops.at(node.frame);
      graph::CarryOp known = loop.carries.lookup(&node);
      return loop.repeat || (known && known.getType() != type)
                 ? settled.symbol
                 : getCarry(node, settled);
    };
  } else if (!node.isInvariant) {
    value = getValue(value, node, flow);
    value = {getCarry(node, value), value.type, flow};
  }
  value.flow = flow;
  value.isOwn = false;
  define(node, 0, value);

  // The second output is the position of the input that gave the value.
  ComputeBuilder compute(node.loc, node.getOutputName(1));
  auto body = ImplicitLocOpBuilder::atBlockEnd(node.loc, &compute.getBody());
  auto count = RankedTensorType::get({}, body.getI64Type()),
       type = count.clone(body.getI32Type());
  Value isSecond = arith::CmpIOp::create(
      body,
      node.inputs[0].first->is(Role::Enter) ? arith::CmpIPredicate::ne
                                            : arith::CmpIPredicate::eq,
      compute.getArgument(getLoop(node.frame).counter, count),
      arith::ConstantOp::create(body, body.getZeroAttr(count)));
  Value position = arith::ExtUIOp::create(body, type, isSecond);
  define(
      node, 1,
      {builder.add(compute.finish(position, {type}).release(), NameKind::Own),
       type, flow});
}

LogicalResult Importer::closeLoop(const Frame *frame) {
  Loop &loop = getLoop(frame);
  if (loop.repeat)
    return success();
  const Node &test = *frame->test;
  Output goesOn = getValue(outputs.at({&test, 0}), test, loop.flow);

  // A list that has found its type may give it to others.
  SmallVector<Attribute> carries, nexts;
  auto findNext = [&](const Node &merge) {
    return outputs.lookup({merge.getLoopInput(Role::NextIteration), 0});
  };
  for (const Node *merge : loop.lists)
    if (Output next = findNext(*merge); next.type && !next.reshape)
      outputs.lookup({merge, 0}).settle(next.type);
  while (carries.size() < loop.carries.size()) {
    auto [merge, carry] = loop.carries.getArrayRef()[carries.size()];
    Output next = findNext(*merge);
    if (!next.type)
      return merge->emitError() << "its next value does not exist";
    next.settle(carry.getType());
    next = getValue(next, *merge, next.flow);
    if (next.type != carry.getType())
      return merge->emitError()
             << "a carried tensor must keep its shape, but this is "
             << carry.getType() << ", and its next value " << next.type;
    carries.push_back(graph::Nodes::getRef(carry));
    nexts.push_back(next.symbol);
  }
  loop.repeat = builder.add(
      graph::RepeatOp::create(builder, test.loc,
                              builder.getStringAttr(test.name + "/repeat"),
                              loop.counter, builder.getArrayAttr(carries),
                              builder.getArrayAttr(nexts),
                              buildUntil(test, goesOn.symbol, loop.flow),
                              builder.getAfterAttr(loop.effects.getArrayRef())),
      NameKind::Generated);
  if (!loop.effects.empty())
    effects.insert(loop.repeat);
  return success();
}

LogicalResult Importer::importExit(const Node &node, const Flow &flow) {
  auto [fork, side] = skipIdentities(node.inputs.front());
  const Node *merge = fork->isLoopSwitch()
                          ? skipIdentities(fork->inputs.front()).first
                          : nullptr;
  if (!merge || side != 0 || !merge->getLoopInput(Role::Enter) ||
      merge->frame->parent != node.frame ||
      skipIdentities(fork->inputs[1]).first != merge->frame->test)
    return node.emitError() << "it must take a variable of its loop, from a "
                               "Switch on the LoopCond";
  if (failed(closeLoop(merge->frame)))
    return failure();

  Loop &loop = getLoop(merge->frame);
  Output value = outputs.at({merge->getLoopInput(Role::Enter), 0});
  value.flow = flow;
  value.isOwn = false;
  if (graph::CarryOp carry = loop.carries.lookup(merge)) {
    auto final = graph::FinalOp::create(
        builder, node.loc, builder.getStringAttr(node.name),
        graph::Nodes::getRef(carry), loop.repeat);
    value = {builder.add(final, NameKind::Own), carry.getType(), flow};
    value.isOwn = flow.writes.empty();
  }
  define(node, 0, value);
  return success();
}

void Importer::abandonOpenLoops() {
  for (const Frame &frame : table.getFrames()) {
    Loop &loop = loops[&frame];
    if (!loop.counter || loop.repeat)
      continue;
    SmallVector<Attribute> carries;
    for (graph::CarryOp carry : llvm::make_second_range(loop.carries))
      carries.push_back(graph::Nodes::getRef(carry));
    ArrayAttr same = builder.getArrayAttr(carries);
    builder.add(
        graph::RepeatOp::create(
            builder, builder.lookup(loop.counter)->getLoc(),
            builder.getStringAttr(loop.counter.getValue() + "/left_out"),
            loop.counter, same, same, /*until=*/nullptr, /*after=*/nullptr),
        NameKind::Generated);
  }
}
