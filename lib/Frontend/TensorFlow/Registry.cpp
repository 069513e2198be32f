//===- Registry.cpp - TensorFlow's declarations of ops --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Registry.h"
#include "Node.h"
#include "Support/Suggestions.h"

#include "llvm/ADT/StringMap.h"

#include <google/protobuf/text_format.h>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;
using proto::AttrValue;

#include "Registry.inc"

const proto::OpDef *tensorflow::findRegisteredOp(StringRef name) {
  static const llvm::StringMap<proto::OpDef> ops = [] {
    llvm::StringMap<proto::OpDef> all;
    for (StringRef text : registeredOps) {
      proto::OpDef op;
      if (!google::protobuf::TextFormat::ParseFromString(text.str(), &op))
        llvm_unreachable("the registry is malformed");
      all[op.name()] = op;
    }
    return all;
  }();
  auto found = ops.find(name);
  return found == ops.end() ? nullptr : &found->second;
}

const AttrValue *tensorflow::findOwnAttr(const proto::NodeDef &node,
                                         StringRef key) {
  // As in any protobuf map, the last entry counts.
  for (const proto::NodeDef::Attr &attr : llvm::reverse(node.attr()))
    if (attr.key() == key)
      return &attr.value();
  return nullptr;
}

namespace {
struct AttrKind {
  StringRef type;
  AttrValue::ValueCase field;
  StringRef description;
};
} // namespace

/// Types, shapes and tensors are checked where they are read.
static constexpr AttrKind attrKinds[] = {
    {"bool", AttrValue::kB, "true or false"},
    {"int", AttrValue::kI, "an integer"},
    {"float", AttrValue::kF, "a float"},
    {"string", AttrValue::kS, "a string"},
    {"list(int)", AttrValue::kList, "a list of integers"}};

static LogicalResult checkDeclared(const Node &node,
                                   const proto::OpDef::Attr &declared) {
  const AttrValue *value = node.findAttr(declared.name());
  // `N` only counts the inputs.
  if (!value && declared.name() == "N")
    return success();
  for (const AttrKind &kind : attrKinds)
    if (kind.type == declared.type() &&
        (!value || value->value_case() != kind.field))
      return node.emitError()
             << "it needs " << kind.description << " as its attribute '"
             << declared.name() << "'";
  return success();
}

LogicalResult tensorflow::checkAttributes(const Node &node, int producer) {
  SmallVector<StringRef> declared, unset;
  for (const proto::OpDef::Attr &attr : node.definition->registered->attr()) {
    declared.push_back(attr.name());
    if (!findOwnAttr(*node.source, attr.name()))
      unset.push_back(attr.name());
  }

  for (const proto::NodeDef::Attr &attr : node.source->attr()) {
    StringRef key = attr.key();
    // A type that is no misspelling only repeats those of the inputs.
    if (key.starts_with("_") || llvm::is_contained(declared, key) ||
        (attr.value().has_type() && !findNearestName(key, unset)))
      continue;
    // TensorFlow adds attributes so that older versions may ignore them.
    if (producer > registryVersion) {
      emitWarning(node.loc) << "ignoring the attribute '" << key << "' of '"
                            << node.name << "', from a newer TensorFlow";
      continue;
    }
    InFlightDiagnostic error = node.emitError();
    error << "it takes no attribute '" << key << "'";
    suggestNames(error, key, declared, "attributes");
    return error;
  }

  for (const proto::OpDef::Attr &attr : node.definition->registered->attr())
    if (failed(checkDeclared(node, attr)))
      return failure();
  return success();
}
