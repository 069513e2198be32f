//===- Node.cpp - One node of a GraphDef ----------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Node.h"
#include "Registry.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::weft::tensorflow;

/// Appends the type, or the list of types, in an attribute.
static bool appendTypes(Node &node, StringRef key, bool takesList) {
  const proto::AttrValue *attr = node.findAttr(key);
  if (!attr || !(attr->has_type() || (takesList && attr->has_list())))
    return false;
  // A reference has the number of its element type, plus 100.
  auto append = [&](int type) {
    bool isReference = type > 100 && proto::DataType_IsValid(type);
    node.outputTypes.push_back(
        proto::DataType(isReference ? type - 100 : type));
  };
  if (attr->has_type())
    append(attr->type());
  llvm::for_each(attr->list().type(), append);
  return true;
}

/// Returns any defect.
static std::string declareOutputs(Node &node) {
  for (const auto &output : node.definition->registered->output_arg()) {
    bool isList = !output.type_list_attr().empty();
    StringRef key = isList ? output.type_list_attr() : output.type_attr();
    // A handle stands for its variable.
    if (node.is(Role::Handle))
      key = "dtype";
    if (node.is(Role::List))
      key = node.getOp().starts_with("TensorList") ? "element_dtype"
            : node.getOp() == "TensorArrayV3"      ? "dtype"
                                                   : "T";
    size_t start = node.outputTypes.size();
    if (key.empty())
      node.outputTypes.push_back(output.type());
    else if (!appendTypes(node, key, isList))
      return "it needs a type as its attribute '" + key.str() + "'";

    if (output.number_attr().empty())
      continue;
    const proto::AttrValue *count = node.findAttr(output.number_attr());
    if (!count || !count->has_i() || count->i() < 0 ||
        count->i() > Node::maxOutputs)
      return ("it needs a number from 0 to " + Twine(Node::maxOutputs) +
              " as its attribute '" + output.number_attr() + "'")
          .str();
    node.outputTypes.resize(start + count->i(), node.outputTypes.back());
  }
  return "";
}

static void guessOutputs(Node &node) {
  for (StringRef key : {"output_types", "component_types", "dtypes", "Tout",
                        "dtype", "out_type", "output_type", "T"})
    if (appendTypes(node, key, /*takesList=*/true))
      return;
}

Node::Node(const proto::NodeDef &source, Location position)
    : source(&source),
      name(StringAttr::get(position.getContext(), source.name())),
      loc(NameLoc::get(StringAttr::get(position.getContext(), name), position)),
      definition(OpTable::get().lookup(source.op())) {
  if (definition)
    defect = declareOutputs(*this);
  else
    guessOutputs(*this);
}

const proto::AttrValue *Node::findAttr(StringRef key) const {
  if (const proto::AttrValue *own = findOwnAttr(*source, key);
      own || !definition)
    return own;
  for (const proto::OpDef::Attr &attr : definition->registered->attr())
    if (attr.name() == key && attr.has_default_value())
      return &attr.default_value();
  return nullptr;
}

std::string Node::getOutputName(unsigned position) const {
  return position == 0 ? name.str() : (name + ":" + Twine(position)).str();
}

Type Node::getElementType(unsigned position) const {
  return position < outputTypes.size()
             ? convertType(outputTypes[position], loc.getContext())
             : nullptr;
}

SmallVector<const Node *> Node::getPredecessors() const {
  SmallVector<const Node *> nodes(llvm::make_first_range(inputs));
  llvm::append_range(nodes, controls);
  return nodes;
}

bool Node::isLoopSwitch() const {
  return is(Role::Switch) && inputs.size() == 2 &&
         skipIdentities(inputs[1]).first->is(Role::LoopCond);
}

const Node *Node::getLoopInput(Role role) const {
  if (is(Role::Merge) && inputs.size() == 2)
    for (unsigned side : {0, 1})
      if (inputs[side].first->is(Role::Enter) &&
          inputs[!side].first->is(Role::NextIteration))
        return inputs[role == Role::Enter ? side : !side].first;
  return nullptr;
}

const proto::Tensor *Node::getStrings() const {
  const proto::AttrValue *value =
      is(Role::Constant) ? findAttr("value") : nullptr;
  return value && value->tensor().dtype() == proto::DT_STRING ? &value->tensor()
                                                              : nullptr;
}

Port weft::tensorflow::skipIdentities(Port port) {
  while (port.first->is(Role::Identity) &&
         port.second < port.first->inputs.size())
    port = port.first->inputs[port.second];
  return port;
}

InFlightDiagnostic Node::emitError() const {
  return mlir::emitError(loc) << getOp() << " '" << name << "': ";
}
