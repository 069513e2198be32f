//===- Importer.cpp - Imports one node, by its role -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Importer.h"
#include "Registry.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

void Flow::join(const Flow &other) {
  isDead |= other.isDead;
  if (!other.writes.empty()) {
    SetVector<Attribute> all(llvm::from_range, writes);
    all.insert_range(other.writes);
    writes.assign(all.getArrayRef());
  }
  for (Literal literal : other.condition) {
    isDead |=
        llvm::is_contained(condition, Literal(literal.first, !literal.second));
    if (!llvm::is_contained(condition, literal))
      condition.push_back(literal);
  }
}

void Importer::define(const Node &node, unsigned position, Output output) {
  outputs.try_emplace({&node, position}, std::move(output));
}

LogicalResult Importer::importConstant(const Node &node, const Flow &flow) {
  const proto::AttrValue *attr = node.findAttr("value");
  if (!attr || !attr->has_tensor())
    return node.emitError() << "it needs a tensor as its attribute 'value'";
  FailureOr<DenseElementsAttr> value = convertTensor(
      attr->tensor(), builder.getContext(), [&] { return node.emitError(); });
  if (failed(value))
    return failure();
  auto type = cast<RankedTensorType>(value->getType());
  if (type.getElementType() != node.getElementType(0))
    return node.emitError()
           << "its value has the type " << type << ", which is not its 'dtype'";

  // A `graph.constant` takes up memory even if its elements are all the same.
  constexpr int64_t maxStoredSplat = 256;
  ArrayAttr after = builder.getAfterAttr(flow.writes);
  Operation *op = nullptr;
  if (value->isSplat() && value->size() > maxStoredSplat) {
    ComputeBuilder compute(node.loc, node.name);
    auto body = OpBuilder::atBlockEnd(&compute.getBody());
    Value splat = arith::ConstantOp::create(
        body, node.loc, value->bitcast(getSignless(type).getElementType()));
    op = compute.finish(splat, {type}, after).release();
  } else {
    op = graph::ConstantOp::create(builder, node.loc, node.name, *value, after);
  }
  define(node, 0, {builder.add(op, NameKind::Own), type, flow});
  return success();
}

LogicalResult Importer::importPlaceholder(const Node &node) {
  if (fed.contains({&node, 0}))
    return success();
  if (mode == Mode::Run)
    return emitError(node.loc)
           << "the placeholder '" << node.name << "' is needed but not fed";
  return addFeed({&node, 0}, {node.name.str()});
}

LogicalResult Importer::importDefault(const Node &node, const Flow &flow) {
  Output value = getValue(getInput(node, 0), node, flow);
  if (value.type.getElementType() != node.getElementType(0))
    return node.emitError() << "its default has the type " << value.type
                            << ", which is not its 'dtype'";
  value.flow = flow;
  value.isOwn = false;
  if (mode == Mode::TranslateAll && flow.writes.empty()) {
    auto op = graph::PlaceholderOp::create(builder, node.loc, node.name,
                                           value.type, nullptr, value.symbol);
    value = {builder.add(op, NameKind::Own), value.type, flow};
  }
  define(node, 0, value);
  return success();
}

void Importer::importIdentity(const Node &node, const Flow &flow) {
  for (unsigned position : llvm::seq<unsigned>(node.inputs.size())) {
    Output output = getInput(node, position);
    bool isCurrent = output.symbol && output.flow.writes == flow.writes;
    output.flow = flow;
    output.isOwn = false;
    if (!output.variable) {
      if (mode == Mode::TranslateAll && !output.reshape)
        output = copy(output, {&node, position});
    } else if (!flow.condition.empty()) {
      output.symbol = nullptr;
    } else {
      // The reference lives on, and its users take this read if it suits them.
      auto op = graph::ReadOp::create(
          builder, node.loc, node.getOutputName(position),
          builder.getVariable(*output.variable).getValue(), /*last=*/false,
          builder.getAfterAttr(flow.writes));
      if (!isCurrent)
        output.original = nullptr;
      else if (!output.original)
        output.original = output.symbol;
      output.symbol = builder.add(op, NameKind::Own);
      output.isOwn = true;
    }
    define(node, position, output);
  }
}

