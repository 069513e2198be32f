//===- GenerateGraph.cpp - Random graphs ----------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Generators.h"
#include "GraphGenerator.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace mlir::weft::fuzz {

constexpr int64_t tableSize = 5;

Source describeTensor(const Node &tensor) {
  Source source = {tensor.name, tensor.types, {}};
  for (auto [dim, extent] : llvm::enumerate(tensor.shape))
    source.limits.emplace_back(Limit::get(
        extent == dynamicExtent ? makeLeaf(Opcode::Dim, tensor.name, dim)
                                : makeIndex(extent)));
  return source;
}

std::vector<Variable> makeVariables(unsigned rank) {
  std::vector<Variable> variables;
  for (const std::string &name : getDimensionNames(rank))
    variables.push_back({name, std::nullopt});
  return variables;
}

static Source describeStage(const Node &stage, ArrayRef<Variable> dims) {
  Source source = {stage.name, stage.types, {}};
  for (const Variable &dim : dims)
    source.limits.push_back(dim.limit);
  return source;
}

Expr GraphGenerator::pickExtent() {
  if (random.percent(20))
    return makeIndex(random.oneOf({1, 2, 3, 4, 5, 7, 8}));
  return makeAffine(random.pick(inventory.sizes), 1,
                    random.oneOf({0, 0, 0, 0, 1, -1, 2}));
}

/// Prefers what nobody reads yet, which makes chains; the other choices make
/// siblings and diamonds.
Source &GraphGenerator::pickSource() {
  if (random.percent(70))
    for (Source &source : llvm::reverse(inventory.sources))
      if (!source.isRead)
        return source;
  return random.pick(inventory.sources);
}

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

Node &GraphGenerator::addNode(Node::Kind kind, StringRef prefix,
                              ScalarType type, unsigned rank) {
  Node &node = graph.nodes.emplace_back();
  node.kind = kind;
  node.name = prefix.str() + std::to_string(graph.nodes.size());
  node.types = {type};
  node.shape.assign(rank, dynamicExtent);
  node.isUnsigned = node.isTensor() && !isFloat(type) &&
                    type != ScalarType::I1 && random.percent(20);
  return node;
}

/// Lets stages read the tensor directly, through a pad, or both.
void GraphGenerator::offerTensor(Node tensor, bool holdsKeys) {
  bool isPadded = tensor.getRank() > 0 && (isLarge || random.percent(55));
  if (!isPadded || (!isLarge && random.percent(15))) {
    inventory.sources.push_back(describeTensor(tensor));
    inventory.sources.back().holdsKeys = holdsKeys;
  }
  if (!isPadded)
    return;
  ScalarType type = tensor.types[0];
  Node &pad = addNode(Node::Kind::Pad, "pad", type, tensor.getRank());
  pad.source = tensor.name;
  pad.padMode = random.oneOf({PadMode::Edge, PadMode::Edge, PadMode::Reflect,
                              PadMode::Symmetric, PadMode::Wrap,
                              PadMode::Constant, PadMode::Constant});
  // One of so many realizes would be empty, and have no edge.
  if (isLarge && tensor.kind == Node::Kind::Realize)
    pad.padMode = PadMode::Constant;
  pad.elements = {holdsKeys ? 1 : generateValue(random, type)};
  inventory.sources.push_back(describeStage(pad, makeVariables(pad.getRank())));
  inventory.sources.back().holdsKeys = holdsKeys;
}

void GraphGenerator::addInput(bool holdsKeys) {
  unsigned rank = inventory.sizes.empty() ? usualRank : pickRank();
  Node &input = addNode(Node::Kind::Placeholder, "in",
                        holdsKeys ? ScalarType::I32 : pickType(), rank);
  if (holdsKeys)
    input.valueRange = {0, tableSize - 1};
  bool isStatic = random.percent(20);
  for (auto [dim, extent] : llvm::enumerate(input.shape)) {
    if (dim + 2 < rank && (isStatic || random.percent(50)))
      extent = random.between(1, 4);
    else if (isStatic || random.percent(dim + 1 == rank ? 12 : 5))
      extent =
          random.oneOf({1, 2, 3, 3, 4, 5, 7, 8, 8, 11, 12, 13, 16, 37, 70});
    inventory.sizes.push_back(makeLeaf(Opcode::Dim, input.name, dim));
  }
  offerTensor(input, holdsKeys);
}

