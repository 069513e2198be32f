//===- ConstantFolder.cpp - Finds the values of imported nodes ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ConstantFolder.h"

#include "Dialect/Graph/Nodes.h"
#include "Evaluator.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

static SmallVector<Attribute> getOperands(Operation *node) {
  if (auto compute = dyn_cast<graph::ComputeOp>(node))
    return llvm::to_vector(compute.getInputs());
  if (auto result = dyn_cast<graph::ResultOp>(node))
    return {result.getComputeAttr()};
  if (auto placeholder = dyn_cast<graph::PlaceholderOp>(node);
      placeholder && placeholder.getDefaultValue())
    return {placeholder.getDefaultValueAttr()};
  return {};
}

FailureOr<SmallVector<DenseElementsAttr>>
ConstantFolder::foldOne(Operation *node, bool mayUseFeeds) {
  SmallVector<Attribute> names = getOperands(node);
  auto operands = llvm::map_to_vector(
      names, [&](Attribute name) { return values.at(name).front(); });
  if (auto compute = dyn_cast<graph::ComputeOp>(node))
    return evaluate(*compute.getBody(), operands);

  DenseElementsAttr value;
  auto feed = feeds.find(graph::Nodes::getRef(node));
  if (auto constant = dyn_cast<graph::ConstantOp>(node))
    value = cast<DenseElementsAttr>(constant.getValue());
  else if (auto result = dyn_cast<graph::ResultOp>(node))
    value = values.at(names.front())[result.getPosition()];
  else if (!operands.empty())
    value = operands.front();
  else if (mayUseFeeds && feed != feeds.end() && feed->second &&
           cast<graph::PlaceholderOp>(node).getType().getNumElements() <=
               maxEvaluatedElements)
    value = feed->second();
  if (!value || value.size() > maxEvaluatedElements)
    return failure();
  return SmallVector<DenseElementsAttr>{
      value.bitcast(graph::getSignlessType(value.getElementType()))};
}

DenseElementsAttr ConstantFolder::fold(FlatSymbolRefAttr node,
                                       bool mayUseFeeds) {
  SmallVector<Attribute> pending = {node};
  while (!pending.empty()) {
    auto name = cast<FlatSymbolRefAttr>(pending.back());
    if (values.contains(name)) {
      pending.pop_back();
      continue;
    }
    Operation *op = builder.lookup(name);
    llvm::copy_if(getOperands(op), std::back_inserter(pending),
                  [&](Attribute input) { return !values.contains(input); });
    if (pending.back() != name)
      continue;
    FailureOr<SmallVector<DenseElementsAttr>> folded = foldOne(op, mayUseFeeds);
    if (failed(folded)) {
      obstacle = op;
      return nullptr;
    }
    values[name].assign(*folded);
  }
  return values.at(node).front();
}

void ConstantFolder::explainFailure(InFlightDiagnostic &error) const {
  Diagnostic &note = error.attachNote(obstacle->getLoc());
  note << "it depends on '" << graph::Nodes::getName(obstacle).getValue()
       << "', which ";
  if (isa<graph::PlaceholderOp>(obstacle))
    note << "is fed";
  else if (isa<graph::ComputeOp, graph::ConstantOp>(obstacle))
    note << "is too large to evaluate, or has no defined value";
  else
    note << "changes from run to run";
}
