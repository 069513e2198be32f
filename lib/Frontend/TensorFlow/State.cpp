//===- State.cpp - Imports reads and writes of variables ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Importer.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

LogicalResult Importer::importVariable(const Node &node, const Flow &flow) {
  if (node.variable) {
    define(node, 0,
           {nullptr, table.getVariables()[*node.variable].type, flow,
            node.variable});
    return success();
  }
  auto shape = table.getDeclaredShape({&node, 0});
  if (!shape || !ShapedType::isStaticShape(*shape))
    return node.emitError() << "its shape is unknown, and no assign to it "
                               "has a value whose shape is known";
  if (failed(checkShape(*shape, [&] { return node.emitError(); })))
    return failure();
  return node.emitError() << "it shares a variable that has another type or "
                             "no valid shape";
}

//===----------------------------------------------------------------------===//
// Reads
//===----------------------------------------------------------------------===//

Output Importer::read(unsigned variable, const Node &user, const Flow &flow,
                      const Twine &name, NameKind kind) {
  // A branch is computed even if it is not taken, and must not fail then.
  bool isConditional = !flow.condition.empty();
  if (isConditional)
    requireInitialized(variable, user, flow);
  auto op = graph::ReadOp::create(
      builder, user.loc, name.str(), builder.getVariable(variable).getValue(),
      /*last=*/false, builder.getAfterAttr(flow.writes), isConditional);
  FlatSymbolRefAttr symbol = builder.add(op, kind);
  if (!isConditional)
    effects.insert(symbol);
  return {symbol, table.getVariables()[variable].type, flow};
}

Output Importer::getValue(const Output &output, const Node &user,
                          const Flow &flow) {
  if (!output.variable)
    return output;
  unsigned variable = *output.variable;
  bool isCurrent =
      output.flow.writes == flow.writes || !lastAssigns.contains(variable);
  if (output.symbol && isCurrent && flow.condition.empty()) {
    effects.insert(output.symbol);
    Output value = output;
    value.variable.reset();
    return value;
  }
  StringRef name = table.getVariables()[variable].name;
  if (flow.writes.empty() && flow.condition.empty())
    return read(variable, user, flow, name + "/value", NameKind::Generated);
  return read(variable, user, flow, user.name + "/" + name,
              NameKind::Generated);
}

void Importer::importRead(const Node &node, const Flow &flow) {
  if (std::optional<unsigned> variable = getInput(node, 0).variable)
    define(node, 0, read(*variable, node, flow, node.name, NameKind::Own));
  else
    importIdentity(node, flow);
}

void Importer::importIsInitialized(const Node &node, const Flow &flow) {
  auto type = RankedTensorType::get({}, builder.getI1Type());
  ArrayAttr after = builder.getAfterAttr(flow.writes);
  Operation *op = nullptr;
  if (std::optional<unsigned> variable = getInput(node, 0).variable)
    op = graph::IsInitializedOp::create(
        builder, node.loc, node.name, builder.getVariable(*variable).getValue(),
        after);
  else
    op = graph::ConstantOp::create(builder, node.loc, node.name,
                                   DenseElementsAttr::get(type, true), after);
  define(node, 0, {builder.add(op, NameKind::Own), type, flow});
}

//===----------------------------------------------------------------------===//
// Writes
//===----------------------------------------------------------------------===//

void Importer::followLastAssign(Flow &flow, unsigned variable) const {
  if (FlatSymbolRefAttr last = lastAssigns.lookup(variable);
      last && mode != Mode::TranslateAll)
    flow.join({{last}, {}});
}

template <typename AssignOp>
FlatSymbolRefAttr Importer::assign(unsigned variable, FlatSymbolRefAttr value,
                                   Location loc, Flow flow, const Twine &name,
                                   NameKind kind) {
  followLastAssign(flow, variable);
  FlatSymbolRefAttr symbol =
      builder.add(AssignOp::create(builder, loc, builder.getStringAttr(name),
                                   builder.getVariable(variable), value,
                                   builder.getAfterAttr(flow.writes)),
                  kind);
  effects.insert(symbol);
  return lastAssigns[variable] = symbol;
}