void GraphGenerator::addParameter() {
  Node &node = addNode(
      Node::Kind::Placeholder, "p",
      random.oneOf({ScalarType::I32, ScalarType::I64, ScalarType::I8}), 0);
  node.isUnsigned = false;
  node.valueRange = {-2, 9};
  inventory.parameter = makeLeaf(Opcode::Parameter, node.name);
  inventory.sizes.push_back(*inventory.parameter);
}

void GraphGenerator::addTable() {
  Node &table =
      addNode(random.oneOf({Node::Kind::Constant, Node::Kind::Placeholder}),
              "table", pickType(), 1);
  table.shape = {tableSize};
  for (int64_t i = 0; i < tableSize; ++i)
    table.elements.push_back(generateValue(random, table.types[0]));
  inventory.table = describeTensor(table);
  inventory.sources.push_back(*inventory.table);
  inventory.sources.back().isRead = true;
}

void GraphGenerator::addVariable() {
  Node &variable =
      addNode(Node::Kind::Placeholder, "v", pickType(), pickRank());
  variable.isVariable = variable.isFetched = true;
  for (auto [dim, extent] : llvm::enumerate(variable.shape))
    extent = dim + 1 == variable.getRank() ? random.oneOf({1, 5, 16, 37})
                                           : random.between(1, 4);
  for (int64_t i = 0; i < countElements(variable.shape); ++i)
    variable.elements.push_back(generateValue(random, variable.types[0]));
  offerTensor(variable);
}

/// The new value can mostly be computed in place, unless it reads the old one
/// backwards.
void GraphGenerator::addAssign(const Node &variable) {
  ScalarType type = variable.types[0];
  Scope scope(random, inventory, makeVariables(variable.getRank()));
  Expr old = {Opcode::Read, type, {}, variable.name};
  for (const Variable &dim : scope.variables)
    old.operands.push_back(makeLeaf(Opcode::Variable, dim.name));
  std::vector<Expr> terms = {old};
  if (!old.operands.empty() && random.percent(25)) {
    old.operands.back() =
        makeAffine(old.operands.back(), -1, variable.shape.back() - 1);
    terms.push_back(old);
  }
  for (Source &source : llvm::reverse(inventory.sources))
    if (terms.size() < 3 && !source.limits.empty() &&
        llvm::all_of(source.limits, std::logical_not()) && random.percent(50))
      llvm::append_range(terms, scope.generateReads(source, 1));

  Node &stage = addNode(Node::Kind::Stage, "f", type, variable.getRank());
  Definition &body = stage.definitions.emplace_back();
  body.name = stage.name;
  body.pureVariables = getDimensionNames(variable.getRank());
  body.values = {generateFormula(random, terms, type)};
  Source source = describeTensor(variable);
  source.name = stage.name;
  Node &realize = addRealize(source);
  realize.isUnsigned = variable.isUnsigned;
  realize.assigned = variable.name;
  realize.isFetched = random.percent(15);
}

/// A variable of which each run replaces one row, by an update or a selection.
/// Stages see only the new value.
void GraphGenerator::addPatchedVariable() {
  ScalarType type = pickType();
  Node &node = addNode(Node::Kind::Placeholder, "v", type, 2);
  node.isVariable = true;
  node.shape = {random.between(4, 9), random.oneOf({1, 5, 16, 37})};
  for (int64_t i = 0; i < countElements(node.shape); ++i)
    node.elements.push_back(generateValue(random, type));
  Node variable = node;

  std::vector<Variable> dims = makeVariables(2);
  Expr y = makeLeaf(Opcode::Variable, dims[0].name);
  Expr x = makeLeaf(Opcode::Variable, dims[1].name);
  Expr row = makeOp(Opcode::MaxSI,
                    {makeOp(Opcode::MinSI, {random.pick(inventory.sizes),
                                            makeIndex(variable.shape[0] - 1)}),
                     makeIndex(0)});
  Expr value = generateFormula(random, {x, random.pick(inventory.sizes)}, type);
  Node &stage = addNode(Node::Kind::Stage, "f", type, 2);
  Definition body;
  body.name = stage.name;
  body.pureVariables = getDimensionNames(2);
  body.values = {{Opcode::Read, type, {y, x}, variable.name}};
  stage.definitions = {body};
  if (random.percent(40)) {
    stage.definitions[0].values = {
        makeOp(Opcode::Select, {makeOp(Opcode::Eq, ScalarType::I1, {y, row}),
                                value, body.values[0]})};
  } else {
    body.name += "_u1";
    body.pureVariables = {x.name};
    body.subscripts = {row, x};
    body.values = {generateFormula(
        random, {value, {Opcode::Read, type, body.subscripts, stage.name}},
        type)};
    stage.definitions.push_back(body);
  }
  Source source = describeTensor(variable);
  source.name = stage.name;
  Node &realize = addRealize(source);
  realize.isUnsigned = variable.isUnsigned;
  realize.assigned = variable.name;
  offerTensor(realize);
}

