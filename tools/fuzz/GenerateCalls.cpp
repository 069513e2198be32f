//===- GenerateCalls.cpp - Random numbers, effects and extern stages ------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Generators.h"

namespace mlir::weft::fuzz {

static Expr getLastCoordinate(const Definition &definition) {
  return definition.pureVariables.empty()
             ? makeIndex(3)
             : makeLeaf(Opcode::Variable, definition.pureVariables.back());
}

static void addNoise(Random &random, Definition &definition) {
  Expr &value = definition.values.front();
  std::vector<Expr> keys = {makeConstant(ScalarType::I64, random.bits()),
                            getLastCoordinate(definition)};
  if (!isFloat(value.type) && random.percent(50))
    keys.push_back(value);
  value = makeOp(isFloat(value.type) ? Opcode::AddF : Opcode::XOrI,
                 {value, makeOp(Opcode::Random, value.type, keys)});
}

/// Its condition always holds, but the compiler does not see that.
static void addEffect(Random &random, Definition &definition) {
  Expr &value = definition.values.front();
  Expr draw =
      makeOp(Opcode::Random, ScalarType::I64, {getLastCoordinate(definition)});
  Expr holds = makeOp(Opcode::Ule, ScalarType::I1,
                      {makeConstant(ScalarType::I64, 1), draw});
  value = makeOp(Opcode::Effect, value.type, {value, holds});
  value.bits = random.below(2);
}

/// Puts an extern stage between a pad and the reads of it in `reader`.
static void addExtern(Random &random, Graph &graph, size_t reader) {
  std::string source;
  walk(graph.nodes[reader], [&](Expr &expr) {
    if (expr.opcode != Opcode::Read ||
        graph.get(expr.name).kind != Node::Kind::Pad)
      return;
    if (source.empty())
      source = expr.name;
    if (expr.name == source)
      expr.name = graph.nodes[reader].name + "_extern";
  });
  if (source.empty())
    return;

  Node stage;
  stage.name = graph.nodes[reader].name + "_extern";
  stage.types = graph.get(source).types;
  stage.shape = graph.get(source).shape;
  Definition &body = stage.definitions.emplace_back();
  body.name = stage.name;
  body.pureVariables = getDimensionNames(stage.getRank());
  Expr first = {Opcode::Read, stage.types[0], {}, source}, last = first;
  for (const std::string &name : body.pureVariables) {
    int64_t start = random.between(-2, 1);
    first.operands.push_back(
        makeAffine(makeLeaf(Opcode::Variable, name), 1, start));
    last.operands.push_back(makeAffine(makeLeaf(Opcode::Variable, name), 1,
                                       start + random.between(0, 2)));
  }
  body.values = {
      makeOp(Opcode::Extern, {getLastCoordinate(body), first, last})};
  graph.nodes.insert(graph.nodes.begin() + ptrdiff_t(reader), stage);
}

void addCalls(Random &random, Graph &graph) {
  for (size_t position = graph.nodes.size(); position-- > 0;) {
    Node &node = graph.nodes[position];
    // These stages must keep their form.
    if (node.kind != Node::Kind::Stage || node.isRegular)
      continue;
    // Keys must stay valid subscripts.
    bool mayHoldKeys =
        node.definitions.front().values.front().opcode == Opcode::Read;
    if (!mayHoldKeys && random.percent(20))
      addNoise(random, node.definitions.front());
    if (random.percent(20))
      addEffect(random, random.pick(node.definitions));
    if (random.percent(30))
      addExtern(random, graph, position);
  }
}

} // namespace mlir::weft::fuzz
