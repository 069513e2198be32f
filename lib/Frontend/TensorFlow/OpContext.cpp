//===- OpContext.cpp - What the import of one op sees ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "OpContext.h"

#include "Dialect/Graph/GraphOps.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::weft::tensorflow;
using proto::AttrValue;

OpContext::OpContext(const Node &node, Inputs &inputs, Block &body)
    : ImplicitLocOpBuilder(node.loc, node.loc.getContext()), node(node),
      inputs(inputs) {
  setInsertionPointToEnd(&body);
}

StringRef OpContext::getOpName() const { return node.getOp(); }
StringRef OpContext::getNodeName() const { return node.name; }

InFlightDiagnostic OpContext::emitError() {
  hasError = true;
  return node.emitError();
}

//===----------------------------------------------------------------------===//
// Inputs
//===----------------------------------------------------------------------===//

unsigned OpContext::getNumInputs() const { return node.inputs.size(); }

Value OpContext::getInput(unsigned position) {
  return inputs.getValue(position);
}

SmallVector<Value> OpContext::getInputs() {
  return llvm::map_to_vector(llvm::seq(getNumInputs()),
                             [&](unsigned i) { return getInput(i); });
}

RankedTensorType OpContext::getInputType(unsigned position) {
  return getSignless(inputs.getType(position));
}

bool OpContext::isInputUnsigned(unsigned position) {
  return inputs.getType(position).getElementType().isUnsignedInteger();
}

FailureOr<DenseElementsAttr> OpContext::getConstantInput(unsigned position) {
  FailureOr<DenseElementsAttr> value = inputs.getConstant(position);
  hasError |= failed(value);
  return value;
}

FailureOr<SmallVector<int64_t>> OpContext::getIntsInput(unsigned position) {
  RankedTensorType type = getInputType(position);
  if (!type.getElementType().isInteger() || type.getElementTypeBitWidth() == 1)
    return emitError() << "input " << position
                       << " must hold integers, but has the type " << type;
  FailureOr<DenseElementsAttr> value = getConstantInput(position);
  if (failed(value))
    return failure();
  bool isUnsigned = isInputUnsigned(position);
  return llvm::map_to_vector(value->getValues<APInt>(), [&](const APInt &bits) {
    return isUnsigned ? int64_t(bits.getZExtValue()) : bits.getSExtValue();
  });
}

FailureOr<int64_t> OpContext::getIntInput(unsigned position) {
  if (getInputType(position).getNumElements() != 1)
    return emitError() << "input " << position
                       << " must be one integer, but has the shape "
                       << formatShape(getInputShape(position));
  FailureOr<SmallVector<int64_t>> values = getIntsInput(position);
  if (failed(values))
    return failure();
  return values->front();
}

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

namespace {
struct AttrKind {
  AttrValue::ValueCase field;
  StringRef description;
};
constexpr AttrKind boolKind = {AttrValue::kB, "true or false"};
constexpr AttrKind intKind = {AttrValue::kI, "an integer"};
constexpr AttrKind floatKind = {AttrValue::kF, "a float"};
constexpr AttrKind stringKind = {AttrValue::kS, "a string"};
constexpr AttrKind listKind = {AttrValue::kList, "a list of integers"};
} // namespace

/// Returns null if the attribute is missing or of another kind.
static const AttrValue *findAttr(OpContext &op, const Node &node,
                                 StringRef name, AttrKind kind,
                                 bool isRequired = false) {
  const AttrValue *attr = node.findAttr(name);
  if (attr && attr->value_case() == kind.field)
    return attr;
  if (attr || isRequired)
    op.emitError() << "it needs " << kind.description << " as its attribute '"
                   << name << "'";
  return nullptr;
}

bool OpContext::hasAttr(StringRef name) const { return node.findAttr(name); }

bool OpContext::getBool(StringRef name, bool fallback) {
  const AttrValue *attr = findAttr(*this, node, name, boolKind);
  return attr ? attr->b() : fallback;
}

int64_t OpContext::getInt(StringRef name, int64_t fallback) {
  const AttrValue *attr = findAttr(*this, node, name, intKind);
  return attr ? attr->i() : fallback;
}

float OpContext::getFloat(StringRef name, float fallback) {
  const AttrValue *attr = findAttr(*this, node, name, floatKind);
  return attr ? attr->f() : fallback;
}

StringRef OpContext::getString(StringRef name, StringRef fallback) {
  const AttrValue *attr = findAttr(*this, node, name, stringKind);
  return attr ? StringRef(attr->s()) : fallback;
}

SmallVector<int64_t> OpContext::getInts(StringRef name,
                                        ArrayRef<int64_t> fallback) {
  const AttrValue *attr = findAttr(*this, node, name, listKind);
  return attr ? llvm::to_vector_of<int64_t>(attr->list().i())
              : SmallVector<int64_t>(fallback);
}

FailureOr<int64_t> OpContext::getInt(StringRef name) {
  if (!findAttr(*this, node, name, intKind, /*isRequired=*/true))
    return failure();
  return getInt(name, 0);
}

FailureOr<StringRef> OpContext::getString(StringRef name) {
  if (!findAttr(*this, node, name, stringKind, /*isRequired=*/true))
    return failure();
  return getString(name, "");
}

FailureOr<SmallVector<int64_t>> OpContext::getInts(StringRef name) {
  if (!findAttr(*this, node, name, listKind, /*isRequired=*/true))
    return failure();
  return getInts(name, {});
}

//===----------------------------------------------------------------------===//
// Results
//===----------------------------------------------------------------------===//

/// Those of an update are the new values of its variables.
static Type getDeclaredResult(const Node &node, OpContext::Inputs &inputs,
                              unsigned position) {
  return node.is(Role::Update) ? inputs.getType(position).getElementType()
                               : node.getElementType(position);
}

unsigned OpContext::getNumResults() const {
  return node.is(Role::Update) ? node.definition->numVariables
                               : node.outputTypes.size();
}

Type OpContext::getResultElementType(unsigned position) {
  return weft::graph::getSignlessType(
      getDeclaredResult(node, inputs, position));
}

bool OpContext::isResultUnsigned(unsigned position) const {
  return getDeclaredResult(node, inputs, position).isUnsignedInteger();
}

LogicalResult OpContext::checkShape(ArrayRef<int64_t> shape) {
  return weft::tensorflow::checkShape(shape, [&] { return emitError(); });
}

LogicalResult OpContext::setResults(ValueRange values) {
  if (hasError || llvm::is_contained(values, Value()))
    return failure();
  if (values.size() != getNumResults())
    return emitError() << "it gives " << values.size()
                       << " outputs, but its attributes declare "
                       << getNumResults();
  for (auto [position, value] : llvm::enumerate(values)) {
    auto type = cast<RankedTensorType>(value.getType());
    if (type.getElementType() != getResultElementType(position))
      return emitError() << "output " << position << " has the type "
                         << type.getElementType()
                         << ", but its attributes declare "
                         << getDeclaredResult(node, inputs, position);
    if (failed(checkShape(type.getShape())))
      return failure();
  }
  results.assign(values.begin(), values.end());
  return success();
}