Node &GraphGenerator::addRealize(const Source &stage) {
  Node &realize =
      addNode(Node::Kind::Realize, "out", stage.types[0], stage.limits.size());
  realize.source = stage.name;
  for (auto [limit, size] : llvm::zip_equal(stage.limits, realize.shape)) {
    Expr extent = limit ? limit->getExtent() : pickExtent();
    if (extent.isConstant()) {
      size = std::max<int64_t>(static_cast<int64_t>(extent.bits), 0);
      extent = makeIndex(size);
    }
    realize.extents.push_back(extent);
  }
  return realize;
}

//===----------------------------------------------------------------------===//
// Stages
//===----------------------------------------------------------------------===//

std::vector<Expr> GraphGenerator::generateTerms(Scope &scope,
                                                unsigned numSources) {
  std::vector<Expr> terms;
  for (unsigned i = 0; i < numSources; ++i) {
    Source &source = pickSource();
    // Inlining multiplies these counts along a chain.
    unsigned count = numSources == 1 ? random.oneOf({1, 2, 2, 2, 3})
                                     : random.oneOf({1, 1, 2});
    llvm::append_range(terms, scope.generateReads(source, count));
  }
  if (random.percent(40))
    if (std::optional<Expr> read = scope.generateCheckedRead())
      terms.push_back(*read);
  if (!scope.variables.empty() && random.percent(25))
    terms.push_back(
        makeLeaf(Opcode::Variable, random.pick(scope.variables).name));
  if (random.percent(4))
    terms.push_back(random.pick(inventory.sizes));
  if (hasLoops && numPointLoops < 3 && random.percent(12))
    terms.push_back(generatePointLoop(scope));
  return terms;
}

/// Passes keys through storage, where surplus lanes hold invalid ones.
void GraphGenerator::addKeyStage() {
  Scope scope(random, inventory, makeVariables(usualRank));
  Node &stage = addNode(Node::Kind::Stage, "f", ScalarType::I32, usualRank);
  Definition &body = stage.definitions.emplace_back();
  body.name = stage.name;
  body.pureVariables = getDimensionNames(usualRank);
  body.values = scope.generateReads(inventory.sources.back(), 1);
  inventory.sources.push_back(describeStage(stage, scope.variables));
  inventory.sources.back().holdsKeys = true;
}

