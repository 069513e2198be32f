//===- Shapes.h - Extents as symbols, and back ----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_GRADIENTS_SHAPES_H
#define WEFT_LIB_TRANSFORMS_GRADIENTS_SHAPES_H

#include "Analysis/TensorTable.h"
#include "Transforms/Utils/Sizes.h"

namespace mlir::weft::gradients {

/// What a symbol stands for: an extent of a node, or else its value.
struct Origin {
  StringAttr node;
  std::optional<unsigned> dimension;
};

/// Traces extents back to the inputs, so that equal ones get equal symbols.
class Shapes {
public:
  /// A node in `fed` may have any shape. `addAlias` gives an integer scalar a
  /// name that may stand in `value()`.
  Shapes(const graph::Nodes &nodes, const DenseSet<Operation *> &fed,
         std::function<Operation *(Operation *)> addAlias)
      : tensors(nodes, context), nodes(nodes), fed(fed),
        addAlias(std::move(addAlias)), sizes(nodes.getGraph().getContext()) {}

  TensorInfo describe(Operation *tensor);
  /// Gives the extents of `tensor` symbols of their own.
  TensorInfo describeAsOpaque(Operation *tensor);

  /// The points of `tensor`, under the condition that there are any.
  Box getBox(Operation *tensor) { return describe(tensor).getWindow(context); }

  Expr get(int64_t value) { return context.getConstant(value); }
  Expr evaluate(Attribute extent, Location loc);
  graph::ExtentAttr toExtent(Expr expr, Location loc);

  /// Null for a symbol that is no extent and no parameter.
  const Origin *getOrigin(Expr symbol) const {
    auto found = origins.find(symbol);
    return found == origins.end() ? nullptr : &found->second;
  }

  /// Whether `expr` can be the extent of a tensor.
  bool isKnownBeforeRun(Expr expr) const;

  /// From now on, takes as one the extents that `conditions` make equal.
  /// `forget` takes the result, and undoes that.
  using Snapshot = SmallVector<std::pair<StringAttr, TensorInfo>, 0>;
  Snapshot assume(ArrayRef<Expr> conditions);
  void forget(const Snapshot &snapshot);

  /// Reports, once, that a constant has outgrown 64 bits.
  void reportOverflow(Location loc);

  ExprContext context;
  TensorTable tensors;
  /// Whether an error has been reported.
  bool hasFailed = false;

private:
  Expr createSymbol(Origin origin, Interval bounds);
  TensorInfo record(Operation *tensor, TensorInfo info);
  Size toSize(Expr expr, Location loc);
  Size getAtom(Expr symbol);

  const graph::Nodes &nodes;
  const DenseSet<Operation *> &fed;
  std::function<Operation *(Operation *)> addAlias;
  Sizes sizes;
  SmallVector<StringAttr> described;
  DenseMap<Expr, Origin> origins;
  DenseMap<Expr, Size> converted;
};

/// Replaces the symbols `from` by `to`, all at once.
Expr substituteAll(Expr expr, ArrayRef<Expr> from, ArrayRef<Expr> to);

bool dependsOnAny(Expr expr, ArrayRef<Expr> symbols);

} // namespace mlir::weft::gradients

#endif // WEFT_LIB_TRANSFORMS_GRADIENTS_SHAPES_H
