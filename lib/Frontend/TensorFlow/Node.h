//===- Node.h - One node of a GraphDef --------------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FRONTEND_TENSORFLOW_NODE_H
#define WEFT_LIB_FRONTEND_TENSORFLOW_NODE_H

#include "OpTable.h"
#include "Tensors.h"

namespace mlir::weft::tensorflow {

struct Node;

/// A node, and the position of one of its outputs.
using Port = std::pair<const Node *, unsigned>;

/// The nodes of one loop.
struct Frame {
  /// Whether `inner` is this or lies in it. Null stands for no loop.
  static bool contains(const Frame *outer, const Frame *inner) {
    while (inner && inner != outer)
      inner = inner->parent;
    return inner == outer;
  }

  const Frame *parent;
  unsigned depth;
  SmallVector<const Node *> enters = {};
  /// Its `LoopCond`, if it has one.
  const Node *test = nullptr;
};

struct Node {
  /// No op has more outputs than this.
  static constexpr unsigned maxOutputs = 1 << 14;

  Node(const proto::NodeDef &source, Location position);

  StringRef getOp() const { return source->op(); }
  bool is(Role role) const { return definition && definition->role == role; }
  bool isVariable() const { return is(Role::RefVariable) || is(Role::Handle); }
  /// Whether it is a `Switch` between the body of a loop and its `Exit`.
  bool isLoopSwitch() const;

  /// For the `Merge` of a loop's variable, its `Enter` or its `NextIteration`.
  /// Null for any other node.
  const Node *getLoopInput(Role role) const;

  /// The node's value, else the op's default, else null.
  const proto::AttrValue *findAttr(StringRef key) const;

  /// "n" for the first output, and "n:k" for the others.
  std::string getOutputName(unsigned position) const;

  /// Null if the type is unknown or not supported.
  Type getElementType(unsigned position) const;

  /// The nodes of the inputs and of the control inputs.
  SmallVector<const Node *> getPredecessors() const;

  /// The value of a constant that holds strings, or else null.
  const proto::Tensor *getStrings() const;

  /// Starts an error with the op and the name.
  InFlightDiagnostic emitError() const;

  const proto::NodeDef *source;
  StringRef name;
  Location loc;
  /// Null for an unknown op.
  const OpDefinition *definition;
  SmallVector<Port, 2> inputs;
  SmallVector<const Node *, 0> controls;
  /// What an `Assert` would print. A run does not need these.
  SmallVector<Port, 0> details;
  /// Those of an unknown op are a guess, which is good enough to feed them.
  SmallVector<proto::DataType, 2> outputTypes;
  /// Why the attributes do not give the outputs, or why a call is not inlined.
  std::string defect;
  /// The position in an order that has every node after its inputs.
  unsigned rank = 0;
  /// The variable that it names or, for a random op, that counts its runs.
  std::optional<unsigned> variable;
  bool isUsed = false;
  /// The innermost loop around its outputs, or null.
  const Frame *frame = nullptr;
  /// Whether it is the `Merge` of a variable that its loop never changes.
  bool isInvariant = false;
};

/// The output that `port` only passes on, or else itself.
Port skipIdentities(Port port);

} // namespace mlir::weft::tensorflow

#endif // WEFT_LIB_FRONTEND_TENSORFLOW_NODE_H