void GraphGenerator::addStage(bool isLast) {
  unsigned rank = isLast && random.percent(60) ? usualRank : pickRank();
  Node &stage = addNode(Node::Kind::Stage, "f", pickType(), rank);
  bool isTuple = !isLast && random.percent(18);
  if (isTuple)
    stage.types.push_back(random.percent(65) ? ScalarType::I32
                                             : generateType(random));
  unsigned numUpdates = random.percent(isTuple || rank == 0 ? 65 : 24)
                            ? random.oneOf({1, 1, 1, 2, 2, 3})
                            : 0;

  Scope scope(random, inventory, makeVariables(rank));
  std::vector<Expr> terms;
  // Inlining multiplies the reads along a chain, so one box is enough.
  if (!hasBox && rank >= 2 && random.percent(15)) {
    int64_t columns = random.oneOf({2, 3, 3, 4});
    std::vector<Expr> box = scope.generateBox(pickSource(), 2, columns);
    hasBox = !box.empty();
    if (hasBox)
      terms = {generateSeparableSum(random, box, columns, stage.types[0])};
  }
  if (terms.empty() && (numUpdates == 0 || random.percent(50)))
    terms = generateTerms(scope, random.oneOf({1, isLast ? 2 : 1, 2}));
  Definition body;
  body.name = stage.name;
  body.pureVariables = getDimensionNames(rank);
  for (ScalarType type : stage.types)
    body.values.push_back(generateFormula(random, terms, type));
  stage.definitions.push_back(body);

  for (unsigned i = 0; i < numUpdates; ++i) {
    Style style =
        random.oneOf({Style::Accumulate, Style::Accumulate, Style::Accumulate,
                      Style::Recur, Style::Recur, Style::Overwrite});
    if (isTuple && stage.types[1] == ScalarType::I32 && random.percent(50))
      style = Style::ArgMax;
    stage.definitions.push_back(generateUpdate(stage, scope.variables, style));
  }

  Source source = describeStage(stage, scope.variables);
  bool isRealized = !isLast && !isTuple && random.percent(14);
  if (!isRealized || random.percent(50))
    inventory.sources.push_back(source);
  if (!isRealized)
    return;
  Node &realize = addRealize(source);
  realize.isFetched = random.percent(50);
  if (!realize.isFetched || random.percent(50))
    offerTensor(realize);
}

void GraphGenerator::addStages(int64_t count) {
  for (int64_t i = 1; i <= count; ++i)
    addStage(i == count);
}

void GraphGenerator::realizeUnreadStages() {
  for (const Source &source : inventory.sources)
    if (!source.isRead && source.types.size() == 1 &&
        graph.get(source.name).kind == Node::Kind::Stage)
      addRealize(source).isFetched = true;
}

/// Leaves later stages only tensors to read, so that no schedule can recompute
/// a long chain. Some stay in use until the end.
void GraphGenerator::endSegment() {
  size_t first = graph.nodes.size();
  realizeUnreadStages();
  llvm::erase_if(inventory.sources, [&](const Source &source) {
    const Node &node = graph.get(source.name);
    return node.kind == Node::Kind::Stage ||
           (graph.nodes.size() > first && random.percent(25));
  });
  for (size_t position : llvm::seq(first, graph.nodes.size())) {
    graph.nodes[position].isFetched = random.percent(50);
    offerTensor(graph.nodes[position]);
  }
  inventory.stridesLeft = 1;
  hasBox = false;
}

Graph GraphGenerator::run() {
  addInput(/*holdsKeys=*/false);
  if (random.percent(30))
    addInput(/*holdsKeys=*/false);
  if (random.percent(35))
    addParameter();
  if (random.percent(15))
    for (int count = random.oneOf({1, 1, 2}); count > 0; --count)
      addVariable();
  std::vector<Node> variables;
  llvm::copy_if(graph.nodes, std::back_inserter(variables),
                std::mem_fn(&Node::isVariable));
  if (random.percent(6))
    addPatchedVariable();
  int64_t numStages = random.oneOf({2, 2, 3, 3, 3, 4, 4, 5, 6});
  if (!isLarge && random.percent(20))
    addTable();
  if (inventory.table && random.percent(50)) {
    addInput(/*holdsKeys=*/true);
    if (random.percent(50)) {
      addKeyStage();
      --numStages;
    }
  }
  if (hasLoops && random.percent(75)) {
    if (random.percent(30))
      addRecurrence();
    else
      for (const Node &final : addLoop(Node(graph.nodes.front()), /*depth=*/0))
        offerTensor(final);
    numStages = random.oneOf({0, 1, 2});
  }
  addStages(numStages);
  size_t wanted = isLarge ? random.oneOf({120, 120, 130, 140, 250}) : 0;
  while (graph.countStages() < wanted) {
    endSegment();
    addStages(random.between(2, 4));
  }
  for (const Node &variable : variables)
    if (random.percent(85))
      addAssign(variable);
  realizeUnreadStages();
  graph.removeDeadNodes();
  return graph;
}

Graph generateGraph(Random &random, bool isLarge, bool hasLoops) {
  while (true) {
    Graph graph = GraphGenerator(random, isLarge, hasLoops).run();
    graph.isCalled = hasLoops && !graph.hasVariables() && random.percent(10);
    if (graph.countStages() > (isLarge ? maxSmallStages : !hasLoops))
      return graph;
  }
}

} // namespace mlir::weft::fuzz
