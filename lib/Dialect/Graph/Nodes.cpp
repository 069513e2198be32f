//===- Nodes.cpp - The nodes of a graph, by name --------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Graph/Nodes.h"

#include "Support/Suggestions.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft::graph;

Nodes::Nodes(GraphOp graph) : symbols(graph) {
  for (UpdateOp update : graph.getOps<UpdateOp>())
    updates[update.getStageAttr().getAttr()].push_back(update);
}

FailureOr<Operation *> Nodes::resolve(StringRef name, Location loc) const {
  if (Operation *node = lookup(name))
    return node;
  SmallVector<StringRef> names;
  for (Operation &node : getGraph().getOps())
    if (!isa<EntryOp>(node))
      names.push_back(getName(&node));
  InFlightDiagnostic error = emitError(loc);
  error << "no node named '" << name << "' in the graph '"
        << getGraph().getUserName() << "'";
  suggestNames(error, name, names, "nodes");
  return error;
}

bool Nodes::isTensor(Operation *node) { return isa<TensorOpInterface>(node); }

RankedTensorType Nodes::getTensorType(Operation *node) const {
  auto tensor = dyn_cast<TensorOpInterface>(node);
  return tensor ? cast<RankedTensorType>(tensor.getTensorType(*this)) : nullptr;
}

unsigned Nodes::getRank(Operation *node) const {
  return TypeSwitch<Operation *, unsigned>(node)
      .Case<StageOp, PadOp>([](auto op) { return op.getLoopNames().size(); })
      .Default([&](Operation *op) { return getTensorType(op).getRank(); });
}

SmallVector<Type> Nodes::getResultTypes(Operation *node) const {
  if (auto stage = dyn_cast<StageOp>(node))
    return SmallVector<Type>(stage.getValueTypes().getAsValueRange<TypeAttr>());
  if (auto pad = dyn_cast<PadOp>(node))
    node = lookup(pad.getSourceAttr());
  return {getSignlessType(getTensorType(node).getElementType())};
}

ArrayRef<UpdateOp> Nodes::getUpdates(Operation *stage) const {
  auto it = updates.find(getName(stage));
  if (it == updates.end())
    return {};
  return it->second;
}

StringAttr Nodes::insert(Operation *node) {
  if (auto update = dyn_cast<UpdateOp>(node))
    updates[update.getStageAttr().getAttr()].push_back(update);
  return symbols.insert(node);
}

void Nodes::erase(Operation *node) {
  if (auto update = dyn_cast<UpdateOp>(node))
    llvm::erase(updates[update.getStageAttr().getAttr()], update);
  symbols.erase(node);
}

//===----------------------------------------------------------------------===//
// TensorOpInterface
//===----------------------------------------------------------------------===//

Type PlaceholderOp::getTensorType(const Nodes &) { return getType(); }
Type VariableOp::getTensorType(const Nodes &) { return getType(); }
Type RealizeOp::getTensorType(const Nodes &) { return getType(); }
Type AliasOp::getTensorType(const Nodes &) { return getType(); }
Type ComputeOp::getTensorType(const Nodes &) { return getValueType(0); }
Type CallOp::getTensorType(const Nodes &) { return getValueType(0); }
Type IterateOp::getTensorType(const Nodes &) { return getValueType(0); }
Type CarryOp::getTensorType(const Nodes &) { return getType(); }
Type GradientOp::getTensorType(const Nodes &) { return getType(); }
Type ConstantOp::getTensorType(const Nodes &) { return getValue().getType(); }

Type ReadOp::getTensorType(const Nodes &nodes) {
  return nodes.lookup<VariableOp>(getVariableAttr()).getType();
}

Type AssignOp::getTensorType(const Nodes &nodes) {
  return nodes.lookup<VariableOp>(getVariableAttr()).getType();
}

Type AssignAddOp::getTensorType(const Nodes &nodes) {
  return nodes.lookup<VariableOp>(getVariableAttr()).getType();
}

Type AssignSubOp::getTensorType(const Nodes &nodes) {
  return nodes.lookup<VariableOp>(getVariableAttr()).getType();
}

Type ResultOp::getTensorType(const Nodes &nodes) {
  return cast<TupleOpInterface>(nodes.lookup(getComputeAttr()))
      .getValueType(getPosition());
}

Type FinalOp::getTensorType(const Nodes &nodes) {
  return nodes.lookup<CarryOp>(getCarryAttr()).getType();
}

Type LoopOp::getTensorType(const Nodes &) {
  return RankedTensorType::get({}, IntegerType::get(getContext(), 64));
}

Type IsInitializedOp::getTensorType(const Nodes &) {
  return RankedTensorType::get({}, IntegerType::get(getContext(), 1));
}

DenseSet<Operation *>
mlir::weft::graph::findExternsAndInputs(const Nodes &nodes) {
  DenseSet<Operation *> found;
  for (StageOp stage : nodes.getGraph().getOps<StageOp>()) {
    if (!getExtern(stage))
      continue;
    found.insert(stage);
    for (AtOp read : getReads(stage))
      found.insert(nodes.lookup(read.getSourceAttr()));
  }
  return found;
}
