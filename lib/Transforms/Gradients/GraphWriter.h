//===- GraphWriter.h - Add nodes to a graph -------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_GRADIENTS_GRAPHWRITER_H
#define WEFT_LIB_TRANSFORMS_GRADIENTS_GRAPHWRITER_H

#include "BodyWriter.h"
#include "Transforms/Graph/UniqueNames.h"

namespace mlir::weft::gradients {

/// A graph whose gradients are being expanded.
struct Workspace {
  explicit Workspace(graph::GraphOp graph) : nodes(graph), names(graph) {}

  graph::Nodes nodes;
  UniqueNames names;
  /// The nodes that an entry feeds, and the names that a schedule has.
  DenseSet<Operation *> fed;
  DenseSet<Attribute> scheduled;
  /// The nodes that go in the end unless another needs them.
  DenseSet<Operation *> optional;
};

struct Variable {
  std::string name;
  Interval range;
};

/// One for each name and each dimension of `box`.
SmallVector<Variable> makeVariables(ArrayRef<std::string> names,
                                    const Box &box);
SmallVector<std::string> getNames(ArrayRef<Variable> variables);
SmallVector<Interval> getRanges(ArrayRef<Variable> variables);

/// `condition`, and that no range is empty.
Expr ifAllRun(Expr condition, ArrayRef<Variable> variables);

/// How an update's body ends.
struct Store {
  SmallVector<Value> values;
  SmallVector<Expr> subscripts;
  Value condition = nullptr;
  /// Reads that stay for the sake of their checks.
  SmallVector<Value> checks = {};
};

class GraphWriter {
public:
  GraphWriter(Workspace &workspace, Location loc);

  /// Those of a stage or a pad, and `d0`, `d1` and so on for a tensor node.
  SmallVector<std::string> getLoopNames(Operation *node) const;

  using StageBody = function_ref<SmallVector<Value>(BodyWriter &)>;
  graph::StageOp addStage(const Twine &name, ArrayRef<std::string> loops,
                          StageBody body);
  graph::StageOp addZeros(const Twine &name, ArrayRef<std::string> loops,
                          TypeRange types);
  graph::StageOp addCopy(const Twine &name, Operation *source);

  /// The update runs only if `condition` holds, and its stage is needed only
  /// if `fact` does, within the ranges of `pure`. Those may be left out.
  graph::UpdateOp addUpdate(const Twine &name, graph::StageOp stage,
                            ArrayRef<Variable> pure,
                            ArrayRef<Variable> reductions, Expr fact,
                            Expr condition,
                            function_ref<Store(BodyWriter &)> body);

  Operation *addRealize(const Twine &name, Operation *stage,
                        ArrayRef<Expr> extents);
  /// A `tensor<i64>`.
  Operation *addInteger(const Twine &name, Expr value);

  /// Gives `node`, which is in no block, a free name and a place.
  template <typename OpT>
  OpT add(OpT node) {
    SymbolTable::setSymbolName(
        node, workspace.names.take(graph::Nodes::getName(node).getValue()));
    insert(node);
    return node;
  }
  /// Likewise, if its name is free already.
  void insert(Operation *node) {
    nodes.insert(node);
    workspace.optional.insert(node);
  }

  /// Puts an alias of `source` in the place of `node`.
  void replace(Operation *node, Operation *source);

  /// A symbol for `expr`. Bounds pass from stage to stage, and could double in
  /// size with each.
  Expr abbreviate(Expr expr);
  void shorten(Box &box);

  Workspace &workspace;
  graph::Nodes &nodes;
  Shapes shapes;
  /// Has the location for new nodes, and no insertion point.
  ImplicitLocOpBuilder builder;

private:
  ArrayAttr getLoopsAttr(ArrayRef<std::string> loops);

  DenseMap<Expr, Expr> abbreviations;
};

inline std::string getName(Operation *node, const Twine &suffix = "") {
  return (graph::Nodes::getName(node).getValue() + suffix).str();
}

} // namespace mlir::weft::gradients

#endif // WEFT_LIB_TRANSFORMS_GRADIENTS_GRAPHWRITER_H
