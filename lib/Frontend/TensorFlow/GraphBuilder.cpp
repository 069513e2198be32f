//===- GraphBuilder.cpp - Names and collects imported nodes ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GraphBuilder.h"

#include "Dialect/Graph/Nodes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;
using graph::Nodes;

GraphBuilder::GraphBuilder(const NodeTable &table, Weights weights)
    : OpBuilder(table.getContext()), table(table),
      graph(graph::GraphOp::create(*this, table.getLoc(), table.getName(),
                                   arith::FastMathFlags::none,
                                   /*state_bytes=*/nullptr,
                                   /*source_name=*/nullptr)) {
  graph->getBodyRegion().emplaceBlock();
  auto *dialect =
      cast<graph::GraphDialect>(graph->getOperation()->getDialect());
  for (const Variable &variable : table.getVariables()) {
    auto op =
        graph::VariableOp::create(*this, variable.loc, variable.name,
                                  variable.type, /*initial_value=*/nullptr,
                                  /*offset=*/nullptr);
    if (variable.saved && weights == Weights::Included)
      dialect->getPresetAttrHelper().setAttr(
          op, fromBytes(variable.type, *variable.saved));
    if (!variable.whyUnsaved.empty())
      dialect->getNoPresetAttrHelper().setAttr(
          op, getStringAttr(variable.whyUnsaved));
    variables.push_back(add(op, NameKind::Own));
  }
}

StringAttr GraphBuilder::findFreeName(StringAttr wanted, NameKind kind) const {
  StringAttr name = wanted;
  auto isReserved = [&] {
    return (kind == NameKind::Generated || name != wanted) &&
           table.lookup(name).first;
  };
  for (unsigned suffix = 1; symbols.contains(name) || isReserved(); ++suffix)
    name =
        StringAttr::get(getContext(), wanted.getValue() + "_" + Twine(suffix));
  return name;
}

FlatSymbolRefAttr GraphBuilder::add(Operation *op, NameKind kind) {
  StringAttr wanted = Nodes::getName(op);
  for (Operation *earlier : namesakes[wanted]) {
    SymbolTable::setSymbolName(op, Nodes::getName(earlier));
    if (!isa<graph::EntryOp, graph::LoopOp>(op) &&
        OperationEquivalence::isEquivalentTo(
            op, earlier, OperationEquivalence::IgnoreLocations)) {
      op->erase();
      return Nodes::getRef(earlier);
    }
  }
  StringAttr name = findFreeName(wanted, kind);
  SymbolTable::setSymbolName(op, name);
  symbols[name] = op;
  namesakes[wanted].push_back(op);
  graph->getBody()->push_back(op);
  return FlatSymbolRefAttr::get(name);
}

graph::EntryOp GraphBuilder::addEntry(StringRef name) {
  auto entry =
      graph::EntryOp::create(*this, table.getLoc(), name, /*feeds=*/nullptr,
                             getArrayAttr({}), /*commits=*/nullptr);
  add(entry, NameKind::Own);
  return entries.emplace_back(entry);
}

DenseSet<Attribute> GraphBuilder::findNeeded(ArrayRef<Attribute> roots) const {
  DenseSet<Attribute> needed(llvm::from_range, roots);
  SmallVector<Attribute> pending(roots);
  while (!pending.empty())
    lookup(cast<FlatSymbolRefAttr>(pending.pop_back_val()))
        ->getAttrDictionary()
        .walk([&](FlatSymbolRefAttr used) {
          if (needed.insert(used).second)
            pending.push_back(used);
        });
  return needed;
}

OwningOpRef<graph::GraphOp> GraphBuilder::finish() {
  if (entries.empty())
    return std::move(graph);
  Block *body = graph->getBody();
  auto roots = llvm::to_vector_of<Attribute>(variables);
  for (graph::EntryOp entry : entries) {
    entry->moveBefore(body, body->end());
    roots.push_back(Nodes::getRef(entry));
  }
  DenseSet<Attribute> needed = findNeeded(roots);
  for (Operation &node : llvm::make_early_inc_range(*body))
    if (!needed.contains(Nodes::getRef(&node)))
      node.erase();
  return std::move(graph);
}

//===----------------------------------------------------------------------===//
// ComputeBuilder
//===----------------------------------------------------------------------===//

ComputeBuilder::ComputeBuilder(Location loc, const Twine &name) {
  OpBuilder builder(loc.getContext());
  ArrayAttr none = builder.getArrayAttr({});
  compute = graph::ComputeOp::create(builder, loc, name.str(), none, none,
                                     /*regroup=*/true, /*after=*/nullptr);
  compute->getBodyRegion().emplaceBlock();
}

Value ComputeBuilder::getArgument(FlatSymbolRefAttr node,
                                  RankedTensorType type) {
  if (inputs.insert(node))
    return getBody().addArgument(getSignless(type), compute->getLoc());
  return getBody().getArgument(llvm::find(inputs, node) - inputs.begin());
}

OwningOpRef<graph::ComputeOp> ComputeBuilder::finish(ValueRange results,
                                                     ArrayRef<Type> types,
                                                     ArrayAttr after) {
  auto builder =
      ImplicitLocOpBuilder::atBlockEnd(compute->getLoc(), &getBody());
  SmallVector<Value> yielded(results);
  for (auto [value, type] : llvm::zip_equal(yielded, types))
    if (value.getType() != type)
      value = tensor::BitcastOp::create(builder, type, value);
  graph::YieldOp::create(builder, yielded);
  compute->setInputsAttr(builder.getArrayAttr(getInputs()));
  compute->setValueTypesAttr(builder.getTypeArrayAttr(types));
  compute->setAfterAttr(after);
  return std::move(compute);
}
