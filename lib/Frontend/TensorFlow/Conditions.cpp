//===- Conditions.cpp - Imports Switch and Merge --------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Where the predicate is known, the branch that is not taken is left out. Else
// both are computed and the Merge selects, so neither may change a variable,
// and what can fail in them is made to fail only when it is taken.
//
//===----------------------------------------------------------------------===//

#include "Importer.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

/// An `i1` that says whether all of `literals` hold.
static Value buildTest(ImplicitLocOpBuilder &body, ComputeBuilder &compute,
                       ArrayRef<Literal> literals) {
  auto type = RankedTensorType::get({}, body.getI1Type());
  Value yes = arith::ConstantOp::create(body, body.getBoolAttr(true));
  Value all;
  for (auto [predicate, isTrue] : literals) {
    Value holds = tensor::ExtractOp::create(
        body, compute.getArgument(predicate, type), ValueRange());
    if (!isTrue)
      holds = arith::XOrIOp::create(body, holds, yes);
    all = all ? arith::AndIOp::create(body, all, holds) : holds;
  }
  return all;
}

FlatSymbolRefAttr Importer::buildUntil(const Node &test,
                                       FlatSymbolRefAttr goesOn,
                                       const Flow &flow) {
  ComputeBuilder compute(test.loc, test.name + "/until");
  auto body = ImplicitLocOpBuilder::atBlockEnd(test.loc, &compute.getBody());
  SmallVector<Literal> all(flow.condition);
  all.emplace_back(goesOn, true);
  Value holds = buildTest(body, compute, all);
  Value ends = arith::XOrIOp::create(
      body, holds, arith::ConstantOp::create(body, body.getBoolAttr(true)));
  auto type = RankedTensorType::get({}, body.getI1Type());
  Value result = tensor::FromElementsOp::create(body, type, ends);
  return builder.add(compute.finish(result, {type}).release(),
                     NameKind::Generated);
}

LogicalResult Importer::importSwitch(const Node &node, const Flow &flow) {
  Output predicate = getValue(getInput(node, 1), node, flow);
  if (predicate.type != RankedTensorType::get({}, builder.getI1Type()))
    return node.emitError()
           << "its predicate must be one bool, but has the type "
           << predicate.type;
  FlatSymbolRefAttr symbol =
      predicate.original ? predicate.original : predicate.symbol;

  // A fed flag has two values, but what a test of fed data depends on has many.
  DenseElementsAttr known;
  if (mode != Mode::TranslateAll && !node.isLoopSwitch())
    known =
        folder.fold(symbol, isa<graph::PlaceholderOp>(builder.lookup(symbol)));

  for (bool side : {false, true}) {
    Output output = getInput(node, 0);
    output.flow = flow;
    output.isOwn = false;
    if (output.variable)
      output.symbol = nullptr;
    if (known)
      output.flow.isDead = known.getSplatValue<bool>() != side;
    else if (!node.isLoopSwitch())
      output.flow.join({{}, {{symbol, side}}});
    define(node, side, output);
  }
  return success();
}

/// Returns the literal that holds for `first` where its opposite holds for
/// `second`, if they are alike in all others.
static std::optional<Literal> findChoice(const Flow &first,
                                         const Flow &second) {
  auto own = llvm::filter_to_vector(first.condition, [&](Literal literal) {
    return !llvm::is_contained(second.condition, literal);
  });
  if (own.size() != 1 || first.condition.size() != second.condition.size() ||
      !llvm::is_contained(second.condition,
                          Literal(own[0].first, !own[0].second)))
    return std::nullopt;
  return own[0];
}

