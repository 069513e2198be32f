//===- Activity.h - What lies between the inputs and the output -----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_GRADIENTS_ACTIVITY_H
#define WEFT_LIB_TRANSFORMS_GRADIENTS_ACTIVITY_H

#include "Dialect/Graph/Nodes.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::weft::gradients {

/// `roots` and what `getNeeds` reaches from them, each after its needs.
SmallVector<Operation *>
listInOrder(ArrayRef<Operation *> roots,
            function_ref<SmallVector<Operation *>(Operation *)> getNeeds);

/// The nodes that `node` depends on in any way.
SmallVector<Operation *> getNeeds(const graph::Nodes &nodes, Operation *node);

/// What a run evaluates for `roots`, if it stops at `fed`.
DenseSet<Operation *> findNeeded(const graph::Nodes &nodes,
                                 ArrayRef<Operation *> roots,
                                 const DenseSet<Operation *> &fed = {});

/// The step of a loop.
struct Step {
  Step(const graph::Nodes &nodes, graph::RepeatOp repeat);

  graph::LoopOp loop;
  SmallVector<graph::CarryOp> carries;
  SmallVector<Operation *> starts, nexts, checks;
  /// What each step evaluates, in declaration order. A stage counts even if it
  /// is the same in all steps, so only tensors enter.
  SetVector<Operation *> members;
  /// What the loop needs from outside.
  SetVector<Operation *> inputs;
};

/// Like `listInOrder`, but a repeat stands for its whole loop.
SmallVector<Operation *>
listOutsideLoops(const graph::Nodes &nodes, ArrayRef<Operation *> roots,
                 function_ref<bool(Operation *)> isWithin);

/// Which values change when the inputs do.
class Activity {
public:
  /// `cone` is the output with all that it needs, in order.
  Activity(const graph::Nodes &nodes, ArrayRef<Operation *> cone,
           ArrayRef<Operation *> inputs);

  bool isVaried(Operation *node) const { return varied.lookup(node).any(); }
  bool isVaried(Operation *node, unsigned position) const {
    return isVaried(node) && varied.at(node)[position];
  }
  DenseSet<Value> findVaried(Block &body) const;

  /// Takes in a node whose sources are known. Returns whether that is news.
  bool update(Operation *node);
  void inherit(Operation *copy, Operation *original) {
    varied[copy] = varied.lookup(original);
  }

  /// The nodes that a tensor node or a pad may take its value from.
  SmallVector<Operation *> getSources(Operation *node) const;

  /// The nodes that reach `output` through floats, whether or not they vary.
  DenseSet<Operation *> findConnected(Operation *output) const;

private:
  const graph::Nodes &nodes;
  DenseMap<Operation *, llvm::SmallBitVector> varied;
  /// For the carries of the loops that end before the output.
  DenseMap<Operation *, Operation *> nexts;
};

} // namespace mlir::weft::gradients

#endif // WEFT_LIB_TRANSFORMS_GRADIENTS_ACTIVITY_H
