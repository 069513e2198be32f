//===- GenerateLoops.cpp - Random time steps, recurrences and loops in a point
//===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Formulas.h"
#include "Generators.h"
#include "GraphGenerator.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InterleavedRange.h"

namespace mlir::weft::fuzz {

static std::vector<Expr> getPoint(unsigned rank) {
  std::vector<Expr> point;
  for (const std::string &name : getDimensionNames(rank))
    point.push_back(makeLeaf(Opcode::Variable, name));
  return point;
}

static Expr read(const Node &node, std::vector<Expr> point) {
  return {Opcode::Read, node.types[0], std::move(point), node.name};
}

/// Lanes leave it at different steps, and some could not read on.
Expr GraphGenerator::generatePointLoop(Scope &scope) {
  std::string name = "w" + std::to_string(numPointLoops++);
  ScalarType type = pickType();
  Expr value = {Opcode::Variable, type, {}, name},
       t = makeLeaf(Opcode::Variable, name + "_t");
  Expr own = scope.generateRead(), small = generateSmallIndex(random, own);
  Expr count = random.percent(50) ? small : pickExtent();
  Expr until = random.percent(50) ? makeConstant(ScalarType::I1, 0)
                                  : generateCondition(random, value);

  std::vector<Expr> terms = {value, t};
  if (inventory.table && random.percent(60)) {
    count = makeIndex(9);
    until = makeOp(Opcode::Sgt, ScalarType::I1,
                   {t, makeOp(Opcode::MinSI, {small, makeIndex(4)})});
    terms.push_back(read(graph.get(inventory.table->name), {t}));
  } else if (random.percent(70)) {
    scope.variables.push_back({t.name, std::nullopt, /*isReduction=*/true});
    llvm::append_range(terms, generateTerms(scope, 1));
    if (std::optional<Limit> limit = scope.variables.back().limit)
      count = limit->getExtent();
    scope.variables.pop_back();
  }
  Expr start = generateFormula(random, {own}, type);
  return {Opcode::Loop,
          type,
          {count, start, generateFormula(random, terms, type), until},
          name};
}

//===----------------------------------------------------------------------===//
// Loops on tensors
//===----------------------------------------------------------------------===//

/// Reads that are valid at any point.
std::vector<Expr> GraphGenerator::readUnlimited(Scope &scope) {
  std::vector<Expr> terms;
  for (Source &source : llvm::reverse(inventory.sources))
    if (terms.size() < 2 && llvm::all_of(source.limits, std::logical_not()) &&
        random.percent(60))
      llvm::append_range(terms, scope.generateReads(source, 1));
  return terms;
}

Node &GraphGenerator::addPureStage(ScalarType type, unsigned rank, Expr value) {
  Node &stage = addNode(Node::Kind::Stage, "f", type, rank);
  Definition &body = stage.definitions.emplace_back();
  body.name = stage.name;
  body.pureVariables = getDimensionNames(rank);
  body.values = {std::move(value)};
  return stage;
}

/// Realizes `stage` with the type and the shape of `tensor`.
std::string GraphGenerator::addLike(const Node &tensor, std::string stage) {
  Source source = describeTensor(tensor);
  source.name = std::move(stage);
  Node &realize = addRealize(source);
  realize.isUnsigned = tensor.isUnsigned;
  return realize.name;
}

/// A tensor like `carry`, whose points need only nearby ones of `tensors`.
std::string GraphGenerator::addStencil(const Node &carry,
                                       ArrayRef<Node> tensors) {
  std::vector<Expr> terms;
  for (const Node &tensor : tensors) {
    if (random.percent(30)) {
      terms.push_back(read(tensor, getPoint(carry.getRank())));
      continue;
    }
    Node &pad =
        addNode(Node::Kind::Pad, "pad", tensor.types[0], tensor.getRank());
    pad.source = tensor.name;
    pad.padMode = PadMode(random.below(5));
    pad.elements = {generateValue(random, tensor.types[0])};
    for (int64_t taps = random.between(1, 3); taps > 0; --taps) {
      std::vector<Expr> point = getPoint(carry.getRank());
      for (Expr &coordinate : point)
        coordinate =
            makeAffine(coordinate, 1, random.oneOf({-2, -1, -1, 0, 0, 1, 1}));
      terms.push_back(read(pad, point));
    }
  }
  if (random.percent(30))
    terms.push_back(makeLeaf(Opcode::Parameter, carry.loop));
  ScalarType type = carry.types[0];
  return addLike(carry, addPureStage(type, carry.getRank(),
                                     generateFormula(random, terms, type))
                            .name);
}

/// `carry`, with one slice replaced.
std::string GraphGenerator::addPatch(const Node &carry) {
  ScalarType type = carry.types[0];
  std::vector<Variable> rest = makeVariables(carry.getRank() - 1);
  Scope scope(random, inventory, rest);
  std::vector<Expr> terms = readUnlimited(scope);
  Definition update;
  update.pureVariables = getDimensionNames(rest.size());
  update.subscripts = getPoint(carry.getRank());
  update.subscripts[0] = makeOp(
      Opcode::MinSI, {makeLeaf(Opcode::Parameter, carry.loop),
                      makeAffine(makeLeaf(Opcode::Dim, carry.name), 1, -1)});
  Node &stage = addPureStage(type, carry.getRank(),
                             read(carry, getPoint(carry.getRank())));
  terms.push_back(read(stage, update.subscripts));
  update.name = stage.name + "_u1";
  update.values = {generateFormula(random, terms, type)};
  stage.definitions.push_back(update);
  return addLike(carry, stage.name);
}

std::string GraphGenerator::addNext(const Node &carry, unsigned depth) {
  if (depth < 2 && random.percent(12))
    return addLoop(carry, depth + 1).front().name;
  if (carry.getRank() > 0 && random.percent(25))
    return addPatch(carry);
  if (random.percent(50))
    addStage(/*isLast=*/false);
  Scope scope(random, inventory, makeVariables(carry.getRank()));
  std::vector<Expr> terms = readUnlimited(scope);
  terms.push_back(read(carry, getPoint(carry.getRank())));
  ScalarType type = carry.types[0];
  return addLike(carry, addPureStage(type, carry.getRank(),
                                     generateFormula(random, terms, type))
                            .name);
}

/// Returns the finals, which are like `start`.
std::vector<Node> GraphGenerator::addLoop(const Node &start, unsigned depth) {
  size_t first = graph.nodes.size();
  Inventory outer = inventory;
  Expr steps = depth == 0 && random.percent(40)
                   ? pickExtent()
                   : makeIndex(random.between(0, depth ? 3 : 9));
  Node &added = addNode(Node::Kind::Loop, "t", ScalarType::I64, 0);
  added.isUnsigned = false;
  added.isRegular = start.getRank() > 0 && random.percent(55);
  added.extents = {steps};
  Node loop = added;
  if (random.percent(40))
    inventory.parameter = makeLeaf(Opcode::Parameter, loop.name);

  std::vector<Node> carries;
  for (int count = random.oneOf({1, 1, 2, 3}); count > 0; --count) {
    Node &carry =
        addNode(Node::Kind::Carry, "u", start.types[0], start.getRank());
    carry.shape = start.shape;
    carry.isUnsigned = start.isUnsigned;
    carry.source = start.name;
    carry.loop = loop.name;
    carries.push_back(carry);
  }
  for (const Node &carry : carries)
    if (!loop.isRegular)
      offerTensor(carry);
  std::vector<Node> tensors = carries;
  for (auto [position, carry] : llvm::enumerate(carries)) {
    if (position > 0 && random.percent(50))
      carry.next = carries[position - 1].name;
    else if (!loop.isRegular)
      carry.next = random.percent(15) ? random.pick(tensors).name
                                      : addNext(carry, depth);
    else {
      if (random.percent(25))
        tensors.push_back(graph.get(addStencil(carry, carries)));
      carry.next = addStencil(carry, tensors);
    }
    if (!loop.isRegular && random.percent(30))
      tensors.push_back(random.percent(70) ? graph.get(carry.next) : start);
    graph.nodes[first + 1 + position].next = carry.next;
  }
  if (!loop.isRegular && random.percent(40)) {
    Scope scope(random, inventory, {});
    Expr test = generateCondition(random, scope.generateRead());
    std::string stage = addPureStage(ScalarType::I1, 0, test).name;
    std::string until = addRealize({stage, {ScalarType::I1}, {}}).name;
    graph.nodes[first].next = until;
  }

  // Nothing else leaves the loop.
  for (Node &node : llvm::drop_begin(graph.nodes, first))
    node.isFetched = false;
  inventory = outer;
  std::vector<Node> finals;
  for (const Node &carry : carries) {
    Node &final =
        addNode(Node::Kind::Final, "last", carry.types[0], carry.getRank());
    final.shape = carry.shape;
    final.isUnsigned = carry.isUnsigned;
    final.source = carry.name;
    final.isFetched = depth == 0 && (finals.empty() || random.percent(50));
    finals.push_back(final);
  }
  return finals;
}

//===----------------------------------------------------------------------===//
// Recurrences
//===----------------------------------------------------------------------===//

void GraphGenerator::addRecurrence() {
  ScalarType type = pickType();
  unsigned rank = random.oneOf({2, 2, 2, 3});
  std::vector<Expr> point = getPoint(rank);
  std::vector<Variable> variables = makeVariables(rank);
  Scope whole(random, inventory, variables);
  std::vector<Expr> terms = random.percent(30) ? readUnlimited(whole) : point;
  Node &stage = addPureStage(type, rank, generateFormula(random, terms, type));
  stage.isRegular = true;

  Definition update;
  update.subscripts = point;
  if (rank == 3)
    update.pureVariables = {variables[0].name};
  for (auto [axis, name] : {std::pair(rank - 2, "r"), {rank - 1, "s"}}) {
    variables[axis] = {name, std::nullopt, /*isReduction=*/true};
    update.reductions.push_back(
        {name, makeIndex(random.oneOf({0, 1, 1, 2})), pickExtent()});
    update.subscripts[axis] = makeAffine(makeLeaf(Opcode::Variable, name), 1,
                                         random.oneOf({0, 0, 0, 1}));
  }
  if (random.percent(15))
    std::swap(update.subscripts[rank - 2], update.subscripts[rank - 1]);
  if (random.percent(40)) {
    Definition &edge = stage.definitions.emplace_back();
    edge.name = stage.name + "_edge";
    edge.pureVariables = update.pureVariables;
    edge.reductions = {update.reductions[0]};
    edge.subscripts = point;
    edge.subscripts[rank - 2] = makeLeaf(Opcode::Variable, "r");
    edge.subscripts[rank - 1] = makeIndex(0);
    edge.values = {generateFormula(random, {edge.subscripts[rank - 2]}, type)};
  }

  Scope scope(random, inventory, variables);
  terms = readUnlimited(scope);
  for (int64_t count = random.between(1, 4); count > 0; --count) {
    std::vector<Expr> other = update.subscripts;
    for (Expr &subscript : llvm::drop_begin(other, rank - 2))
      subscript =
          makeAffine(subscript, 1, random.oneOf({-2, -1, -1, -1, 0, 0, 0, 1}));
    terms.push_back(read(stage, other));
  }
  update.name = stage.name + "_u";
  update.values = {generateFormula(random, terms, type)};
  stage.definitions.push_back(update);

  // A reader of just the last rows or columns lets the table be folded.
  if (random.percent(60)) {
    size_t axis = random.below(2);
    point[rank - 2 + axis] =
        makeAffine(update.reductions[axis].upper, 1, -random.between(0, 2));
    if (random.percent(30))
      point[rank - 1 - axis] =
          makeAffine(update.reductions[1 - axis].upper, 1, -1);
    addPureStage(type, rank, read(stage, point));
  }
  inventory.sources.push_back({graph.nodes.back().name,
                               {type},
                               std::vector<std::optional<Limit>>(rank)});
}

//===----------------------------------------------------------------------===//
// Directives
//===----------------------------------------------------------------------===//

void addLoopDirectives(Random &random, const Graph &graph,
                       std::vector<Directive> &directives) {
  for (const Node &node : graph.nodes) {
    if (!node.isRegular || !random.percent(75))
      continue;
    if (node.kind == Node::Kind::Loop) {
      auto carry = llvm::find_if(graph.nodes, [&](const Node &other) {
        return other.loop == node.name;
      });
      if (carry == graph.nodes.end())
        continue;
      Point tiles(random.between(1, carry->getRank()));
      for (int64_t &size : tiles)
        size = random.oneOf({1, 2, 3, 4, 8, 16});
      directives.push_back({"", "tile_steps",
                            llvm::formatv("@{0} by {1} tiles {2}", node.name,
                                          random.between(1, 6),
                                          llvm::interleaved_array(tiles))});
      continue;
    }
    std::string update = node.definitions.back().name, tiles;
    int64_t rows = random.oneOf({1, 2, 4});
    if (random.percent(35))
      tiles =
          llvm::formatv(" tiles [{0}, {1}]", rows, rows * random.between(2, 5));
    directives = {{"", "wavefront", "@" + update + tiles}};
    if (random.percent(40))
      directives.push_back(
          {update, "parallel", tiles.empty() ? "lane by 8" : "block"});
    if (random.percent(70))
      directives.push_back(
          {update, "vectorize", tiles.empty() ? "lane by 4" : "lane"});
  }
}

} // namespace mlir::weft::fuzz
