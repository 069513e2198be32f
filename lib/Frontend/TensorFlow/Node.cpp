//===- Node.cpp - One node of a GraphDef ----------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Node.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::weft::tensorflow;

/// Appends the type, or the list of types, in an attribute.
static bool appendTypes(Node &node, StringRef key) {
  const proto::AttrValue *attr = node.findAttr(key);
  bool takesList = !node.definition || node.getOp() == "IdentityN";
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

/// Reads the notation of `OpDefinition::returns`, and returns any defect.
static std::string declareOutputs(Node &node) {
  SmallVector<StringRef> outputs;
  llvm::SplitString(node.definition->outputs, outputs);
  for (StringRef output : outputs) {
    auto [type, countKey] = output.split('*');
    auto [key, fallback] = type.split('=');
    size_t start = node.outputTypes.size();
    if (key.empty() || !appendTypes(node, key)) {
      proto::DataType fixed{};
      if (!proto::DataType_Parse("DT_" + fallback.upper(), &fixed))
        return "it needs a type as its attribute '" + key.str() + "'";
      node.outputTypes.push_back(fixed);
    }
    if (countKey.empty())
      continue;
    const proto::AttrValue *count = node.findAttr(countKey);
    if (!count || !count->has_i() || count->i() < 0 ||
        count->i() > Node::maxOutputs)
      return ("it needs a number from 0 to " + Twine(Node::maxOutputs) +
              " as its attribute '" + countKey + "'")
          .str();
    node.outputTypes.resize(start + count->i(), node.outputTypes.back());
  }
  return "";
}

static void guessOutputs(Node &node) {
  for (StringRef key : {"output_types", "component_types", "dtypes", "Tout",
                        "dtype", "out_type", "output_type", "T"})
    if (appendTypes(node, key))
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
  // As in any protobuf map, the last entry counts.
  for (const proto::NodeDef::Attr &attr : llvm::reverse(source->attr()))
    if (attr.key() == key)
      return &attr.value();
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

InFlightDiagnostic Node::emitError() const {
  return mlir::emitError(loc) << getOp() << " '" << name << "': ";
}