LogicalResult Importer::importMerge(const Node &node, Flow &flow) {
  SmallVector<Output> sides;
  SmallVector<int32_t> positions;
  const Flow controls = flow;
  for (unsigned position : llvm::seq<unsigned>(node.inputs.size())) {
    Output input = getInput(node, position);
    if (input.flow.isDead)
      continue;
    Flow own = input.flow;
    own.join(controls);
    sides.push_back(getValue(input, node, own));
    positions.push_back(int32_t(position));
    flow.join({own.writes, {}});
  }
  flow.isDead = sides.empty();
  if (flow.isDead)
    return success();

  flow.condition = sides.front().flow.condition;
  std::optional<Literal> choice;
  if (sides.size() > 1) {
    choice = findChoice(sides[0].flow, sides[1].flow);
    if (sides.size() > 2 || !choice)
      return node.emitError()
             << "its inputs are not the two branches of one condition";
    for (unsigned side : {0, 1})
      if (!sides[!side].reshape)
        sides[side].settle(sides[!side].type);
    if (sides[0].type != sides[1].type)
      return node.emitError()
             << "its branches must have one shape and type, but are "
             << sides[0].type << " and " << sides[1].type;
    llvm::erase(flow.condition, *choice);
  }

  // The outputs are the value, and the position of the input that gave it.
  RankedTensorType types[] = {sides[0].type,
                              RankedTensorType::get({}, builder.getI32Type())};
  for (auto [output, type] : llvm::enumerate(types)) {
    ComputeBuilder compute(node.loc, node.getOutputName(output));
    auto body = ImplicitLocOpBuilder::atBlockEnd(node.loc, &compute.getBody());
    SmallVector<Value> values;
    for (auto [side, position] : llvm::zip(sides, positions))
      values.push_back(output == 0
                           ? compute.getArgument(side.symbol, type)
                           : arith::ConstantOp::create(
                                 body, DenseElementsAttr::get(type, position)));
    Value result = values[0];
    if (choice)
      result = arith::SelectOp::create(body, buildTest(body, compute, *choice),
                                       values[0], values[1]);
    auto op = compute.finish(result, {type}, builder.getAfterAttr(flow.writes));
    Output merged = {builder.add(op.release(), NameKind::Own), type, flow};
    if (output == 0 && sides[0].reshape)
      leaveItemsOpen(node, merged);
    define(node, output, merged);
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Failures in a branch
//===----------------------------------------------------------------------===//

void Importer::guardChecks(ComputeBuilder &compute, const Flow &flow) {
  if (flow.condition.empty())
    return;
  compute.getBody().walk([&](tensor::ExtractOp lookup) {
    ImplicitLocOpBuilder body(lookup.getLoc(), lookup);
    for (OpOperand &index : lookup.getIndicesMutable()) {
      Value isTaken = buildTest(body, compute, flow.condition);
      index.set(arith::SelectOp::create(
          body, isTaken, index.get(), arith::ConstantIndexOp::create(body, 0)));
    }
  });
  compute.getBody().walk([&](cf::AssertOp check) {
    ImplicitLocOpBuilder body(check.getLoc(), check);
    Value isTaken = buildTest(body, compute, flow.condition);
    check.getArgMutable().assign(arith::SelectOp::create(
        body, isTaken, check.getArg(),
        arith::ConstantOp::create(body, body.getBoolAttr(true))));
  });
}

void Importer::require(Location loc, const Twine &name, FlatSymbolRefAttr holds,
                       const Flow &flow, const Twine &message) {
  auto type = RankedTensorType::get({}, builder.getI1Type());
  ComputeBuilder compute(loc, name);
  auto body = ImplicitLocOpBuilder::atBlockEnd(loc, &compute.getBody());
  cf::AssertOp::create(body, buildTest(body, compute, {{holds, true}}),
                       message.str())
      ->setDiscardableAttr(graph::GraphDialect::NameAttrHelper::getNameStr(),
                           body.getStringAttr(name + "/assert"));
  guardChecks(compute, flow);
  auto op = compute.finish(compute.getArgument(holds, type), {type});
  effects.insert(builder.add(op.release(), NameKind::Generated));
}

LogicalResult Importer::importAssert(const Node &node, const Flow &flow) {
  Output holds = getValue(getInput(node, 0), node, flow);
  if (holds.type != RankedTensorType::get({}, builder.getI1Type()))
    return node.emitError()
           << "its condition must be one bool, but has the type " << holds.type;
  if (mode != Mode::TranslateAll)
    if (DenseElementsAttr known =
            folder.fold(holds.symbol, /*mayUseFeeds=*/false);
        known && known.getSplatValue<bool>())
      return success();

  std::string message = ("'" + node.name + "'").str();
  StringRef separator = ": ";
  for (Port detail : node.details) {
    const proto::Tensor *text = skipIdentities(detail).first->getStrings();
    std::string part = text ? llvm::join(text->string_val(), " ") : "...";
    if (!part.empty())
      message += std::exchange(separator, " ").str() + part;
  }
  require(node.loc, node.name + "/check", holds.symbol, flow, message);
  return success();
}

void Importer::requireInitialized(unsigned variable, const Node &user,
                                  const Flow &flow) {
  FlatSymbolRefAttr target = builder.getVariable(variable);
  auto provesIt = [&](Literal literal) {
    auto test = dyn_cast<graph::IsInitializedOp>(builder.lookup(literal.first));
    return test && literal.second && test.getVariableAttr() == target;
  };
  if (mode == Mode::TranslateAll || llvm::any_of(flow.condition, provesIt))
    return;

  std::string name = (user.name + "/" + target.getValue()).str();
  FlatSymbolRefAttr isReady =
      builder.add(graph::IsInitializedOp::create(
                      builder, user.loc, name + "/ready", target.getValue(),
                      builder.getAfterAttr(flow.writes)),
                  NameKind::Generated);
  StringRef why = table.getVariables()[variable].whyUnsaved;
  require(user.loc, user.name + "/check", isReady, flow,
          "the variable '" + target.getValue() + "' is uninitialized" +
              (why.empty() ? "" : ": ") + why);
}
