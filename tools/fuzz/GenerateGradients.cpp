//===- GenerateGradients.cpp - Random graphs with gradients ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Generators.h"
#include "GraphGenerator.h"

namespace mlir::weft::fuzz {

using Op = Opcode;
constexpr ScalarType f64 = ScalarType::F64;

static Expr makeFloat(double value) {
  return makeConstant(f64, fromDouble(f64, value));
}

/// Turns all floats into `f64`, so that rounding errors stay far below faults.
static void widen(Node &node) {
  ScalarType first = node.types[0];
  for (Bits &bits : node.elements)
    if (isFloat(first))
      bits = fromDouble(f64, toDouble(first, bits) / 32);
  for (ScalarType &type : node.types)
    type = isFloat(type) ? f64 : type;
  walk(node, [](Expr &expr) {
    while (expr.opcode == Op::ExtF || expr.opcode == Op::TruncF)
      expr = Expr(expr.operands[0]);
    if (expr.isConstant() && isFloat(expr.type))
      expr = makeFloat(toDouble(expr.type, expr.bits));
    expr.type = isFloat(expr.type) ? f64 : expr.type;
  });
}

/// Most formulas are linear, and so would have constant derivatives.
static void bend(Random &random, Expr &expr, const std::string &stage) {
  for (Expr &operand : expr.operands)
    bend(random, operand, stage);
  if (expr.opcode == Op::AddF && random.percent(25))
    expr.opcode = Op::MulF;
  if (expr.opcode != Op::Read || expr.type != f64 || expr.name == stage ||
      !random.percent(20))
    return;
  Expr isPositive = makeOp(Op::Ogt, ScalarType::I1, {expr, makeFloat(0)});
  switch (random.below(6)) {
  case 0:
    expr = makeOp(
        Op::Select,
        {isPositive, makeOp(random.oneOf({Op::Sqrt, Op::Log}), {expr}), expr});
    break;
  case 1:
    expr = makeOp(Op::MaximumF, {expr, makeFloat(0)});
    break;
  case 2:
    expr = makeOp(Op::MulF, {expr, makeOp(Op::StopGradient, {expr})});
    break;
  case 3:
    expr = makeOp(Op::MulF, {expr, expr});
    break;
  default:
    expr = makeOp(random.oneOf({Op::Sin, Op::Tanh}), {expr});
  }
}

/// A tensor like `output`, with uneven weights that are never 0.
static std::string addWeights(Graph &graph, const Node &output) {
  Node stage;
  stage.name = output.name + "_weight";
  stage.types = {f64};
  stage.shape.assign(output.getRank(), dynamicExtent);
  Definition &body = stage.definitions.emplace_back();
  body.name = stage.name;
  body.pureVariables = getDimensionNames(output.getRank());
  Node realize;
  Expr key = makeIndex(1);
  for (auto [dim, name] : llvm::enumerate(body.pureVariables)) {
    key =
        makeOp(Op::AddI, {makeAffine(key, 5, 0), makeLeaf(Op::Variable, name)});
    realize.extents.push_back(makeLeaf(Op::Dim, output.name, dim));
  }
  key = makeOp(Op::IndexCast, ScalarType::I32,
               {makeOp(Op::RemSI, {key, makeIndex(7)})});
  body.values = {
      makeOp(Op::SubF, {makeOp(Op::SIToFP, f64, {key}), makeFloat(2.5)})};
  realize.kind = Node::Kind::Realize;
  realize.name = stage.name + "s";
  realize.types = {f64};
  realize.shape = output.shape;
  realize.source = stage.name;
  graph.nodes.insert(graph.nodes.end(), {stage, realize});
  return realize.name;
}

static const Node &addGradient(Graph &graph, std::string output,
                               const Node &input, std::string cotangent) {
  Node &gradient = graph.nodes.emplace_back();
  gradient.kind = Node::Kind::Gradient;
  gradient.name = "d_" + output + "_" + input.name;
  gradient.types = {f64};
  gradient.shape = input.shape;
  gradient.source = std::move(output);
  gradient.input = input.name;
  gradient.cotangent = std::move(cotangent);
  gradient.isFetched = true;
  return gradient;
}

Graph generateGradients(Random &random, bool hasLoops) {
  while (true) {
    Graph graph =
        GraphGenerator(random, /*isLarge=*/false, hasLoops, f64).run();
    for (Node &node : graph.nodes) {
      widen(node);
      node.assigned.clear();
      for (Definition &definition : node.definitions)
        for (Expr &value : definition.values)
          bend(random, value, node.name);
    }
    graph.removeDeadNodes();
    std::vector<Node> inputs, outputs;
    for (const Node &node : graph.nodes)
      if (node.types[0] == f64 &&
          (node.kind == Node::Kind::Placeholder || node.isFetched))
        (node.kind == Node::Kind::Placeholder ? inputs : outputs)
            .push_back(node);
    if (inputs.empty() || outputs.empty())
      continue;

    const Node &output = random.pick(outputs);
    for (Node &node : graph.nodes)
      node.isFetched = node.name == output.name;
    std::string weights = output.getRank() == 0 && random.percent(50)
                              ? ""
                              : addWeights(graph, output);
    for (const Node &input : inputs) {
      std::string first = addGradient(graph, output.name, input, weights).name;
      if (random.percent(12))
        addGradient(graph, first, random.pick(inputs), input.name);
    }
    graph.removeDeadNodes();
    return graph;
  }
}

} // namespace mlir::weft::fuzz