FailureOr<unsigned> Importer::getTarget(const Node &node, unsigned position,
                                        const Flow &flow) {
  std::optional<unsigned> variable = getInput(node, position).variable;
  if (!variable)
    return node.emitError()
           << "input " << position << " must be a variable"
           << (fed.contains(node.inputs[position]) ? " that is not fed" : "");
  if (flow.condition.empty())
    return *variable;
  return node.emitError()
         << "it changes a variable only if '"
         << flow.condition.back().first.getValue() << "' is "
         << (flow.condition.back().second ? "true" : "false")
         << ", which is not known before the run; that is not supported";
}

LogicalResult Importer::importAssign(const Node &node, Flow &flow) {
  FailureOr<unsigned> variable = getTarget(node, 0, flow);
  if (failed(variable))
    return failure();
  const Variable &target = table.getVariables()[*variable];
  Output value = getValue(getInput(node, 1), node, flow);
  if (value.type != target.type)
    return node.emitError()
           << "its value has the wrong "
           << (value.type.getShape() == target.type.getShape() ? "type"
                                                               : "shape")
           << ": it is " << value.type << ", but the variable '" << target.name
           << "' is " << target.type;
  if (!node.is(Role::Assign) && target.type.getElementType().isInteger(1))
    return node.emitError() << "it cannot take the type bool";

  auto create = &Importer::assign<graph::AssignOp>;
  if (node.is(Role::AssignAdd))
    create = &Importer::assign<graph::AssignAddOp>;
  else if (node.is(Role::AssignSub))
    create = &Importer::assign<graph::AssignSubOp>;
  FlatSymbolRefAttr symbol = (this->*create)(*variable, value.symbol, node.loc,
                                             flow, node.name, NameKind::Own);
  flow.writes = {symbol};
  define(node, 0, {symbol, target.type, flow, variable});
  return success();
}

LogicalResult Importer::importUpdate(const Node &node, Flow &flow) {
  SmallVector<unsigned> variables;
  for (unsigned position : llvm::seq(node.definition->numVariables)) {
    FailureOr<unsigned> variable = getTarget(node, position, flow);
    if (failed(variable))
      return failure();
    followLastAssign(flow, variables.emplace_back(*variable));
  }
  auto values =
      buildCompute(node, flow, node.name + "/new", NameKind::Generated);
  if (failed(values))
    return failure();

  // The first variable comes last, so that its assign stands for the node.
  flow.writes.clear();
  for (unsigned position :
       llvm::reverse(llvm::seq<unsigned>(variables.size()))) {
    StringRef name = table.getVariables()[variables[position]].name;
    flow.writes = {assign<graph::AssignOp>(
        variables[position], (*values)[position].symbol, node.loc, flow,
        position ? (node.name + "/" + name + "/assign").str() : node.name.str(),
        position ? NameKind::Generated : NameKind::Own)};
  }
  define(node, 0,
         {cast<FlatSymbolRefAttr>(flow.writes.front()), values->front().type,
          flow, variables.front()});
  return success();
}

std::pair<Output, FlatSymbolRefAttr> Importer::countRun(const Node &node) {
  unsigned variable = *node.variable;
  const Variable &counter = table.getVariables()[variable];
  FlatSymbolRefAttr count = builder.add(
      graph::ReadOp::create(builder, node.loc, (counter.name + "/read").str(),
                            counter.name, /*last=*/false, /*after=*/nullptr,
                            /*or_zero=*/true),
      NameKind::Generated);

  ComputeBuilder compute(node.loc, counter.name + "/next");
  auto body = ImplicitLocOpBuilder::atBlockEnd(node.loc, &compute.getBody());
  Value one = arith::ConstantOp::create(body, body.getOneAttr(counter.type));
  Value sum = arith::AddIOp::create(
      body, compute.getArgument(count, counter.type), one);
  FlatSymbolRefAttr next = builder.add(
      compute.finish(sum, {counter.type}).release(), NameKind::Generated);
  return {{count, counter.type, {}},
          assign<graph::AssignOp>(variable, next, node.loc, {},
                                  counter.name + "/assign",
                                  NameKind::Generated)};
}
