//===- Frames.cpp - Which loop each node lies in --------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NodeTable.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

constexpr unsigned maxDepth = 100;

/// Returns any defect.
std::string NodeTable::placeInFrame(
    Node &node, DenseMap<std::pair<const Frame *, StringRef>, Frame *> &known) {
  const Frame *around = nullptr;
  for (const Node *input : node.getPredecessors()) {
    if (input->is(Role::NextIteration)) {
      if (input != node.getLoopInput(Role::NextIteration) ||
          llvm::is_contained(node.controls, input))
        return "only a Merge can take a NextIteration, beside one Enter";
    } else if (Frame::contains(around, input->frame)) {
      around = input->frame;
    } else if (!Frame::contains(input->frame, around)) {
      return "its inputs lie in different loops";
    }
  }
  node.frame = around;
  if (const Node *enter = node.getLoopInput(Role::Enter);
      enter && (!around || enter->frame != around))
    return "its inputs lie in different loops";
  if (node.is(Role::Exit) || node.is(Role::LoopCond)) {
    if (!around)
      return "it lies in no loop";
    if (node.is(Role::Exit))
      node.frame = around->parent;
    else if (std::exchange(const_cast<Frame *>(around)->test, &node))
      return "its loop has another LoopCond";
  }
  if (!node.is(Role::Enter))
    return "";

  unsigned depth = around ? around->depth + 1 : 1;
  if (depth > maxDepth) {
    node.frame = nullptr;
    return ("loops may lie " + Twine(maxDepth) + " deep").str();
  }
  const proto::AttrValue *name = node.findAttr("frame_name");
  Frame *&frame = known[{around, name ? StringRef(name->s()) : ""}];
  if (!frame)
    frame = &frames.emplace_back(Frame{around, depth});
  frame->enters.push_back(&node);
  node.frame = frame;
  return "";
}

/// The output that `port` only passes on, also through loops.
static Port findSource(Port port) {
  while (true) {
    port = skipIdentities(port);
    const Node &node = *port.first;
    if (node.isInvariant)
      port = {node.getLoopInput(Role::Enter), 0};
    else if (!node.inputs.empty() &&
             (node.is(Role::Enter) || node.isLoopSwitch() ||
              (node.is(Role::Exit))))
      port = node.inputs.front();
    else
      return port;
  }
}

void NodeTable::findFrames() {
  auto order = llvm::to_vector(llvm::make_pointer_range(nodes));
  llvm::sort(order,
             [](const Node *a, const Node *b) { return a->rank < b->rank; });
  DenseMap<std::pair<const Frame *, StringRef>, Frame *> known;
  SmallVector<Node *> merges;
  for (Node *node : order) {
    if (std::string defect = placeInFrame(*node, known); node->defect.empty())
      node->defect = defect;
    if (node->defect.empty() && node->getLoopInput(Role::Enter))
      merges.push_back(node);
  }

  // A value may pass through an inner loop.
  llvm::sort(merges, [](const Node *a, const Node *b) {
    return a->frame->depth > b->frame->depth;
  });
  for (Node *merge : merges) {
    const Node *next = merge->getLoopInput(Role::NextIteration);
    if (next->frame != merge->frame)
      merge->defect = "its inputs lie in different loops";
    else if (next->inputs.size() == 1)
      merge->isInvariant = findSource(next->inputs.front()) == Port(merge, 0);
  }
}