void Importer::importNoOp(const Node &node, Flow &flow) {
  FlatSymbolRefAttr group =
      builder.add(graph::GroupOp::create(builder, node.loc, node.name,
                                         builder.getArrayAttr(flow.writes)),
                  NameKind::Own);
  if (!flow.writes.empty())
    flow.writes = {group};
}

static LogicalResult checkSignature(const Node &node) {
  if (!node.defect.empty())
    return node.emitError() << node.defect;
  Arity arity = node.definition->arity;
  size_t count = node.inputs.size();
  if (count < arity.min || count > arity.max)
    return node.emitError() << "it has " << count << " inputs, but needs "
                            << (arity.min == arity.max ? ""
                                : count < arity.min    ? "at least "
                                                       : "at most ")
                            << (count < arity.min ? arity.min : arity.max);
  return success();
}

LogicalResult Importer::import(const Node &node) {
  if (failed(checkSignature(node)) ||
      failed(checkAttributes(node, table.getProducer())))
    return failure();
  Flow flow;
  for (const Node *control : node.controls)
    flow.join(flows.at(control));
  // A Merge runs as soon as one of its inputs exists.
  if (node.is(Role::Merge))
    flow = {flow.writes, {}};
  else
    for (Port input : node.inputs)
      flow.join(outputs.at(input).flow);

  // Each later node would repeat a long list.
  constexpr size_t maxListedWrites = 4;
  if (flow.writes.size() > maxListedWrites && !node.is(Role::NoOp))
    flow.writes = {builder.add(
        graph::GroupOp::create(builder, node.loc, (node.name + "/after").str(),
                               builder.getArrayAttr(flow.writes)),
        NameKind::Generated)};

  if (node.frame &&
      llvm::is_contained({Role::Random, Role::Assign, Role::AssignAdd,
                          Role::AssignSub, Role::Update},
                         node.definition->role))
    return node.emitError() << "it changes a variable or draws random numbers "
                               "within a loop, which is not supported";

  LogicalResult result = success();
  size_t numEffects = effects.size();
  if (!flow.isDead) {
    switch (node.definition->role) {
    case Role::Compute:
    case Role::Random:
    case Role::List:
      result = importCompute(node, flow);
      break;
    case Role::Constant:
      result = importConstant(node, flow);
      break;
    case Role::Placeholder:
      result = importPlaceholder(node);
      break;
    case Role::PlaceholderWithDefault:
      result = importDefault(node, flow);
      break;
    case Role::Identity:
    case Role::Enter:
    case Role::LoopCond:
    case Role::NextIteration:
      importIdentity(node, flow);
      break;
    case Role::NoOp:
      importNoOp(node, flow);
      break;
    case Role::RefVariable:
    case Role::Handle:
      result = importVariable(node, flow);
      break;
    case Role::Read:
      importRead(node, flow);
      break;
    case Role::IsInitialized:
      importIsInitialized(node, flow);
      break;
    case Role::Assign:
    case Role::AssignAdd:
    case Role::AssignSub:
      result = importAssign(node, flow);
      break;
    case Role::Update:
      result = importUpdate(node, flow);
      break;
    case Role::Switch:
      result = importSwitch(node, flow);
      break;
    case Role::Merge:
      if (node.getLoopInput(Role::Enter))
        importLoopMerge(node, flow);
      else
        result = importMerge(node, flow);
      break;
    case Role::Exit:
      result = importExit(node, flow);
      break;
    case Role::Assert:
      result = importAssert(node, flow);
      break;
    }
  }
  if (failed(result))
    return failure();
  if (node.frame) {
    loops[node.frame].effects.insert_range(
        effects.getArrayRef().drop_front(numEffects));
    while (effects.size() > numEffects)
      effects.pop_back();
  }

  for (unsigned position : llvm::seq<unsigned>(node.outputTypes.size())) {
    if (flow.isDead)
      define(node, position, {nullptr, nullptr, flow});
    else if (!outputs.contains({&node, position}))
      return node.emitError() << "its attributes declare an output " << position
                              << ", which it does not have";
  }
  flows[&node] = std::move(flow);
  return success();
}
