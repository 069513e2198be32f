//===- Variables.cpp - Finds the state of a GraphDef ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The state is laid out once, before any feed is known. A variable of an
// unsupported type or an unknown shape gets no place in it, which is an error
// only in a run that needs the variable.
//
//===----------------------------------------------------------------------===//

#include "Importer.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::weft::tensorflow;

static StringRef getStringAttr(const Node &node, StringRef key) {
  const proto::AttrValue *attr = node.findAttr(key);
  return attr ? StringRef(attr->s()) : StringRef();
}

/// Nodes with the same key name the same variable.
using SharingKey = std::tuple<unsigned, StringRef, StringRef>;

static SharingKey getSharingKey(const Node &node) {
  StringRef name = getStringAttr(node, "shared_name");
  // A handle with this name shares nothing.
  constexpr StringRef anonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";
  return {node.is(Role::Handle), getStringAttr(node, "container"),
          name.empty() || name == anonymous ? node.name : name};
}

void NodeTable::declareVariable(ArrayRef<Node *> sharers,
                                ArrayRef<int64_t> shape) {
  const Node &first = *sharers.front();
  Type element = first.getElementType(0);
  if (!element || failed(checkShape(shape, /*emitError=*/nullptr)))
    return;
  for (Node *node : sharers)
    if (node->getElementType(0) == element)
      node->variable = variables.size();
  variables.push_back(
      {first.name, RankedTensorType::get(shape, element), first.loc});
}

void NodeTable::declareVariables() {
  llvm::MapVector<SharingKey, SmallVector<Node *, 1>> sharers;
  for (Node &node : nodes)
    if (node.isVariable())
      sharers[getSharingKey(node)].push_back(&node);

  DenseSet<SharingKey> shapeless;
  for (auto &[key, sharing] : sharers) {
    auto shape = getDeclaredShape({sharing.front(), 0});
    if (shape && ShapedType::isStaticShape(*shape))
      declareVariable(sharing, *shape);
    else
      shapeless.insert(key);
  }

  // The others have the shape of the first value that is assigned to them.
  SmallVector<const Node *> assigns;
  for (const Node &node : nodes)
    if (node.is(Role::Assign) && node.inputs.size() == 2 &&
        node.inputs[0].first->isVariable())
      assigns.push_back(&node);
  llvm::sort(assigns,
             [](const Node *a, const Node *b) { return a->rank < b->rank; });
  ScopedDiagnosticHandler silence(getContext(), [](Diagnostic &) {});
  for (const Node *assign : assigns) {
    SharingKey key = getSharingKey(*assign->inputs[0].first);
    if (!shapeless.contains(key))
      continue;
    if (RankedTensorType type = Importer::inferType(*this, assign->inputs[1])) {
      declareVariable(sharers[key], type.getShape());
      shapeless.erase(key);
    }
  }

  // Failing that, the ambiguous shape of an old variable is a scalar's.
  for (auto &[key, sharing] : sharers)
    if (const auto *shape = sharing.front()->findAttr("shape");
        shapeless.contains(key) && shape && !shape->shape().unknown_rank() &&
        shape->shape().dim().empty())
      declareVariable(sharing, {});
}

void NodeTable::declareCounters() {
  Builder builder(getContext());
  llvm::StringSet<> taken;
  for (Node &node : nodes) {
    if (!node.is(Role::Random))
      continue;
    std::string name = (node.name + "/runs").str();
    while (lookup(name).first || !taken.insert(name).second)
      name += '_';
    node.variable = variables.size();
    variables.push_back({builder.getStringAttr(name),
                         RankedTensorType::get({}, builder.getI64Type()),
                         node.loc, /*isCounter=*/true});
  }
}
