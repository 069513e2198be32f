//===- GraphBuilder.h - Names and collects imported nodes -------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FRONTEND_TENSORFLOW_GRAPHBUILDER_H
#define WEFT_LIB_FRONTEND_TENSORFLOW_GRAPHBUILDER_H

#include "NodeTable.h"

#include "llvm/ADT/SetVector.h"

namespace mlir::weft::tensorflow {

/// A name that is a node's `Own` is one that the file gives to it or to one of
/// its outputs. A `Generated` name keeps clear of all those.
enum class NameKind : uint8_t { Own, Generated };

/// Builds a `graph.def` that starts with all variables. It has no insertion
/// point: create a node with the name that it should have, then `add` it.
class GraphBuilder : public OpBuilder {
public:
  GraphBuilder(const NodeTable &table, Weights weights);

  /// Takes the op, and renames it if need be. Entries share what they have in
  /// common, so the result may name an equal node instead.
  FlatSymbolRefAttr add(Operation *op, NameKind kind);

  Operation *lookup(FlatSymbolRefAttr symbol) const {
    return symbols.at(symbol.getAttr());
  }
  FlatSymbolRefAttr getVariable(unsigned position) const {
    return variables[position];
  }

  /// Null for an empty list.
  ArrayAttr getAfterAttr(ArrayRef<Attribute> nodes) {
    return nodes.empty() ? nullptr : getArrayAttr(nodes);
  }

  /// Adds an entry, to be filled in, before a node can take its name.
  graph::EntryOp addEntry(StringRef name);

  /// `roots` and all the nodes that they need.
  DenseSet<Attribute> findNeeded(ArrayRef<Attribute> roots) const;

  /// If there are entries, erases the nodes that none of them needs.
  OwningOpRef<graph::GraphOp> finish();

private:
  StringAttr findFreeName(StringAttr wanted, NameKind kind) const;

  const NodeTable &table;
  OwningOpRef<graph::GraphOp> graph;
  DenseMap<StringAttr, Operation *> symbols;
  /// The nodes that asked for each name.
  DenseMap<StringAttr, SmallVector<Operation *, 1>> namesakes;
  SmallVector<FlatSymbolRefAttr> variables;
  SmallVector<graph::EntryOp> entries;
};

/// Builds a `graph.compute`, whose arguments appear as they are asked for.
class ComputeBuilder {
public:
  ComputeBuilder(Location loc, const Twine &name);

  Block &getBody() { return *compute->getBody(); }
  ArrayRef<Attribute> getInputs() const { return inputs.getArrayRef(); }

  /// The node as a tensor with signless integers.
  Value getArgument(FlatSymbolRefAttr node, RankedTensorType type);

  /// Ends the body. `types` may be unsigned.
  OwningOpRef<graph::ComputeOp> finish(ValueRange results, ArrayRef<Type> types,
                                       ArrayAttr after = nullptr);

private:
  OwningOpRef<graph::ComputeOp> compute;
  SetVector<Attribute> inputs;
};

} // namespace mlir::weft::tensorflow

#endif // WEFT_LIB_FRONTEND_TENSORFLOW_GRAPHBUILDER_H
