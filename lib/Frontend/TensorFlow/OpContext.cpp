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

bool OpContext::hasAttr(StringRef name) const {
  return llvm::any_of(
      node.definition->registered->attr(),
      [&](const proto::OpDef::Attr &attr) { return attr.name() == name; });
}

static const AttrValue &readAttr(const OpContext &op, const Node &node,
                                 StringRef name) {
  const AttrValue *attr = op.hasAttr(name) ? node.findAttr(name) : nullptr;
  return attr ? *attr : AttrValue::default_instance();
}

bool OpContext::getBool(StringRef name) const {
  return readAttr(*this, node, name).b();
}

int64_t OpContext::getInt(StringRef name) const {
  return readAttr(*this, node, name).i();
}

float OpContext::getFloat(StringRef name) const {
  return readAttr(*this, node, name).f();
}

StringRef OpContext::getString(StringRef name) const {
  return readAttr(*this, node, name).s();
}

SmallVector<int64_t> OpContext::getInts(StringRef name) const {
  return llvm::to_vector_of<int64_t>(readAttr(*this, node, name).list().i());
}

std::optional<SmallVector<int64_t>> OpContext::getShape(StringRef name) const {
  return convertShape(readAttr(*this, node, name).shape());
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
